"""Makes a config fit for the twin: its blueprint filled in, and with no secret and nothing hidden."""

from collections.abc import Callable, Mapping
from copy import copy
from typing import Any, Final
from weakref import WeakKeyDictionary

from homeassistant.util.yaml import Input

from ..hiding.items import without_values
from ..hiding.usage import action_of, parts_of
from ..masking import masked
from ..operations import HomeCall
from ..overlay.blueprints import inputs_of
from ..redaction import REDACTED, Redactor
from ..screen import HIDDEN, Screen, texts_in

DATA: Final = ("data", "data_template", "service_data")
_VARIABLES = ("variables", "trigger_variables")
# The Bridge gets a tag as text, without what it stands for.
_TAGS = ("!secret ", "!include", "!env_var ")
_INPUT = "!input "
# A reload makes new blueprints, and so drops these.
_MASKED = WeakKeyDictionary[Any, tuple[Redactor, Any]]()


def _with_leaves(value: Any, leaf: Callable[[Any], Any]) -> Any:
    if isinstance(value, Mapping):
        return {str(key): _with_leaves(inner, leaf) for key, inner in value.items()}
    if isinstance(value, list | tuple | set):
        return [_with_leaves(inner, leaf) for inner in value]
    return leaf(value)


def _as_json(leaf: Any) -> Any:
    if isinstance(leaf, Input):
        return f"{_INPUT}{leaf.name}"
    return leaf if leaf is None or isinstance(leaf, int | float) else str(leaf)


def _as_input(leaf: Any) -> Any:
    return Input(leaf.removeprefix(_INPUT)) if isinstance(leaf, str) and leaf.startswith(_INPUT) else leaf


def is_mask(text: str) -> bool:
    return REDACTED in text or HIDDEN in text or text.startswith(_TAGS)


def has_mask(value: Any) -> bool:
    return any(map(is_mask, texts_in(value)))


def has_number_keys(config: Any) -> bool:
    """JSON has made them text, so a template that looks one up by a number finds nothing."""
    blocks = [part.get(key) for part in parts_of(config) if isinstance(part, dict) for key in _VARIABLES]
    return any(key.isdigit() for part in parts_of(blocks) if isinstance(part, dict) for key in part)


def without_data(config: Any) -> Any:
    """Return what decides an item's course. A code that it only passes on does not."""
    if isinstance(config, list):
        return [without_data(inner) for inner in config]
    if not isinstance(config, dict):
        return config
    passed_on = ("alias", "description", *(DATA if action_of(config) else ()))
    return {key: without_data(inner) for key, inner in config.items() if key not in passed_on}


def masked_config(screen: Screen, ref: str, config: Any) -> Any:
    """Mask one of the home's own. This blocks."""
    shown = screen.clean(without_values(screen.hiding, _with_leaves(config, _as_json)), keep_shape=True)
    # The key that it stands under can say that it holds a PIN.
    return masked({ref: shown}, screen.redactor).popitem()[1]


def without_hidden(screen: Screen, config: Any) -> Any:
    """Return what is left to run. A trigger, condition or step that is about something hidden goes whole."""

    def is_hidden(value: Any) -> bool:
        if isinstance(value, dict):
            return is_hidden(action_of(value) or value.get("scene"))
        return isinstance(value, str) and (value == HIDDEN or value in screen.hidden)

    def emptied(key: str) -> Any:
        return {"entity_id": "none"} if key in ("target", *DATA) else []

    if isinstance(config, list):
        return [without_hidden(screen, inner) for inner in config if not is_hidden(inner)]
    if not isinstance(config, dict):
        return config
    return {
        key: emptied(key) if is_hidden(inner) else without_hidden(screen, inner)
        for key, inner in config.items()
        if not is_hidden(key)
    }


def _masked_blueprint(screen: Screen, blueprint: Any) -> Any:
    redactor, shown = _MASKED.get(blueprint, (None, None))
    if redactor is not screen.redactor:
        shown = copy(blueprint)
        shown.data = _with_leaves(masked(_with_leaves(blueprint.data, _as_json), screen.redactor), _as_input)
        _MASKED[blueprint] = (screen.redactor, shown)
    return shown


async def filled_in(call: HomeCall, kind: str, config: dict[str, Any]) -> tuple[dict[str, Any], dict[str, str]]:
    """Have Home Assistant fill in an item's blueprint. Also return the blueprint's text, if the twin needs that."""
    if not (inputs := await inputs_of(call, kind, config)):
        return config, {}

    def fill() -> tuple[dict[str, Any], dict[str, str]]:
        inputs.blueprint = shown = copy(_masked_blueprint(call.screen, inputs.blueprint))
        filled = without_values(call.screen.hiding, inputs.async_substitute())
        if kind != "template":
            return filled, {}
        # The template integration does more with a blueprint than fill it in.
        shown._original_data = without_values(call.screen.hiding, shown.data)
        return filled, {f"{kind}/{config['use_blueprint']['path']}": shown.yaml()}

    return await call.hass.async_add_executor_job(fill)
