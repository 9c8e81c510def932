"""Removes from the registries, a batch at once. What Undo needs leaves sealed, since it names what is hidden."""

from typing import Any

import probatio
from cryptography.fernet import Fernet, InvalidToken
from homeassistant.helpers.json import json_bytes
from homeassistant.util.json import json_loads_object

from ..access import HomeRefusalError, Level
from ..hiding.sources import Source, sources_of
from ..identity.record import seal_of
from ..operations import HomeCall, Operation
from .places import PLACES
from .removable import Record, Removable, removable


def _opened(seal: Fernet, thing: Removable, sealed: str) -> Record | None:
    """Return None if it was sealed elsewhere, or for another step."""
    try:
        record: Record = json_loads_object(seal.decrypt(sealed.encode()))
    except InvalidToken:
        return None
    return record if record.get("target") == thing.target else None


def _described(seal: Fernet, thing: Removable, in_hidden: set[str]) -> dict[str, Any]:
    try:
        if not thing.entry:
            raise HomeRefusalError("not_found", f"That {thing.target['registry']} does not exist any more.")
        thing.guard()
    except HomeRefusalError as refusal:
        return {"refused": {"code": refusal.code, "message": refusal.message}}
    told: dict[str, Any] = thing.call.screen.clean({"shown": thing.shown(), "casualties": thing.casualties()})
    sealed = seal.encrypt(json_bytes(thing.record() | {"target": thing.target})).decode()
    return told | {"in_hidden": thing.target["id"] in in_hidden, "sealed": sealed}


def _targets_of(sources: list[Source]) -> set[str]:
    """This blocks."""
    return {place for source in sources for place, _ in source.usage.places}


async def _read(call: HomeCall, args: dict[str, Any]) -> list[dict[str, Any]]:
    hass, seal = call.hass, await seal_of(call.hass)
    sources = await sources_of(hass) if call.screen.hidden else []
    hidden = [source for source in sources if source.entity.entity_id in call.screen.hidden]
    in_hidden = await hass.async_add_executor_job(_targets_of, hidden)
    return [_described(seal, removable(call, target), in_hidden) for target in args["targets"]]


def _standing(thing: Removable, record: Record | None) -> str:
    try:
        thing.guard()
    except HomeRefusalError:
        return "changed"
    if thing.entry:
        return "before"
    return "after" if record and thing.fits(record) else "changed"


async def _things(call: HomeCall, steps: list[dict[str, Any]]) -> list[tuple[Removable, Any]]:
    seal, things = await seal_of(call.hass), [removable(call, step["target"]) for step in steps]
    return [(thing, _opened(seal, thing, step["sealed"])) for thing, step in zip(things, steps, strict=True)]


async def _state(call: HomeCall, args: dict[str, Any]) -> list[str]:
    return [_standing(thing, record) for thing, record in await _things(call, args["steps"])]


async def _swap(call: HomeCall, args: dict[str, Any]) -> None:
    things = await _things(call, args["steps"])
    for thing, record in things:
        thing.guard()
        if not record or _standing(thing, record) == "changed":
            raise HomeRefusalError("stale", "Something that this change touches has been changed meanwhile.")
    # Nothing is awaited from here on, so nothing else comes between.
    for thing, record in things:
        if args["to"] == "after" and thing.entry:
            thing.remove()
        elif args["to"] == "before" and not thing.entry:
            thing.restore(record)


_TARGET = {
    probatio.Required("registry"): probatio.In(("entity", "device", *PLACES)),
    probatio.Required("id"): str,
    "scope": str,
    "into": str,
}
_STEPS = probatio.Schema(
    {probatio.Required("steps"): [{probatio.Required("target"): _TARGET, probatio.Required("sealed"): str}]}
)
READ = Operation(
    Level.CHANGE, probatio.Schema({probatio.Required("targets"): [_TARGET]}), _read, screened=False, batch=True
)
STATE = Operation(Level.READ, _STEPS, _state, screened=False, batch=True)
SWAP = Operation(Level.CHANGE, _STEPS.extend({probatio.Required("to"): probatio.In(("before", "after"))}), _swap)
