"""What an action is taken to do to a device, which in the twin is only a state."""

from collections.abc import Callable
from typing import Any

from homeassistant.core import State
from homeassistant.util import dt as dt_util

from .messages import Values

type Effect = tuple[str, Values]
type _Rule = Callable[[State, Values], Effect]

_RESTING = ("off", "closed", "closing", "standby", "unknown")
# Each action leads to one state.
_OUTCOMES = {
    "alarm_control_panel": {
        **{f"alarm_arm_{how}": f"armed_{how}" for how in ("away", "custom_bypass", "home", "night", "vacation")},
        "alarm_disarm": "disarmed",
        "alarm_trigger": "triggered",
    },
    "lawn_mower": {"start_mowing": "mowing", "pause": "paused", "dock": "returning"},
    "lock": {"lock": "locked", "unlock": "unlocked", "open": "open"},
    "media_player": {"media_play": "playing", "media_pause": "paused", "media_stop": "idle"},
    "vacuum": {
        **dict.fromkeys(("start", "clean_spot", "clean_area"), "cleaning"),
        "pause": "paused",
        "stop": "idle",
        "return_to_base": "returning",
    },
}
# Each action sets the attributes that are named like its fields, or as given here.
_SETTERS = frozenset(
    """oscillate select_sound_mode select_source set_cover_tilt_position set_direction set_fan_mode set_fan_speed
    set_humidity set_mode set_preset_mode set_swing_horizontal_mode set_swing_mode set_temperature shuffle_set
    repeat_set volume_mute volume_set""".split()  # noqa: SIM905
)
_TEXTS = ("fan_mode", "fan_speed", "mode", "preset_mode", "sound_mode", "source", "swing_mode")
_RENAMED = {"tilt_position": "current_tilt_position"}
_LIGHT_FIELDS = ("color_temp_kelvin", "effect", "hs_color", "rgb_color", "rgbw_color", "rgbww_color", "xy_color")
_CLEARED: dict[str, Values] = {"light": dict.fromkeys(("brightness", *_LIGHT_FIELDS)), "fan": {"percentage": 0}}
# Nothing that a state shows.
_UNSEEN = (
    "locate",
    "media_next_track",
    "media_previous_track",
    "media_seek",
    "send_command",
    "stop_cover",
    "stop_cover_tilt",
    "stop_valve",
)


def _number(value: Any) -> Any:
    """The house's schema would have turned the text of a number into one."""
    try:
        return float(value) if isinstance(value, str) else value
    except ValueError:
        return value


def _light_on(state: State, data: Values) -> Effect:
    before = (state.attributes.get("brightness") or 0) if state.state == "on" else 0
    changes = {name: data[name] for name in _LIGHT_FIELDS if name in data}
    for name, base, scale in (
        ("brightness", 0, 1),
        ("brightness_pct", 0, 2.55),
        ("brightness_step", before, 1),
        ("brightness_step_pct", before, 2.55),
    ):
        if name in data:
            changes["brightness"] = max(0, min(255, round(base + float(data[name]) * scale + 1e-9)))
    return _off(state, data) if changes.get("brightness") == 0 else ("on", changes)


def _fan_at(state: State, percentage: float) -> Effect:
    return "on" if percentage > 0 else "off", {"percentage": max(0, min(100, int(percentage)))}


def _fan_step(sign: int) -> _Rule:
    def step(state: State, data: Values) -> Effect:
        size = float(data.get("percentage_step") or state.attributes.get("percentage_step") or 1)
        return _fan_at(state, (state.attributes.get("percentage") or 0) + sign * size)

    return step


def _first_mode(state: State, listed_in: str, preferred: tuple[str, ...]) -> Effect:
    modes = [mode for mode in state.attributes.get(listed_in) or preferred if mode != "off"]
    return next((mode for mode in (*preferred, *modes) if mode in modes), state.state), {}


