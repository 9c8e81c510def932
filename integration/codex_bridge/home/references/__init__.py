"""What pieces of configuration name: by Home Assistant's own extraction, and by Jinja's syntax tree."""

import json
from collections.abc import Iterable
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

import probatio
from homeassistant.exceptions import HomeAssistantError

from ..access import Level
from ..operations import OVERLAY, HomeCall, Operation
from ..overlay.blueprints import inputs_of
from ..screen import texts_in
from .configs import distinct, in_config
from .found import CERTAIN, Reference, words_in
from .macros import macro_files

_MOST_USES = 500
# By blueprint, and then by the item that uses it. A reload makes new blueprints, and so drops these.
_USES = WeakKeyDictionary[Any, dict[str, list[Reference]]]()


def _read(kind: str, config: Any) -> list[Reference]:
    try:
        return in_config(kind, config)
    except RecursionError:
        return distinct([each for text in texts_in(config) for each in words_in(text)])


async def _inputs_of(call: HomeCall, kind: str, config: dict[str, Any]) -> Any:
    """Return None unless the item uses a blueprint that Home Assistant can fill in."""
    with suppress(HomeAssistantError):
        return await inputs_of(call, kind, config)
    return None


def _in_blueprint(kind: str, inputs: Any, written: str) -> list[Reference]:
    uses = _USES.setdefault(inputs.blueprint, {})
    if (found := uses.get(written)) is None:
        # An input that is left out often has a stand-in for its default, such as `sensor.none`.
        defaults = [value for name, value in inputs.inputs_with_default.items() if name not in inputs.inputs]
        unset = {each.id for text in texts_in(defaults) for each in words_in(text) if each.kind == "entity"}
        substituted = json.loads(json.dumps(inputs.async_substitute(), default=str, skipkeys=True))
        found = [
            each._replace(role="mention") if each.id in unset and each.kind == "entity" else each
            for each in _read(kind, substituted)
        ]
        if len(uses) >= _MOST_USES:
            uses.clear()
        uses[written] = found
    return found


def _may_cross(call: HomeCall, found: Iterable[Reference], given: str = "") -> list[Reference]:
    """Of what the Bridge did not send itself, only a real id crosses: a password can look like one."""

    def is_open(each: Reference) -> bool:
        if each.kind == "fragment":
            shown = (name for name in call.hass.states.async_entity_ids() if name not in call.screen.hidden)
            return any(fnmatchcase(name, each.id.replace("[", "[[]").replace("?", "[?]")) for name in shown)
        is_real = each.role in CERTAIN or each.role == "made" or call.hass.states.get(each.id) is not None
        return is_real and each.id not in call.screen.hidden and call.screen.redactor.redact(each.id) == each.id

    known = {each.id for each in words_in(given)}
    return [each for each in found if each.id in known or is_open(each)]


def _answer(call: HomeCall, kind: str, config: dict[str, Any], inputs: Any) -> list[dict[str, Any]]:
    found = _read(kind, config)
    if isinstance(used := config.get("use_blueprint"), dict):
        found.append(Reference("blueprint", str(used.get("path")), "setting"))
    if inputs:
        written = json.dumps(config)
        # The blueprint says what each input means.
        own = [each if each.kind == "blueprint" else each._replace(role="mention") for each in found]
        found = distinct([*_may_cross(call, _in_blueprint(kind, inputs, written), written), *own])
    return [each._asdict() for each in found]


async def _references(call: HomeCall, args: dict[str, Any]) -> list[list[dict[str, Any]]]:
    subjects = [(each["kind"], each["config"]) for each in args["subjects"]]
    filled = [(kind, config, await _inputs_of(call, kind, config)) for kind, config in subjects]
    return await call.hass.async_add_executor_job(lambda: [_answer(call, *each) for each in filled])


def _in_macros(call: HomeCall) -> list[dict[str, Any]]:
    return [
        {"file": call.screen.redactor.redact(file), "references": [each._asdict() for each in _may_cross(call, found)]}
        for file, found in macro_files(Path(call.hass.config.config_dir))
    ]


async def _macros(call: HomeCall, _args: dict[str, Any]) -> list[dict[str, Any]]:
    return await call.hass.async_add_executor_job(_in_macros, call)


_SUBJECT = {probatio.Required("kind"): str, probatio.Required("config"): dict}
# The answer repeats what was sent, and must stay exact. What comes from a file goes through `_may_cross`.
REFERENCES = Operation(
    Level.READ,
    probatio.Schema({probatio.Required("subjects"): [_SUBJECT], **OVERLAY}),
    _references,
    screened=False,
    names_hidden=True,
)
MACRO_REFERENCES = Operation(Level.READ, probatio.Schema({}), _macros, screened=False)
