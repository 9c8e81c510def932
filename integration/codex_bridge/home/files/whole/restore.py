"""Turns proposed texts into real ones. A mask gets its value back only where that value does what it did before."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import dataclass

from ...access import HomeRefusalError
from ...redaction import REDACTED
from ...screen import HIDDEN, Screen
from ..sections import indent_of
from ..source import BOM
from ..tree import Tree, UnreadableError
from .lines import bare, hunks, joined, lines_of
from .places import Place, Value, values_in_jinja, values_in_yaml
from .shown import Line, Shown, is_yaml, shown_file

_KEEP = (
    "Keep each masked line exactly as it was shown, under the same keys, and with the same action, target and address "
    "beside it. An automation or script can also be edited by its own kind. Otherwise the person must do this by hand."
)


@dataclass(frozen=True, slots=True)
class Original:
    content: str
    shown: Shown


@dataclass(frozen=True, slots=True)
class _Mask:
    """A line with a mask, as it was shown or as it is proposed."""

    path: str
    at: int
    text: str
    place: Place


# Lines that look the same are told apart by as much of their surroundings as has stayed.
_LIKENESS: tuple[Callable[[Place], Hashable], ...] = (
    lambda place: (place.keys, place.label, place.routing),
    lambda place: (place.keys[-2:], place.label, place.routing),
    lambda place: (place.label, place.routing),
    lambda place: place.routing,
    lambda _: None,
)


def _has_mask(line: str) -> bool:
    return REDACTED in line or HIDDEN in line


def _values(path: str, text: str) -> list[Value]:
    """Raises UnreadableError."""
    if not is_yaml(path):
        return values_in_jinja(text)
    Tree(text)
    return values_in_yaml(text)


def _masks(path: str, lines: list[str]) -> list[_Mask]:
    if not any(map(_has_mask, lines)):
        return []
    try:
        # As it is written, a mask would be a list.
        values = _values(path, joined(lines).replace(REDACTED, "mask").replace(HIDDEN, "mask"))
    except UnreadableError:
        values = []
    places = {at: value.place for value in reversed(values) for at in value.lines}
    return [_Mask(path, at, line.strip(), places.get(at, Place())) for at, line in enumerate(lines) if _has_mask(line)]


def _paired(old: dict[_Mask, Line], new: list[_Mask]) -> dict[tuple[str, int], Line]:
    """Find the real line behind each proposed mask: in its own file first, and then in the proposal's others."""
    spare, found = dict(old), dict[_Mask, Line]()
    for likeness, is_near in ((likeness, is_near) for likeness in _LIKENESS for is_near in (True, False)):
        groups: defaultdict[Hashable, tuple[list[_Mask], list[_Mask]]] = defaultdict(lambda: ([], []))
        for side, masks in enumerate((spare, [mask for mask in new if mask not in found])):
            for mask in masks:
                groups[mask.text, likeness(mask.place), is_near and mask.path][side].append(mask)
        for offered, wanted in groups.values():
            are_alike = len({"".join(spare[mask].real).strip() for mask in offered}) == 1
            if len(offered) == len(wanted) or are_alike:
                found |= {mask: spare.pop(source) for mask, source in zip(wanted, offered, strict=False)}
    if lost := next((mask for mask in new if mask not in found), None):
        message = f"It is not clear what the mask in line {lost.at + 1} of {lost.path} stands for. {_KEEP}"
        raise HomeRefusalError("redacted_value", message)
    return {(mask.path, mask.at): line for mask, line in found.items()}


def _proposed_lines(path: str, text: str, old: Original | None) -> list[str]:
    lines = [bare(line) for line in lines_of(text.removeprefix(BOM))]
    known = {line.shown for line in old.shown.lines} if old else set()
    if any(re.search(r"[\x85\u2028\u2029]", line) for line in lines if line not in known):
        # YAML would start a new line where the diff shows none.
        raise HomeRefusalError("invalid_yaml", f"{path} holds an invisible line separator. Use plain line breaks.")
    return lines


