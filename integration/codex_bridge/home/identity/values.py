"""Puts back the value of a helper that a change clamped or reset. A value may be a secret, so it leaves sealed."""

from contextlib import suppress
from typing import Any

import probatio
from cryptography.fernet import Fernet, InvalidToken
from homeassistant.const import STATE_UNKNOWN
from homeassistant.core import State
from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers.entity_component import DATA_INSTANCES
from homeassistant.helpers.json import json_bytes
from homeassistant.helpers.state import async_reproduce_state
from homeassistant.util.json import json_loads_object

from ..access import Level
from ..operations import HomeCall, Operation
from .record import seal_of

type _Reading = dict[str, Any] | None

_DOMAINS = ("counter", *(f"input_{kind}" for kind in ("boolean", "datetime", "number", "select", "text")))


def _entity(call: HomeCall, helper: str) -> Any:
    domain, _, item_id = helper.partition(".")
    entity_id = er.async_get(call.hass).async_get_entity_id(domain, domain, item_id)
    component = call.hass.data.get(DATA_INSTANCES, {}).get(domain)
    if domain not in _DOMAINS or not component or not entity_id or entity_id in call.screen.hidden:
        return None
    return component.get_entity(entity_id)


def _reading(call: HomeCall, helper: str) -> _Reading:
    if not (entity := _entity(call, helper)):
        return None
    # Only an action gives an entity a context. A reload or a restart does not.
    context = entity._context
    return {
        "value": entity.native_value if helper.startswith("input_number.") else entity.state,
        "options": getattr(entity, "options", None),
        "set_by": context.id if context and context.user_id != call.user.id else None,
    }


def _is_untouched(note: dict[str, Any], now: _Reading) -> bool:
    # A batch that failed half way has not seen what it left.
    left = note.get("became", note["was"])
    if not now or not left:
        return now == left or not now
    if now["set_by"] not in (None, left["set_by"]):
        return False
    if "became" not in note:
        return True
    # A restart turns a value that is no longer valid into these.
    stand_ins = (STATE_UNKNOWN, *(now["options"] or ())[:1]) if left["value"] is None else ()
    return now["value"] in (left["value"], *stand_ins)


async def _put_back(call: HomeCall, helper: str, was: dict[str, Any]) -> None:
    entity, now, value = _entity(call, helper), _reading(call, helper), was["value"]
    if not now or value in (None, now["value"]):
        return
    entity.async_set_context(call.context)
    if helper.startswith("counter."):
        # Its action refuses a count that is no multiple of the step.
        entity._state = entity.compute_next_state(value)
        entity.async_write_ha_state()
    elif helper.startswith("input_number."):
        if entity.native_min_value <= value <= entity.native_max_value:
            await entity.async_set_native_value(value)
    else:
        # An action may have given it options that its settings do not hold.
        options = {"options": was["options"]} if was["options"] and value not in now["options"] else {}
        with suppress(HomeAssistantError):
            await async_reproduce_state(call.hass, State(entity.entity_id, value, options), context=call.context)


def _opened(seal: Fernet, sealed: str | None) -> dict[str, Any]:
    """What another Home Assistant sealed is empty."""
    try:
        return json_loads_object(seal.decrypt((sealed or "").encode()))
    except InvalidToken:
        return {}


async def _note(call: HomeCall, args: dict[str, Any]) -> str:
    seal, notes = await seal_of(call.hass), {}
    earlier = _opened(seal, args["earlier"])
    for helper in args["helpers"]:
        now, note = _reading(call, helper), earlier.get(helper)
        notes[helper] = {"was": now, "due": note["was"] if note and _is_untouched(note, now) else None}
    return seal.encrypt(json_bytes(notes)).decode()


async def _settle(call: HomeCall, args: dict[str, Any]) -> str:
    seal = await seal_of(call.hass)
    notes = _opened(seal, args["noted"])
    for helper, note in notes.items():
        if due := note.pop("due", None):
            await _put_back(call, helper, due)
        note["became"] = _reading(call, helper)
    return seal.encrypt(json_bytes(notes)).decode()


_HELPERS = {probatio.Required("helpers"): [str], probatio.Required("earlier"): probatio.Any(None, str)}
NOTE = Operation(Level.CHANGE, probatio.Schema(_HELPERS), _note, screened=False, batch=True)
SETTLE = Operation(Level.CHANGE, probatio.Schema({probatio.Required("noted"): str}), _settle, screened=False)
