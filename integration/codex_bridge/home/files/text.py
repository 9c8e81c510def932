"""An item as it is shown and proposed (unindented, with plain line breaks), and as its file holds it."""

import json
import re
import textwrap
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import pairwise

import yaml

from ..access import HomeRefusalError
from ..masking import Masker
from ..redaction import REDACTED, Redactor
from .masked_text import masked_yaml
from .sections import Item
from .source import BOM
from .tree import with_secrets

_ID = re.compile(r"""^(?:id|"id"|'id') *:.*\n""", re.MULTILINE)
_NAMED_ENTITY = re.compile(r"""(?:(?<=['"])|(?<=states\.))[a-z_]+\.\w+(?=['".])""")
_KEEP = "holds a redacted value. Keep each such line as it was shown and in its place, or edit this item by hand."


@dataclass(frozen=True)
class Masks:
    """What is taken out of an item: its secrets, and then whatever `redact` finds in the text that is left."""

    redactor: Redactor
    redact: Callable[[str], str]
    _blocks: dict[int, tuple[object, Masker]] = field(default_factory=dict)

    def around(self, item: Item) -> Masker | None:
        """Return what masks a part of a block of templates. Another part may show that a value is a secret."""
        if not (block := item.role.block):
            return None
        if id(block) not in self._blocks:
            self._blocks[id(block)] = block, Masker(self.redactor).for_item(with_secrets(block))
        return self._blocks[id(block)][1]


def lines_in(text: str) -> list[str]:
    """Split at line feeds only; `splitlines` knows more breaks than an editor does."""
    return re.findall(r".*\n|.+", text)


def _unindented(item: Item, raw: str) -> list[str]:
    return [
        re.sub(rf"^ {{0,{item.column}}}", "", line).rstrip("\r\n") + "\n" for line in lines_in(raw[len(item.head) :])
    ]


def shown(item: Item, masks: Masks) -> str:
    """Return the item without its secrets, line for line."""
    redact = masks.redact
    try:
        lines = lines_in(
            masked_yaml("".join(_unindented(item, item.raw)), item.name, masks.redactor, masks.around(item))
        )
    except yaml.YAMLError:
        # Cut out of brackets or braces, an item may not read as YAML.
        lines = _unindented(item, item.masked)
    whole = lines_in(redact("".join(lines)))
    if len(whole) == len(lines):
        return "".join(whole)
    # A secret of several lines, such as a private key, was masked as one.
    return "".join(line if line in whole else re.sub(r"\S.*", REDACTED, line) for line in map(redact, lines))


def as_proposed(item: Item, text: str, masks: Masks) -> str:
    """Show an edited item. Lines that Codex wrote stay readable, so that a person knows what they approve."""
    typed = {line.strip() for line in lines_in(tidied(text))}
    lines = []
    for raw, masked in zip(_unindented(item, item.raw), lines_in(shown(item, masks)), strict=True):
        # A secret that is moved away from what makes it one would be readable from then on.
        if REDACTED in text and typed.isdisjoint((raw.strip(), masked.strip())) and not _ID.match(raw):
            raise HomeRefusalError("redacted_value", f"A line that was moved {_KEEP}")
        lines.append(raw if raw.strip() in typed else masked)
    return "".join(lines)


def tidied(text: str) -> str:
    """Accept an item as it would be pasted: indented, after `---`, or as a list of one."""
    if re.search(r"[\x85\u2028\u2029]", text):
        # YAML would start a new line where the diff shows none.
        raise HomeRefusalError("invalid_yaml", "The text holds an invisible line separator. Use plain line breaks.")
    text = re.sub(r"\r\n?", "\n", text.removeprefix(BOM))
    text = re.sub(r"\A((?:\s*#.*\n)*)\s*---[ \t]*\n", r"\1", text)
    text = re.sub(r"\A((?:\s*#.*\n)*\s*)-(?=\s)", r"\1 ", text)
    lines = lines_in(text.rstrip() + "\n")
    first = next((line for line in lines if line.strip() and not line.lstrip().startswith("#")), "")
    margin = len(first) - len(first.lstrip(" "))
    return re.sub(r"\A\s*\n", "", "".join(re.sub(rf"^ {{0,{margin}}}", "", line) for line in lines))


