"""A registry's entry as JSON, and back again with every field as it was."""

import inspect
from collections.abc import Callable
from datetime import datetime
from typing import Any

from homeassistant.const import EntityCategory
from homeassistant.helpers import device_registry as dr
from homeassistant.helpers import entity_registry as er

type Fields = dict[str, Any]
type _Readers = dict[str, Callable[[Any], Any]]

_COMMON: _Readers = dict.fromkeys(("created_at", "modified_at", "split_at"), datetime.fromisoformat) | {
    "aliases": set,
    "labels": set,
}
_DEVICE: _Readers = dict.fromkeys(("connections", "identifiers"), lambda pairs: set(map(tuple, pairs))) | {
    "disabled_by": dr.DeviceEntryDisabler,
    "entry_type": dr.DeviceEntryType,
}
_READERS: dict[type, _Readers] = {
    dr.DeviceEntry: _DEVICE,
    dr.ChildDeviceEntry: _DEVICE,
    er.RegistryEntry: {
        "aliases": lambda aliases: [alias if isinstance(alias, str) else er.COMPUTED_NAME for alias in aliases],
        "disabled_by": er.RegistryEntryDisabler,
        "entity_category": EntityCategory,
        "hidden_by": er.RegistryEntryHider,
    },
}


def _names(kind: type) -> list[str]:
    return list(inspect.signature(kind).parameters)


def fields_of(entry: Any) -> Fields:
    """Return what it takes to make the entry again. What lasts only while Home Assistant runs is private to it."""
    return {name: getattr(entry, name) for name in _names(type(entry)) if not hasattr(entry, f"_{name}")}


def entry_of[Entry](kind: type[Entry], fields: Fields) -> Entry:
    """A field that Home Assistant has dropped since is left out."""
    readers = _COMMON | _READERS.get(kind, {})
    given = {name: fields[name] for name in _names(kind) if name in fields}
    read = {name: readers[name](value) for name, value in given.items() if name in readers and value is not None}
    return kind(**given | read)
