"""Compare-and-swap on what Home Assistant stores itself. It compares real values, so a redacted copy is never saved."""

from typing import Any

import probatio
from homeassistant.exceptions import HomeAssistantError

from ..access import HomeRefusalError, Level
from ..operations import HomeCall, Operation
from .dashboards import DashboardStore
from .helpers import HelperStore, check_helper
from .registries import AreaStore, DeviceStore, EntityStore, LabelStore
from .store import Store, TargetGoneError

_STORES: dict[str, type[Store]] = {
    "area": AreaStore,
    "dashboard": DashboardStore,
    "device": DeviceStore,
    "entity": EntityStore,
    "helper": HelperStore,
    "label": LabelStore,
}
_STEP = probatio.Schema(
    {
        probatio.Required("store"): probatio.In(_STORES),
        probatio.Required("target"): dict,
        probatio.Required("before"): probatio.Any(None, dict),
        probatio.Required("after"): probatio.Any(None, dict),
    }
)


def _store_of(call: HomeCall, step: dict[str, Any]) -> Store:
    return _STORES[step["store"]](call, step["target"], step["before"], step["after"])


async def _read(call: HomeCall, step: dict[str, Any]) -> Any:
    return await _store_of(call, step).read()


async def _state(call: HomeCall, step: dict[str, Any]) -> str:
    try:
        current = await _read(call, step)
    except TargetGoneError:
        return "changed"
    return next((side for side in ("before", "after") if step[side] == current), "changed")


async def _swap(call: HomeCall, step: dict[str, Any]) -> None:
    state = await _state(call, step)
    if state == "changed":
        raise HomeRefusalError("stale", "Something that this change touches has been changed meanwhile.")
    if state == step["to"]:
        return
    try:
        await _store_of(call, step).write(step[state], step[step["to"]])
    except (HomeAssistantError, ValueError, probatio.Invalid) as error:
        raise HomeRefusalError("not_saved", f"Home Assistant did not take the change: {error}.") from error


READ = Operation(Level.READ, _STEP, _read)
STATE = Operation(Level.READ, _STEP, _state, screened=False)
SWAP = Operation(Level.CHANGE, _STEP.extend({probatio.Required("to"): probatio.In(("before", "after"))}), _swap)
CHECK_HELPER = Operation(
    Level.CHANGE, probatio.Schema({probatio.Required("domain"): str, probatio.Required("config"): dict}), check_helper
)
