"""The twin against a real Home Assistant on the real clock. `TWIN_SEEDS=100-500` plays other homes.

A busy machine makes real timers late, so a home that differs is played again more slowly. It has to agree in the end.
"""

import asyncio
import io
import math
import os
import struct
import time
from collections import defaultdict
from datetime import datetime
from itertools import batched, pairwise, zip_longest
from zoneinfo import ZoneInfo

import pytest
from homeassistant.const import EVENT_CALL_SERVICE
from homeassistant.core import callback
from homeassistant.util import dt as dt_util
from random_homes import TICKS, RandomHome, timed
from twin_process import TwinProcess, world

SEEDS = range(*map(int, os.environ.get("TWIN_SEEDS", "0-30").split("-")))
REAL_TICKS = (0.05, 0.1, 0.2, 0.4, 0.8)
TWIN_TICK = 3600
# The twin tells its times to a hundredth of a second.
ROUNDING = 0.015 / TWIN_TICK
HOUR, DAY = 3600, 86400
TALLY = {"min": 0, "max": 100_000}
WORLD = world(actions={"test.note": {"response": "none"}})


@pytest.fixture(scope="module")
def twin():
    with TwinProcess() as twin:
        yield twin


@pytest.fixture
async def heard(hass):
    """Each real call, with its time."""
    calls = []

    @callback
    def hear(event):
        action = f"{event.data['domain']}.{event.data['service']}"
        calls.append((event.time_fired_timestamp, action, dict(event.data["service_data"])))

    hass.services.async_register("test", "note", callback(lambda _: None))
    stop = hass.bus.async_listen(EVENT_CALL_SERVICE, hear)
    yield calls
    stop()


def brief(ticks, action, data):
    """A real call can be late by most of a tick. A timer's duration depends on the speed."""
    kept = {name: data[name] for name in data.keys() - {"duration", "entity_id", "home"}}
    return math.floor(ticks + 0.2), action.partition(".home_")[0], kept


def in_twin(twin, home, tipped):
    items = [
        {"kind": "input_number", "ref": home.name, "config": TALLY},
        {"kind": "script", "ref": home.name, "config": home.script},
        *({"kind": "automation", "ref": each["id"], "config": each} for each in home.automations),
    ]
    rehearsal = {"items": items, "states": home.states, "steps": home.steps, "seconds": (TICKS - 0.5) * TWIN_TICK}
    (played,), last = twin.job(WORLD, [timed(rehearsal, TWIN_TICK, tipped)])
    assert (last, played["errors"], played["left_out"]) == ({"type": "done"}, [], [])
    return [(call["after_seconds"] / TWIN_TICK, call["action"], call["data"]) for call in played["calls"]]


def until(end, calls):
    return [call for call in calls if call[0] < end]


def foretold(twin, home):
    """Two timers that are due together race in a real home. Its calls count until the first race that shows."""
    plain, *tipped = (in_twin(twin, home, tipped) for tipped in (0, 1, -1))
    exact, one, other = ([brief(*call) for call in calls] for calls in (plain, *tipped))
    instants = sorted({ticks for ticks, _, _ in tipped[0]})
    shared = (round(at) for at, then in pairwise(instants) if ROUNDING < then - at < 0.5)
    end = next(end for end in range(next(shared, TICKS), -1, -1) if until(end, one) == until(end, other))
    return end, until(end, exact)


async def end_scripts(hass):
    """An unload stops a script too, but raises if a run is still listed straight afterwards."""
    async with asyncio.timeout(60):
        while running := [state.entity_id for state in hass.states.async_all("script") if state.state == "on"]:
            await hass.services.async_call("script", "turn_off", {"entity_id": running}, blocking=True)
            await asyncio.sleep(0.01)


async def in_real_time(hass, configure, heard, homes, tick):
    for home in homes:
        for entity_id in (home.door, home.level):
            hass.states.async_set(entity_id, home.states[entity_id])
    config = {domain: {home.name: {} for home in homes} for domain in ("input_boolean", "timer")}
    config["input_number"] = {home.name: TALLY for home in homes}
    config["script"] = {home.name: timed(home.script, tick) for home in homes}
    # An automation would hear its helpers being added.
    await configure(**config)
    await configure(**config, automation=[timed(each, tick) for home in homes for each in home.automations])
    heard.clear()
    # Each has its own part of the tick, so that they do not wait for each other.
    starts = {home.name: time.time() + 0.1 + tick * place / len(homes) for place, home in enumerate(homes)}
    for home in homes:
        for step in timed(home.steps, tick):
            wait = starts[home.name] + step["after_seconds"] - time.time()
            hass.loop.call_later(wait, hass.states.async_set, step["entity_id"], step["state"])
    await asyncio.sleep(0.1 + (TICKS + 1) * tick)
    calls = defaultdict(list)
    for at, action, data in heard:
        named = data.get("home") or data.get("entity_id", [action])[0]
        if (name := named.rpartition(".")[2]) in starts:
            calls[name].append(brief((at - starts[name]) / tick, action, data))
    # The automations go first, since a script cannot be unloaded while one of them starts it.
    await configure(**config)
    await end_scripts(hass)
    await configure()
    return calls


