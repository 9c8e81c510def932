"""Works out what the chosen label hides."""

from homeassistant.core import HomeAssistant
from homeassistant.helpers import area_registry as ar
from homeassistant.helpers import device_registry as dr
from homeassistant.helpers import entity_registry as er


def hidden_ids(hass: HomeAssistant, label: str | None) -> frozenset[str]:
    """Return the ids of what carries the label, of what is in a device or area that does, and of password fields."""
    registry, device_registry = er.async_get(hass), dr.async_get(hass)
    fields = hass.states.async_all(("input_text", "text"))
    passwords = {state.entity_id for state in fields if state.attributes.get("mode") == "password"}
    if label is None:
        return frozenset(passwords)

    areas = [area.id for area in ar.async_entries_for_label(ar.async_get(hass), label)]
    devices = {device.id for device in dr.async_entries_for_label(device_registry, label)}
    devices |= {device.id for area in areas for device in dr.async_entries_for_area(device_registry, area)}
    devices |= {part.id for device in devices for part in dr.async_entries_for_parent_device(device_registry, device)}
    entries = [
        *er.async_entries_for_label(registry, label),
        *(entry for area in areas for entry in er.async_entries_for_area(registry, area)),
        *(entry for device in devices for entry in er.async_entries_for_device(registry, device, True)),
    ]
    return frozenset({*passwords, *devices, *(name for entry in entries for name in (entry.entity_id, entry.id))})
