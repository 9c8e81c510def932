"""Refuses a change that would bring something hidden into view, copy it, or alter it."""

from collections import Counter
from typing import Any

from ..access import HomeRefusalError
from ..hiding.items import is_hidden_item, refuse_edit
from ..hiding.scope import Hiding
from ..hiding.usage import usage_of
from .allow_list import DASHBOARD, DIALS_OUT
from .change import Change
from .units import Unit
from .values import file_of, plain, texts_of

_ITEMS = ("automation", "script", "scene")


def _refusal() -> HomeRefusalError:
    return HomeRefusalError(
        "hidden_entity",
        "That adds, alters or removes something which is hidden from Codex, or which uses what is, or works out ids "
        "and so could. Leave those parts exactly as they are, and name each other entity.",
    )


def _is_hidden(hiding: Hiding, unit: Unit) -> bool:
    return (
        is_hidden_item(hiding, unit.domain, unit)
        or not hiding.ids.isdisjoint(unit.defines)
        or any(name in unit.unique_ids for _, name in hiding.items)
    )


def _uses(hiding: Hiding, unit: Unit) -> bool:
    return hiding.is_read_by(usage := usage_of(plain([unit.keyed, unit.macros]))) or bool(hiding.users & usage.names)


def _origins(unit: Unit) -> set[tuple[Any, ...]]:
    """An alias or a second include gives texts that were written in the same place."""
    return {(file_of(text), getattr(text, "__line__", 0), text) for text in texts_of(unit.written) if file_of(text)}


def _mentions(hiding: Hiding, units: list[Unit]) -> Counter[str]:
    texts = (text for unit in units if unit.domain == DASHBOARD for text in texts_of(unit.value))
    return Counter(str(text) for text in texts if hiding.has_id_in(text))


def _refuse_item_edits(hiding: Hiding, change: Change, domain: str) -> None:
    """An item is held to the rules that it has when it is changed by itself."""
    old = [unit for unit in change.removed if unit.domain == domain]
    for new in (unit for unit in change.added if unit.domain == domain):
        was = next((unit for unit in old if unit.id == new.id and unit.is_spare == new.is_spare), None)
        if was:
            old.remove(was)
            if was.macros != new.macros and (_uses(hiding, new) or f"{domain}.{new.id}" in hiding.carriers):
                raise _refusal()
        refuse_edit(hiding, domain, was, new)
    for was in old:
        refuse_edit(hiding, domain, was, None)


def refuse_hidden_changes(hiding: Hiding, change: Change) -> None:
    if not hiding.ids:
        return
    for unit in (*change.removed, *change.added):
        if _is_hidden(hiding, unit) or (unit.domain not in (*_ITEMS, DASHBOARD) and _uses(hiding, unit)):
            raise _refusal()
    for domain in _ITEMS:
        _refuse_item_edits(hiding, change, domain)
    if _mentions(hiding, change.added) != _mentions(hiding, change.removed):
        raise _refusal()
    kept = {origin for unit in change.after.units if _is_hidden(hiding, unit) for origin in _origins(unit)}
    for unit in change.added:
        callers = change.users_of(unit) if unit.rule is DIALS_OUT else []
        is_handed = any(_uses(hiding, each) or f"{each.domain}.{each.id}" in hiding.carriers for each in callers)
        if is_handed or not kept.isdisjoint(_origins(unit)):
            raise _refusal()
