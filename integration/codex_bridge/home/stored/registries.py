"""Names, areas and labels. Areas and labels go by name, as a person reads them."""

from collections.abc import Callable
from typing import Any

from homeassistant.helpers import area_registry as ar
from homeassistant.helpers import device_registry as dr
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers import label_registry as lr

from ..access import HomeRefusalError
from .store import Store, TargetGoneError, Value


class _PlacedStore(Store):
    """Something with an area and labels. A step holds only the fields that it changes."""

    def _placement(self, area_id: str | None, label_ids: set[str]) -> dict[str, Any]:
        area = ar.async_get(self.hass).async_get_area(area_id) if area_id else None
        labels = map(lr.async_get(self.hass).async_get_label, label_ids)
        return {"area": area and area.name, "labels": sorted(label.name for label in labels if label)}

    def _narrowed(self, fields: dict[str, Any]) -> Value:
        """Return the step's own fields, with the labels in the order that it has them."""
        after = self.after or {}
        hidden = lr.async_get(self.hass).async_get_label(self.call.options.hidden_label or "")
        area = ar.async_get(self.hass).async_get_area_by_name(after.get("area") or "")
        if hidden and (hidden.name in after.get("labels", ()) or (area and hidden.label_id in area.labels)):
            raise HomeRefusalError("hidden_label", "Only a person can hide something, as Codex could not undo it.")
        for side in (self.before, self.after):
            if side and "labels" in side and sorted(side["labels"]) == fields.get("labels"):
                fields["labels"] = side["labels"]
        return {name: fields.get(name) for name in self.after or fields}

    def _updates(self, value: dict[str, Any], plain: dict[str, str]) -> dict[str, Any]:
        updates = {argument: value[name] for name, argument in plain.items() if name in value}
        if "area" in value:
            find_area = ar.async_get(self.hass).async_get_area_by_name
            updates["area_id"] = value["area"] and _found(find_area, value["area"], "area").id
        if "labels" in value:
            find_label = lr.async_get(self.hass).async_get_label_by_name
            updates["labels"] = {_found(find_label, name, "label").label_id for name in value["labels"]}
        return updates


def _found[Entry](find: Callable[[str], Entry | None], key: str, what: str) -> Entry:
    if (entry := find(key)) is None:
        raise TargetGoneError(what)
    return entry


class EntityStore(_PlacedStore):
    """The target has the entity's id at the time of the proposal, and its registry id if it has one."""

    def _entity_id(self) -> str:
        if not self.target["id"]:
            return str(self.target["entity_id"])
        return _found(er.async_get(self.hass).async_get, self.target["id"], "entity").entity_id

    async def read(self) -> Value:
        entity_id = self._entity_id()
        fields: dict[str, Any] = {"entity_id": entity_id}
        if entry := er.async_get(self.hass).async_get(entity_id):
            fields |= {"name": entry.name, "icon": entry.icon, "enabled": not entry.disabled}
            fields |= self._placement(entry.area_id, entry.labels)
        if entity_id.startswith("automation."):
            fields["enabled"] = self.hass.states.is_state(entity_id, "on")
        return self._narrowed(fields)

    async def write(self, current: Value, value: Value) -> None:
        entity_id, fields = self._entity_id(), value or {}
        self.call.screen.refuse_hidden(entity_id)
        domain = entity_id.partition(".")[0]
        updates = self._updates(fields, {"entity_id": "new_entity_id", "name": "name", "icon": "icon"})
        enabled = fields.get("enabled")
        # Disabled in the registry, an automation would vanish from the list where people look for it.
        if enabled is not None and domain == "automation":
            await self._act(domain, "turn_on" if enabled else "turn_off", {"entity_id": entity_id})
        elif enabled is not None:
            updates["disabled_by"] = None if enabled else er.RegistryEntryDisabler.USER
        if updates:
            er.async_get(self.hass).async_update_entity(entity_id, **updates)
        if enabled and domain in ("script", "scene"):
            await self._act(domain, "reload", {})

    async def _act(self, domain: str, action: str, data: dict[str, Any]) -> None:
        await self.hass.services.async_call(domain, action, data, blocking=True, context=self.call.context)


class DeviceStore(_PlacedStore):
    """The target has the device's id."""

    async def read(self) -> Value:
        device = _found(dr.async_get(self.hass).async_get, self.target["id"], "device")
        return self._narrowed({"name": device.name_by_user} | self._placement(device.area_id, device.labels))

    async def write(self, current: Value, value: Value) -> None:
        registry = dr.async_get(self.hass)
        updates = self._updates(value or {}, {"name": "name_by_user"})
        if isinstance(registry.async_get(self.target["id"]), dr.ChildDeviceEntry):
            registry.async_update_child_device(self.target["id"], **updates)
        else:
            registry.async_update_device(self.target["id"], **updates)


class AreaStore(Store):
    """A new area. Undo leaves it if something else has moved in."""

    async def read(self) -> Value:
        return self.target if ar.async_get(self.hass).async_get_area_by_name(self.target["name"]) else None

    async def write(self, current: Value, value: Value) -> None:
        registry = ar.async_get(self.hass)
        if (area := registry.async_get_area_by_name(self.target["name"])) is None:
            registry.async_create(self.target["name"])
        elif not (
            er.async_entries_for_area(er.async_get(self.hass), area.id)
            or dr.async_entries_for_area(dr.async_get(self.hass), area.id)
        ):
            registry.async_delete(area.id)


class LabelStore(Store):
    """A new label. Undo leaves it if something else has been given it."""

    async def read(self) -> Value:
        return self.target if lr.async_get(self.hass).async_get_label_by_name(self.target["name"]) else None

    async def write(self, current: Value, value: Value) -> None:
        registry = lr.async_get(self.hass)
        if (label := registry.async_get_label_by_name(self.target["name"])) is None:
            registry.async_create(self.target["name"])
        elif label.label_id != self.call.options.hidden_label and not (
            er.async_entries_for_label(er.async_get(self.hass), label.label_id)
            or dr.async_entries_for_label(dr.async_get(self.hass), label.label_id)
            or ar.async_entries_for_label(ar.async_get(self.hass), label.label_id)
        ):
            registry.async_delete(label.label_id)
