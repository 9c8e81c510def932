"""Keeps an entity's id, switch, settings and exposure while its item gains or loses an id, or goes and comes back."""

from typing import Any

import probatio
from homeassistant.helpers import entity_registry as er

from ..access import Level
from ..operations import HomeCall, Operation
from .handover import HEIR, Handover
from .lookup import ITEM, Lookup, platform_of
from .record import Identity, seal_of


async def _read(call: HomeCall, args: dict[str, Any]) -> list[str | None]:
    seal, platform = await seal_of(call.hass), platform_of(args["kind"])
    found = map(Lookup(call, platform).find, args["items"])
    return [entity_id and Identity.sealed(call.hass, seal, platform, entity_id) for entity_id in found]


async def _find(call: HomeCall, args: dict[str, Any]) -> list[str | None]:
    lookup, items = Lookup(call, platform_of(args["kind"])), args["items"]
    # One that was edited since it loaded must not take the entity of one that was not.
    exact = [lookup.find(item, exactly=True) for item in items]
    return [found or lookup.find(item) for item, found in zip(items, exact, strict=True)]


def _is_taken(call: HomeCall, identity: Identity) -> bool:
    if identity.entity_id in call.screen.hidden:
        return False
    if entry := er.async_get(call.hass).async_get(identity.entity_id):
        return (entry.platform, entry.unique_id) != (identity.platform, (identity.entry or {}).get("unique_id"))
    return not call.hass.states.async_available(identity.entity_id)


async def _taken(call: HomeCall, args: dict[str, Any]) -> list[str | None]:
    seal = await seal_of(call.hass)
    opened = [Identity.opened(seal, sealed) for sealed in args["identities"]]
    return [each.entity_id if each and _is_taken(call, each) else None for each in opened]


async def _keep(call: HomeCall, args: dict[str, Any]) -> Any:
    handover = await Handover.of(call, args["kind"], args["heirs"])
    if args["loaded"]:
        return await handover.confirm()
    await handover.prepare(())
    return []


_KIND = probatio.Schema({probatio.Required("kind"): str})
READ = Operation(Level.CHANGE, _KIND.extend({probatio.Required("items"): [ITEM]}), _read, screened=False, batch=True)
FIND = Operation(Level.READ, READ.schema, _find, names_hidden=True)
TAKEN = Operation(Level.READ, probatio.Schema({probatio.Required("identities"): [str]}), _taken)
# For a helper that is made without a reload: once before, and once after it has `loaded`.
KEEP = Operation(
    Level.CHANGE, _KIND.extend({probatio.Required("heirs"): [HEIR], probatio.Required("loaded"): bool}), _keep
)
