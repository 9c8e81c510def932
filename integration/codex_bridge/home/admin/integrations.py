"""Reloads, enables and disables an integration's entry."""

import asyncio
from collections import deque
from collections.abc import Awaitable
from contextlib import suppress
from typing import Any

import probatio
from homeassistant.config_entries import (
    SOURCE_IGNORE,
    SOURCE_REAUTH,
    ConfigEntry,
    ConfigEntryDisabler,
    ConfigEntryState,
    OperationNotAllowed,
)
from homeassistant.core import HomeAssistant
from homeassistant.loader import Integration, async_get_integrations
from homeassistant.util.hass_dict import HassKey

from ...const import DOMAIN
from ..access import HomeRefusalError, Level
from ..hiding.answers import screen_text
from ..operations import HomeCall, Operation
from .footing import entities_of, guard_entry

# Less than the minute for which the Bridge waits.
_PATIENCE = 45
_STUCK = (ConfigEntryState.FAILED_UNLOAD, ConfigEntryState.MIGRATION_ERROR)
_RELOADS: HassKey[deque[str]] = HassKey(f"{DOMAIN}_reloads")


def _find(hass: HomeAssistant, entry_id: str) -> ConfigEntry | None:
    entry = hass.config_entries.async_get_entry(entry_id)
    return entry if entry and entry.source != SOURCE_IGNORE else None


def _guarded(call: HomeCall, entry_id: str) -> ConfigEntry:
    if (entry := _find(call.hass, entry_id)) is None:
        raise HomeRefusalError("not_found", "There is no such integration. home_health lists them with their entry_id.")
    guard_entry(call, entry)
    return entry


def _needs_restart(entry: ConfigEntry) -> bool:
    """Whether Home Assistant cannot stop it, or start it again, while it runs."""
    return entry.state in _STUCK or (entry.state is ConfigEntryState.LOADED and not entry.supports_unload)


async def _state(call: HomeCall, args: dict[str, Any]) -> dict[str, Any] | None:
    if (entry := _find(call.hass, args["entry_id"])) is None:
        return None
    return {
        "enabled": not entry.disabled_by,
        "state": entry.state.value,
        "reason": entry.reason and screen_text(call.screen.hiding, entry.reason),
        "needs_restart": _needs_restart(entry),
        "needs_sign_in": any(entry.async_get_active_flows(call.hass, {SOURCE_REAUTH})),
    }


async def _facts(call: HomeCall, args: dict[str, Any]) -> dict[str, Any]:
    hass, entry = call.hass, _guarded(call, args["entry_id"])
    others = [each for each in hass.config_entries.async_entries() if each.state is ConfigEntryState.LOADED]
    found = await async_get_integrations(hass, {each.domain for each in (entry, *others)})
    known = {domain: each for domain, each in found.items() if isinstance(each, Integration)}
    dependents = [each for each in others if each.domain in known and entry.domain in known[each.domain].dependencies]
    own = known.get(entry.domain)
    return {
        "domain": entry.domain,
        "name": own.name if own else entry.domain,
        "title": None if call.screen.hiding.is_spoken_of(entry.title) else entry.title,
        "entities": sorted(entities_of(hass, entry)),
        "dependents": sorted({known[each.domain].name for each in dependents}),
        "dependent_entities": sorted(name for each in dependents for name in entities_of(hass, each)),
    }


async def _see_through(hass: HomeAssistant, work: Awaitable[bool]) -> None:
    """A lost link or a slow device must not leave an entry half set up, so the work outlives the request."""

    async def run() -> None:
        # The entry's state then says that only a restart helps.
        with suppress(OperationNotAllowed):
            await work

    await asyncio.wait([hass.async_create_task(run(), "codex_bridge integration")], timeout=_PATIENCE)


async def _switch(call: HomeCall, args: dict[str, Any]) -> None:
    entry = _guarded(call, args["entry_id"])
    disabled_by = None if args["enabled"] else ConfigEntryDisabler.USER
    await _see_through(call.hass, call.hass.config_entries.async_set_disabled_by(entry.entry_id, disabled_by))


async def _reload(call: HomeCall, args: dict[str, Any]) -> None:
    entry = _guarded(call, args["entry_id"])
    done = call.hass.data.setdefault(_RELOADS, deque(maxlen=200))
    if args["once"] in done:
        return
    if entry.disabled_by or _needs_restart(entry):
        raise HomeRefusalError("stale", "That integration can no longer be reloaded.")
    done.append(args["once"])
    await _see_through(call.hass, call.hass.config_entries.async_reload(entry.entry_id))


_ENTRY = probatio.Schema({probatio.Required("entry_id"): str})
STATE = Operation(Level.READ, _ENTRY, _state)
FACTS = Operation(Level.READ, _ENTRY, _facts)
SWITCH = Operation(Level.CHANGE, _ENTRY.extend({probatio.Required("enabled"): bool}), _switch)
RELOAD = Operation(Level.CHANGE, _ENTRY.extend({probatio.Required("once"): str}), _reload)
