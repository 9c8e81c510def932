"""Turns, approvals, usage and security, as numbers and fixed words."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from homeassistant.components.sensor import SensorDeviceClass, SensorEntity, SensorEntityDescription, SensorStateClass
from homeassistant.const import PERCENTAGE, EntityCategory
from homeassistant.core import HomeAssistant
from homeassistant.helpers.entity_platform import AddConfigEntryEntitiesCallback
from homeassistant.helpers.typing import StateType

from .coordinator import EntityStates, UsageWindow
from .entity import BridgeEntity
from .runtime import BridgeConfigEntry

PARALLEL_UPDATES = 0

_DAY_MINUTES = 24 * 60


@dataclass(frozen=True, kw_only=True)
class _Description(SensorEntityDescription):
    value: Callable[[EntityStates], StateType | datetime]
    attributes: Callable[[EntityStates], dict[str, Any] | None] = lambda states: None


def _count(key: str, value: Callable[[EntityStates], int]) -> _Description:
    return _Description(key=key, state_class=SensorStateClass.MEASUREMENT, value=value)


def _usage(term: str) -> Iterator[_Description]:
    """Tell the windows apart by length, since a plan may have either one alone."""

    def window(states: EntityStates) -> UsageWindow | None:
        fitting = (each for each in states["usage"] if (0 < (each["minutes"] or 0) < _DAY_MINUTES) == (term == "short"))
        return max(fitting, key=lambda each: each["used_percent"], default=None)

    def reset(states: EntityStates) -> datetime | None:
        found = window(states)
        return datetime.fromisoformat(found["resets_at"]) if found and found["resets_at"] else None

    yield _Description(
        key=f"{term}_usage",
        native_unit_of_measurement=PERCENTAGE,
        state_class=SensorStateClass.MEASUREMENT,
        suggested_display_precision=0,
        value=lambda states: found["used_percent"] if (found := window(states)) else None,
        attributes=lambda states: {"window_minutes": found["minutes"]} if (found := window(states)) else None,
    )
    yield _Description(key=f"{term}_reset", device_class=SensorDeviceClass.TIMESTAMP, value=reset)


_SENSORS = (
    _count("running_turns", lambda states: states["running_turns"]),
    _count("queued_turns", lambda states: states["queued_turns"]),
    _count("pending_approvals", lambda states: states["pending_approvals"]),
    *_usage("short"),
    *_usage("long"),
    _Description(
        key="security",
        device_class=SensorDeviceClass.ENUM,
        options=["pass", "warn", "fail"],
        entity_category=EntityCategory.DIAGNOSTIC,
        value=lambda states: states["security"],
        attributes=lambda states: {"findings": states["findings"]},
    ),
    _Description(
        key="health",
        device_class=SensorDeviceClass.ENUM,
        options=["starting", "ready", "sandbox_unavailable", "codex_unavailable", "stopping"],
        entity_category=EntityCategory.DIAGNOSTIC,
        entity_registry_enabled_default=False,
        value=lambda states: states["health"],
    ),
)


async def async_setup_entry(
    hass: HomeAssistant, entry: BridgeConfigEntry, async_add_entities: AddConfigEntryEntitiesCallback
) -> None:
    """Add every sensor."""
    async_add_entities(BridgeSensor(entry.runtime_data.coordinator, description) for description in _SENSORS)


class BridgeSensor(BridgeEntity, SensorEntity):
    """One of the pushed states."""

    entity_description: _Description

    @property
    def native_value(self) -> StateType | datetime:
        """The state."""
        states = self.coordinator.data
        return self.entity_description.value(states) if states else None

    @property
    def extra_state_attributes(self) -> dict[str, Any] | None:
        """What explains it."""
        states = self.coordinator.data
        return self.entity_description.attributes(states) if states else None
