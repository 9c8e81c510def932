"""What a blueprint makes of an item's inputs."""

from typing import Any

import probatio
from homeassistant.exceptions import HomeAssistantError
from homeassistant.util.yaml import UndefinedSubstitution

from ..access import Level
from ..hiding.items import without_values
from ..operations import OVERLAY, HomeCall, Operation
from ..overlay.blueprints import inputs_of


async def _expanded(call: HomeCall, item: dict[str, Any]) -> dict[str, Any] | None:
    try:
        if not (inputs := await inputs_of(call, item["kind"], {"use_blueprint": item["use_blueprint"]})):
            return None
        config = inputs.async_substitute()
    # Home Assistant does not load such an item, and says so itself.
    except HomeAssistantError, UndefinedSubstitution:
        return None
    declared = inputs.blueprint.inputs.items()
    return {
        "config": without_values(call.screen.hiding, config),
        "inputs": [{"name": name, "selector": (each or {}).get("selector") or {}} for name, each in declared],
    }


async def _expand(call: HomeCall, args: dict[str, Any]) -> list[dict[str, Any] | None]:
    return [await _expanded(call, item) for item in args["items"]]


_ITEM = {probatio.Required("kind"): str, probatio.Required("use_blueprint"): dict}
_ARGS = probatio.Schema({probatio.Required("items"): [_ITEM], **OVERLAY})
EXPAND = Operation(Level.READ, _ARGS, _expand, names_hidden=True)
