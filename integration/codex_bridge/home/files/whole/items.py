"""The items that a change to whole files adds, alters or removes. They are reloaded as any edited item is."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from typing import Any

from ...access import HomeRefusalError
from ...hiding.items import is_hidden_item
from ...screen import Screen
from ..edit import Found
from ..files import Files, config_shown, masks_of
from ..sections import Item
from .stage import Overlay


def _name(item: Item) -> Hashable:
    return str(item.value.get("alias") or item.value.get("name") or id(item))


def _take_pairs(old: list[Found], new: list[Found], key: Callable[[Item], Hashable]) -> list[tuple[Found, Found]]:
    """Take the items that are alike out of both lists."""
    waiting: defaultdict[Hashable, list[Found]] = defaultdict(list)
    for found in old:
        waiting[key(found[2])].append(found)
    pairs = [(alike.pop(0), found) for found in new if (alike := waiting[key(found[2])])]
    for side, items in enumerate((old, new)):
        taken = {pair[side][2] for pair in pairs}
        items[:] = [found for found in items if found[2] not in taken]
    return pairs


def changed_items(files: Files, screen: Screen, overlay: Overlay, kinds: Iterable[str]) -> list[dict[str, Any]]:
    """One that only moves to another file is not among them. This blocks."""
    masks, changed = masks_of(screen), []
    for kind in kinds:
        old, new = files.under({}, kind), files.under(overlay, kind)
        _take_pairs(old, new, lambda item: item.meaning)
        pairs: list[tuple[Found | None, Found | None]] = [*_take_pairs(old, new, lambda item: item.label)]
        pairs += _take_pairs(old, new, lambda item: item.name or _name(item))
        for was, now in (*pairs, *((each, None) for each in old), *((None, each) for each in new)):
            sides = [each for each in (now, was) if each]
            if any(is_hidden_item(screen.hiding, kind, item) for _, _, item in sides):
                raise HomeRefusalError("hidden_entity", "That would alter something which is hidden from Codex.")
            changed.append(
                {
                    "kind": kind,
                    "ref": screen.redactor.redact(sides[0][2].unique_id or ""),
                    "file": next((source.file for source, _, _ in sides if source.file in overlay), sides[0][0].file),
                    "line": sides[0][2].line,
                    "beforeConfig": was and config_shown(screen, masks, was[2]),
                    "afterConfig": now and config_shown(screen, masks, now[2]),
                }
            )
    return changed
