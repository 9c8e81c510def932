"""What helps with a bug report, and is safe to post in one."""

from typing import Any

from homeassistant.components.diagnostics import async_redact_data
from homeassistant.const import CONF_NAME, CONF_TOKEN, CONF_URL
from homeassistant.core import HomeAssistant

from .const import API_VERSION, CONF_FINGERPRINT
from .home.access import CONF_HIDDEN_LABEL
from .runtime import BridgeConfigEntry

_PRIVATE = {CONF_URL, CONF_TOKEN, CONF_FINGERPRINT, CONF_NAME, CONF_HIDDEN_LABEL}


async def async_get_config_entry_diagnostics(hass: HomeAssistant, entry: BridgeConfigEntry) -> dict[str, Any]:
    """Report without asking the Bridge, so that it also works while that is down."""
    runtime = entry.runtime_data
    report = {
        "api_version": API_VERSION,
        "connection": dict(entry.data),
        "options": dict(entry.options),
        "subentries": sorted(subentry.subentry_type for subentry in entry.subentries.values()),
        "link_problem": runtime.link.problem,
        "bridge": runtime.coordinator.data,
    }
    return async_redact_data(report, _PRIVATE)
