"""The real twin gets what a job needs from a real home, and nothing that is kept from Codex."""

import asyncio
import json
from importlib import import_module
from pathlib import Path

import probatio
import pytest
from homeassistant.const import MATCH_ALL
from homeassistant.core import callback
from homeassistant.helpers import area_registry as ar
from homeassistant.helpers import device_registry as dr
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers import label_registry as lr
from homeassistant.helpers import recorder, template
from homeassistant.setup import async_setup_component
from rehearsing import GO, ONCE, REHEARSAL, draft, left_out, play, rehearse, said, say
from support import hide

pytestmark = pytest.mark.usefixtures("notifying")

SECRET, HIDDEN_VALUE = "correct-horse-77", "marzipan"
LAMP = "input_boolean.reading_lamp"
LAMP_ON = {"action": "input_boolean.turn_on", "target": {"entity_id": LAMP}}
BLUEPRINT = """
blueprint:
  name: Greeter
  domain: automation
  input: {words: {}}
triggers: [{trigger: event, event_type: go}]
variables: {phrase: correct-horse-77}
actions:
  - {action: persistent_notification.create, data: {message: !input words}}
"""
TEMPLATE_BLUEPRINT = """
blueprint:
  name: Opposite
  domain: template
  input: {source: {}}
variables: {source: !input source}
binary_sensor: {state: "{{ is_state(source, 'off') }}"}
"""


@pytest.fixture(autouse=True)
def sent(home, monkeypatch):
    """All that the house tells the twin."""
    twin, messages = import_module(f"{REHEARSAL}.process").Twin, []
    send = twin.send
    monkeypatch.setattr(twin, "send", lambda self, message: messages.append(message) or send(self, message))
    return messages


@pytest.fixture
async def write(hass):
    written = []

    async def write(name, text):
        written.append(path := Path(hass.config.path(name)))
        await asyncio.to_thread(lambda: path.parent.mkdir(parents=True, exist_ok=True) or path.write_text(text))

    yield write
    for path in written:
        await asyncio.to_thread(path.unlink)


@pytest.fixture
def states(hass):
    """Set states, which go afterwards."""
    seen = set()

    def put(entity_id, state, attributes=None):
        seen.add(entity_id)
        hass.states.async_set(entity_id, state, attributes)

    yield put
    for entity_id in seen:
        hass.states.async_remove(entity_id)
        er.async_get(hass).async_remove(entity_id)


def last_job(sent):
    return [message for message in sent if "world" in message][-1]


async def test_the_home_s_scripts_scenes_and_computed_entities_take_part(hass, bridge, configure, states):
    states("switch.kettle", "off")
    await configure(
        input_boolean={"reading_lamp": {}},
        scene=[{"id": "cosy", "name": "Cosy", "entities": {LAMP: "on"}}],
        script={
            "outer_one": {"sequence": [{"action": "script.inner_one"}]},
            "inner_one": {"sequence": [{"scene": "scene.cosy"}]},
        },
        template=[
            {
                "binary_sensor": [
                    {"name": "Other", "state": "on"},
                    {"name": "Lit", "state": f"{{{{ states('{LAMP}') }}}}"},
                ]
            },
            {"triggers": [GO], "sensor": [{"name": "Goes", "unique_id": "goes", "state": "went"}]},
        ],
        group={"lit_ones": {"entities": ["binary_sensor.lit"]}},
        schedule={"late": {"name": "Late", "monday": [{"from": "22:00:00", "to": "24:00:00"}]}},
        automation=[{"alias": "No id", "triggers": [GO], "actions": [{"action": "script.outer_one"}]}],
    )
    await hass.async_block_till_done()
    watched = [{"trigger": "state", "entity_id": ["group.lit_ones", "sensor.goes", "schedule.late"], "to": None}]
    watcher = draft(say("{{ trigger.entity_id }} {{ trigger.to_state.state }}"), triggers=watched, mode="queued")
    evening = ONCE | {"start": "2027-01-04T21:59:55"}

    played = await play(bridge, {"kind": "automation", "ref": "automation.no_id"}, watcher, scenario=evening)
    assert sorted(said(played)) == ["group.lit_ones on", "schedule.late on", "sensor.goes went"]
    assert (played["errors"], played["left_out"]) == ([], [])

    given = {"seconds": 5, "steps": [{"after_seconds": 1, "entity_id": "group.lit_ones", "state": "on"}]}
    assert said(await play(bridge, watcher, scenario=given)) == ["group.lit_ones on"]

    inner = {"kind": "script", "ref": "inner_one"}
    versions = [[inner], [inner | {"config": {"sequence": [say("new")]}}], [inner | {"config": None}]]
    old, new, gone = await rehearse(bridge, *versions, items=[draft({"action": "script.outer_one"})], scenarios=[ONCE])
    assert old["scenarios"][0]["states"][LAMP] == "on"
    assert said(new["scenarios"][0]) == ["new"]
    assert "scene.turn_on" not in [call["action"] for call in gone["scenarios"][0]["calls"]]


