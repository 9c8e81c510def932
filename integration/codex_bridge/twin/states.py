"""The states with which a rehearsal starts, and the changes that it is given."""

from contextlib import suppress
from typing import Any

import probatio
from homeassistant.core import Context, HomeAssistant, State, valid_entity_id
from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers.restore_state import StoredState
from homeassistant.util import dt as dt_util

from .library import HELPERS, part
from .messages import GivenState, Rehearsal, Values, World

_TRACKED = ("person.", "device_tracker.")


class States:
    def __init__(self, hass: HomeAssistant, world: World, rehearsal: Rehearsal, start: float, unseen: Context) -> None:
        self._hass, self._start, self._context, self._unseen = hass, start, Context(), unseen
        # A rehearsal that starts before the present finds each state as old as it is now.
        self._shift = min(0, start - world["now"])
        self.known = dict(world["states"])
        self.given = set(rehearsal.get("states") or ())
        # Entities that Home Assistant's own code runs in the twin.
        self.real: set[str] = set()
        self._zones = {
            entity_id: "home" if entity_id == "zone.home" else zone.get("attributes", {}).get("friendly_name")
            for entity_id, zone in self.known.items()
            if entity_id.startswith("zone.")
        }
        for entity_id, each in (rehearsal.get("states") or {}).items():
            if not valid_entity_id(entity_id):
                raise ValueError(f"{entity_id} is not an entity id")
            given: GivenState = {"state": each} if isinstance(each, str) else each
            attributes = self._laid_over(entity_id, given["state"], self.attributes(entity_id), given.get("attributes"))
            changed = given.get("last_changed", start) - self._shift
            self.known[entity_id] = {"state": given["state"], "attributes": attributes, "last_changed": changed}

    def attributes(self, entity_id: str) -> Values:
        return self.known[entity_id].get("attributes", {}) if entity_id in self.known else {}

    def _laid_over(self, entity_id: str, state: str, attributes: Values, given: Values | None) -> Values:
        """Zone triggers read `in_zones`, where a scenario gives only the state."""
        if entity_id.startswith(_TRACKED):
            attributes = attributes | {"in_zones": [zone for zone, name in self._zones.items() if name == state]}
        return attributes | (given or {})

    def _state(self, entity_id: str, state: str, attributes: Any) -> State:
        timestamp = self.known[entity_id].get("last_changed")
        timestamp = self._start if timestamp is None else min(self._start, timestamp + self._shift)
        at = dt_util.utc_from_timestamp(timestamp)
        return State(entity_id, state, attributes, at, at, at, self._context, False, None, timestamp)

    def stored(self, entity_id: str) -> StoredState | None:
        """What an entity restores as it is added."""
        if entity_id not in self.known:
            return None
        state, attributes = self.known[entity_id]["state"], self.attributes(entity_id)
        if entity_id.startswith(("automation.", "script.")):
            state = state if entity_id in self.given else "on"
            last = dt_util.parse_datetime(str(attributes.get("last_triggered")))
            attributes = {"last_triggered": last.isoformat()} if last and last.timestamp() <= self._start else {}
        elif state in ("unknown", "unavailable") or (
            entity_id.startswith("timer.") and state == "active" and "finishes_at" not in attributes
        ):
            return None
        return StoredState(self._state(entity_id, state, attributes), None, dt_util.utcnow())

    def fill(self, reserved: set[str]) -> None:
        """Put in every state that no real entity has taken or will take, and tell nobody."""
        states = self._hass.states._states
        self.real = set(states) | reserved
        for entity_id, known in self.known.items():
            if entity_id not in self.real:
                states[entity_id] = self._state(entity_id, known["state"], known.get("attributes"))
        if any(each.startswith("person.") for each in self.given):
            self._count_people()

    async def align(self, is_past: bool) -> None:
        """Give the real entities the states, and the ages, with which the rehearsal starts."""
        states = self._hass.states
        for entity_id in sorted(self.real & self.known.keys()):
            state, known = states.get(entity_id), self.known[entity_id]
            if state is None or state.domain in ("automation", "script"):
                continue
            is_kept = state.domain in HELPERS or state.state == "unknown" or (entity_id in self.given and not is_past)
            if is_kept and state.state != known["state"]:
                attributes = self.attributes(entity_id) | state.attributes
                await self._put(entity_id, known["state"], attributes)
            if (state := states.get(entity_id)) and state.state == known["state"]:
                states._states[entity_id] = self._state(entity_id, state.state, state.attributes)

    def _present(self, entity_id: str, state: str | None) -> tuple[str, Values]:
        before = self._hass.states.get(entity_id)
        kept, attributes = (before.state, dict(before.attributes)) if before else ("unknown", {})
        return kept if state is None else state, attributes

    async def step(self, entity_id: str, state: str | None, given: Values | None) -> None:
        state, attributes = self._present(entity_id, state)
        await self._put(entity_id, state, self._laid_over(entity_id, state, attributes, given))
        if entity_id.startswith("person."):
            self._count_people()

    async def change(self, entity_id: str, state: str | None, changed: Values | None, gone: list[str]) -> None:
        state, attributes = self._present(entity_id, state)
        for name in gone:
            attributes.pop(name, None)
        await self._put(entity_id, state, attributes | (changed or {}))

    async def _put(self, entity_id: str, state: str, attributes: Values) -> None:
        states, domain = self._hass.states, entity_id.partition(".")[0]
        # A helper keeps its value itself, so it has to be told.
        if entity_id in self.real and domain in (HELPERS | {"automation"}) - {"input_button"}:
            wanted = [State(entity_id, state, attributes)]
            with suppress(HomeAssistantError, probatio.Invalid, ValueError):
                await part(f"{domain}.reproduce_state").async_reproduce_states(self._hass, wanted, context=self._unseen)
            if (now := states.get(entity_id)) and _is_same(now.state, state):
                return
        states.async_set(entity_id, state, attributes)

    def _count_people(self) -> None:
        states = self._hass.states
        people = states.async_all("person")
        for zone in filter(None, map(states.get, self._zones.keys() - self.given)):
            inside = [each.entity_id for each in people if zone.entity_id in each.attributes.get("in_zones", ())]
            states.async_set(zone.entity_id, str(len(inside)), zone.attributes | {"persons": inside})


def _is_same(one: str, other: str) -> bool:
    try:
        return one == other or float(one) == float(other)
    except ValueError:
        return False
