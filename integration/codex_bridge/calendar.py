"""A calendar of the times at which schedules run."""

from datetime import datetime, timedelta

from aiohttp import hdrs
from homeassistant.components.calendar import CalendarEntity, CalendarEntityDescription, CalendarEvent
from homeassistant.core import HomeAssistant, callback
from homeassistant.helpers.entity_platform import AddConfigEntryEntitiesCallback
from homeassistant.util import dt as dt_util

from .calls import async_call
from .coordinator import ScheduleState
from .entity import BridgeEntity
from .runtime import BridgeConfigEntry, BridgeRuntime

PARALLEL_UPDATES = 0


async def async_setup_entry(
    hass: HomeAssistant, entry: BridgeConfigEntry, async_add_entities: AddConfigEntryEntitiesCallback
) -> None:
    """Add the one calendar."""
    async_add_entities([ScheduleCalendar(entry.runtime_data)])


def _local(moment: str) -> datetime:
    return dt_util.as_local(datetime.fromisoformat(moment))


class ScheduleCalendar(BridgeEntity, CalendarEntity):
    """Read-only, and shows only names: anyone in the house can see it."""

    _shown: list[ScheduleState] | None = None

    def __init__(self, runtime: BridgeRuntime) -> None:
        super().__init__(runtime.coordinator, CalendarEntityDescription(key="schedules"))
        self._client = runtime.client

    async def async_added_to_hass(self) -> None:
        """Note what the first state shows."""
        await super().async_added_to_hass()
        self._shown = self.coordinator.schedules

    @callback
    def _handle_coordinator_update(self) -> None:
        # Each write makes every open calendar fetch its events again.
        if self.coordinator.schedules != self._shown:
            self._shown = self.coordinator.schedules
            self.async_write_ha_state()

    @property
    def event(self) -> CalendarEvent | None:
        """The run that is under way, or else the next."""
        events = (
            CalendarEvent(_local(start), _local(start) + timedelta(minutes=each["time_limit_minutes"]), each["name"])
            for each in self.coordinator.schedules or ()
            if (start := each["running_since"] or each["next_at"])
        )
        return min(events, key=lambda event: event.start_datetime_local, default=None)

    async def async_get_events(
        self, hass: HomeAssistant, start_date: datetime, end_date: datetime
    ) -> list[CalendarEvent]:
        """Ask the Bridge, which alone reads the rules."""
        query = [("from", dt_util.as_utc(start_date).isoformat()), ("to", dt_util.as_utc(end_date).isoformat())]
        answer = await async_call(self._client, hdrs.METH_GET, ["v1", "schedules", "occurrences"], query=query)
        return [CalendarEvent(_local(each["start"]), _local(each["end"]), each["name"]) for each in answer["items"]]