async def test_helpers_made_on_a_screen_and_group_platforms_take_part(hass, bridge, states):
    states("sensor.warmth", "10")
    flow = await hass.config_entries.flow.async_init("threshold", context={"source": "user"})
    fields = {"name": "Warm", "entity_id": "sensor.warmth", "upper": 20}
    entry = (await hass.config_entries.flow.async_configure(flow["flow_id"], fields))["result"]
    await hass.async_block_till_done()
    assert await async_setup_component(hass, "group", {})
    group = {"platform": "group", "name": "All warm", "entities": ["binary_sensor.warm"], "all": True}
    await hass.data["binary_sensor"].async_setup_platform("group", group | {"entities": ["binary_sensor.warm"]})
    await hass.async_block_till_done()

    watcher = draft(say("warm"), triggers=[{"trigger": "state", "entity_id": "binary_sensor.all_warm", "to": "on"}])
    warming = {"seconds": 5, "steps": [{"after_seconds": 1, "entity_id": "sensor.warmth", "state": "25"}]}
    higher = {"kind": "threshold", "ref": entry.entry_id, "is_entry": True, "config": {**entry.options, "upper": 30}}
    old, new = await rehearse(bridge, [], [higher], items=[watcher], scenarios=[warming])
    await hass.data["binary_sensor"].async_remove_entity("binary_sensor.all_warm")
    await hass.config_entries.async_remove(entry.entry_id)
    assert (said(old["scenarios"][0]), said(new["scenarios"][0])) == (["warm"], [])


async def test_a_changed_template_entity_replaces_the_home_s(hass, bridge, configure):
    def block(state):
        return {"sensor": [{"name": "Named", "state": state}, {"name": "Kept", "unique_id": "kept", "state": state}]}

    await configure(template=[block("old")])
    await hass.async_block_till_done()
    reader = draft(say("{{ states('sensor.named') }} {{ states('sensor.kept') }}"))
    assert said(await play(bridge, reader)) == ["old old"]
    assert said(await play(bridge, reader, {"kind": "template", "ref": "@1", "config": block("new")})) == ["new new"]


async def test_a_device_trigger_and_a_renamed_script_are_found(hass, bridge, home, configure, states):
    registry = er.async_get(hass)
    device = dr.async_get(hass).async_get_or_create(config_entry_id=home.entry_id, identifiers={("test", "plug")})
    plug = registry.async_get_or_create("switch", "test", "plug", suggested_object_id="plug", device_id=device.id)
    states(plug.entity_id, "off")
    await configure(script={"first_name": {"sequence": [say("{{ states(which) }}")]}})
    registry.async_update_entity("script.first_name", new_entity_id="script.second_name")
    await hass.async_block_till_done()
    states("sensor.handed_over", "read")

    turned_on = {"trigger": "device", "domain": "switch", "type": "turned_on", "device_id": device.id}
    step = {"action": "script.first_name", "data": {"which": "sensor.handed_over"}}
    switched = {"seconds": 5, "steps": [{"entity_id": plug.entity_id, "state": "on"}]}
    played = await play(bridge, draft(step, triggers=[turned_on | {"entity_id": plug.id}]), scenario=switched)
    assert (said(played), played["left_out"]) == (["read"], [])


