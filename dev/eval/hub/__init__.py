"""The simulated devices of `hub.json`. The suite steers them by WebSocket commands, which a model cannot see."""

import logging
from datetime import timedelta

from homeassistant.components.notify import BaseNotificationService
from homeassistant.helpers import area_registry as ar
from homeassistant.helpers import config_validation as cv
from homeassistant.helpers import device_registry as dr
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers import floor_registry as fr
from homeassistant.helpers.entity_platform import EntityPlatform
from homeassistant.util.json import load_json

from .things import THINGS
from .trial import Trial

CONFIG_SCHEMA = cv.empty_config_schema("hub")


async def async_setup(hass, config):
    """Lay out the rooms at the first start."""
    plan = await hass.async_add_executor_job(load_json, hass.config.path("hub.json"))
    hass.data["hub"] = plan, Trial(hass)
    for name in plan["phones"]:
        phone = _Phone()
        await phone.async_setup(hass, name, name)
        await phone.async_register_services()
    if not hass.config_entries.async_entries("hub"):
        areas = ar.async_get(hass)
        for level, (name, rooms) in enumerate(plan["floors"].items()):
            floor = fr.async_get(hass).async_create(name, level=level)
            for room in rooms:
                areas.async_update(areas.async_get_or_create(room).id, name=room, floor_id=floor.floor_id)
        hass.async_create_task(hass.config_entries.flow.async_init("hub", context={"source": "import"}))
    return True


class _Phone(BaseNotificationService):
    async def async_send_message(self, message, **options):
        """The call itself is what a check looks for."""


async def async_setup_entry(hass, entry):
    """Add the devices and their entities, and at the first start what is left of those that are gone."""
    plan, trial = hass.data["hub"]
    devices = dr.async_get(hass)
    is_first = not dr.async_entries_for_config_entry(devices, entry.entry_id)
    for name, room, parts in plan["devices"]:
        identifiers = {("hub", name)}
        device = devices.async_get_or_create(config_entry_id=entry.entry_id, identifiers=identifiers, name=name)
        if is_first and room:
            devices.async_update_device(device.id, area_id=ar.async_get(hass).async_get_area_by_name(room).id)
        for entity_id, part, state, traits in parts:
            thing = trial.things[entity_id] = THINGS[entity_id.split(".")[0]](entity_id, part, state, **traits)
            thing.device_info = {"identifiers": identifiers}
    for entity_id in plan["gone"] if is_first else []:
        domain, name = entity_id.split(".")
        er.async_get(hass).async_get_or_create(domain, "hub", entity_id, suggested_object_id=name, config_entry=entry)

    for domain in THINGS:
        platform = EntityPlatform(
            hass=hass,
            logger=logging.getLogger(__name__),
            domain=domain,
            platform_name="hub",
            platform=None,
            scan_interval=timedelta(hours=1),
            entity_namespace=None,
        )
        platform.config_entry = entry
        entry.async_on_unload(platform.async_destroy)
        await platform.async_add_entities([it for name, it in trial.things.items() if name.startswith(f"{domain}.")])
    return True


async def async_unload_entry(hass, entry):
    """The platforms go with the entry."""
    return True
