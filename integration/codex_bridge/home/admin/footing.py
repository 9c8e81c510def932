"""The integrations that Codex may not stop, start or reload."""

from contextlib import suppress

from homeassistant.config_entries import ConfigEntry
from homeassistant.core import HomeAssistant
from homeassistant.helpers import device_registry as dr
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers.entity import entity_sources
from homeassistant.loader import IntegrationNotLoaded, async_get_loaded_integration

from ...const import DOMAIN
from ..access import HomeRefusalError
from ..operations import HomeCall

# With our manifest's: the ways by which a person gets in, and gets the home back.
_FOOTING = frozenset({DOMAIN, "backup", "cloud"})


def _is_footing(hass: HomeAssistant, domain: str) -> bool:
    own = async_get_loaded_integration(hass, DOMAIN)
    if domain in {*_FOOTING, *own.all_dependencies, *own.after_dependencies}:
        return True
    with suppress(IntegrationNotLoaded):
        return async_get_loaded_integration(hass, domain).integration_type == "system"
    return False


def entities_of(hass: HomeAssistant, entry: ConfigEntry) -> set[str]:
    """Return its entities, with those that are disabled or have no unique id."""
    registered = er.async_entries_for_config_entry(er.async_get(hass), entry.entry_id)
    running = {name for name, source in entity_sources(hass).items() if source.get("config_entry") == entry.entry_id}
    return running | {entity.entity_id for entity in registered}


def guard_entry(call: HomeCall, entry: ConfigEntry) -> None:
    """Refuse what Codex's own access or the system stands on, and what provides something hidden."""
    if _is_footing(call.hass, entry.domain):
        message = f"Codex's own access or Home Assistant itself stands on {entry.domain}, so only a person can do that."
        raise HomeRefusalError("own_action", message)
    devices = dr.async_entries_for_config_entry(dr.async_get(call.hass), entry.entry_id)
    call.screen.refuse_hidden([*entities_of(call.hass, entry), *(device.id for device in devices)])
