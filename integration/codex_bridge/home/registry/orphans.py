"""Tells what nothing provides any more from what is only offline, disabled or still loading."""

from homeassistant.config_entries import ConfigEntryState
from homeassistant.core import CoreState, HomeAssistant
from homeassistant.helpers import device_registry as dr
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers.entity_platform import EntityPlatform, async_get_platforms


def _why_unsure(hass: HomeAssistant, config_entry_id: str | None) -> str | None:
    if hass.state is not CoreState.running or hass.config.safe_mode or hass.config.recovery_mode:
        return "Home Assistant has not loaded everything"
    entry = hass.config_entries.async_get_entry(config_entry_id or "")
    if entry and entry.state is not ConfigEntryState.LOADED:
        return "its integration is not loaded, and may bring it back"
    return None


def _has_failed(hass: HomeAssistant, platform: EntityPlatform) -> bool:
    is_retrying = platform._async_cancel_retry_setup is not None
    has_loaded = f"{platform.platform_name}.{platform.domain}" in hass.config.components
    return is_retrying or (platform.platform is not None and not has_loaded)


def why_entity_stays(hass: HomeAssistant, entry: er.RegistryEntry) -> str | None:
    """Return why an entity is no orphan, or None."""
    if entry.disabled:
        return "it is disabled, so nothing tells whether its integration still has it"
    state = hass.states.get(entry.entity_id)
    if state and not state.attributes.get("restored"):
        return "its integration still provides it"
    platforms = (
        platform
        for platform in async_get_platforms(hass, entry.platform)
        if (platform.domain, platform.config_entry and platform.config_entry.entry_id)
        == (entry.domain, entry.config_entry_id)
    )
    was_tried = entry.platform in hass.data.get("setup_tasks", ())
    if (was_tried and entry.platform not in hass.config.components) or any(_has_failed(hass, p) for p in platforms):
        return "its integration could not be set up, and may bring it back"
    return _why_unsure(hass, entry.config_entry_id)


def entities_of(hass: HomeAssistant, device: dr.AnyDeviceEntry) -> list[er.RegistryEntry]:
    return er.async_entries_for_device(er.async_get(hass), device.id, include_disabled_entities=True)


def why_device_stays(hass: HomeAssistant, device: dr.AnyDeviceEntry) -> str | None:
    """Return why a device is no orphan, or None. A hub or a remote has no entities, and is alive all the same."""
    registry = dr.async_get(hass)
    if device.id in registry._live_device_ids.get(device.config_entry_id, ()):
        return "its integration still provides it"
    if device.disabled:
        return "it is disabled, so nothing tells whether its integration still has it"
    if dr.async_entries_for_parent_device(registry, device.id) or any(
        other.via_device_id == device.id for other in registry.devices
    ):
        return "other devices are part of it, or are reached through it"
    for entry in entities_of(hass, device):
        is_own = (entry.config_entry_id, entry.config_subentry_id) == (
            device.config_entry_id,
            device.config_subentry_id,
        )
        if not is_own or (not entry.disabled and why_entity_stays(hass, entry)):
            return "one of its entities is no orphan"
    return _why_unsure(hass, device.config_entry_id)
