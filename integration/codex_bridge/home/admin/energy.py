"""Compare-and-swap on the energy settings. An entry that Codex may not see crosses as a mask, which keeps its place."""

from collections import Counter
from typing import Any

import probatio
from homeassistant.components.energy.data import (
    DEVICE_CONSUMPTION_SCHEMA,
    ENERGY_SOURCE_SCHEMA,
    EnergyManager,
    async_get_manager,
)
from homeassistant.components.energy.validate import async_validate
from homeassistant.util.async_ import create_eager_task

from ..access import HomeRefusalError, Level
from ..operations import HomeCall, Operation
from ..screen import HIDDEN, masks_in

type Lists = dict[str, Any]

_SOURCES = "energy_sources"
_LISTS = probatio.Schema({probatio.In(EnergyManager.default_preferences()): [probatio.Any(HIDDEN, dict)]})


def _stored(manager: EnergyManager) -> Lists:
    return {**EnergyManager.default_preferences(), **(manager.data or {})}


def _shown(call: HomeCall, entry: dict[str, Any]) -> Any:
    if call.screen.clean(entry, keep_shape=True) != entry:
        return HIDDEN
    # Home Assistant works `stat_rate` out from `power_config`, and changes it by itself.
    return {key: value for key, value in entry.items() if key != "stat_rate" or "power_config" not in entry}


def _view(call: HomeCall, lists: Lists) -> Lists:
    return {name: [_shown(call, entry) for entry in lists[name]] for name in EnergyManager.default_preferences()}


def _unmasked(call: HomeCall, stored: Lists, wanted: Lists) -> Lists:
    """Return the wanted lists, with the entry that each mask stands for."""
    lists = {}
    for name, entries in wanted.items():
        kept = [entry for entry in stored[name] if _shown(call, entry) == HIDDEN]
        if len(kept) != entries.count(HIDDEN):
            raise HomeRefusalError("stale", "What is hidden from Codex in the energy settings has changed meanwhile.")
        if any(entry != HIDDEN and (masks_in(entry) or _shown(call, entry) == HIDDEN) for entry in entries):
            raise HomeRefusalError("masked_content", "That holds a value which is kept from Codex. Leave it out.")
        lists[name] = [kept.pop(0) if entry == HIDDEN else entry for entry in entries]
    return lists


def _repeated(devices: list[dict[str, Any]]) -> set[str]:
    return {meter for meter, times in Counter(each["stat_consumption"] for each in devices).items() if times > 1}


def _valid(call: HomeCall, lists: Lists) -> Lists:
    """Return the lists as Home Assistant would save them."""
    try:
        return {
            name: ENERGY_SOURCE_SCHEMA(entries) if name == _SOURCES else list(map(DEVICE_CONSUMPTION_SCHEMA, entries))
            for name, entries in lists.items()
        }
    except probatio.Invalid as error:
        reason = HIDDEN if call.screen.hiding.has_id_in(str(error)) else error
        raise HomeRefusalError("invalid_config", f"Home Assistant refuses these energy settings: {reason}") from None


async def _read(call: HomeCall, _args: dict[str, Any]) -> Lists:
    return _view(call, _stored(await async_get_manager(call.hass)))


async def _check(call: HomeCall, args: dict[str, Any]) -> Lists:
    stored = _stored(await async_get_manager(call.hass))
    valid = _valid(call, _unmasked(call, stored, args["lists"]))
    # Only Home Assistant's dialog prevents this, and the device would be counted twice.
    for name in valid.keys() - {_SOURCES}:
        if repeated := _repeated(valid[name]) - _repeated(stored[name]):
            raise HomeRefusalError("invalid_config", f"{min(repeated)} is among the devices already.")
    view = _view(call, stored | valid)
    return {name: view[name] for name in args["lists"]}


def _with_power(source: dict[str, Any]) -> dict[str, Any]:
    """The sensor that Home Assistant makes from `power_config` does not exist yet, so one behind it stands in."""
    return source | {"stat_rate": min(source["power_config"].values())} if "power_config" in source else source


async def _issues(call: HomeCall, args: dict[str, Any]) -> list[dict[str, Any]]:
    manager = await async_get_manager(call.hass)
    stored = _stored(manager)
    trial: Any = stored | _unmasked(call, stored, args["lists"])
    view = _view(call, trial)
    trial[_SOURCES] = list(map(_with_power, trial[_SOURCES]))
    # Validation takes no settings, but reads the manager's before it first waits. Nothing else runs until then.
    real, manager.data = manager.data, trial
    try:
        validation = create_eager_task(async_validate(call.hass))
    finally:
        manager.data = real
    return [
        {"type": issue["type"], "id": meter, "value": value, "placeholders": issue["translation_placeholders"] or {}}
        for name, results in (await validation).as_dict().items()
        for entry, issues in zip(view[name], results, strict=True)
        for issue in (issues if entry != HIDDEN else ())
        for meter, value in sorted(issue["affected_entities"], key=str)
    ]


async def _swap(call: HomeCall, args: dict[str, Any]) -> None:
    manager = await async_get_manager(call.hass)
    stored = _stored(manager)
    view = _view(call, stored)
    now = {name: view[name] for name in args["to"]}
    if now == args["to"]:
        return
    if now != args["from"]:
        raise HomeRefusalError("stale", "The energy settings have been changed meanwhile.")
    lists: Any = _unmasked(call, stored, args["to"])
    # The result is not saved: it has defaults that an old entry lacks, and Undo must bring that back as it was.
    _valid(call, lists)
    await manager.async_update(lists)


_PROPOSED = probatio.Schema({probatio.Required("lists"): _LISTS})
_MOVE = probatio.Schema({probatio.Required("from"): _LISTS, probatio.Required("to"): _LISTS})
READ = Operation(Level.READ, probatio.Schema({}), _read, needs=("energy",))
CHECK = Operation(Level.CHANGE, _PROPOSED, _check, needs=("energy",))
ISSUES = Operation(Level.READ, _PROPOSED, _issues, needs=("energy",))
SWAP = Operation(Level.CHANGE, _MOVE, _swap, needs=("energy",))
