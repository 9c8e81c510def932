"""Conversation agents and AI Tasks, each of which an administrator adds as a subentry."""

from homeassistant.config_entries import SIGNAL_CONFIG_ENTRY_CHANGED, ConfigEntry, ConfigEntryChange
from homeassistant.core import HomeAssistant, callback
from homeassistant.helpers.dispatcher import async_dispatcher_connect

from .subentries import PLATFORMS


async def async_setup_assist(hass: HomeAssistant, entry: ConfigEntry) -> None:
    """Load only the platforms that are in use, because they bring much of the voice stack with them."""
    loaded = set(entry.subentries)
    platforms = {PLATFORMS[subentry.subentry_type] for subentry in entry.subentries.values()}

    # Home Assistant forbids an update listener beside flows that reload.
    @callback
    def reload_for_new(change: ConfigEntryChange, changed: ConfigEntry) -> None:
        if changed is entry and not loaded.issuperset(entry.subentries):
            loaded.update(entry.subentries)
            hass.config_entries.async_schedule_reload(entry.entry_id)

    async def unload() -> None:
        await hass.config_entries.async_unload_platforms(entry, platforms)

    entry.async_on_unload(async_dispatcher_connect(hass, SIGNAL_CONFIG_ENTRY_CHANGED, reload_for_new))
    if platforms:
        await hass.config_entries.async_forward_entry_setups(entry, platforms)
        entry.async_on_unload(unload)
