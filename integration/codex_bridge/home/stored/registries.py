"""The settings of entities, devices, areas, floors, labels and categories. These go by name, as a person reads them."""

from abc import abstractmethod
from typing import Any, ClassVar

from homeassistant.helpers import entity_registry as er
from homeassistant.loader import IntegrationNotLoaded, async_get_loaded_integration

from ..access import HomeRefusalError
from ..registry.exposure import ASSISTANTS, expose, exposure
from ..registry.guard import guard_assist, guard_label, guard_labels, guard_members, guard_own
from ..registry.places import PLACES, Areas, Categories, Floors, Labels, Places, find_device, places_of, update_member
from .store import Store, TargetGoneError, Value


def _found[Entry](entry: Entry | None, what: str) -> Entry:
    if entry is None:
        raise TargetGoneError(what)
    return entry


class _RegistryStore(Store):
    """A step holds only the fields that it changes. What its batch renames keeps its old name, by `renamed`."""

    # The lists whose order Home Assistant does not keep.
    unordered: ClassVar[tuple[str, ...]] = ("labels",)

    def _renamed(self, places: Places) -> dict[str, str]:
        renamed = self.target.get("renamed", {}).get(places.word, {})
        return {place_id: name for place_id, name in renamed.items() if place_id in places.entries}

    def _name(self, places: Places, place_id: str | None) -> str | None:
        entry = places.entries.get(place_id or "")
        return self._renamed(places).get(place_id or "", entry and entry.name)

    def _lookup(self, places: Places, name: str | None) -> str | None:
        renamed = {old: place_id for place_id, old in self._renamed(places).items()}
        entry = places.named(name) if name else None
        return renamed.get(name or "", entry and places.id_of(entry))

    def _id(self, places: Places, name: str | None) -> str | None:
        return name and _found(self._lookup(places, name), places.word)

    def _labels(self, label_ids: set[str]) -> list[str]:
        return sorted(filter(None, (self._name(Labels(self.hass), label_id) for label_id in label_ids)))

    def _placement(self, entry: Any) -> dict[str, Any]:
        return {"area": self._name(Areas(self.hass), entry.area_id), "labels": self._labels(entry.labels)}

    def _guard(self, value: dict[str, Any], label_ids: set[str]) -> None:
        """Refuse a side that would alter what is hidden."""
        guard_members(self.call, areas := Areas(self.hass), self._lookup(areas, value.get("area")))
        if "labels" in value:
            guard_labels(
                self.call, label_ids, [self._lookup(Labels(self.hass), each) or "" for each in value["labels"]]
            )

    def _narrowed(self, fields: dict[str, Any]) -> dict[str, Any]:
        """Return the step's own fields, with their lists in the order that it has them."""
        for side in (self.before, self.after):
            for name in self.unordered:
                if side and name in side and sorted(side[name]) == fields.get(name):
                    fields[name] = side[name]
        return {name: fields.get(name) for name in self.after or self.before or fields}

    def _updates(self, value: dict[str, Any], plain: dict[str, str]) -> dict[str, Any]:
        updates = {argument: value[name] for name, argument in plain.items() if name in value}
        for places in (Areas(self.hass), Floors(self.hass)):
            if places.word in value:
                updates[f"{places.word}_id"] = self._id(places, value[places.word])
        if "labels" in value:
            updates["labels"] = {self._id(Labels(self.hass), name) for name in value["labels"]}
        return updates


