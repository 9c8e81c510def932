"""What the house tells the twin about an action's data, and what of the twin's result may cross the link."""

from typing import Any, Final

import probatio
from homeassistant.helpers.json import json_bytes

from ...twin.messages import Fits, FitsAnswer, LeftOut, Played
from ..hiding.answers import screen_text
from ..operations import HomeCall
from ..screen import HIDDEN, Screen
from .cast import Part
from .configs import has_mask, is_mask

# A schema runs in the event loop, and may compile a template.
LARGEST_DATA: Final = 32_768


def _at(data: Any, path: list[Any]) -> Any:
    for step in path:
        try:
            data = data[step]
        except LookupError, TypeError:
            return None
    return data


def fits(call: HomeCall, question: Fits) -> FitsAnswer:
    """Ask the action's schema. The action itself does not run."""
    domain, _, name = question["action"].partition(".")
    service, data = call.hass.services.async_services_internal().get(domain, {}).get(name), question["data"]
    is_hidden = domain == "script" and (domain, name) in call.screen.hiding.items
    try:
        if service and service.schema and not is_hidden and len(json_bytes(data)) <= LARGEST_DATA:
            service.schema(data)
    except probatio.Invalid as error:
        for each in error.errors if isinstance(error, probatio.MultipleInvalid) else [error]:
            # The value that a mask stands for may well fit.
            if each.code == "extra_keys_not_allowed" or not (each.path and has_mask(_at(data, each.path))):
                return {"error": call.screen.redactor.redact(screen_text(call.screen.hiding, str(each)))}
    # An integration's own validator can fail in any way, and the call would fail with it.
    except Exception as error:  # noqa: BLE001
        return {"error": f"The action's own check fails with {type(error).__name__}."}
    return {"error": None}


def with_errors_excused(played: Played, parts: list[Part]) -> Played:
    """An error that a mask, or the way to the twin, has caused would not happen in the house."""
    excused = {("invalid", part.name) for part in parts if part.is_masked}
    excused |= {("run", part.name) for part in parts if part.has_number_keys}
    errors, left_out = [], list(played["left_out"])
    for error in played["errors"]:
        if is_mask(error["message"]) or (error["code"], error["item"]) in excused:
            why = f"It could not go on without what was left out: {error['message']}"
            left_out.append(LeftOut(item=error["item"], kind="item", what=error["item"] or HIDDEN, why=why))
        else:
            errors.append(error)
    return played | {"errors": errors, "left_out": left_out}


def screened(screen: Screen, played: Played) -> dict[str, Any]:
    """Screen what can hold the home's values. A count or a time that equals a PIN by chance stays. This blocks."""

    def fields(record: Any, *names: str) -> Any:
        return record | screen.clean({name: record[name] for name in names if name in record}, keep_shape=True)

    def call(made: Any) -> Any:
        shown = screen.clean(made["entity_ids"])
        # The target says what kind of value the data holds.
        data = screen.clean({"entity_id": shown, "data": made["data"]})["data"]
        return fields(made, "action") | {"entity_ids": shown, "data": data if isinstance(data, dict) else {}}

    def run(ran: Any) -> Any:
        # One at a time, since a record about a hidden id, which a template can spell, would go whole.
        cause = {name: screen.clean(ran["caused_by"][name]) for name in ("trigger", "entity_id")}
        return fields(ran, "trace") | {"caused_by": ran["caused_by"] | cause}

    return dict(played) | {
        "calls": [call(each) for each in played["calls"]],
        "runs": [run(each) for each in played["runs"]],
        "probes": [fields(each, "entity_id", "state", "attributes") for each in played["probes"]],
        "states": screen.clean(played["states"]),
        "errors": [fields(each, "message") for each in played["errors"]],
        "left_out": [fields(each, "what", "why") for each in played["left_out"]],
    }
