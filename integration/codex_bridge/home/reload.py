"""Reloads one kind of YAML item, and confirms that what a change wrote has really loaded."""

import asyncio
from typing import Any

import probatio
from homeassistant.config import async_hass_config_yaml
from homeassistant.core import HomeAssistant
from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers.entity_platform import async_get_platforms
from homeassistant.setup import async_setup_component

from .access import HomeRefusalError, Level
from .identity.handover import HEIR, Handover
from .identity.lookup import platform_of
from .identity.record import unique_ids_of
from .operations import HomeCall, Operation

_INPUTS = ("boolean", "button", "datetime", "number", "select", "text")
_KINDS = ("automation", "script", "scene", "template", "counter", "schedule", "timer", *(f"input_{x}" for x in _INPUTS))
# Template entities appear a little after their reload has returned.
LOOKS, PAUSE = 50, 0.2


def _problem(hass: HomeAssistant, kind: str, item: dict[str, Any]) -> str | None:
    """Say why an item, known by its id or else by its name, is not working."""
    for platform in async_get_platforms(hass, platform_of(kind)):
        for entity in platform.entities.values():
            if entity.unique_id == item["id"] if item["id"] else entity.name == item["name"]:
                # A template entity may be unavailable on purpose.
                if entity.available or kind == "template":
                    return None
                return str(getattr(entity, "_validation_error", "it is unavailable"))
    entries = er.async_get(hass).entities.values()
    if any(each.disabled and (each.platform, each.unique_id) == (platform_of(kind), item["id"]) for each in entries):
        return None
    return "it did not appear. Its log may say why"


def forget(hass: HomeAssistant, kind: str, unique_ids: set[str]) -> None:
    """Drop the placeholders of deleted items, as the editors do. The registry remembers their settings."""
    registry = er.async_get(hass)
    for entry in list(registry.entities.values()):
        if entry.platform == platform_of(kind) and entry.unique_id in unique_ids:
            state = hass.states.get(entry.entity_id)
            if state is None or state.attributes.get("restored"):
                registry.async_remove(entry.entity_id)


async def _reload(call: HomeCall, args: dict[str, Any]) -> Any:
    hass, kind = call.hass, args["kind"]
    handover = await Handover.of(call, platform_of(kind), args["heirs"])
    gone = {*args["gone"], *await unique_ids_of(hass, args["departed"])}
    try:
        if handover.heirs:
            # Preparing removes entities, which a reload that fails would not bring back.
            await async_hass_config_yaml(hass)
            await handover.prepare(gone)
        if hass.services.has_service(kind, "reload"):
            await hass.services.async_call(kind, "reload", blocking=True, context=call.context)
        else:
            await async_setup_component(hass, kind, await async_hass_config_yaml(hass))
    except HomeAssistantError as error:
        raise HomeRefusalError("not_loaded", f"Home Assistant could not reload: {error}.") from error
    looks = LOOKS if kind == "template" else 0
    for item in args["expected"]:
        while problem := _problem(hass, kind, item):
            if not looks:
                raise HomeRefusalError("not_loaded", f"Home Assistant did not load “{item['name']}”: {problem}.")
            looks -= 1
            await asyncio.sleep(PAUSE)
    while looks and not all(handover.found()):
        looks -= 1
        await asyncio.sleep(PAUSE)
    forget(hass, kind, gone)
    return await handover.confirm()


_ITEM = {probatio.Required("id"): probatio.Any(None, str), probatio.Required("name"): str}
RELOAD = Operation(
    Level.CHANGE,
    probatio.Schema(
        {
            probatio.Required("kind"): probatio.In(_KINDS),
            probatio.Required("expected"): [_ITEM],
            probatio.Required("gone"): [str],
            probatio.Required("heirs"): [HEIR],
            probatio.Required("departed"): [str],
        }
    ),
    _reload,
    batch=True,
)
