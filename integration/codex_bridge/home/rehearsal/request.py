"""What the Bridge may ask to have rehearsed."""

from typing import Final

from homeassistant.core import valid_entity_id
from probatio import All, Any, Invalid, Length, Optional, Range, Required, Schema

from ..operations import OVERLAY


def _entity_id(text: str) -> str:
    if not valid_entity_id(text):
        raise Invalid("expected an entity id")
    return text


def _one_thing(step: dict[str, object]) -> dict[str, object]:
    if len(step.keys() & {"entity_id", "event", "action"}) != 1:
        raise Invalid("a step has one of entity_id, event and action")
    return step


_DAY: Final = 86_400
_ENTITY_ID = All(str, _entity_id)
_NUMBER = Any(int, float)
_SECONDS = All(_NUMBER, Range(min=0, max=366 * _DAY))
_ITEMS = All(
    [
        {
            Required("kind"): str,
            Required("ref"): str,
            Optional("config"): Any(dict, None),
            Optional("entity_id"): str,
            Optional("is_entry"): bool,
        }
    ],
    Length(max=500),
)
_STEP = {
    Optional("after_seconds"): _SECONDS,
    **{Optional(name): str for name in ("at", "state", "event", "action")},
    Optional("entity_id"): _ENTITY_ID,
    **{Optional(name): dict for name in ("attributes", "target", "data")},
}
_SCENARIO = {
    Required("seconds"): _SECONDS,
    Optional("start"): str,
    Optional("states"): {_ENTITY_ID: Any(str, {Required("state"): str, Optional("attributes"): dict})},
    Optional("steps"): All([All(_STEP, _one_thing)], Length(max=1000)),
    Optional("probes"): All([{Required("after_seconds"): _SECONDS, Required("entity_id"): str}], Length(max=1000)),
}
REQUEST: Final = Schema(
    {
        Required("items"): _ITEMS,
        Required("versions"): All([{Required("items"): _ITEMS, Optional("is_present"): bool}], Length(max=4)),
        Required("scenarios"): All([_SCENARIO], Length(max=100)),
        Required("past"): Any(None, {Required("start"): _NUMBER, Required("end"): _NUMBER}),
        **OVERLAY,
    }
)
