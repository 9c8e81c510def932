"""Areas, floors, labels and categories, each behind the same few questions."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, MutableMapping
from dataclasses import dataclass
from typing import Any, ClassVar, Final

import attr
from homeassistant.core import HomeAssistant
from homeassistant.helpers import area_registry as ar
from homeassistant.helpers import category_registry as cr
from homeassistant.helpers import device_registry as dr
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers import floor_registry as fr
from homeassistant.helpers import label_registry as lr
from homeassistant.helpers.normalized_name_base_registry import normalize_name

type Member = er.RegistryEntry | dr.AnyDeviceEntry | ar.AreaEntry


def find_device(hass: HomeAssistant, device_id: str) -> dr.AnyDeviceEntry | None:
    """The id of a device that was split stands for all its parts, and some of them may be hidden."""
    return dr.async_get(hass).async_get(device_id, include_composite_devices=False)


def find_member(hass: HomeAssistant, member_id: str) -> Member | None:
    return (
        er.async_get(hass).async_get(member_id)
        or find_device(hass, member_id)
        or ar.async_get(hass).async_get_area(member_id)
    )


def update_member(hass: HomeAssistant, member: Member, **changes: Any) -> None:
    match member:
        case er.RegistryEntry():
            er.async_get(hass).async_update_entity(member.entity_id, **changes)
        case ar.AreaEntry():
            ar.async_get(hass).async_update(member.id, **changes)
        case dr.ChildDeviceEntry():
            dr.async_get(hass).async_update_child_device(member.id, **changes)
        case _:
            dr.async_get(hass).async_update_device(member.id, **changes)


@dataclass(frozen=True)
class Places(ABC):
    """One registry. Only categories have a scope."""

    hass: HomeAssistant
    scope: str = ""

    word: ClassVar[str]
    entry_type: ClassVar[type]
    # What a step may set, besides an area's floor and labels.
    settings: ClassVar[tuple[str, ...]]

    @property
    @abstractmethod
    def registry(self) -> Any:
        """Home Assistant's own."""

    @property
    def entries(self) -> MutableMapping[str, Any]:
        entries: MutableMapping[str, Any] = getattr(self.registry, f"{self.word}s")
        return entries

    @property
    def _scoped(self) -> dict[str, str]:
        return {}

    def id_of(self, entry: Any) -> str:
        return str(getattr(entry, f"{self.word}_id"))

    def named(self, name: str) -> Any:
        return getattr(self.registry, f"async_get_{self.word}_by_name")(name)

    def create(self, name: str, _wanted_id: str | None) -> str:
        return self.id_of(self.registry.async_create(name))

    def update(self, place_id: str, changes: dict[str, Any]) -> None:
        self.registry.async_update(**{f"{self.word}_id": place_id}, **self._scoped, **changes)

    def delete(self, place_id: str) -> None:
        self.registry.async_delete(**{f"{self.word}_id": place_id}, **self._scoped)

    def insert(self, entry: Any, earlier: Iterable[str] | None = None) -> None:
        """Add an entry under its own id, which no method of Home Assistant does. It follows those `earlier`."""
        place_id, entries = self.id_of(entry), self.entries
        order = list(entries)
        at = len(order) if earlier is None else max((order.index(id) + 1 for id in earlier if id in entries), default=0)
        entries[place_id] = entry
        for later in order[at:]:
            entries[later] = entries.pop(later)
        self.registry.async_schedule_save()
        created = {"action": "create", f"{self.word}_id": place_id} | self._scoped
        self.hass.bus.async_fire(f"{self.word}_registry_updated", created)

    @abstractmethod
    def members(self, place_id: str) -> list[Member]:
        """Return what is in one, hidden or not."""

    def held_by(self, member: Any) -> set[str]:
        """Return those that a member is in."""
        return set(filter(None, [getattr(member, f"{self.word}_id")]))

    def place(self, member: Any, place_ids: set[str]) -> None:
        """Put a member in exactly these."""
        update_member(self.hass, member, **{f"{self.word}_id": next(iter(place_ids), None)})


