"""A whole file as Codex may see it: its secrets masked line for line, and a comment for each part that is hidden."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any

from homeassistant.util import slugify

from ...access import HomeRefusalError
from ...hiding.items import masker
from ...hiding.scope import Hiding
from ...hiding.usage import parts_of
from ...masking import Masker
from ...redaction import REDACTED, Span, with_masks
from ...screen import HIDDEN, Screen
from ..masked_text import masked_yaml
from ..meaning import meaning_of
from ..sections import NAMED_KINDS, indent_of
from ..source import BOM
from ..tree import Node, Tagged, Tree, UnreadableError
from .lines import bare, joined, lines_of, lines_under

_MOST_BROKEN_LINES = 40
# Their entities are called after the key that they are written under.
_KEYED_DOMAINS = ("alert", "group", "plant", "sensor", "binary_sensor", *NAMED_KINDS)
_LEAD = re.compile(r"\s*(?:- +)*(?:#+ *|[\w ]+: +)?")
_CONTENT = re.compile(r"\S.*")


@dataclass(frozen=True, slots=True)
class Line:
    """One shown line, without its end, and the real ones that it stands for, with theirs."""

    shown: str
    real: list[str]
    is_hidden_part: bool = False

    @property
    def is_masked(self) -> bool:
        return self.is_hidden_part or self.shown != bare(self.real[0])


@dataclass(frozen=True, slots=True)
class Shown:
    path: str
    lines: list[Line]
    # Where each hidden part stands, and what it means.
    hidden: list[str]
    # The real text with line feeds, less the lines that keep it from being YAML.
    readable: str
    problem: str | None = None

    @property
    def text(self) -> str:
        return "".join(f"{line.shown}\n" for line in self.lines)


def is_yaml(path: str) -> bool:
    return not path.endswith(".jinja")


def shown_file(path: str, content: str, screen: Screen) -> Shown:
    """This blocks."""
    real = lines_of(content.removeprefix(BOM))
    text = joined(real)
    if not is_yaml(path):
        masked = _by_line(text, Masker(screen.redactor).for_item(text).spans(text)).split("\n")
        lines = [Line(_unnamed(shown, screen.hiding), [own]) for shown, own in zip(masked, real, strict=False)]
        return Shown(path, lines, [], text)

    readable, root, problem = _readable(path, text)
    stem = PurePosixPath(path).stem
    masked = _masked(readable, root, stem, screen)
    for at, line in enumerate(readable.split("\n")[:-1]):
        if line != bare(real[at]):
            masked[at] = _alone(bare(real[at]), screen)
    parts, under = [*_HiddenParts(screen.hiding).in_file(root, stem)], lines_under(text)
    owners = {at: number for number, (span, _) in enumerate(parts, 1) for at in under(*span)}
    lines = []
    for at, own in enumerate(real):
        if at not in owners:
            lines.append(Line(_unnamed(masked[at], screen.hiding), [own]))
        elif owners.get(at - 1) == owners[at]:
            lines[-1].real.append(own)
        else:
            note = f"# {HIDDEN} part {owners[at]}: keep this line where it is"
            lines.append(Line(" " * indent_of(own) + note, [own], is_hidden_part=True))
    return Shown(path, lines, [meaning for _, meaning in parts], readable, problem)


def _readable(path: str, text: str) -> tuple[str, Node, str | None]:
    """Blank out what is not YAML, so that the rest of a broken file is still masked by what it means."""
    lines, problem = text.split("\n"), None
    for _ in range(_MOST_BROKEN_LINES):
        try:
            return "\n".join(lines), Tree("\n".join(lines)).root or Node(0, 0), problem
        except UnreadableError as error:
            problem = problem or f"It is not valid YAML: {error}."
            at = next((at for at in reversed(range(min(error.line, len(lines)))) if lines[at].strip()), 0)
            lines[at] = " " * len(lines[at])
    raise HomeRefusalError("invalid_yaml", f"The secrets in {path} cannot be masked. {problem} Repair it by hand.")


def _by_line(text: str, spans: list[Span]) -> str:
    """Mask each span, and keep the line breaks in it."""
    return with_masks(text, [found.span() for span in spans for found in _CONTENT.finditer(text, *span)])


def _masked(text: str, root: Node, name: str, screen: Screen) -> list[str]:
    if root.children is None and root.value is not None and not isinstance(root.value, Tagged):
        # A single value means whatever the key that includes it says.
        return _by_line(text, [(0, len(text))]).split("\n")
    secretless = masked_yaml(text, name, screen.redactor).split("\n")
    valueless = masker(screen.hiding, str)(text).split("\n")
    lines = [
        one if other == real else other if one in (real, other) else _CONTENT.sub(REDACTED, real)
        for real, one, other in zip(text.split("\n"), secretless, valueless, strict=True)
    ]
    whole = "\n".join(lines)
    return _by_line(whole, screen.redactor.spans(whole)).split("\n")


def _alone(line: str, screen: Screen) -> str:
    """Mask a line that does not fit its file. Only one with a key says what its value is."""
    own = line.strip()
    if re.match(r"(?:- +)?[\w.]+:(?:\s|$)", own):
        with suppress(UnreadableError):
            return line.replace(own, _masked(own, Tree(own).root or Node(0, 0), "", screen)[0])
    return _without_value(line, REDACTED)


def _without_value(line: str, mask: str) -> str:
    lead = _LEAD.match(line)
    return f"{lead[0] if lead else ''}{mask}"


def _unnamed(line: str, hiding: Hiding) -> str:
    """Take out the ids and the names of what is hidden."""
    if not hiding.ids or not hiding.is_spoken_of(line):
        return line
    line = re.sub(r"[\w.]+", lambda word: HIDDEN if hiding.has_id_in(word[0]) else word[0], line)
    choices = (line, _without_value(line, HIDDEN))
    return next((each for each in choices if not hiding.is_spoken_of(each)), _CONTENT.sub(HIDDEN, line))


class _HiddenParts:
    """Finds what defines a hidden entity, whichever integration that is for."""

    def __init__(self, hiding: Hiding) -> None:
        self._hiding = hiding
        self._ids = {own for _, own in hiding.items}
        entities = [each.split(".") for each in hiding.ids if "." in each]
        self._slugs = {name for _, name in entities}
        self._keys = {name for domain, name in entities if domain in _KEYED_DOMAINS}
        self._keys |= {own for kind, own in hiding.items if kind in NAMED_KINDS}

    def in_file(self, root: Node, stem: str) -> Iterator[tuple[Span, str]]:
        if not self._hiding.ids:
            return
        keys = root.value if isinstance(root.value, dict) else {}
        # A folder can hold one script or helper in each file, under the file's name.
        if self._defines(keys) or (stem in self._keys and not {"sequence", "name", "use_blueprint"}.isdisjoint(keys)):
            yield (root.start, root.end), meaning_of(root.value)
        else:
            yield from self._within(root, "")

    def _within(self, node: Node, path: str) -> Iterator[tuple[Span, str]]:
        entries: list[tuple[Node | None, Node]] = [*node.pairs()] or [(None, each) for each in node.children or []]
        for key, value in entries:
            place = f"{path}/{key.value if key else ''}"
            is_keyed = key and str(key.value) in self._keys and isinstance(value.value, dict | list)
            if is_keyed or self._defines(value.value) or (key is None and self._is_hidden_block(value.value)):
                yield ((key or value).start, value.end), meaning_of([place, value.value])
            else:
                yield from self._within(value, place)

    def _defines(self, value: Any) -> bool:
        if not isinstance(value, dict):
            return False
        if any(str(value[key]) in self._ids for key in ("id", "unique_id") if key in value):
            return True
        names = [value[key] for key in ("alias", "name", "friendly_name") if isinstance(value.get(key), str)]
        return any(name in self._hiding.names or slugify(name) in self._slugs for name in names)

    def _is_hidden_block(self, value: Any) -> bool:
        """A block of templates is hidden with any entity in it."""
        ids = [str(part["unique_id"]) for part in parts_of(value) if isinstance(part, dict) and "unique_id" in part]
        return any(("template", name) in self._hiding.items for own in ids for name in (own, f"{ids[0]}-{own}"))
