"""What a loaded config entry holds."""

from dataclasses import dataclass

from homeassistant.config_entries import ConfigEntry
from homeassistant.core import HomeAssistant

from .client import BridgeClient
from .const import DOMAIN
from .coordinator import BridgeCoordinator
from .lineage import Lineage
from .link import Link


@dataclass(frozen=True)
class BridgeRuntime:
    """The two ways to reach the Bridge, what it last pushed, and what Codex has set off."""

    client: BridgeClient
    link: Link
    coordinator: BridgeCoordinator
    lineage: Lineage


type BridgeConfigEntry = ConfigEntry[BridgeRuntime]


def loaded_entry(hass: HomeAssistant) -> BridgeConfigEntry | None:
    """Return the one entry, if it is loaded."""
    return next(iter(hass.config_entries.async_loaded_entries(DOMAIN)), None)