class EntityStore(_RegistryStore):
    """The target has the entity's id at the time of the proposal, and its registry id if it has one."""

    def _entity_id(self) -> str:
        if not self.target["id"]:
            return str(self.target["entity_id"])
        return _found(er.async_get(self.hass).async_get(self.target["id"]), "entity").entity_id

    def _categories(self, entry: er.RegistryEntry) -> Categories | None:
        """Home Assistant has categories on the pages of automations, scripts, scenes and helpers."""
        if entry.domain in ("automation", "script", "scene"):
            return Categories(self.hass, entry.domain)
        try:
            is_helper = async_get_loaded_integration(self.hass, entry.platform).integration_type == "helper"
        except IntegrationNotLoaded:
            return None
        return Categories(self.hass, "helpers") if is_helper else None

    def _guard_entity(self, entity_id: str, value: dict[str, Any]) -> None:
        entry = er.async_get(self.hass).async_get(entity_id)
        self._guard(value, entry.labels if entry else set())
        if not value.keys().isdisjoint(("enabled", *ASSISTANTS)):
            guard_own(self.call, entity_id)
        if "exposed_to_assist" in value:
            guard_assist(self.call, entity_id)

    async def read(self) -> Value:
        entity_id, after = self._entity_id(), self.after or {}
        self._guard_entity(entity_id, after)
        fields: dict[str, Any] = {"entity_id": entity_id} | exposure(self.hass, entity_id)
        if entry := er.async_get(self.hass).async_get(entity_id):
            fields |= {"name": entry.name, "icon": entry.icon, "enabled": not entry.disabled}
            fields |= {"hidden_by": entry.hidden_by} | self._placement(entry)
            # None stands for the entity's own name.
            fields["aliases"] = [alias if isinstance(alias, str) else None for alias in entry.aliases]
            if categories := self._categories(entry):
                fields["category"] = self._name(categories, entry.categories.get(categories.scope))
            is_nameless = entry.device_id and not (entry.entity_name or entry.area_id or after.get("name"))
            if is_nameless and after.get("area"):
                message = f"{entity_id} is its device's main entity, so it has no area of its own. Move the device."
                raise HomeRefusalError("not_saved", message)
        if entity_id.startswith("automation."):
            fields["enabled"] = self.hass.states.is_state(entity_id, "on")
        return self._narrowed(fields)

    def _settings(self, entity_id: str, fields: dict[str, Any]) -> dict[str, Any]:
        updates = self._updates(fields, {"entity_id": "new_entity_id", "name": "name", "icon": "icon"})
        if "aliases" in fields:
            updates["aliases"] = [er.COMPUTED_NAME if alias is None else alias for alias in fields["aliases"]]
        if "hidden_by" in fields:
            updates["hidden_by"] = fields["hidden_by"] and er.RegistryEntryHider(fields["hidden_by"])
        if "category" in fields:
            entry = _found(er.async_get(self.hass).async_get(entity_id), "entity")
            categories = _found(self._categories(entry), "category")
            updates["categories"] = categories.categories_of(entry, self._id(categories, fields["category"]))
        return updates

    async def write(self, current: Value, value: Value) -> None:
        entity_id, fields = self._entity_id(), value or {}
        self.call.screen.refuse_hidden(entity_id)
        self._guard_entity(entity_id, fields)
        domain = entity_id.partition(".")[0]
        updates = self._settings(entity_id, fields)
        # The default follows `hidden_by`, yet showing an entity again must not expose it unasked.
        exposed = {name: fields.get(name, now) for name, now in exposure(self.hass, entity_id).items()}
        enabled = fields.get("enabled")
        # Disabled in the registry, an automation would vanish from the list where people look for it.
        if enabled is not None and domain == "automation":
            await self._act(domain, "turn_on" if enabled else "turn_off", {"entity_id": entity_id})
        elif enabled is not None:
            updates["disabled_by"] = None if enabled else er.RegistryEntryDisabler.USER
        if updates:
            entity_id = er.async_get(self.hass).async_update_entity(entity_id, **updates).entity_id
        if not fields.keys().isdisjoint(("hidden_by", *ASSISTANTS)):
            expose(self.hass, entity_id, exposed)
        if enabled and domain in ("script", "scene"):
            await self._act(domain, "reload", {})

    async def _act(self, domain: str, action: str, data: dict[str, Any]) -> None:
        await self.hass.services.async_call(domain, action, data, blocking=True, context=self.call.context)


