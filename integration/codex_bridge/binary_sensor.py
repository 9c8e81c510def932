"""Whether the Bridge is connected, and signed in."""

from homeassistant.components.binary_sensor import (
    BinarySensorDeviceClass,
    BinarySensorEntity,
    BinarySensorEntityDescription,
)
from homeassistant.const import EntityCategory
from homeassistant.core import HomeAssistant
from homeassistant.helpers.entity_platform import AddConfigEntryEntitiesCallback

from .entity import BridgeEntity
from .runtime import BridgeConfigEntry

PARALLEL_UPDATES = 0

_CONNECTION = BinarySensorEntityDescription(
    key="connection", device_class=BinarySensorDeviceClass.CONNECTIVITY, entity_category=EntityCategory.DIAGNOSTIC
)
_SIGNED_IN = BinarySensorEntityDescription(key="signed_in", entity_category=EntityCategory.DIAGNOSTIC)


async def async_setup_entry(
    hass: HomeAssistant, entry: BridgeConfigEntry, async_add_entities: AddConfigEntryEntitiesCallback
) -> None:
    """Add both."""
    coordinator = entry.runtime_data.coordinator
    async_add_entities([ConnectionSensor(coordinator, _CONNECTION), SignedInSensor(coordinator, _SIGNED_IN)])


class ConnectionSensor(BridgeEntity, BinarySensorEntity):
    """The one entity that has something to say while the link is down."""

    @property
    def available(self) -> bool:
        """Always."""
        return True

    @property
    def is_on(self) -> bool:
        """Whether the link is up."""
        return super().available


class SignedInSensor(BridgeEntity, BinarySensorEntity):
    """The ChatGPT sign-in, without whose it is."""

    @property
    def is_on(self) -> bool | None:
        """Unknown until Codex has answered."""
        states = self.coordinator.data
        return None if states is None or states["account"] == "unknown" else states["account"] == "signed_in"
