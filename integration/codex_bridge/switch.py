"""A switch for each schedule, which pauses and resumes it."""

from typing import Any

from aiohttp import hdrs
from homeassistant.auth.models import User
from homeassistant.components.switch import SwitchDeviceClass, SwitchEntity, SwitchEntityDescription
from homeassistant.const import EntityCategory, Platform
from homeassistant.core import HomeAssistant, callback
from homeassistant.exceptions import ServiceValidationError
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers.entity_platform import AddConfigEntryEntitiesCallback
from homeassistant.helpers.script import script_stack_cv

from .calls import async_call
from .const import DOMAIN
from .coordinator import ScheduleState
from .entity import BridgeEntity
from .home.user import async_get_administrator
from .runtime import BridgeConfigEntry, BridgeRuntime

PARALLEL_UPDATES = 0


async def async_setup_entry(
    hass: HomeAssistant, entry: BridgeConfigEntry, async_add_entities: AddConfigEntryEntitiesCallback
) -> None:
    """Follow the Bridge's schedules as they come and go."""
    coordinator = entry.runtime_data.coordinator
    registry = er.async_get(hass)
    added: set[str] = set()

    @callback
    def follow() -> None:
        if (schedules := coordinator.schedules) is None:
            return
        wanted = {f"{entry.entry_id}_{each['id']}": each for each in schedules}
        for entity in er.async_entries_for_config_entry(registry, entry.entry_id):
            if entity.domain == Platform.SWITCH and entity.unique_id not in wanted:
                registry.async_remove(entity.entity_id)
        new = [ScheduleSwitch(entry.runtime_data, each) for key, each in wanted.items() if key not in added]
        added.clear()
        added.update(wanted)
        if new:
            async_add_entities(new)

    follow()
    entry.async_on_unload(coordinator.async_add_listener(follow))


class ScheduleSwitch(BridgeEntity, SwitchEntity):
    """On unless its schedule is paused."""

    def __init__(self, runtime: BridgeRuntime, schedule: ScheduleState) -> None:
        # As configuration, it is left out when a whole area is switched, and is not offered to voice assistants.
        description = SwitchEntityDescription(
            key=schedule["id"],
            translation_key="schedule",
            device_class=SwitchDeviceClass.SWITCH,
            entity_category=EntityCategory.CONFIG,
        )
        super().__init__(runtime.coordinator, description)
        self._client = runtime.client
        self._show(schedule)

    def _show(self, schedule: ScheduleState) -> None:
        self._attr_name = schedule["name"]
        self._attr_is_on = schedule["enabled"]
        self._attr_extra_state_attributes = {"schedule_id": schedule["id"], "next_run": schedule["next_at"]}

    def _refresh(self) -> None:
        for schedule in self.coordinator.schedules or ():
            if schedule["id"] == self.entity_description.key:
                self._show(schedule)

    async def async_added_to_hass(self) -> None:
        """Catch up with what changed while it was being added."""
        await super().async_added_to_hass()
        self._refresh()

    @callback
    def _handle_coordinator_update(self) -> None:
        self._refresh()
        self.async_write_ha_state()

    async def async_turn_on(self, **kwargs: Any) -> None:
        """Resume the schedule."""
        await self._ask("resume")

    async def async_turn_off(self, **kwargs: Any) -> None:
        """Pause the schedule."""
        await self._ask("pause")

    async def _ask(self, action: str) -> None:
        user = await self._caller()
        path = ["link", "actions", "schedules", self.entity_description.key, action]
        await async_call(self._client, hdrs.METH_POST, path, user=user)

    async def _caller(self) -> User | None:
        """Return the administrator who called, or None for an automation. Refuse anyone else."""
        user_id = self._context.user_id if self._context else None
        # A voice satellite or a HomeKit bridge names no user either, so only a running script will do.
        if user_id is None and script_stack_cv.get():
            return None
        if user := await async_get_administrator(self.hass, user_id):
            return user
        raise ServiceValidationError(translation_domain=DOMAIN, translation_key="administrators_only")
