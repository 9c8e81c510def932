"""The home as the house described it, made once into Home Assistant's own objects."""

from collections.abc import Mapping
from typing import Any

import attr
from homeassistant.const import EntityCategory
from homeassistant.core import HomeAssistant
from homeassistant.helpers import area_registry as ar
from homeassistant.helpers import category_registry, issue_registry
from homeassistant.helpers import device_registry as dr
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers import floor_registry as fr
from homeassistant.helpers import label_registry as lr
from homeassistant.helpers.entity import entity_sources

from .library import ENTITY_DOMAINS
from .messages import Values, World

_REQUIRED: Values = {
    field.name: None for field in attr.fields(er.RegistryEntry) if field.default is attr.NOTHING and field.init
}
_DEVICE_TEXTS = ("manufacturer", "model", "model_id", "sw_version", "hw_version", "via_device_id")


def _pick(row: Mapping[str, Any], *names: str) -> Values:
    return {name: row.get(name) for name in names}


def _named(row: Values, key: str) -> Values:
    return {"name": str(row.get("name") or row[key])}


def _set(row: Values, name: str) -> Values:
    return {name: set(row.get(name) or ())}


def _enum(row: Values, name: str, kind: Any) -> Values:
    return {name: kind(row[name]) if row.get(name) else None}


def entity_entry(row: Values) -> er.RegistryEntry:
    fields = _pick(row, "entity_id", "id", "name", "original_name", "area_id", "device_id", "config_entry_id")
    fields |= _set(row, "labels") | _enum(row, "entity_category", EntityCategory)
    fields |= _enum(row, "hidden_by", er.RegistryEntryHider) | _enum(row, "disabled_by", er.RegistryEntryDisabler)
    fields |= {
        "unique_id": str(row.get("unique_id") or row["entity_id"]),
        "platform": row.get("platform") or "unknown",
        "original_device_class": row.get("device_class"),
        "supported_features": row.get("supported_features") or 0,
        "has_entity_name": False,
    }
    return er.RegistryEntry(**_REQUIRED | fields)


def _device(row: Values) -> Any:
    fields = _pick(row, "id", "name", "name_by_user", "area_id", "config_entry_id") | _set(row, "labels")
    fields |= _enum(row, "disabled_by", dr.DeviceEntryDisabler)
    if parent := row.get("parent_device_id"):
        return dr.ChildDeviceEntry(**fields, parent_device_id=parent)
    return dr.DeviceEntry(**fields, **_pick(row, *_DEVICE_TEXTS))


def _area(row: Values) -> ar.AreaEntry:
    fields = _pick(row, "floor_id", "humidity_entity_id", "temperature_entity_id", "icon", "picture")
    return ar.AreaEntry(
        id=row["area_id"], **fields | _named(row, "area_id") | _set(row, "aliases") | _set(row, "labels")
    )


class Home:
    def __init__(self, world: World) -> None:
        self.world = world
        self._entities = [entity_entry(row) for row in world["entities"]]
        self._devices = [_device(row) for row in world["devices"]]
        self._areas = [_area(row) for row in world["areas"]]
        self._floors = [
            fr.FloorEntry(**_pick(row, "floor_id", "level") | _named(row, "floor_id") | _set(row, "aliases"))
            for row in world["floors"]
        ]
        self._labels = [
            lr.LabelEntry(**_pick(row, "label_id", "description") | _named(row, "label_id")) for row in world["labels"]
        ]

    async def load_registries(self, hass: HomeAssistant) -> None:
        dr.async_setup(hass)
        for registry in (ar, category_registry, dr, er, fr, issue_registry, lr):
            await registry.async_load(hass)
        devices, entities = dr.async_get(hass), er.async_get(hass).entities
        for device in self._devices:
            (devices._child_devices if isinstance(device, dr.ChildDeviceEntry) else devices._devices)[device.id] = (
                device
            )
        for entity in self._entities:
            entities[entity.entity_id] = entity
            if entity.entity_id in self.world["states"]:
                entity_sources(hass)[entity.entity_id] = {"domain": entity.platform}
        # A state is translated only if its domain counts as loaded.
        hass.config.top_level_components.update(ENTITY_DOMAINS)
        ar.async_get(hass).areas.update({area.id: area for area in self._areas})
        fr.async_get(hass).floors.update({floor.floor_id: floor for floor in self._floors})
        lr.async_get(hass).labels.update({label.label_id: label for label in self._labels})