async def test_what_the_twin_cannot_work_out_is_left_out(hass, bridge, configure, states):
    states("switch.kettle", "off")
    boiling = {"trigger": "state", "entity_id": "switch.kettle"}
    await configure(template=[{"triggers": [boiling], "actions": [], "sensor": [{"name": "Boils", "state": "1"}]}])
    await hass.async_block_till_done()
    reader = draft(say("{{ states('sensor.boils') }}"))
    assert left_out(await play(bridge, reader)) == []
    switched = {"seconds": 5, "steps": [{"entity_id": "switch.kettle", "state": "on"}]}
    assert left_out(await play(bridge, reader, scenario=switched)) == [("entity", "sensor.boils")]

    played = await play(bridge, draft(say("{{ names[1].upper() }}"), variables={"names": {1: "one"}}))
    assert played["errors"] == []
    assert ("item", "a variable with numbers for keys") in left_out(played)


async def test_the_world_holds_what_an_item_can_reach(hass, bridge, home, states, sent, monkeypatch):
    area, label = ar.async_get(hass).async_create("Snug"), lr.async_get(hass).async_create("Draughty")
    device = dr.async_get(hass).async_get_or_create(config_entry_id=home.entry_id, identifiers={("test", "snug")})
    dr.async_get(hass).async_update_device(device.id, area_id=area.id)
    for name, fields in {"snug": {"device_id": device.id}, "gap": {"labels": {label.label_id}}, "far": {}}.items():
        er.async_get(hass).async_get_or_create("fan", "test", name, suggested_object_id=name)
        er.async_get(hass).async_update_entity(f"fan.{name}", **fields)
        states(f"fan.{name}", "on")
    states("sensor.unrelated", "1")

    async def reached(step):
        played = await play(bridge, draft(step))
        shown = last_job(sent)["world"]["states"]
        return played, {each for each in shown if each.startswith("fan.") or each == "sensor.unrelated"}

    played, world = await reached({"action": "homeassistant.turn_off", "target": {"area_id": area.id}})
    assert (played["calls"][0]["entity_ids"], world) == (["fan.snug"], {"fan.snug"})
    played, world = await reached(say("{{ label_entities('Draughty') | join }}"))
    assert (said(played), world) == (["fan.gap"], {"fan.gap"})
    played, world = await reached(say("{{ states.fan | map(attribute='object_id') | sort | join(' ') }}"))
    assert (said(played), world) == (["far gap snug"], {"fan.far", "fan.gap", "fan.snug"})
    played, _ = await reached(say("{{ area_entities('SNUG' | lower) | join }}"))
    assert said(played) == ["fan.snug"]
    played, _ = await reached({"action": "homeassistant.turn_off", "target": {"area_id": "{{ 'sn' ~ 'ug' }}"}})
    assert played["calls"][0]["entity_ids"] == ["fan.snug"]

    monkeypatch.setattr(f"{REHEARSAL}.world.MOST_BROWSED", 2)
    played, world = await reached(say("fans: {{ states.fan | count }}"))
    assert (left_out(played), world) == ([("entity", "entities that it looks for")], set())
    monkeypatch.setattr(f"{REHEARSAL}.cast.MOST_ADDED", 0)
    await hass.services.async_call("scene", "create", {"scene_id": "made", "entities": {"fan.far": "off"}}, True)
    assert await rehearse(bridge, [draft({"scene": "scene.made"})], scenarios=[ONCE]) == "not_rehearsed"


