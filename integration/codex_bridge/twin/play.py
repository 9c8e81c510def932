"""Plays one rehearsal: its steps, its probes and the past, in order of time."""

import asyncio
import heapq
import math
import random
from collections.abc import Awaitable, Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from zoneinfo import ZoneInfo

import probatio
from homeassistant.const import EVENT_STATE_CHANGED
from homeassistant.core import Context, Event, EventStateChangedData, callback
from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers.template import states as template_states

from .actions import Schemas
from .bounds import Bounds, Halt
from .clock import CLOCK, moment
from .library import HELPERS, Library
from .log import listening
from .loop import VirtualLoop
from .messages import Change, Counts, Limits, Played, Probe, Rehearsal, Sample, Step, Values
from .pipe import ask, plain
from .twin import Twin
from .world import Home

# A probe, and the end, see what happens in their own instant.
_GRACE_SECONDS = 0.004
_ATTRIBUTE_BYTES = 16_000
_TURNS_TO_CLEAR = 20

type _Cue = tuple[float, Callable[[], Awaitable[None]]]


@dataclass(frozen=True)
class Stage:
    """What the rehearsals of a job share."""

    library: Library
    home: Home
    limits: Limits
    schemas: Schemas


class _Play:
    def __init__(self, twin: Twin, loop: VirtualLoop, rehearsal: Rehearsal, start: float) -> None:
        self._twin, self._loop, self._rehearsal, self._start = twin, loop, rehearsal, start
        self.samples: list[Sample] = []
        self.changed: set[str] = set()
        self.last_changed = ""

    async def run(self, place: int, zone: ZoneInfo, bounds: Bounds) -> None:
        self._twin.hass.bus.async_listen(EVENT_STATE_CHANGED, self._note)
        end = self._start + self._rehearsal["seconds"] + _GRACE_SECONDS
        probes = (
            (self._start + probe["after_seconds"] + _GRACE_SECONDS, partial(self._sample, probe))
            for probe in self._rehearsal.get("probes") or ()
        )
        planned: list[_Cue] = [*self._steps(zone), *probes]
        planned.sort(key=lambda cue: cue[0])
        await self._loop.at_rest()
        for at, act in heapq.merge(self._past(place), planned, key=lambda cue: cue[0]):
            if at > end:
                break
            await self._until(at)
            bounds.moved_on()
            await act()
        await self._until(end)

    async def _until(self, at: float) -> None:
        if (wait := at - CLOCK.time()) > 0:
            await asyncio.sleep(wait)
        await self._loop.at_rest()
        CLOCK.tick()

    @callback
    def _note(self, event: Event[EventStateChangedData]) -> None:
        self.last_changed = event.data["entity_id"]
        self.changed.add(self.last_changed)

    def _steps(self, zone: ZoneInfo) -> Iterator[_Cue]:
        at = self._start
        for step in self._rehearsal.get("steps") or ():
            at = moment(step["at"], at, zone) if "at" in step else self._start + step.get("after_seconds", 0)
            yield at, partial(self._step, step)

    def _past(self, place: int) -> Iterator[_Cue]:
        offset = 0
        while self._twin.is_past and (
            changes := ask({"type": "more", "rehearsal": place, "offset": offset})["changes"]
        ):
            offset += len(changes)
            yield from ((change[0], partial(self._change, change)) for change in changes)

    async def _change(self, change: Change) -> None:
        _, entity_id, state, values, gone = change
        twin = self._twin
        if self._is_timers_own(entity_id, state, values or {}):
            return
        if entity_id is None:
            twin.hass.bus.async_fire(str(state), values)
        elif entity_id not in twin.states.real or entity_id.partition(".")[0] in HELPERS:
            await twin.states.change(entity_id, state, values, gone)

    def _is_timers_own(self, entity_id: str | None, state: str | None, values: Values) -> bool:
        """A real timer fires its events itself, and runs out when the rehearsed version makes it."""
        if entity_id is None:
            return str(state).startswith("timer.") and str(values.get("entity_id")) in self._twin.states.real
        return entity_id in self._twin.states.real and values.get("last_transition") == "finished"

    async def _step(self, step: Step) -> None:
        try:
            await self._take(step)
        except (HomeAssistantError, KeyError) as error:
            self._twin.journal.error(None, "invalid", f"A step cannot be played: {error}")

    async def _take(self, step: Step) -> None:
        twin = self._twin
        if "event" in step:
            twin.hass.bus.async_fire(step["event"], step.get("data"))
        elif "action" in step:
            # A script that is called can run for the rest of the scenario.
            twin.hass.async_create_task(self._call(step))
        else:
            await twin.states.step(step["entity_id"], step.get("state"), step.get("attributes"))

    async def _call(self, step: Step) -> None:
        twin = self._twin
        domain, _, name = step["action"].partition(".")
        context, errors = Context(), twin.journal.errors
        twin.actions.contexts_of_steps.add(context.id)
        try:
            await twin.actions.async_call(domain, name, dict(step.get("data") or {}), True, context, step.get("target"))
        except (HomeAssistantError, probatio.Invalid) as error:
            if not any(each["message"] == str(error) for each in errors.values()):
                twin.journal.error(None, "run", f"The step {step['action']} failed: {error}")

    async def _sample(self, probe: Probe) -> None:
        state = self._twin.hass.states.get(probe["entity_id"])
        self.samples.append(
            Sample(
                after_seconds=probe["after_seconds"],
                entity_id=probe["entity_id"],
                state=state.state if state else None,
                attributes=(state and plain(state.attributes, _ATTRIBUTE_BYTES)) or {},
            )
        )