class DeviceStore(_RegistryStore):
    """The target has the device's id."""

    async def read(self) -> Value:
        device = _found(find_device(self.hass, self.target["id"]), "device")
        self._guard(self.after or {}, device.labels)
        return self._narrowed({"name": device.name_by_user} | self._placement(device))

    async def write(self, current: Value, value: Value) -> None:
        device = _found(find_device(self.hass, self.target["id"]), "device")
        self._guard(value or {}, device.labels)
        update_member(self.hass, device, **self._updates(value or {}, {"name": "name_by_user"}))


class _PlaceStore(_RegistryStore):
    """An area, floor, label or category."""

    unordered = ("labels", "aliases")

    @property
    @abstractmethod
    def _places(self) -> Places:
        """Its registry."""

    def _fields(self, entry: Any) -> dict[str, Any]:
        fields = {name: getattr(entry, name) for name in self._places.settings}
        if "aliases" in fields:
            fields["aliases"] = sorted(entry.aliases)
        if isinstance(self._places, Areas):
            fields |= {"floor": self._name(Floors(self.hass), entry.floor_id), "labels": self._labels(entry.labels)}
        return fields

    def _changes(self, value: dict[str, Any]) -> dict[str, Any]:
        changes = self._updates(value, {name: name for name in self._places.settings})
        return changes | ({"aliases": set(changes["aliases"])} if "aliases" in changes else {})


class PlaceEditStore(_PlaceStore):
    """The target has its `registry` and its `id` there."""

    @property
    def _places(self) -> Places:
        return places_of(self.hass, self.target)

    def _guarded(self, value: dict[str, Any]) -> Any:
        places = self._places
        entry = _found(places.entries.get(self.target["id"]), places.word)
        guard_label(self.call, places, self.target["id"])
        if namesake := value.get("name") and places.named(value["name"]):
            guard_label(self.call, places, places.id_of(namesake))
        self._guard(value, getattr(entry, "labels", set()))
        return entry

    async def read(self) -> Value:
        return self._narrowed(self._fields(self._guarded(self.after or {})))

    async def write(self, current: Value, value: Value) -> None:
        self._guarded(value or {})
        self._places.update(self.target["id"], self._changes(value or {}))


class NewPlaceStore(_PlaceStore):
    """The target has its name. Undo leaves it if something else has moved in."""

    word: ClassVar[str]

    @property
    def _places(self) -> Places:
        return PLACES[self.word](self.hass, self.target.get("scope", ""))

    def _guard_new(self, value: dict[str, Any]) -> None:
        self._guard(value, set())
        # The options keep the id of a label that is gone, and a new one could be given that id.
        if isinstance(places := self._places, Labels):
            guard_label(self.call, places, places.registry.labels.generate_id_from_name(self.target["name"]))

    async def read(self) -> Value:
        if entry := self._places.named(self.target["name"]):
            return self._narrowed(self._fields(entry) | {"name": self.target["name"]})
        self._guard_new(self.after or {})
        return None

    async def write(self, current: Value, value: Value) -> None:
        places, name = self._places, self.target["name"]
        if (entry := places.named(name)) is None:
            self._guard_new(value or {})
            changes = self._changes((value or {}) | {"name": name})
            places.update(places.create(name, self.target.get("id")), changes)
            return
        place_id = places.id_of(entry)
        hides = self.call.options.hidden_label in (
            place_id if self.word == "label" else "",
            *getattr(entry, "labels", ()),
        )
        if value is not None:
            guard_label(self.call, places, place_id)
            self._guard(value, getattr(entry, "labels", set()))
            places.update(place_id, self._changes(value | {"name": entry.name}))
        elif not (hides or places.members(place_id)):
            places.delete(place_id)


NEW_PLACE_STORES = {word: type(f"New{word.title()}Store", (NewPlaceStore,), {"word": word}) for word in PLACES}
