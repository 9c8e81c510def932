"""A stretch of the recorder's history, ready to be played."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Final

from homeassistant.components.recorder.const import ALL_DOMAIN_EXCLUDE_ATTRS
from homeassistant.core import HomeAssistant, State
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers.recorder import get_instance, session_scope
from homeassistant.util import dt as dt_util
from sqlalchemy.orm import Session

from ...twin.messages import Change, GivenState, LeftOut
from ..operations import HomeCall
from . import recorded
from .cast import Part
from .changes import Changes, Reading, Readings
from .reach import MOST_FOLLOWED, in_domains

MOST_ROWS: Final = 300_000
ROWS_AT_ONCE: Final = 2000
_DAY = 86_400
_MOST_DAYS = 31
_MOMENT = 0.001
_COMMIT_SECONDS = 5
# A recorder that has just been purged, or started, may begin a little after the period does.
_SLACK = 60
# The twin makes these itself. Their data would also show calls to what is hidden.
_NOT_PLAYED = frozenset({"state_changed", "call_service", "*", "logbook_entry", "system_log_event"})
# They are not recorded, and seldom change.
_STEADY = frozenset({"entity_id", "editable", "id", "attribution", "restored", "supported_features"})


def _shown(moment: float) -> str:
    return dt_util.as_local(dt_util.utc_from_timestamp(moment)).strftime("%Y-%m-%d %H:%M")


async def _ask[T](hass: HomeAssistant, query: Callable[[Session], T]) -> T:
    def run() -> T:
        with session_scope(hass=hass, read_only=True) as session:
            return query(session)

    return await get_instance(hass).async_add_executor_job(run)


@dataclass
class Past:
    start: float
    end: float
    readings: Readings
    events: set[str]
    rows: int = 0
    # The entities that have a history, by the recorder's key.
    names: dict[int, str] = field(default_factory=dict)
    at_start: dict[str, Reading] = field(default_factory=dict)
    states: dict[str, GivenState | str] = field(default_factory=dict)
    own: set[bytes] = field(default_factory=set)
    left_out: list[LeftOut] = field(default_factory=list)

    def leave_out(self, kind: Any, what: str, why: str, item: str | None = None) -> None:
        self.left_out.append(LeftOut(item=item, kind=kind, what=what, why=why))


class Feed:
    """Reads a past once, from its start, in windows that hold about a piece each."""

    def __init__(self, hass: HomeAssistant, past: Past) -> None:
        self._hass = hass
        self._past = past
        self._reached = past.start
        self._window = max(_MOMENT, (past.end - past.start) * ROWS_AT_ONCE / 2 / max(past.rows, 1))
        self._changes = Changes(past.readings, past.names, past.at_start, past.own)

    def _piece(self, session: Session) -> list[Change]:
        past, until = self._past, min(self._past.end, self._reached + self._window)
        most = ROWS_AT_ONCE if self._window > _MOMENT else None
        rows = recorded.rows(session, list(past.names), past.events, (self._reached, until), most)
        if most and len(rows) >= most:
            self._window /= 4
            return []
        self._reached = until
        self._window *= 2 if len(rows) < ROWS_AT_ONCE / 4 else 1
        return list(filter(None, map(self._changes.of, rows)))

    async def more(self) -> list[Change]:
        while self._reached < self._past.end:
            if piece := await _ask(self._hass, self._piece):
                return piece
        return []

    @property
    def left_out(self) -> list[LeftOut]:
        why = "An automation that was not rehearsed changed it in answer to one that was. That was played as recorded."
        return [LeftOut(item=None, kind="effect", what=each, why=why) for each in sorted(self._changes.knock_on)]


def _bound(session: Session, past: Past) -> None:
    """Begin where the recorder does, and no earlier than a bounded number of rows reaches."""
    asked = past.start
    past.start = min(past.end, max(asked, recorded.oldest(session) or past.end))
    why = "The recorder does not reach back further."
    while (rows := recorded.count(session, list(past.names), past.events, past.start, past.end)) > MOST_ROWS:
        past.start = past.end - (past.end - past.start) * 0.9 * MOST_ROWS / rows
        why = "There is too much history to play all of it."
    past.rows = rows
    if past.start > asked + _SLACK:
        past.leave_out("time", f"before {_shown(past.start)}", why)


def _unrecorded(state: State) -> set[str]:
    names = state.state_info["unrecorded_attributes"] if state.state_info else ()
    return {*ALL_DOMAIN_EXCLUDE_ATTRS, *(state.attributes if "*" in names else names)}


def _open(session: Session, call: HomeCall, past: Past, read: set[str]) -> None:
    """Find the states at the start. Only what an item reads by name is worth a remark."""
    late = {}
    for key, entity_id in past.names.items():
        if found := recorded.opening(session, key, past.start, past.end):
            row, last_changed = found
            # Its first row stands for the time before, so that it sets nothing off.
            past.at_start[entity_id] = reading = past.readings.of(entity_id, row)
            present = call.hass.states.get(entity_id)
            # The twin lays these over the present ones, some of which it did not have then.
            newer = present.attributes.keys() - _unrecorded(present) - call.screen.hidden if present else set()
            past.states[entity_id] = {
                "state": reading.state,
                "attributes": dict.fromkeys(map(call.screen.redactor.redact, map(str, newer))) | reading.attributes,
                "last_changed": min(last_changed, past.start),
            }
            late[entity_id] = row.time
    for entity_id in sorted(read):
        if (present := call.hass.states.get(entity_id)) and present.last_updated_timestamp <= past.start:
            continue
        if entity_id not in late:
            past.leave_out("entity", entity_id, "It has no history, so it kept its present state.")
        elif late[entity_id] > past.start + _SLACK:
            past.leave_out("entity", entity_id, f"It has no history before {_shown(late[entity_id])}.")


def _find_runs(session: Session, past: Past, given: list[Part]) -> None:
    automations = {each for part in given if part.item["kind"] == "automation" for each in part.entity_ids}
    # A run that began earlier may still be waiting.
    past.own = recorded.contexts_of(session, "automation", automations, past.start - _DAY, past.end)
    for part in given:
        is_script = part.item["kind"] == "script"
        if is_script and recorded.contexts_of(session, "script", part.entity_ids, past.start, past.end) - past.own:
            why = "It was also started by something that was not rehearsed. Those runs were not played."
            past.leave_out("trigger", part.name, why, part.name)


def _note_unrecorded(hass: HomeAssistant, past: Past, parts: list[Part], read: set[str]) -> None:
    recorder = get_instance(hass)
    is_recorded = recorder.entity_filter or (lambda _: True)
    for part in parts:
        for event in sorted(part.reach.events):
            if event in recorder.exclude_event_types or event not in past.events:
                past.leave_out("trigger", event, "These events are not played from the recorder.", part.name)
        is_untold = recorded.RUN_STARTED["automation"] in recorder.exclude_event_types
        if part.item["kind"] == "automation" and any(is_untold or not is_recorded(each) for each in part.entity_ids):
            why = "The recorder leaves out its runs, so what it did was played as if something else had done it."
            past.leave_out("effect", part.name, why, part.name)
        for state in filter(None, map(hass.states.get, sorted(part.reach.read & read))):
            entry = er.async_get(hass).async_get(state.entity_id)
            steady = _STEADY.union((entry and entry.capabilities) or ())
            for name in sorted(part.reach.words & _unrecorded(state) - steady):
                why = "The recorder does not keep this attribute, so it kept its present value."
                past.leave_out("entity", f"{state.entity_id} ({name})", why, part.name)


async def past_of(call: HomeCall, period: dict[str, float], casts: list[list[Part]], given: list[Part]) -> Past:
    """`given` has the items that a version takes away too."""
    hass, screen, end = call.hass, call.screen, min(period["end"] / 1000, time.time())
    parts = list(dict.fromkeys(part for cast in casts for part in cast))
    start = min(end, max(period["start"] / 1000, end - _MOST_DAYS * _DAY))
    events = {event for part in parts for event in part.reach.events if "{" not in event} - _NOT_PLAYED
    past = Past(start, end, Readings(screen), events)
    if "recorder" not in hass.config.components:
        past.start = end
        past.leave_out("time", "the past", "Home Assistant's recorder is not running.")
        return past

    def is_recorded_for(cast: list[Part]) -> set[str]:
        made = {each for part in cast for each in part.entity_ids if not part.item["kind"].startswith("input_")}
        return {each for part in cast for each in part.reach.read} - made

    read = set[str]().union(*map(is_recorded_for, casts)) - screen.hidden - {"sun.sun"}
    browsed = in_domains(hass, {each for part in parts for each in part.reach.browsed}, MOST_FOLLOWED)
    for part in parts if browsed is None else ():
        if part.reach.browsed:
            why = (
                "It may read too many entities to play them all. Those that it does not name kept their present state."
            )
            past.leave_out("entity", "entities that it looks for", why, part.name)
    _note_unrecorded(hass, past, parts, read)
    recorder = get_instance(hass)
    wanted = [each for each in read | (browsed or set()) - screen.hidden if (recorder.entity_filter or bool)(each)]

    def prepare(session: Session) -> None:
        keys = recorder.states_meta_manager.get_many(wanted, session, False)
        past.names = {key: entity_id for entity_id, key in keys.items() if key is not None}
        _bound(session, past)
        _open(session, call, past, read)
        _find_runs(session, past, given)

    # It writes every few seconds.
    with suppress(TimeoutError):
        async with asyncio.timeout(_COMMIT_SECONDS):
            await recorder.async_block_till_done()
    await _ask(hass, prepare)
    return past