def _on(state: State, data: Values) -> Effect:
    match state.domain:
        case "light":
            return _light_on(state, data)
        case "fan" if "percentage" in data:
            return _fan_at(state, float(data["percentage"]))
        case "fan" if "preset_mode" in data:
            return "on", {"preset_mode": data["preset_mode"]}
        case "climate" | "water_heater" | "media_player" if state.state not in _RESTING:
            return state.state, {}
        case "climate":
            return _first_mode(state, "hvac_modes", ("heat_cool", "heat", "cool"))
        case "water_heater":
            return _first_mode(state, "operation_list", ("on",))
        case "cover" | "valve":
            return _position(state, 100)
    return "on", {}


def _off(state: State, _: Values) -> Effect:
    if state.domain in ("cover", "valve"):
        return _position(state, 0)
    return "off", {name: value for name, value in _CLEARED.get(state.domain, {}).items() if name in state.attributes}


def _position(state: State, position: float, is_set: bool = False) -> Effect:
    changes = {"current_position": int(position)} if is_set or "current_position" in state.attributes else {}
    return "open" if position else "closed", changes | (
        {"is_closed": not position} if "is_closed" in state.attributes else {}
    )


def _option(pick: Callable[[int, int], int]) -> _Rule:
    def choose(state: State, data: Values) -> Effect:
        options = state.attributes.get("options") or [state.state]
        place = pick(options.index(state.state) if state.state in options else 0, len(options))
        return options[place % len(options) if data.get("cycle", True) else max(0, min(len(options) - 1, place))], {}

    return choose


def _value(state: State, data: Values) -> Effect:
    value = next(data[name] for name in ("value", "date", "time", "datetime") if name in data)
    return str(float(value) if state.domain.endswith("number") else value), {}


def _volume(change: float) -> _Rule:
    return lambda state, _: (
        state.state,
        {"volume_level": max(0, min(1, round((state.attributes.get("volume_level") or 0) + change, 2)))},
    )


def _stamp(_: State, __: Values) -> Effect:
    return dt_util.utcnow().isoformat(), {}


_RULES: dict[str, _Rule] = {
    **dict.fromkeys(("turn_on", "open_cover", "open_valve"), _on),
    **dict.fromkeys(("turn_off", "close_cover", "close_valve"), _off),
    **dict.fromkeys(("press", "send_message"), _stamp),
    **dict.fromkeys(
        ("set_cover_position", "set_valve_position"),
        lambda state, data: _position(state, float(data["position"]), True),
    ),
    "toggle": lambda state, data: (_on if state.state in _RESTING else _off)(state, data),
    "open_cover_tilt": lambda state, _: (state.state, {"current_tilt_position": 100}),
    "close_cover_tilt": lambda state, _: (state.state, {"current_tilt_position": 0}),
    "set_percentage": lambda state, data: _fan_at(state, float(data["percentage"])),
    "increase_speed": _fan_step(1),
    "decrease_speed": _fan_step(-1),
    "set_hvac_mode": lambda _, data: (data["hvac_mode"], {}),
    "set_operation_mode": lambda _, data: (data["operation_mode"], {"operation_mode": data["operation_mode"]}),
    "set_value": _value,
    "select_option": lambda _, data: (str(data["option"]), {}),
    "select_first": _option(lambda place, count: 0),
    "select_last": _option(lambda place, count: count - 1),
    "select_next": _option(lambda place, count: place + 1),
    "select_previous": _option(lambda place, count: place - 1),
    "media_play_pause": lambda state, _: ("paused" if state.state == "playing" else "playing", {}),
    "play_media": lambda _, data: (
        "playing",
        {name: value for name, value in (data.get("media") or data).items() if name.startswith("media_content_")},
    ),
    "volume_up": _volume(0.1),
    "volume_down": _volume(-0.1),
}


def effect_of(name: str, state: State, data: Values) -> Effect | None:
    """Return the new state and the attributes that change, or None if the twin does not know."""
    if outcome := _OUTCOMES.get(state.domain, {}).get(name):
        return outcome, {}
    if name in _UNSEEN:
        return state.state, {}
    if name in _SETTERS:
        changes = {
            _RENAMED.get(field, field): value if field in _TEXTS else _number(value) for field, value in data.items()
        }
        return changes.pop("hvac_mode", state.state), changes
    try:
        return _RULES[name](state, data)
    # An attribute or a field can be of any type, and an action of the same name can have other fields.
    except LookupError, ValueError, TypeError, AttributeError, StopIteration, OverflowError:
        return None