def in_style_of(old: Item | None, text: str) -> str:
    """Write JSON as a block, unless it replaces an item that is in braces itself."""
    if old and old.raw[len(old.head) :].lstrip().startswith("{"):
        return text
    # Parsed, a mask would be a list.
    if text.startswith("{") and not re.search(r"[*&!]\w", text) and REDACTED not in text:
        try:
            return str(yaml.safe_dump(yaml.safe_load(text), sort_keys=False, allow_unicode=True))
        except yaml.YAMLError, RecursionError:
            return text
    return text


def _has_id(braced: str) -> bool:
    try:
        tokens = list(yaml.scan(braced, yaml.CSafeLoader))
    except yaml.YAMLError as error:
        problem = getattr(error, "problem", "found a character that YAML does not allow")
        raise HomeRefusalError("invalid_yaml", f"That is not valid YAML: {problem}.") from None
    depth = 0
    for token, following in pairwise(tokens):
        depth += isinstance(token, yaml.FlowMappingStartToken | yaml.FlowSequenceStartToken)
        depth -= isinstance(token, yaml.FlowMappingEndToken | yaml.FlowSequenceEndToken)
        if depth == 1 and isinstance(token, yaml.KeyToken) and getattr(following, "value", None) == "id":
            return True
    return False


def with_id(text: str, item_id: str, *, replace: bool) -> str:
    if text.startswith("{") and not replace:
        return text if _has_id(text) else f"{{id: {json.dumps(item_id, ensure_ascii=False)}, {text[1:]}"
    if _ID.search(text) and not replace:
        return text
    return str(yaml.safe_dump({"id": item_id}, allow_unicode=True)) + _ID.sub("", text)


def _renamed(real: str, masked: str, proposed: str) -> str:
    """Give a real line the entity ids that its masked form was given."""
    names = dict(zip(_NAMED_ENTITY.findall(masked), _NAMED_ENTITY.findall(proposed), strict=True))
    return _NAMED_ENTITY.sub(lambda found: names.get(found[0], found[0]), real)


def unredacted(text: str, item: Item, masks: Masks) -> str:
    """Give each line that was shown redacted its real value again. Only the entities that it names may differ."""
    real: defaultdict[str, list[tuple[str, str]]] = defaultdict(list)
    alike: defaultdict[str, set[str]] = defaultdict(set)
    for line, masked in zip(_unindented(item, item.raw), map(str.strip, lines_in(shown(item, masks))), strict=True):
        real[masked].append((line.strip(), masked))
        alike[_NAMED_ENTITY.sub("\0", masked)].add(masked)
    lines = lines_in(text)
    places: defaultdict[str, list[int]] = defaultdict(list)
    for index, line in enumerate(map(str.strip, lines)):
        if REDACTED in line:
            twins = alike[_NAMED_ENTITY.sub("\0", line)]
            places[next(iter(twins)) if len(twins) == 1 and "\0" not in line else line].append(index)
    for key, indexes in places.items():
        values = real[key]
        if len(indexes) > len(values) or (len(indexes) < len(values) and len(set(values)) > 1):
            raise HomeRefusalError("redacted_value", f"Line {indexes[0] + 1} {_KEEP}")
        for index, (value, masked) in zip(indexes, values, strict=False):
            proposed = lines[index].strip()
            lines[index] = lines[index].replace(proposed, _renamed(value, masked, proposed))
    return "".join(lines)


def rendered(text: str, head: str, column: int, eol: str, old: Item | None = None) -> str:
    """Indent a proposal. Lines that an old item already had keep their bytes."""
    kept: dict[str, str] = {}
    inline = bool(head) and not head.endswith("\n")
    if old:
        pairs = zip(_unindented(old, old.raw), lines_in(old.raw[len(old.head) :]), strict=True)
        kept = dict(list(pairs)[1 if inline else 0 :]) if old.column == column else {}
    lines = [kept.get(line) or textwrap.indent(line[:-1], " " * column) + eol for line in lines_in(text)]
    if not inline:
        return head + "".join(lines)
    if text.startswith(("#", "&")):
        return head.rstrip() + eol + "".join(lines)
    return head + "".join(lines).lstrip(" ")
