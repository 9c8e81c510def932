"""The past, from a real recorder through the real twin."""

import asyncio
import json
import time
from importlib import import_module

import pytest
from homeassistant.core import Context
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers import recorder
from rehearsing import REHEARSAL, draft, left_out, rehearse, said, say
from support import hide

pytestmark = pytest.mark.usefixtures("recording", "notifying", "home")

START = int(time.time()) - 7200
PERIOD = {"start": START * 1000, "end": (START + 1000) * 1000}


@pytest.fixture
async def record(hass):
    """Record a state at a second of the period."""
    seen = set()

    def record(second, entity_id, state, attributes=None, **more):
        seen.add(entity_id)
        hass.states.async_set(entity_id, state, attributes, timestamp=START + second, **more)

    record(-100, "sensor.oldest", "1")
    yield record
    for entity_id in seen:
        hass.states.async_remove(entity_id)


async def past(bridge, *versions, items=(), period=PERIOD):
    answer = await rehearse(bridge, *versions, items=items, past=period)
    assert isinstance(answer, list), bridge.last_refusal
    return [version["past"] for version in answer]


def watching(*entity_ids, words="{{ trigger.to_state.state }}", **trigger):
    triggers = [{"trigger": "state", "entity_id": list(entity_ids), **trigger}]
    return draft(say(words), triggers=triggers, ref="watcher", mode="queued", max=100)


def timeline(played):
    return [
        (round(call["after_seconds"]), str(call["data"]["message"]))
        for call in played["calls"]
        if "message" in call["data"]
    ]


async def test_states_attributes_and_events_are_played_in_order(hass, bridge, record):
    record(-50, "media_player.den", "idle", {"volume": 1})
    record(10, "media_player.den", "playing", {"volume": 1, "title": "Bach"})
    hass.bus.async_fire("knocked", {"door": "back"}, time_fired=START + 15)
    hass.bus.async_fire("unheard", {}, time_fired=START + 16)
    record(20, "media_player.den", "playing", {"volume": 2})
    record(2000, "media_player.den", "off", {"late": True})
    den = "{{ trigger.to_state.state }} {{ trigger.to_state.attributes.items() | selectattr(1) | map('join') | join }}"
    knock = draft(say("{{ trigger.event.data.door }}"), triggers=[{"trigger": "event", "event_type": "knocked"}])
    [played] = await past(bridge, [watching("media_player.den", words=den), knock])
    assert timeline(played) == [(10, "playing volume1titleBach"), (15, "back"), (20, "playing volume2")]
    assert (played["seconds"], played["left_out"], played["errors"]) == (1000, [], [])


async def test_what_the_old_version_did_is_not_played_as_if_something_else_had(hass, bridge, configure):
    """Here the real automation runs, so that the recorder holds the contexts that Home Assistant gives."""
    porch = {"action": "input_boolean.turn_on", "target": {"entity_id": "input_boolean.porch"}}
    old = draft(porch, {"event": "lit"}, triggers=[{"trigger": "event", "event_type": "dusk"}], ref="porch")
    echo = draft(
        porch | {"target": {"entity_id": "input_boolean.echo"}},
        triggers=[{"trigger": "event", "event_type": "lit"}],
        ref="echo",
    )
    await configure(
        input_boolean={"porch": {}, "echo": {}},
        template=[{"binary_sensor": [{"name": "Porch lit", "state": "{{ states('input_boolean.porch') }}"}]}],
        automation=[old["config"], echo["config"]],
    )
    await hass.async_block_till_done()
    start = time.time()
    await asyncio.sleep(0.01)
    hass.bus.async_fire("dusk")
    await hass.async_block_till_done()
    await hass.services.async_call("input_boolean", "turn_off", {"entity_id": "input_boolean.porch"}, True)
    await hass.async_block_till_done()

    watchers = [
        watching("binary_sensor.porch_lit"),
        draft(say("lit {{ has_value('input_boolean.echo') }}"), triggers=[{"trigger": "event", "event_type": "lit"}]),
    ]
    versions = [[{"kind": "automation", "ref": "porch"}], [old | {"config": None}]]
    before, after = await past(bridge, *versions, items=watchers, period={"start": start * 1000, "end": 1e15})
    assert sorted(said(before)) == ["lit True", "off", "on"]
    assert said(after) == []
    assert left_out(after) == [("effect", "input_boolean.echo")]


