"""An event for each turn that ends."""

from homeassistant.components.event import EventEntity, EventEntityDescription
from homeassistant.core import HomeAssistant, callback
from homeassistant.helpers.dispatcher import async_dispatcher_connect
from homeassistant.helpers.entity_platform import AddConfigEntryEntitiesCallback

from .coordinator import SIGNAL_TURN_FINISHED
from .entity import BridgeEntity
from .link import Message
from .runtime import BridgeConfigEntry

PARALLEL_UPDATES = 0

_TURN_FINISHED = EventEntityDescription(
    key="turn_finished", event_types=["completed", "failed", "stopped", "interrupted", "blocked"]
)
_ATTRIBUTES = ("turn_id", "chat_id", "source", "schedule_id", "error_code")


async def async_setup_entry(
    hass: HomeAssistant, entry: BridgeConfigEntry, async_add_entities: AddConfigEntryEntitiesCallback
) -> None:
    """Add the one entity."""
    async_add_entities([TurnFinishedEvent(entry.runtime_data.coordinator, _TURN_FINISHED)])


class TurnFinishedEvent(BridgeEntity, EventEntity):
    """Carries ids only. `codex_bridge.get_turn` gives the answer to those who may have it."""

    async def async_added_to_hass(self) -> None:
        """Start listening."""
        await super().async_added_to_hass()
        self.async_on_remove(async_dispatcher_connect(self.hass, SIGNAL_TURN_FINISHED, self._finished))

    @callback
    def _finished(self, turn: Message) -> None:
        if turn["status"] in self.event_types:
            self._trigger_event(turn["status"], {name: turn[name] for name in _ATTRIBUTES})
            self.async_write_ha_state()
