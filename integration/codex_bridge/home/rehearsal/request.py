"""What the Bridge may ask to have rehearsed."""

from typing import Final

from probatio import All, Any, Length, Optional, Range, Required, Schema

_DAY: Final = 86_400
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
    **{Optional(name): str for name in ("at", "entity_id", "state", "event", "action")},
    **{Optional(name): dict for name in ("attributes", "target", "data")},
}
_SCENARIO = {
    Required("seconds"): _SECONDS,
    Optional("start"): str,
    Optional("states"): {str: Any(str, {Required("state"): str, Optional("attributes"): dict})},
    Optional("steps"): All([_STEP], Length(max=1000)),
    Optional("probes"): All([{Required("after_seconds"): _SECONDS, Required("entity_id"): str}], Length(max=1000)),
}
REQUEST: Final = Schema(
    {
        Required("items"): _ITEMS,
        Required("versions"): All([{Required("items"): _ITEMS}], Length(max=4)),
        Required("scenarios"): All([_SCENARIO], Length(max=100)),
        Required("past"): Any(None, {Required("start"): _NUMBER, Required("end"): _NUMBER}),
    }
)
