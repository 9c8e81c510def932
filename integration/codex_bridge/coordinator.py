"""Holds what the Bridge pushes for the entities."""

import logging
from typing import TypedDict

from homeassistant.config_entries import ConfigEntry
from homeassistant.core import HomeAssistant
from homeassistant.helpers import device_registry as dr
from homeassistant.helpers.dispatcher import async_dispatcher_send
from homeassistant.helpers.update_coordinator import DataUpdateCoordinator
from homeassistant.util.signal_type import SignalType

from .client import BridgeInfo
from .const import DOMAIN
from .link import Message, Send

_LOGGER = logging.getLogger(__name__)

SIGNAL_TURN_FINISHED = SignalType[Message](f"{DOMAIN}_turn_finished")


class UsageWindow(TypedDict):
    """One of the ChatGPT plan's limits."""

    used_percent: float
    minutes: int | None
    resets_at: str | None


class ScheduleState(TypedDict):
    """A schedule, without its prompt."""

    id: str
    name: str
    enabled: bool
    next_at: str | None
    running_since: str | None
    time_limit_minutes: int
    revision: int


class EntityStates(TypedDict):
    """As in the Bridge's `contract/entities.ts`."""

    health: str
    account: str
    running_turns: int
    queued_turns: int
    pending_approvals: int
    usage: list[UsageWindow]
    security: str | None
    findings: list[str]
    schedules: list[ScheduleState]


class BridgeCoordinator(DataUpdateCoordinator[EntityStates | None]):
    """Never polls. Its data is None while the link is down."""

    def __init__(self, hass: HomeAssistant, entry: ConfigEntry) -> None:
        super().__init__(hass, _LOGGER, config_entry=entry, name=DOMAIN)
        # The entry's unique id changes when it moves to another Bridge, and automations should survive that.
        self.entry_id = entry.entry_id
        self.device_info = dr.DeviceInfo(
            identifiers={(DOMAIN, entry.entry_id)},
            name="Codex Bridge",
            entry_type=dr.DeviceEntryType.SERVICE,
            configuration_url="homeassistant://codex",
        )

    @property
    def schedules(self) -> list[ScheduleState] | None:
        """None while they are not known."""
        return self.data["schedules"] if self.data else None

    async def _async_update_data(self) -> EntityStates | None:
        """Answer `homeassistant.update_entity` with what was last pushed."""
        return self.data

    def link_up(self, bridge: BridgeInfo, send: Send) -> None:
        """Show the Bridge's version. It sends its states unasked."""
        dr.async_get(self.hass).async_get_or_create(
            config_entry_id=self.entry_id, identifiers={(DOMAIN, self.entry_id)}, sw_version=bridge.version
        )

    def link_message(self, message: Message) -> None:
        """Take the states, or the end of a turn."""
        if message.get("type") == "entity_states":
            self.async_set_updated_data(message["states"])
        elif message.get("type") == "turn_finished":
            async_dispatcher_send(self.hass, SIGNAL_TURN_FINISHED, message)

    def link_down(self) -> None:
        """Make the entities unavailable."""
        if self.data is not None:
            self.async_set_updated_data(None)