async def test_the_twin_gets_nothing_hidden_and_no_secret(hass, bridge, configure, states, write, sent, monkeypatch):
    monkeypatch.setattr(hass.config, "latitude", 52.123456)
    await write("secrets.yaml", f"phrase: {SECRET}")
    await write("blueprints/automation/greeter.yaml", BLUEPRINT)
    await write("custom_templates/words.jinja", f"{{% macro phrase() %}}{SECRET}{{% endmacro %}}")
    await template.async_load_custom_templates(hass)
    store = {
        "action": "input_text.set_value",
        "target": {"entity_id": "input_text.diary"},
        "data": {"value": HIDDEN_VALUE},
    }
    await configure(
        input_text={"diary": {"initial": HIDDEN_VALUE}, "entry_word": {"mode": "password", "initial": "open sesame"}},
        template=[
            {"sensor": [{"name": "Echo", "state": "{{ states('input_text.diary') }}"}, {"name": "Dull", "state": "x"}]}
        ],
        script={
            "tells": {"variables": {"said": SECRET}, "sequence": [store, say("{{ said | reverse }}")]},
            "private": {"sequence": [say(HIDDEN_VALUE)]},
        },
        automation=[],
    )
    await hass.async_block_till_done()
    for entity_id in ("input_text.diary", "script.private"):
        hide(hass, entity_id)
    states(
        "sensor.router",
        f"up {SECRET}",
        {"password": "hunter2222", "latitude": 52.123456, "peers": ["input_text.diary"]},
    )

    # Each would get past the masking of the answer.
    prying = [
        "{{ states('input_text.' ~ 'diary') | reverse }}",
        "{{ states('sensor.echo') | reverse }} {{ states('sensor.dull') }}",
        "{{ states('input_text.entry_word') | reverse }}",
        "{{ (states.sensor.router.state ~ states.sensor.router.attributes) | reverse }}",
        "{{ states | map(attribute='state') | join(' ') | reverse }}",
        "{% from 'words.jinja' import phrase %}{{ phrase() | reverse }}",
    ]
    greeter = {"use_blueprint": {"path": "greeter.yaml", "input": {"words": "{{ phrase | reverse }}"}}}
    items = [
        draft(*map(say, prying), {"action": "script.tells"}, {"action": "script.private"}),
        {"kind": "automation", "ref": "greeter", "config": greeter},
    ]
    played = await play(bridge, *items)

    assert len(said(played)) == len(prying) + 2
    assert said(played).count("[redacted]"[::-1]) == 3
    assert "nwonknu x" in said(played)
    everything = json.dumps([sent, played], default=list)
    for kept in (SECRET, HIDDEN_VALUE, "open sesame", "hunter2222", "52.123456"):
        assert kept not in everything
        assert kept[::-1] not in everything
    assert "input_text.diary" not in json.dumps(last_job(sent), default=list)
    assert {("entity", "[hidden]"), ("entity", "sensor.router")} <= set(left_out(played))

    assert await rehearse(bridge, [{"kind": "script", "ref": "private"}], scenarios=[ONCE]) == "not_found"
    assert await rehearse(bridge, [], scenarios=[ONCE | {"states": {"input_text.diary": "x"}}]) == "hidden_entity"
    for entity_id in ("input_text.diary", "script.private"):
        er.async_get(hass).async_update_entity(entity_id, labels=set())


async def test_answers_are_masked_and_a_mask_is_no_fault(hass, bridge, write):
    await write("secrets.yaml", f"phrase: {SECRET}\npin: 4711")
    schema = probatio.Schema({probatio.Required("level"): int})
    hass.services.async_register("gadget", "set", callback(lambda _: None), schema)
    spelt = say("{{ 'correct-' ~ 'horse-77' }}")
    late = {"seconds": 5000, "steps": [{"after_seconds": 4711, "event": "go"}]}
    played = await play(
        bridge, draft(spelt, "[hidden]", {"action": "gadget.set", "data": {"level": "[redacted]"}}), scenario=late
    )
    assert said(played) == ["[redacted]"]
    assert SECRET not in json.dumps(played)
    assert [(call["action"], round(call["after_seconds"])) for call in played["calls"]][1] == ("gadget.set", 4711)
    assert (played["errors"], left_out(played)[-1]) == ([], ("entity", "[hidden]"))

    played = await play(bridge, draft(spelt, triggers=[{"trigger": "time", "at": "!secret waking"}]))
    assert played["errors"] == []
    assert ("item", "automation:draft") in left_out(played)