@pytest.mark.parametrize("seeds", list(batched(SEEDS, 30, strict=False)), ids=lambda seeds: f"from {seeds[0]}")
async def test_random_homes_make_the_same_calls_at_the_same_times(hass, configure, heard, twin, seeds):
    expected = {seed: foretold(twin, RandomHome(seed, f"home_{seed}")) for seed in seeds}
    count = sum(len(calls) for _, calls in expected.values())
    print(f"{count} calls in {sum(end for end, _ in expected.values())} of {TICKS * len(seeds)} ticks")
    assert count > 5 * len(seeds)
    for attempt, tick in enumerate(REAL_TICKS):
        # A helper would restore its last state under the same name.
        homes = {seed: RandomHome(seed, f"home_{seed}_{attempt}") for seed in expected}
        real = await in_real_time(hass, configure, heard, list(homes.values()), tick)
        found = {seed: (end, until(end, real[homes[seed].name])) for seed, (end, _) in expected.items()}
        differing = [seed for seed in expected if found[seed] != expected[seed]]
        print(f"{len(differing)} of {len(expected)} differ with ticks of {tick} s")
        for seed in differing[:5]:
            print(seed, next(pair for pair in zip_longest(found[seed][1], expected[seed][1]) if pair[0] != pair[1]))
        expected, found = ({seed: each[seed] for seed in differing} for each in (expected, found))
        if not differing:
            break
    assert found == expected


def zone_that_changes(at, hour, shift):
    """A time zone whose clocks reach `hour` at the real time `at`, and are then moved."""
    before = (hour * HOUR - at + DAY // 2) % DAY - DAY // 2
    header = struct.pack(">4s16x6l", b"TZif", 0, 0, 0, 2, 2, 4)
    changes = struct.pack(">2L2B", at - 100 * DAY, at, 0, 1)
    offsets = struct.pack(">lBBlBB", before, shift < 0, 0, before + shift, shift > 0, 0)
    return ZoneInfo.from_file(io.BytesIO(header + changes + offsets + b"ANY\0"))


def around_the_change():
    """No template waits for the time, since that follows the minutes of UTC, which such a zone does not keep."""
    times = ("01:59:59", "02:00:00", "02:00:01", "02:30:00", "02:59:59", "03:00:00", "03:00:01")
    late = {"trigger": "time_pattern", "seconds": 59}
    cases = [
        *(({"trigger": "time", "at": at}, []) for at in times),
        *(({"trigger": "time_pattern", "hours": hours, "minutes": "*", "seconds": "*"}, []) for hours in (1, 2, 3)),
        ({"trigger": "time_pattern", "minutes": 0}, []),
        (late, [{"delay": 2}]),
        (late, [{"wait_for_trigger": [{"trigger": "time", "at": ["02:00:01", "03:00:01"]}]}]),
        (late, [{"delay": 1}, {"condition": "time", "after": "02:30", "before": "04:00"}]),
        (late, [{"delay": 1}, {"condition": "time", "before": "02:30"}]),
    ]
    note = "case {} at {{{{ now().strftime('%X') }}}}, fold {{{{ now().fold }}}}"
    return [
        {
            "id": f"case_{place}",
            "triggers": [trigger],
            "actions": [*actions, {"action": "test.note", "data": {"message": note.format(place)}}],
        }
        for place, (trigger, actions) in enumerate(cases)
    ]


@pytest.mark.parametrize(
    ("in_berlin", "hour", "shift"), [("2026-03-29T01:00Z", 2, HOUR), ("2026-10-25T01:00Z", 3, -HOUR)]
)
async def test_the_clocks_change_in_the_same_way(configure, heard, twin, in_berlin, hour, shift):
    automations = around_the_change()
    items = [{"kind": "automation", "ref": each["id"], "config": each} for each in automations]
    played = twin.play(*items, home=WORLD, start=datetime.fromisoformat(in_berlin).timestamp() - 2, seconds=3.9)
    window = (call for call in played["calls"] if call["after_seconds"] >= 1)
    # Home Assistant fires the time triggers of one second in a random order.
    expected = sorted((math.floor(call["after_seconds"]) - 2, call["data"]["message"]) for call in window)
    assert {second for second, _ in expected} == {-1, 0, 1}
    usual = dt_util.get_default_time_zone()
    for lead in (3, 3, 4, 6, 10):
        at = int(time.time()) + lead
        dt_util.set_default_time_zone(zone_that_changes(at, hour, shift))
        try:
            await configure(automation=automations)
            await asyncio.sleep(at + 2 - time.time())
            await configure()
        finally:
            dt_util.set_default_time_zone(usual)
        notes = ((math.floor(when - at), data["message"]) for when, action, data in heard if action == "test.note")
        if (found := sorted(note for note in notes if -1 <= note[0] <= 1)) == expected:
            break
    assert found == expected
