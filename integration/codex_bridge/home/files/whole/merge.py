"""Carries a change over to a file that somebody has since edited elsewhere."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from homeassistant.exceptions import HomeAssistantError
from homeassistant.util.yaml import dump, parse_yaml

from ..meaning import meaning_of
from ..source import BOM
from ..tree import Tree, UnreadableError
from .lines import hunks, joined, lines_of
from .shown import is_yaml

_LABELS = ("alias", "name", "title", "unique_id", "id")

type _Fact = tuple[str, ...]


def _facts(value: Any, path: _Fact) -> Iterator[_Fact]:
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _facts(inner, (*path, str(key)))
    elif isinstance(value, list):
        for inner in value:
            label = next((inner[key] for key in _LABELS if key in inner), None) if isinstance(inner, dict) else None
            yield from _facts(inner, (*path, meaning_of(label))) if label else [(*path, meaning_of(inner))]
    elif value is not None:
        yield (*path, meaning_of(value))


def _tree(content: str) -> Tree:
    return Tree(joined(lines_of(content.removeprefix(BOM))))


def _says(content: str) -> Counter[_Fact]:
    root = _tree(content).root
    return Counter(_facts(root and root.value, ()))


def _by_lines(base: str, goal: str, now: str, *, margin: int) -> str | None:
    old, wanted, present = map(lines_of, (base, goal, now))
    theirs = hunks(old, present)
    for start, end, first, last in reversed(hunks(old, wanted)):
        if any(
            (each.start < end + margin and start < each.end + margin) or each[:2] == (start, end) for each in theirs
        ):
            return None
        shift = sum(each.last - each.first - (each.end - each.start) for each in theirs if each.end <= start)
        present[start + shift : end + shift] = wanted[first:last]
    return "".join(present)


def _by_meaning(base: str, goal: str, now: str) -> str | None:
    """Lines can merge cleanly and still end up in the wrong item."""
    if (result := _by_lines(base, goal, now, margin=0)) is None:
        return None
    old, wanted, present, merged = map(_says, (base, goal, now, result))
    added, removed = wanted - old, old - wanted
    is_untouched = all(present[fact] == old[fact] for fact in added + removed)
    return result if is_untouched and (merged - present, present - merged) == (added, removed) else None


def _as_editor_saves(content: str) -> str:
    if any(not reach.anchor for reach in _tree(content).reaches):
        raise HomeAssistantError("It has a tag, which would be followed")
    parsed: Any = parse_yaml(content)
    return dump(parsed)


def carried_over(path: str, base: str, goal: str, now: str) -> str | None:
    """Return `now` with what makes `base` into `goal`, or None if both edits touch the same thing."""
    if not is_yaml(path):
        return _by_lines(base, goal, now, margin=1)
    with suppress(UnreadableError, HomeAssistantError):
        if (result := _by_meaning(base, goal, now)) is not None:
            return result
        # Home Assistant's editors write a whole file afresh, whichever item was saved.
        if _as_editor_saves(now) == now:
            return _by_meaning(_as_editor_saves(base), _as_editor_saves(goal), now)
    return None
