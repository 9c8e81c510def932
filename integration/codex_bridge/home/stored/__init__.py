"""Compare-and-swap on what Home Assistant stores itself. It compares real values, so a redacted copy is never saved."""

from typing import Any

import probatio
from homeassistant.exceptions import HomeAssistantError

from ..access import HomeRefusalError, Level
from ..operations import HomeCall, Operation
from ..screen import masks_in
from .dashboards import DashboardStore
from .helpers import HelperStore, check_helper
from .registries import NEW_PLACE_STORES, DeviceStore, EntityStore, PlaceEditStore
from .store import Store, TargetGoneError

_STORES: dict[str, type[Store]] = {
    **NEW_PLACE_STORES,
    "dashboard": DashboardStore,
    "device": DeviceStore,
    "entity": EntityStore,
    "helper": HelperStore,
    "place": PlaceEditStore,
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


async def _compared(call: HomeCall, step: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    """Return the side that is stored, and the step. A helper's masked setting that it leaves alone gets its value."""
    try:
        current = await _read(call, step)
    except TargetGoneError:
        return "changed", step
    before, after = step["before"], step["after"]
    if step["store"] == "helper" and current and before and after:
        kept = {
            name: current[name] for name in current if masks_in(before.get(name)) and before[name] == after.get(name)
        }
        step = step | {"before": before | kept, "after": after | kept}
    if step["store"] == "helper" and masks_in(step["after"]):
        return "changed", step
    return next((side for side in ("before", "after") if step[side] == current), "changed"), step


async def _state(call: HomeCall, step: dict[str, Any]) -> str:
    return (await _compared(call, step))[0]


async def _swap(call: HomeCall, step: dict[str, Any]) -> None:
    state, step = await _compared(call, step)
    if state == "changed":
        raise HomeRefusalError("stale", "Something that this change touches has been changed meanwhile.")
    if state == step["to"]:
        return
    try:
        await _store_of(call, step).write(step[state], step[step["to"]])
    except (HomeAssistantError, ValueError, probatio.Invalid) as error:
        raise HomeRefusalError("not_saved", f"Home Assistant did not take the change: {error}.") from error


async def _vouch(call: HomeCall, step: dict[str, Any]) -> str | None:
    return await DashboardStore(call, step["target"], step["before"], step["after"]).vouch()


VOUCH = Operation(Level.CHANGE, _STEP, _vouch, screened=False)
READ = Operation(Level.READ, _STEP, _read)
STATE = Operation(Level.READ, _STEP, _state, screened=False)
SWAP = Operation(Level.CHANGE, _STEP.extend({probatio.Required("to"): probatio.In(("before", "after"))}), _swap)
# It returns what it was given, and that is what gets saved.
CHECK_HELPER = Operation(
    Level.CHANGE,
    probatio.Schema({probatio.Required("domain"): str, probatio.Required("config"): dict}),
    check_helper,
    screened=False,
)
