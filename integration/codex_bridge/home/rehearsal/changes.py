"""Turns recorded rows into the changes that the twin is to play."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Final

from homeassistant.components.recorder.models.state_attributes import decode_attributes_from_source

from ...twin.messages import Change
from ..screen import Screen
from ..secret_entities import kind_of_entity
from .recorded import Row

# A device reports the end of these by itself, long after the call that began them.
_UNDER_WAY: Final = {
    "opening": "open",
    "closing": "closed",
    "locking": "locked",
    "unlocking": "unlocked",
    "arming": "armed",
    "disarming": "disarmed",
    "returning": "docked",
}
_REMEMBERED = 4096


@dataclass(frozen=True, slots=True)
class Reading:
    state: str
    attributes: dict[str, Any]


class Readings:
    """Masks each different row once. Everything here blocks."""

    def __init__(self, screen: Screen) -> None:
        self._screen = screen
        self._attributes = lru_cache(_REMEMBERED)(self._masked_attributes)
        self._state = lru_cache(_REMEMBERED)(self._masked_state)

    def _masked_attributes(self, entity_id: str, stored: str | None) -> tuple[Any, bool]:
        """Also say whether they mark the state as a secret, as those of a password field do."""
        attributes = decode_attributes_from_source(stored, {})
        shown = self._screen.clean({"entity_id": entity_id, "attributes": attributes})["attributes"]
        return shown if isinstance(shown, dict) else {}, kind_of_entity(entity_id, attributes) not in (
            "plain",
            "measure",
        )

    def _masked_state(self, entity_id: str, state: str, stored: str | None) -> Any:
        record = {"entity_id": entity_id, "state": state, "attributes": decode_attributes_from_source(stored, {})}
        return self._screen.clean(record)["state"]

    def of(self, entity_id: str, row: Row) -> Reading:
        attributes, are_telling = self._attributes(entity_id, row.stored)
        # An entity that is removed for a while, as in a reload, leaves a row without a state.
        return Reading(
            self._state(entity_id, row.state or "unavailable", row.stored if are_telling else None), attributes
        )

    def event_data(self, row: Row) -> Any:
        """Return None if it is about something hidden, or may have been made from it."""
        hiding = self._screen.hiding
        if hiding.is_spoken_of(row.stored) or f"event {row.state}" in hiding.handed:
            return None
        return self._screen.clean(decode_attributes_from_source(row.stored, {}))


class Changes:
    """A change is the difference between two rows. A whole row would bring back what a dropped one had set."""

    def __init__(
        self, readings: Readings, names: dict[int, str], at_start: dict[str, Reading], own: set[bytes]
    ) -> None:
        self._readings = readings
        self._names = names
        self._last = dict(at_start)
        # The contexts of the rehearsed automations' real runs.
        self._own = own
        self._under_way: dict[str, str] = {}
        # What other automations changed in answer to those runs.
        self.knock_on: set[str] = set()

    def of(self, row: Row) -> Change | None:
        if row.key is None:
            data = None if row.context in self._own else self._readings.event_data(row)
            return None if data is None else (row.time, None, row.state, data, [])
        entity_id = self._names[row.key]
        before, now = self._last.get(entity_id, Reading("", {})), self._readings.of(entity_id, row)
        self._last[entity_id] = now
        if self._is_own(entity_id, row, now) or now == before:
            return None
        if row.parent in self._own:
            self.knock_on.add(entity_id)
        old, new = before.attributes, now.attributes
        altered = {} if old is new else {name: value for name, value in new.items() if old.get(name, ...) != value}
        gone = [name for name in old if name not in new]
        return row.time, entity_id, None if now.state == before.state else now.state, altered or None, gone

    def _is_own(self, entity_id: str, row: Row, now: Reading) -> bool:
        begun = self._under_way.pop(entity_id, None)
        is_own = row.context in self._own or bool(begun and now.state.startswith((begun, _UNDER_WAY[begun])))
        if is_own and now.state in _UNDER_WAY:
            self._under_way[entity_id] = now.state
        return is_own
