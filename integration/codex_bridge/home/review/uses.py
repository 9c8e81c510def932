"""What an action, trigger or condition accepts, and what its target reaches."""

import re
from collections.abc import Iterable
from functools import partial
from typing import Any

import probatio
from homeassistant.core import HomeAssistant, Service, valid_entity_id
from homeassistant.helpers import service as services
from homeassistant.helpers.condition import descriptions as conditions
from homeassistant.helpers.target import TargetSelection, async_extract_referenced_entity_ids
from homeassistant.helpers.trigger import descriptions as triggers

from ..hiding.answers import screen_text
from ..hiding.templates import is_template
from ..operations import HomeCall

KINDS = ("action", "trigger", "condition")

# Python's way to show one, as in `<TargetKey.AREA_ID: 'area_id'>`.
_ENUM_MEMBER = re.compile(r"<\w+\.\w+: ('[^']*')>")
_PLACES = ("area", "floor", "label", "device")
_TARGET_KEYS = ("entity_id", *(f"{place}_id" for place in _PLACES))
# Each passes the call on to the action of the same name in the entity's own domain.
_RELAYS = ("homeassistant.turn_on", "homeassistant.turn_off", "homeassistant.toggle")


async def descriptions_of(hass: HomeAssistant, kind: str) -> dict[str, Any]:
    if kind != "action":
        describe = triggers.async_get_all_descriptions if kind == "trigger" else conditions.async_get_all_descriptions
        return await describe(hass)
    described = await services.async_get_all_descriptions(hass)
    return {f"{domain}.{name}": each for domain, offered in described.items() for name, each in offered.items()}


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def _domains_of(description: dict[str, Any]) -> list[str] | None:
    filters = _listed((description.get("target") or {}).get("entity"))
    domains = [_listed(each.get("domain")) for each in filters]
    return sorted({domain for some in domains for domain in some}) if domains and all(domains) else None


def _fields_of(description: dict[str, Any]) -> list[str]:
    """A section holds fields of its own."""
    fields = description.get("fields") or {}
    return [inner for name, field in fields.items() for inner in _fields_of(field or {}) or [name]]


def _errors_of(call: HomeCall, service: Service, data: dict[str, Any]) -> list[dict[str, Any]]:
    try:
        if service.schema:
            service.schema(data)
    except probatio.Invalid as error:
        return [
            {
                "path": list(map(str, each.path)),
                "is_extra": each.code == "extra_keys_not_allowed",
                "message": screen_text(call.screen.hiding, _ENUM_MEMBER.sub(r"\1", each.error_message)),
            }
            for each in (error.errors if isinstance(error, probatio.MultipleInvalid) else [error])
        ]
    # An integration's own validator can fail in any way on a template that stands where a value will.
    except Exception:  # noqa: BLE001
        return []
    return []


def _entity_call(service: Service | None) -> partial[Any] | None:
    """Such an action is known to pass over every entity but its own."""
    handler = service and service.job.target
    is_one = isinstance(handler, partial) and handler.func.__module__ == services.__name__
    return handler if isinstance(handler, partial) and is_one and "required_features" in handler.keywords else None


def _lacking(hass: HomeAssistant, entity_ids: Iterable[str], features: Iterable[int] | None) -> list[str]:
    states = filter(None, map(hass.states.get, entity_ids)) if features else ()
    return [
        state.entity_id
        for state in states
        if state.state != "unavailable"
        and isinstance(has := state.attributes.get("supported_features", 0), int)
        and not any(has & wanted == wanted for wanted in features or ())
    ]


def _target_facts(call: HomeCall, target: dict[str, Any], domains: list[str] | None, kind: str) -> dict[str, Any]:
    given = {name: _listed(target.get(name)) for name in _TARGET_KEYS}
    fixed = {
        name: [each for each in ids if isinstance(each, str) and not is_template(each)] for name, ids in given.items()
    }
    is_fixed = fixed == given
    named = [part.strip().lower() for each in fixed["entity_id"] for part in each.split(",")]
    fixed = {name: [each for each in ids if each not in ("", "none")] for name, ids in fixed.items()}
    fixed["entity_id"] = list(filter(valid_entity_id, named))
    selection = TargetSelection(fixed)
    found = async_extract_referenced_entity_ids(call.hass, selection, primary_entities_only=kind == "action")
    reached = found.referenced | found.indirectly_referenced
    # Of what is hidden nothing is said, not even that it is of no use here.
    is_told = is_fixed and named == fixed["entity_id"] and call.screen.hidden.isdisjoint(reached | selection.device_ids)
    is_empty = not any(domains is None or each.partition(".")[0] in domains for each in reached)
    return {
        "entities": [each for each in fixed["entity_id"] if each not in call.screen.hidden],
        "places": [
            {"kind": place, "id": each, "is_missing": each in getattr(found, f"missing_{place}s")}
            for place in _PLACES
            for each in fixed[f"{place}_id"]
            if each not in call.screen.hidden
        ],
        "reaches_nothing": is_told and selection.has_any_target and is_empty,
    }


def facts_of(call: HomeCall, use: dict[str, Any], description: dict[str, Any]) -> dict[str, Any]:
    hass, kind, data = call.hass, use["kind"], use["data"]
    domain, _, name = use["name"].partition(".")
    offered = hass.services.async_services_internal() if kind == "action" else {}
    is_hidden = domain == "script" and (domain, name) in call.screen.hiding.items
    service = None if is_hidden else offered.get(domain, {}).get(name)
    if is_hidden:
        description = {}
    alike = sorted(each for each, names in offered.items() if name in names and each != "homeassistant")
    is_relay, entity_call = use["name"] in _RELAYS, _entity_call(service)
    domains = alike if is_relay else _domains_of(description)
    # Elsewhere a `device_id` among the data may be an integration's own kind of id.
    target = ((data or {}) if "target" in description or entity_call else {}) | use["target"]
    reach = _target_facts(call, target, domains, kind)
    own = [each for each in reach["entities"] if each.partition(".")[0] in (domains or ())]
    return reach | {
        "domains": domains,
        "is_strict": is_relay or entity_call is not None or kind != "action",
        "offered_by": alike if service else [],
        "fields": _fields_of(description),
        "response": service and service.supports_response.value,
        "lacking": _lacking(hass, own, entity_call.keywords["required_features"] if entity_call else None),
        "errors": _errors_of(call, service, data | use["target"]) if service and data is not None else [],
    }
