"""Keeps an entity's id, switch, settings and exposure while its item gains or loses an id, or goes and comes back."""

from typing import Any

import probatio

from ..access import Level
from ..operations import HomeCall, Operation
from .handover import HEIR, Handover
from .lookup import ITEM, Lookup, platform_of
from .record import Identity, seal_of


async def _read(call: HomeCall, args: dict[str, Any]) -> list[str | None]:
    seal, platform = await seal_of(call.hass), platform_of(args["kind"])
    found = map(Lookup(call, platform).find, args["items"])
    return [entity_id and Identity.sealed(call.hass, seal, platform, entity_id) for entity_id in found]


async def _keep(call: HomeCall, args: dict[str, Any]) -> Any:
    handover = await Handover.of(call, args["kind"], args["heirs"])
    if args["loaded"]:
        return await handover.confirm()
    await handover.prepare(())
    return []


_KIND = probatio.Schema({probatio.Required("kind"): str})
READ = Operation(Level.CHANGE, _KIND.extend({probatio.Required("items"): [ITEM]}), _read, screened=False, batch=True)
# For a helper that is made without a reload: once before, and once after it has `loaded`.
KEEP = Operation(
    Level.CHANGE, _KIND.extend({probatio.Required("heirs"): [HEIR], probatio.Required("loaded"): bool}), _keep
)
