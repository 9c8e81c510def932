"""What can be told before a proposal is approved: the ids of new entities, and whether an action would be refused."""

from typing import Any

import probatio
from homeassistant.helpers import entity_registry as er
from homeassistant.util import slugify

from .access import HomeRefusalError, Level
from .actions import guard_action
from .operations import HomeCall, Operation


def _named_after_device(registry: er.EntityRegistry, wanted: dict[str, str], device_id: str) -> str:
    """Return the last part of the id of a helper that joins a device, whose area and name may come first."""
    entity_id = registry._async_generate_entity_id(
        current_entity_id=None,
        device_id=device_id,
        domain=wanted["domain"],
        has_entity_name=False,
        name=None,
        object_id_base=wanted["name"],
        platform=wanted["platform"],
        suggested_object_id=None,
        unique_id=wanted["unique_id"],
    )
    return entity_id.partition(".")[2]


async def _entity_ids(call: HomeCall, args: dict[str, Any]) -> list[str]:
    registry, freed = er.async_get(call.hass), set(args["freed"])
    given: list[str] = []
    for wanted in args["entities"]:
        domain, name = wanted["domain"], wanted["name"]
        key = (domain, wanted["platform"], wanted["unique_id"])
        # An entity that only moves, or that comes back, keeps the id that it had.
        if (kept := registry.async_get_entity_id(*key)) and kept not in call.screen.hidden:
            given.append(kept)
            continue
        earlier = registry.deleted_entities.get(key)
        if earlier and not registry.async_is_registered(earlier.entity_id):
            name = earlier.entity_id.partition(".")[2]
        elif device_id := wanted.get("device_id"):
            name = _named_after_device(registry, wanted, device_id)
        usual = f"{domain}.{slugify(name)}"
        given.append(
            registry.async_get_available_entity_id(
                domain, name, current_entity_id=usual if usual in freed else None, reserved_entity_ids=set(given)
            )
        )
    return given


async def _check_call(call: HomeCall, command: dict[str, Any]) -> None:
    guard_action(call, command)
    service = call.hass.services.async_services_for_domain(command["domain"]).get(command["service"])
    if not service or not service.schema:
        return
    try:
        service.schema(command["service_data"] | command.get("target", {}))
    except probatio.Invalid as error:
        raise HomeRefusalError("invalid_format", f"Home Assistant does not accept this data: {error}.") from error


_WANTED = {
    probatio.Required("domain"): str,
    probatio.Required("name"): str,
    probatio.Required("platform"): str,
    probatio.Required("unique_id"): str,
    probatio.Optional("device_id"): str,
}

ENTITY_IDS = Operation(
    Level.CHANGE,
    probatio.Schema({probatio.Required("entities"): [_WANTED], probatio.Required("freed"): [str]}),
    _entity_ids,
    # Each id must keep its place, and none is that of a hidden entity.
    screened=False,
    names_hidden=True,
)
CHECK_CALL = Operation(
    Level.CHANGE,
    probatio.Schema(
        {
            probatio.Required("domain"): str,
            probatio.Required("service"): str,
            probatio.Optional("target"): dict,
            probatio.Required("service_data"): dict,
        }
    ),
    _check_call,
)
