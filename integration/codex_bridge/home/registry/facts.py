"""What is in no registry entry, and so not in the snapshot: exposure, and what is orphaned."""

from typing import Any

import probatio
from homeassistant.helpers import device_registry as dr
from homeassistant.helpers import entity_registry as er

from ..access import Level
from ..operations import HomeCall, Operation
from .exposure import ASSISTANTS, exposure
from .orphans import why_device_stays, why_entity_stays


async def _facts(call: HomeCall, args: dict[str, Any]) -> dict[str, list[str]]:
    hass, entities, devices = call.hass, er.async_get(call.hass).entities, dr.async_get(call.hass)
    facts: dict[str, list[str]] = {name: [] for name in (*ASSISTANTS, "orphaned")}
    for entity_id in args.get("entity_ids", {*entities, *hass.states.async_entity_ids()}):
        is_orphan = entity_id in entities and not why_entity_stays(hass, entities[entity_id])
        for name, holds in (exposure(hass, entity_id) | {"orphaned": is_orphan}).items():
            if holds:
                facts[name].append(entity_id)
    if "entity_ids" not in args:
        every = (device for group in (devices.devices, devices.child_devices) for device in group)
        facts["orphaned"] += [device.id for device in every if not why_device_stays(hass, device)]
    return facts


FACTS = Operation(Level.READ, probatio.Schema({"entity_ids": [str]}), _facts)
