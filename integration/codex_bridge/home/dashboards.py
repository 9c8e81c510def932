"""Lets a dashboard be saved by a Bridge that has only seen it masked."""

from typing import Any

from homeassistant.helpers.json import json_bytes_sorted

from .access import HomeRefusalError
from .screen import Screen, masks_in


def restore_masked(screen: Screen, stored: Any, edited: Any) -> Any:
    """Put back each masked part that is unchanged. Refuse an edit that would alter, copy or drop one."""
    originals: dict[bytes, list[Any]] = {}
    masked = screen.clean(stored, keep_shape=True)

    def remember(real: Any, shown: Any) -> None:
        """Note the innermost mappings, such as cards, that have something masked."""
        if not isinstance(shown, dict | list):
            return
        if isinstance(shown, dict) and _has_own_mask(shown):
            originals.setdefault(json_bytes_sorted(shown), []).append(real)
            return
        for pair in zip(_children(real), _children(shown), strict=True):
            remember(*pair)

    def restore(item: Any) -> Any:
        if isinstance(item, list):
            return [restore(each) for each in item]
        if not isinstance(item, dict):
            return item
        if not _has_own_mask(item):
            return {name: restore(each) for name, each in item.items()}
        if waiting := originals.get(json_bytes_sorted(item)):
            return waiting.pop(0)
        raise _refusal()

    remember(stored, masked)
    restored = restore(edited)
    if any(originals.values()):
        raise _refusal()
    return restored


def _children(item: Any) -> list[Any]:
    return list(item.values()) if isinstance(item, dict) else item


def _has_own_mask(mapping: dict[str, Any]) -> bool:
    def own(value: Any) -> bool:
        return any(map(own, value)) if isinstance(value, list) else isinstance(value, str) and masks_in(value)

    return own([*mapping, *mapping.values()])


def _refusal() -> HomeRefusalError:
    message = "That part of the dashboard holds a secret or a hidden entity. Change it in Home Assistant's own editor."
    return HomeRefusalError("masked_content", message)