def _blame(halt: Halt, twin: Twin, bounds: Bounds, last_changed: str) -> None:
    if halt.template:
        names = [twin.item_with(halt.template, halt.item)]
    else:
        steps = bounds.steps_by_item_at_once if halt.code == "endless" else bounds.steps_by_item
        # Each part of a loop has its share of the steps.
        names = [name for name, count in steps.most_common(5) if count * 10 >= steps.total()]
    for name in names or [twin.items.of_entity(last_changed)]:
        title = twin.items.title(name) if name in twin.items.all else last_changed or "The home"
        twin.journal.error(name, halt.code, f"{title} {halt.what}.")


def _result(twin: Twin, play: _Play, started_at: str, seconds: float) -> Played:
    journal, runs, states = twin.journal, twin.runs, twin.hass.states
    runs.finish()
    shown = sorted(twin.states.given | twin.mentioned | play.changed)
    return Played(
        started_at=started_at,
        seconds=min(seconds, journal.elapsed()),
        calls=list(journal.calls),
        runs=runs.listed,
        probes=play.samples,
        states={state.entity_id: state.state for state in filter(None, map(states.get, shown))},
        errors=list(journal.errors.values()),
        left_out=list(journal.left_out.values()),
        counts=Counts(
            calls=journal.call_count,
            runs=runs.count,
            endings={item: dict(counts) for item, counts in runs.endings.items()},
            actions={item: dict(counts) for item, counts in journal.actions.items()},
        ),
    )


def _clear(loop: VirtualLoop) -> None:
    """Unwind what still runs, now and not during a later rehearsal."""
    for _ in range(_TURNS_TO_CLEAR):
        if not (tasks := asyncio.all_tasks(loop)):
            break
        for task in tasks:
            task.cancel()
        loop.stop()
        with suppress(Halt):
            loop.run_forever()
    loop.close()
    # Each entry holds on to its whole Home Assistant.
    template_states.CACHED_TEMPLATE_LRU.clear()
    template_states.CACHED_TEMPLATE_NO_COLLECT_LRU.clear()
    template_states._domain_states.cache_clear()


def play(stage: Stage, rehearsal: Rehearsal, place: int) -> Played:
    world = stage.home.world
    zone, now = ZoneInfo(world["time_zone"]), math.ceil(world["now"])
    given = rehearsal.get("start")
    start = now if given is None else moment(given, now, zone)
    CLOCK.set(start)
    # Two versions then draw the same numbers.
    random.seed(0)
    bounds = Bounds(stage.limits)
    loop = VirtualLoop(bounds.turn)

    async def create() -> Twin:
        return Twin(stage.home, rehearsal, start, stage.limits, bounds, stage.schemas)

    twin = loop.run_until_complete(create())
    playing = _Play(twin, loop, rehearsal, start)

    async def perform(on_built: Callable[[], None]) -> None:
        await twin.build(stage.library, loop.at_rest)
        on_built()
        await playing.run(place, zone, bounds)

    with listening(twin) as settle, bounds.watching():
        try:
            loop.run_until_complete(perform(settle))
        except Halt as halt:
            _blame(halt, twin, bounds, playing.last_changed)
    twin.is_over = True
    played = _result(twin, playing, datetime.fromtimestamp(start, zone).isoformat(), rehearsal["seconds"])
    with Bounds(stage.limits).watching():
        _clear(loop)
    return played