class Areas(Places):
    word, entry_type, settings = "area", ar.AreaEntry, ("name", "aliases", "icon")

    @property
    def registry(self) -> ar.AreaRegistry:
        return ar.async_get(self.hass)

    def id_of(self, entry: Any) -> str:
        return str(entry.id)

    def members(self, place_id: str) -> list[Member]:
        devices = dr.async_get(self.hass)
        own = [each for group in (devices.devices, devices.child_devices) for each in group if each.area_id == place_id]
        return [*own, *er.async_entries_for_area(er.async_get(self.hass), place_id)]

    def place(self, member: Any, place_ids: set[str]) -> None:
        if not (place_ids and isinstance(member, er.RegistryEntry) and member.device_id and not member.entity_name):
            super().place(member, place_ids)
            return
        # Home Assistant lets a device's main entity keep an area of its own from earlier days, but sets none.
        registry = er.async_get(self.hass)
        registry.entities[member.entity_id] = attr.evolve(member, area_id=next(iter(place_ids)))
        registry.async_schedule_save()
        self.hass.bus.async_fire(
            str(er.EVENT_ENTITY_REGISTRY_UPDATED),
            {"action": "update", "entity_id": member.entity_id, "changes": {"area_id": member.area_id}},
        )


class Floors(Places):
    word, entry_type, settings = "floor", fr.FloorEntry, ("name", "aliases", "icon", "level")

    @property
    def registry(self) -> fr.FloorRegistry:
        return fr.async_get(self.hass)

    def members(self, place_id: str) -> list[Member]:
        return [*ar.async_entries_for_floor(ar.async_get(self.hass), place_id)]


class Labels(Places):
    word, entry_type, settings = "label", lr.LabelEntry, ("name", "icon", "color", "description")

    @property
    def registry(self) -> lr.LabelRegistry:
        return lr.async_get(self.hass)

    def members(self, place_id: str) -> list[Member]:
        devices = dr.async_get(self.hass)
        return [
            *ar.async_entries_for_label(ar.async_get(self.hass), place_id),
            *(each for group in (devices.devices, devices.child_devices) for each in group if place_id in each.labels),
            *er.async_entries_for_label(er.async_get(self.hass), place_id),
        ]

    def held_by(self, member: Any) -> set[str]:
        return set(member.labels)

    def place(self, member: Any, place_ids: set[str]) -> None:
        update_member(self.hass, member, labels=place_ids)


class Categories(Places):
    word, entry_type, settings = "category", cr.CategoryEntry, ("name", "icon")

    @property
    def registry(self) -> cr.CategoryRegistry:
        return cr.async_get(self.hass)

    @property
    def entries(self) -> MutableMapping[str, Any]:
        return self.registry.categories.get(self.scope, {})

    @property
    def _scoped(self) -> dict[str, str]:
        return {"scope": self.scope}

    def named(self, name: str) -> Any:
        alike = [each for each in self.entries.values() if normalize_name(each.name) == normalize_name(name)]
        return min(alike, key=lambda each: each.name != name, default=None)

    def create(self, name: str, wanted_id: str | None) -> str:
        """Home Assistant would draw another id at each redo."""
        entry = cr.CategoryEntry(name=name, category_id=wanted_id) if wanted_id else cr.CategoryEntry(name=name)
        if entry.category_id in self.entries:
            raise ValueError("That category has another name by now")
        self.insert(entry)
        return entry.category_id

    def insert(self, entry: Any, earlier: Iterable[str] | None = None) -> None:
        self.registry.categories.setdefault(self.scope, {})
        super().insert(entry, earlier)

    def members(self, place_id: str) -> list[Member]:
        return [*er.async_entries_for_category(er.async_get(self.hass), self.scope, place_id)]

    def held_by(self, member: Any) -> set[str]:
        return set(filter(None, [member.categories.get(self.scope)]))

    def place(self, member: Any, place_ids: set[str]) -> None:
        update_member(self.hass, member, categories=self.categories_of(member, next(iter(place_ids), None)))

    def categories_of(self, entry: er.RegistryEntry, category_id: str | None) -> dict[str, str]:
        """Return an entity's categories, with another in this scope."""
        return {scope: id for scope, id in (entry.categories | {self.scope: category_id}).items() if id}


PLACES: Final[dict[str, type[Places]]] = {
    "area": Areas,
    "category": Categories,
    "floor": Floors,
    "label": Labels,
}


def places_of(hass: HomeAssistant, target: dict[str, Any]) -> Places:
    """Return the registry that a step's target names."""
    return PLACES[target["registry"]](hass, target.get("scope", ""))
