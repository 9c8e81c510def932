"""What can be taken out of a registry, and put back as it was."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

from homeassistant.core import HomeAssistant
from homeassistant.helpers import area_registry as ar
from homeassistant.helpers import device_registry as dr
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers import floor_registry as fr
from homeassistant.helpers import label_registry as lr

from ..access import HomeRefusalError
from ..operations import HomeCall
from .entries import Fields, entry_of, fields_of
from .guard import guard_members
from .orphans import entities_of, why_device_stays, why_entity_stays
from .places import Categories, Labels, Member, Places, find_device, find_member, places_of

type Record = dict[str, Any]

# Home Assistant deletes a helper of these kinds together with the entity that it is built on.
_BOUND_HELPERS = ("history_stats", "statistics", "switch_as_x", "trend")


def _still_placed(hass: HomeAssistant, fields: Fields) -> Fields:
    """Leave out what an entry was in, and is gone by now."""
    known: Fields = {
        "area_id": fields.get("area_id") if fields.get("area_id") in ar.async_get(hass).areas else None,
        "floor_id": fields.get("floor_id") if fields.get("floor_id") in fr.async_get(hass).floors else None,
        "labels": [label for label in fields.get("labels", ()) if label in lr.async_get(hass).labels],
        "categories": {
            scope: id for scope, id in fields.get("categories", {}).items() if id in Categories(hass, scope).entries
        },
    } | {
        name: fields.get(name) if find_device(hass, fields.get(name) or "") else None
        for name in ("device_id", "via_device_id")
    }
    return fields | {name: value for name, value in known.items() if name in fields}


@dataclass(frozen=True)
class Removable(ABC):
    """The target has its `registry` and its `id` there."""

    call: HomeCall
    target: dict[str, Any]

    @property
    def hass(self) -> HomeAssistant:
        return self.call.hass

    @property
    @abstractmethod
    def entry(self) -> Any:
        """None while it is not there."""

    @abstractmethod
    def guard(self) -> None:
        """Refuse what Codex may not remove, or bring back."""

    @abstractmethod
    def shown(self) -> dict[str, Any]:
        """Return what goes, for a person to read. It is not masked yet."""

    def casualties(self) -> list[str]:
        """Return the names of the helpers and people that Home Assistant alters for good along with it."""
        return []

    @abstractmethod
    def record(self) -> Record:
        """Return all that `restore` needs, what is hidden too."""

    @abstractmethod
    def remove(self) -> None:
        """Take it out."""

    @abstractmethod
    def fits(self, record: Record) -> bool:
        """Whether nothing has taken its place."""

    @abstractmethod
    def restore(self, record: Record) -> None:
        """Put it back."""


def _refuse_living(what: str, reason: str | None) -> None:
    if reason:
        raise HomeRefusalError("not_orphaned", f"That {what} is no orphan: {reason}. Only an orphan can be removed.")


class Entity(Removable):
    @property
    def entry(self) -> Any:
        return er.async_get(self.hass).async_get(self.target["id"])

    def _helpers(self) -> list[Any]:
        entries = (entry for domain in _BOUND_HELPERS for entry in self.hass.config_entries.async_entries(domain))
        return [each for each in entries if each.options.get("entity_id") in (self.entry.entity_id, self.entry.id)]

    def _people(self) -> list[Any]:
        people = self.hass.states.async_all("person")
        return [each for each in people if self.entry.entity_id in each.attributes.get("device_trackers", ())]

    def guard_hidden(self) -> None:
        registry = er.async_get(self.hass)
        built = (
            each for helper in self._helpers() for each in er.async_entries_for_config_entry(registry, helper.entry_id)
        )
        self.call.screen.refuse_hidden([each.entity_id for each in (self.entry, *built, *self._people())])

    def guard(self) -> None:
        if self.entry:
            self.guard_hidden()
            _refuse_living("entity", why_entity_stays(self.hass, self.entry))

    def shown(self) -> dict[str, Any]:
        entry = self.entry
        return {"entity_id": entry.entity_id, "name": entry.name or entry.original_name, "integration": entry.platform}

    def casualties(self) -> list[str]:
        return [*(each.title for each in self._helpers()), *(each.name for each in self._people())]

    def record(self) -> Record:
        return {"entry": fields_of(self.entry)}

    def remove(self) -> None:
        er.async_get(self.hass).async_remove(self.entry.entity_id)

    def fits(self, record: Record) -> bool:
        registry, old = er.async_get(self.hass), entry_of(er.RegistryEntry, record["entry"])
        is_free = old.entity_id not in registry.entities and self.hass.states.async_available(old.entity_id)
        return is_free and not registry.async_get_entity_id(old.domain, old.platform, old.unique_id)

    def restore(self, record: Record) -> None:
        # Home Assistant forgets a removed entity's settings after a month, and keeps only some till then.
        registry, entry = er.async_get(self.hass), entry_of(er.RegistryEntry, _still_placed(self.hass, record["entry"]))
        registry.deleted_entities.pop((entry.domain, entry.platform, entry.unique_id), None)
        registry.entities[entry.entity_id] = entry
        registry.async_schedule_save()
        self.hass.bus.async_fire(
            str(er.EVENT_ENTITY_REGISTRY_UPDATED), {"action": "create", "entity_id": entry.entity_id}
        )
        if not entry.disabled:
            entry.write_unavailable_state(self.hass)


class Device(Removable):
    """It goes with its entities. Its integration is not told, since that may unpair it for good."""

    @property
    def entry(self) -> Any:
        return find_device(self.hass, self.target["id"])

    def _entities(self) -> list[Entity]:
        return [Entity(self.call, {"id": each.id}) for each in entities_of(self.hass, self.entry)]

    def _absent(self, record: Record) -> list[tuple[Entity, Record]]:
        recorded = [(Entity(self.call, {"id": each["entry"]["id"]}), each) for each in record["entities"]]
        return [(entity, each) for entity, each in recorded if not entity.entry]

    def guard(self) -> None:
        if self.entry:
            self.call.screen.refuse_hidden(self.entry.id)
            for entity in self._entities():
                entity.guard_hidden()
            _refuse_living("device", why_device_stays(self.hass, self.entry))

    def shown(self) -> dict[str, Any]:
        owner = self.hass.config_entries.async_get_entry(self.entry.config_entry_id)
        return {
            "name": self.entry.name_by_user or self.entry.name,
            "integration": owner and owner.domain,
            "entities": sorted(each.entry.entity_id for each in self._entities()),
        }

    def casualties(self) -> list[str]:
        return [name for entity in self._entities() for name in entity.casualties()]

    def record(self) -> Record:
        return {"entry": fields_of(self.entry), "entities": [entity.record() for entity in self._entities()]}

    def remove(self) -> None:
        for entity in self._entities():
            entity.remove()
        dr.async_get(self.hass).async_remove_device(self.target["id"])

    def fits(self, record: Record) -> bool:
        # Home Assistant drops its own note of a removed device once another has its identifiers.
        parent = record["entry"].get("parent_device_id")
        return bool(
            self.target["id"] in dr.async_get(self.hass)._deleted_devices
            and self.hass.config_entries.async_get_entry(record["entry"]["config_entry_id"])
            and (not parent or find_device(self.hass, parent))
            and all(entity.fits(each) for entity, each in self._absent(record))
        )

    def restore(self, record: Record) -> None:
        # `async_get_or_create` would count it as provided by its integration.
        registry, fields, device_id = (
            dr.async_get(self.hass),
            _still_placed(self.hass, record["entry"]),
            self.target["id"],
        )
        del registry._deleted_devices[device_id]
        if "parent_device_id" in fields:
            registry._child_devices[device_id] = entry_of(dr.ChildDeviceEntry, fields)
        else:
            registry._devices[device_id] = entry_of(dr.DeviceEntry, fields)
        registry.async_schedule_save()
        self.hass.bus.async_fire(str(dr.EVENT_DEVICE_REGISTRY_UPDATED), {"action": "create", "device_id": device_id})
        for entity, each in self._absent(record):
            entity.restore(each)


class Place(Removable):
    """An area, floor, label or category. With `into`, its members move to that one."""

    @property
    def _places(self) -> Places:
        return places_of(self.hass, self.target)

    @property
    def _into(self) -> set[str]:
        return set(filter(None, [self.target.get("into")]))

    @property
    def entry(self) -> Any:
        return self._places.entries.get(self.target["id"])

    def _members(self) -> list[Member]:
        return self._places.members(self.target["id"])

    def guard(self) -> None:
        for place_id in (self.target["id"], *self._into):
            guard_members(self.call, self._places, place_id)
        if self.entry and not self._into <= self._places.entries.keys() - {self.target["id"]}:
            raise HomeRefusalError("not_found", f"The {self._places.word} to merge it into does not exist any more.")

    def shown(self) -> dict[str, Any]:
        own = (*self._places.settings, "picture", "temperature_entity_id", "humidity_entity_id")
        fields = {name: getattr(self.entry, name, None) for name in own}
        members = [
            each for each in self._members() if isinstance(each, ar.AreaEntry) or each.id not in self.call.screen.hidden
        ]
        return fields | {
            "aliases": sorted(fields.get("aliases") or ()),
            "areas": sorted(each.name for each in members if isinstance(each, ar.AreaEntry)),
            "devices": sorted(
                each.name_by_user or each.name or each.id for each in members if isinstance(each, dr.BaseDeviceEntry)
            ),
            "entities": sorted(each.entity_id for each in members if isinstance(each, er.RegistryEntry)),
        }

    def record(self) -> Record:
        order = list(self._places.entries)
        return {
            "entry": fields_of(self.entry),
            "earlier": order[: order.index(self.target["id"])],
            # For each, whether it had the other label too.
            "members": {each.id: bool(self._into & self._places.held_by(each)) for each in self._members()},
        }

    def remove(self) -> None:
        places = self._places
        for member in self._members():
            places.place(member, places.held_by(member) - {self.target["id"]} | self._into)
        places.delete(self.target["id"])

    def fits(self, record: Record) -> bool:
        namesake = self._places.named(name := record["entry"]["name"])
        return not namesake or (isinstance(self._places, Categories) and namesake.name.casefold() != name.casefold())

    def restore(self, record: Record) -> None:
        places, own = self._places, {self.target["id"]}
        fields = _still_placed(self.hass, record["entry"]) if places.word == "area" else record["entry"]
        places.insert(entry_of(places.entry_type, fields), record["earlier"])
        for member_id, had_both in record["members"].items():
            if (member := find_member(self.hass, member_id)) is None:
                continue
            now = places.held_by(member)
            if isinstance(places, Labels):
                places.place(member, (now if had_both else now - self._into) | own)
            # What somebody has put elsewhere since stays there.
            elif now <= self._into:
                places.place(member, own)


def removable(call: HomeCall, target: dict[str, Any]) -> Removable:
    kinds: dict[str, type[Removable]] = {"entity": Entity, "device": Device}
    return kinds.get(target["registry"], Place)(call, target)