def _saved_like(old: Original | None, lines: list[str]) -> str:
    """Lines that stay keep their ends, and the file its byte order mark and the way in which it ends."""
    before = lines_of(old.content.removeprefix(BOM)) if old else []
    ends = [line[len(bare(line)) :] for line in before]
    usual = Counter(filter(None, ends)).most_common(1)[0][0] if any(ends) else "\n"
    for start, end, first, last in reversed(hunks([*map(bare, before)], lines)):
        ends[start:end] = [usual] * (last - first)
    text = "".join(line + (end or usual) for line, end in zip(lines, ends, strict=True))
    # A carriage return and a blank line after it must not fuse into one break.
    if len(lines_of(text)) != len(lines):
        text = "".join(line + usual for line in lines)
    if before and before[-1] == bare(before[-1]) and lines and lines[-1]:
        text = bare(text)
    return BOM + text if old and old.content.startswith(BOM) else text


def _private(shown: Shown, lines: set[int]) -> Iterator[Value]:
    if lines:
        yield from (value for value in _values(shown.path, shown.readable) if not lines.isdisjoint(value.lines))


def _masked_lines(shown: Shown) -> set[int]:
    return {at for at, line in enumerate(line for line in shown.lines for _ in line.real) if line.is_masked}


def _require_same_use(old: list[Shown], new: list[tuple[Shown, set[int]]]) -> None:
    """Each masked value may be used no more often than before, and only as before. A package adds one key in front."""
    spare: defaultdict[Hashable, list[tuple[str, tuple[str, ...]]]] = defaultdict(list)
    for shown in old:
        for value in _private(shown, _masked_lines(shown)):
            spare[value.text, value.place.routing].append((shown.path, value.place.keys))
    for shown, restored in new:
        for value in _private(shown, restored):
            uses, keys = spare[value.text, value.place.routing], value.place.keys
            moved = [use for use in uses if use[0] != shown.path and (use[1] in (keys, keys[1:]) or use[1][1:] == keys)]
            if not (same := [use for use in uses if use == (shown.path, keys)] or moved):
                message = f"A masked value in {shown.path} would be used in another way. {_KEEP}"
                raise HomeRefusalError("redacted_value", message)
            uses.remove(same[0])


def _require_hidden_parts(path: str, old: Original | None, new: Shown | None) -> None:
    if sorted(old.shown.hidden if old else []) != sorted(new.hidden if new else []):
        raise HomeRefusalError(
            "hidden_entity",
            f"That would add, alter, move or remove a part of {path} which is hidden from Codex. Keep the file, and "
            f"each “# {HIDDEN}” line in its place.",
        )


def restored(
    originals: Mapping[str, Original | None], texts: Mapping[str, str | None], screen: Screen
) -> dict[str, str | None]:
    """Return the real content for each of a proposal's files. This blocks."""
    olds = [old.shown for old in originals.values() if old]
    proposed = {path: _proposed_lines(path, text, originals[path]) for path, text in texts.items() if text is not None}
    sources = _paired(
        {mask: old.lines[mask.at] for old in olds for mask in _masks(old.path, [line.shown for line in old.lines])},
        [mask for path, lines in proposed.items() for mask in _masks(path, lines)],
    )
    contents: dict[str, str | None] = dict.fromkeys(texts)
    results: dict[str, tuple[Shown, set[int]]] = {}
    for path, lines in proposed.items():
        real: list[str] = []
        # By their number among the real lines.
        given: dict[int, Line] = {}
        for at, line in enumerate(lines):
            if (source := sources.get((path, at))) is None:
                real.append(line)
            elif source.is_hidden_part:
                given |= {len(real) + offset: source for offset in range(len(source.real))}
                real += map(bare, source.real)
            else:
                given[len(real)] = source
                real.append(" " * indent_of(line) + bare(source.real[0]).lstrip(" "))
        contents[path] = content = _saved_like(originals[path], real)
        shown = shown_file(path, content, screen)
        if shown.problem:
            raise HomeRefusalError("invalid_yaml", f"{path} would not load. {shown.problem}")
        now = [line for line in shown.lines for _ in line.real]
        private = {at: source for at, source in given.items() if source.is_masked}
        if not all(now[at].is_hidden_part or now[at].shown.strip() == was.shown.strip() for at, was in private.items()):
            raise HomeRefusalError("redacted_value", f"A masked value in {path} would no longer be masked. {_KEEP}")
        results[path] = shown, set(private)
    for path, old in originals.items():
        _require_hidden_parts(path, old, results[path][0] if path in results else None)
    _require_same_use(olds, [*results.values()])
    return contents
