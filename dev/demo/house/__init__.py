"""A small house of simulated devices. The action `house.set` makes one report a state, now or `at` a past time."""

import logging
from datetime import timedelta

from homeassistant.helpers import area_registry as ar
from homeassistant.helpers import config_validation as cv
from homeassistant.helpers import device_registry as dr
from homeassistant.helpers import floor_registry as fr
from homeassistant.helpers import label_registry as lr
from homeassistant.helpers.entity_platform import EntityPlatform
from homeassistant.helpers.recorder import get_instance

from .plan import FLOORS, devices, services

CONFIG_SCHEMA = cv.empty_config_schema("house")


async def async_setup(hass, config):
    """Lay out the rooms at the first start."""
    if not fr.async_get(hass).floors:
        areas = ar.async_get(hass)
        for level, (name, rooms) in enumerate(FLOORS.items()):
            floor = fr.async_get(hass).async_create(name, level=level)
            for room in rooms:
                areas.async_update(areas.async_get_or_create(room).id, floor_id=floor.floor_id)
        lr.async_get(hass).async_create("Private")
    if not hass.config_entries.async_entries("house"):
        hass.async_create_task(hass.config_entries.flow.async_init("house", context={"source": "import"}))
    return True


async def async_setup_entry(hass, entry):
    """Add the devices and their entities."""
    registry = dr.async_get(hass)
    hub = registry.async_get_or_create(
        config_entry_id=entry.entry_id, identifiers={("house", "hub")}, name="Zigbee hub"
    )
    entities = services()
    for name, area_id, parts in devices():
        identifiers = {("house", name)}
        device = registry.async_get_or_create(config_entry_id=entry.entry_id, identifiers=identifiers, name=name)
        if device.via_device_id is None:
            registry.async_update_device(device.id, area_id=area_id, via_device_id=hub.id)
        for part in parts:
            part.device_info = {"identifiers": identifiers}
        entities += parts

    for domain in {entity.entity_id.split(".")[0] for entity in entities}:
        platform = EntityPlatform(
            hass=hass,
            logger=logging.getLogger(__name__),
            domain=domain,
            platform_name="house",
            platform=None,
            scan_interval=timedelta(hours=1),
            entity_namespace=None,
        )
        platform.config_entry = entry
        entry.async_on_unload(platform.async_destroy)
        await platform.async_add_entities([entity for entity in entities if entity.entity_id.startswith(f"{domain}.")])

    async def report(call):
        entity_id, state = call.data["entity_id"], call.data["state"]
        if "at" in call.data:
            hass.states.async_set(entity_id, state, hass.states.get(entity_id).attributes, timestamp=call.data["at"])
            # Home Assistant gives no history from before the first row that it wrote.
            states = get_instance(hass).states_manager
            states._oldest_ts = min(call.data["at"], states.oldest_ts or call.data["at"])
        else:
            {entity.entity_id: entity for entity in entities}[entity_id].report(state)

    hass.services.async_register("house", "set", report)
    return True


async def async_unload_entry(hass, entry):
    """The platforms go with the entry."""
    return True