async def test_a_later_row_does_not_bring_back_what_the_old_version_set(hass, bridge, configure, record):
    await configure(automation=[draft(ref="blinds", alias="Blinds")["config"]], script={"aired": {"sequence": []}})
    hass.bus.async_fire(
        "automation_triggered", {"entity_id": "automation.blinds"}, context=(run := Context()), time_fired=START + 9
    )
    hass.bus.async_fire("script_started", {"entity_id": "script.aired"}, time_fired=START + 9)
    record(-5, "cover.blind", "closed", {"battery": 9})
    record(10, "cover.blind", "opening", {"battery": 9}, context=run)
    record(30, "cover.blind", "open", {"battery": 9})
    record(40, "cover.blind", "open", {"battery": 8})
    record(50, "cover.blind", "closing", {"battery": 8})
    items = [
        watching("cover.blind"),
        {"kind": "automation", "ref": "blinds", "config": None},
        {"kind": "script", "ref": "aired"},
    ]
    [played] = await past(bridge, items)
    assert timeline(played) == [(40, "closed"), (50, "closing")]
    assert left_out(played) == [("trigger", "script:aired")]


async def test_a_long_history_comes_in_pieces_and_is_bounded(bridge, record, monkeypatch):
    monkeypatch.setattr(f"{REHEARSAL}.past.ROWS_AT_ONCE", 8)
    record(-1, "sensor.busy", "0")
    seconds = [*range(1, 30), *[500] * 20, *range(900, 930)]
    for number, second in enumerate(seconds, 1):
        record(second, "sensor.busy", str(number))
    for played in await past(bridge, [], [], items=[watching("sensor.busy")]):
        assert timeline(played) == [(second, str(number)) for number, second in enumerate(seconds, 1)]

    monkeypatch.setattr(f"{REHEARSAL}.past.MOST_ROWS", 40)
    [played] = await past(bridge, [watching("sensor.busy")])
    assert len(said(played)) == 30
    assert [each["why"] for each in played["left_out"]] == ["There is too much history to play all of it."]


async def test_what_the_recorder_lacks_is_left_out(hass, bridge, record, monkeypatch):
    hass.states.async_set("sensor.newborn", "1")
    record(500, "sensor.latecomer", "1")
    record(-5, "sensor.steady", "1", {"glow": 1}, state_info={"unrecorded_attributes": frozenset({"glow"})})
    instance = recorder.get_instance(hass)
    monkeypatch.setattr(instance, "exclude_event_types", {"unkept", "automation_triggered"})
    monkeypatch.setattr(f"{REHEARSAL}.past.MOST_FOLLOWED", 1)
    watcher = watching(
        "sensor.newborn", "sensor.latecomer", "sensor.steady", attribute="glow", words="{{ states.sensor | count }}"
    )
    listener = draft(triggers=[{"trigger": "event", "event_type": "unkept"}]) | {"entity_id": "automation.listener"}
    [played] = await past(bridge, [watcher, listener])
    hass.states.async_remove("sensor.newborn")
    assert sorted(left_out(played)) == [
        ("effect", "automation:draft"),
        *(
            ("entity", what)
            for what in ("entities that it looks for", "sensor.latecomer", "sensor.newborn", "sensor.steady (glow)")
        ),
        ("trigger", "unkept"),
    ]

    [played] = await past(bridge, [watching("sensor.steady")], period=PERIOD | {"start": (START - 7 * 86_400) * 1000})
    assert played["seconds"] == 1100
    assert [each["kind"] for each in played["left_out"]] == ["time", "entity"]

    monkeypatch.setattr(hass.config, "components", hass.config.components - {"recorder"})
    [played] = await past(bridge, [watching("sensor.steady")])
    assert (played["seconds"], left_out(played)) == (0, [("time", "the past")])


async def test_the_past_holds_nothing_hidden_and_no_secret(hass, bridge, record, monkeypatch):
    twin, sent = import_module(f"{REHEARSAL}.process").Twin, []
    send = twin.send
    monkeypatch.setattr(twin, "send", lambda self, message: sent.append(message) or send(self, message))
    er.async_get(hass).async_get_or_create("sensor", "test", "cellar", suggested_object_id="cellar")
    hide(hass, "sensor.cellar")
    record(5, "sensor.cellar", "marzipan")
    record(-5, "text.gate", "")
    record(6, "text.gate", "open sesame", {"mode": "password"})
    record(7, "text.gate", "plain", {"api_key": "hunter2222"})
    hass.bus.async_fire("told", {"entity_id": "sensor.cellar", "value": "marzipan"}, time_fired=START + 8)
    hass.bus.async_fire("told", {"password": "hunter3333"}, time_fired=START + 9)
    hass.bus.async_fire("call_service", {"service_data": {"value": "marzipan"}}, time_fired=START + 9)

    everything = "{{ (states('sensor.cellar') ~ states.text.gate ~ states.sensor | list) | reverse }}"
    listener = draft(
        say("{{ trigger.event.data | string | reverse }}"),
        triggers=[
            {"trigger": "event", "event_type": ["told", "call_service"], "event_data": {"password": "[redacted]"}}
        ],
    )
    [played] = await past(bridge, [watching("text.gate", words=everything), listener])
    er.async_get(hass).async_remove("sensor.cellar")
    assert [second for second, _ in timeline(played)] == [6, 7, 9]
    for kept in ("marzipan", "open sesame", "hunter2222", "hunter3333"):
        assert kept not in json.dumps(sent, default=list)