async def test_an_action_s_real_schema_is_asked_and_the_action_does_not_run(hass, bridge):
    ran = []
    hass.services.async_register(
        "gadget", "set", lambda call: ran.append(call), probatio.Schema({probatio.Required("level"): int})
    )
    hass.services.async_register(
        "gadget", "odd", lambda call: ran.append(call), probatio.Schema(lambda data: data["lacking"])
    )
    steps = {"good": ("set", {"level": 1}), "bad": ("set", {"level": "high"}), "short": ("set", {}), "odd": ("odd", {})}
    items = [draft({"action": f"gadget.{name}", "data": data}, ref=ref) for ref, (name, data) in steps.items()]
    played = await play(bridge, *items)
    assert [call["by"] for call in played["calls"]] == ["automation:good"]
    errors = {error["item"]: error["message"] for error in played["errors"]}
    assert errors.keys() == {"automation:bad", "automation:short", "automation:odd"}
    assert "expected int" in errors["automation:bad"]
    assert ran == []


async def test_blueprints_are_filled_in_by_home_assistant(hass, bridge, configure, write, states):
    await write("blueprints/automation/greeter.yaml", BLUEPRINT)
    await write("blueprints/template/opposite.yaml", TEMPLATE_BLUEPRINT)
    await configure(automation=[], template=[])
    states("switch.kettle", "off")

    def greeter(**inputs):
        return {
            "kind": "automation",
            "ref": "a",
            "config": {"use_blueprint": {"path": "greeter.yaml", "input": inputs}},
        }

    opposite = {"name": "Cold", "use_blueprint": {"path": "opposite.yaml", "input": {"source": "switch.kettle"}}}
    items = (greeter(words="{{ states('binary_sensor.cold') }}"), {"kind": "template", "ref": "b", "config": opposite})
    assert said(await play(bridge, *items)) == ["on"]
    [error] = (await play(bridge, greeter()))["errors"]
    assert (error["item"], error["code"]) == ("automation:a", "invalid")
    assert "Missing input words" in error["message"]


@pytest.mark.usefixtures("recording")
async def test_the_house_is_untouched(hass, bridge, admin, configure):
    steps = [
        LAMP_ON,
        say("Rung"),
        {"action": "logbook.log", "data": {"name": "Bell", "message": "rang"}},
        {"event": "rung"},
    ]
    await configure(input_boolean={"reading_lamp": {}}, automation=[draft(*steps, ref="bell")["config"]])
    socket = await admin.socket()

    async def house():
        await hass.async_block_till_done()
        await recorder.get_instance(hass).async_block_till_done()
        logbook = await socket.command("logbook/get_events", start_time="2020-01-01T00:00:00Z")
        traces = await socket.command("trace/list", domain="automation")
        return {state.entity_id: state for state in hass.states.async_all()}, logbook["result"], traces["result"]

    # The first request makes the user that Codex acts as.
    await rehearse(bridge)
    before, events = await house(), []
    stop = hass.bus.async_listen(MATCH_ALL, callback(lambda event: events.append(event)))
    played = await play(bridge, {"kind": "automation", "ref": "bell"})
    stop()
    assert (played["states"][LAMP], said(played)) == ("on", ["Rung"])
    assert events == []
    assert await house() == before


@pytest.mark.parametrize(
    "scenario",
    [{"seconds": -1}, ONCE | {"states": {"no id": "on"}}, {"seconds": 1, "steps": [{"state": "on"}]}],
)
async def test_a_bad_scenario_is_refused(bridge, scenario, sent):
    assert await rehearse(bridge, [draft(say("x"))], scenarios=[scenario]) == "invalid_format"
    assert sent == []
