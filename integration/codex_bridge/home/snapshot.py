"""States and registries, sent as the difference from what the Bridge already has, in parts if it is large."""

import secrets
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import probatio
from homeassistant.const import __version__
from homeassistant.core import HomeAssistant, State
from homeassistant.helpers import area_registry as ar
from homeassistant.helpers import category_registry as cr
from homeassistant.helpers import device_registry as dr
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers import floor_registry as fr
from homeassistant.helpers import label_registry as lr
from homeassistant.helpers.json import json_bytes
from homeassistant.util.hass_dict import HassKey
from homeassistant.util.json import json_loads

from ..const import DOMAIN
from .access import Level
from .operations import HomeCall, Operation
from .screen import Screen

type Tables = dict[str, Mapping[str, Any]]

_ENTITY_FIELDS = ("entity_id", "id", "unique_id", "platform", "name", "original_name", "area_id", "device_id")
_DEVICE_FIELDS = ("id", "name", "name_by_user", "manufacturer", "model", "sw_version", "area_id", "via_device_id")
_SHARED_FIELDS = ("labels", "config_entry_id", "disabled_by")
# Framing and sending a part holds the event loop.
_PART_BYTES = 512 * 1024
_ROWS_AT_ONCE = 50


@dataclass(frozen=True)
class _Sent:
    revision: str
    # A camera's new token is not among these, because nothing older can hold it.
    withheld: tuple[frozenset[str], frozenset[str]]
    tables: Tables
    # The keys of the changed rows that later parts have to carry, by table.
    owed: dict[str, list[str]]


@dataclass(frozen=True)
class _Category:
    """An entry does not know its own scope."""

    scope: str
    entry: cr.CategoryEntry


@lru_cache(maxsize=1024)
def _scoped(scope: str, entry: cr.CategoryEntry) -> _Category:
    """Return the same object while the entry is the same, so that it is not sent again."""
    return _Category(scope, entry)


_DATA_SENT: HassKey[_Sent] = HassKey(f"{DOMAIN}_snapshot")


def _tables(hass: HomeAssistant) -> Tables:
    devices, categories = dr.async_get(hass), cr.async_get(hass).categories
    return {
        "states": {state.entity_id: state for state in hass.states.async_all()},
        "entities": {entry.entity_id: entry for entry in er.async_get(hass).entities.values()},
        "devices": {device.id: device for group in (devices.devices, devices.child_devices) for device in group},
        "areas": {area.id: area for area in ar.async_get(hass).async_list_areas()},
        "floors": {floor.floor_id: floor for floor in fr.async_get(hass).async_list_floors()},
        "labels": {label.label_id: label for label in lr.async_get(hass).async_list_labels()},
        "categories": {key: _scoped(scope, each) for scope, group in categories.items() for key, each in group.items()},
    }


def _pick(entry: object, *names: str) -> dict[str, Any]:
    return {name: getattr(entry, name) for name in names}


def _row(entry: Any) -> Any:
    match entry:
        case State():
            return entry.as_dict()
        case er.RegistryEntry():
            age = ("created_at",) if entry.domain == "automation" else ()
            return _pick(entry, *_ENTITY_FIELDS, *_SHARED_FIELDS, *age, "entity_category", "hidden_by") | {
                "device_class": entry.device_class or entry.original_device_class,
                "aliases": [alias for alias in entry.aliases if isinstance(alias, str)],
                "categories": list(entry.categories.values()),
            }
        case ar.AreaEntry():
            return {"area_id": entry.id} | _pick(entry, "name", "aliases", "icon", "floor_id", "labels")
        case fr.FloorEntry():
            return _pick(entry, "floor_id", "name", "aliases", "icon", "level")
        case lr.LabelEntry():
            return _pick(entry, "label_id", "name", "description", "icon", "color")
        case _Category():
            return {"scope": entry.scope} | _pick(entry.entry, "name", "icon")
    device = entry.dict_repr
    return {name: device.get(name) for name in (*_DEVICE_FIELDS, *_SHARED_FIELDS, "parent_device_id")}


def row_of(entry: Any) -> Any:
    """Return a state, or an entry of a registry, as JSON that is not masked yet."""
    try:
        return json_loads(json_bytes(_row(entry)))
    except TypeError:
        # One integration's attribute that is not JSON must not cost the whole home.
        return json_loads(json_bytes({**_row(entry), "attributes": {}}))


def _changed(screen: Screen, before: Mapping[str, Any], now: Mapping[str, Any]) -> list[str]:
    # Home Assistant replaces a state or an entry to change it, so the same object has the same content.
    return [key for key, entry in now.items() if before.get(key) is not entry and key not in screen.hidden]


def _part(screen: Screen, before: Tables, sent: _Sent) -> tuple[dict[str, Any], dict[str, list[str]]]:
    """Return as much of the difference as fits in one answer, and what is still owed."""
    part, owed, size = {}, {}, 0
    for name, table in sent.tables.items():
        earlier = before.get(name, {})
        keys = sent.owed.get(name, []) if before is sent.tables else _changed(screen, earlier, table)
        rows: dict[str, Any] = {}
        while len(rows) < len(keys) and size < _PART_BYTES:
            batch = keys[len(rows) : len(rows) + _ROWS_AT_ONCE]
            cleaned = screen.clean([row_of(table[key]) for key in batch])
            size += len(json_bytes(cleaned))
            rows |= zip(batch, cleaned, strict=True)
        removed = list(earlier.keys() - table.keys() - screen.hidden)
        part[name] = {"changed": rows, "removed": removed}
        if rest := keys[len(rows) :]:
            owed[name] = rest
    return part, owed


async def _snapshot(call: HomeCall, args: dict[str, Any]) -> dict[str, Any]:
    hass, screen = call.hass, call.screen
    sent = hass.data.get(_DATA_SENT)
    withheld = (screen.redactor.secrets, screen.hidden)
    if sent is None or (sent.revision, sent.withheld) != (args["since"], withheld):
        sent = _Sent("", withheld, {}, {})
    # All parts show the moment at which the first was asked for.
    now = replace(sent, revision=secrets.token_hex(8), tables=sent.tables if sent.owed else _tables(hass))
    config = _pick(hass.config, "time_zone", "currency", "country", "language") | {
        "location_name": screen.redactor.redact(hass.config.location_name),
        "version": __version__,
        "unit_system": hass.config.units.as_dict(),
        "components": sorted(hass.config.top_level_components),
    }
    tables, owed = await hass.async_add_executor_job(_part, screen, sent.tables, now)
    hass.data[_DATA_SENT] = replace(now, owed=owed)
    return {"revision": now.revision, "whole": not sent.tables, "more": bool(owed), "config": config, "tables": tables}


SNAPSHOT = Operation(
    Level.READ, probatio.Schema({probatio.Required("since"): probatio.Any(str, None)}), _snapshot, screened=False
)
