"""What the twin makes of automations, in the real process."""

import pytest
from twin_process import NOW, TwinProcess, automation, said, say, world

DOOR = {"trigger": "state", "entity_id": "binary_sensor.door", "to": "on"}
GO = {"trigger": "event", "event_type": "go"}
START = [{"after_seconds": 1, "event": "go"}]


@pytest.fixture(scope="module")
def twin():
    with TwinProcess() as twin:
        yield twin


def door(*times):
    return [
        {"after_seconds": at + later, "entity_id": "binary_sensor.door", "state": state}
        for at in times
        for later, state in ((0, "on"), (0.5, "off"))
    ]


def on_go(*actions, **config):
    return automation(triggers=[GO], actions=list(actions), **config)


def item(kind, ref, **config):
    return {"kind": kind, "ref": ref, "config": config}


def act(action, entity_id=None, **data):
    return {"action": action, "data": data} | ({"target": {"entity_id": entity_id}} if entity_id else {})


def offering(*actions, **changes):
    return world(actions={name: {"response": "none"} for name in ("notify.phone", *actions)}, **changes)


def endings(played):
    return [run["ended"] for run in played["runs"]]


def gaps(played):
    return [(each["item"], each["kind"], each["what"]) for each in played["left_out"]]


def called(played):
    return [(call["action"], *call["entity_ids"]) for call in played["calls"]]


def errors(played):
    return [(each["item"], each["code"]) for each in played["errors"]]


@pytest.mark.parametrize(
    ("mode", "times", "ended"),
    [
        ("single", [11], ["finished", "dropped"]),
        ("restart", [14], ["restarted", "finished"]),
        ("queued", [11, 21], ["finished", "finished"]),
        ("parallel", [11, 14], ["finished", "finished"]),
    ],
)
def test_modes(twin, mode, times, ended):
    played = twin.play(automation(mode=mode, triggers=[DOOR], actions=[{"delay": 10}, say("x")]), steps=door(1, 4))
    assert [at for at, _ in said(played)] == times
    assert endings(played) == ended
    assert played["errors"] == []


def test_each_ending_has_one_trace(twin):
    subject = automation(
        triggers=[{"trigger": "state", "entity_id": "sensor.n"}],
        conditions="{{ trigger.to_state.state != '1' }}",
        variables={"n": "{{ trigger.to_state.state }}"},
        actions=[
            {"condition": "template", "value_template": "{{ n != 2 }}"},
            {"if": "{{ n == 3 }}", "then": [say("{{ 1 / 0 }}")]},
            {
                "if": "{{ n == 4 }}",
                "then": [{"wait_template": "{{ false }}", "timeout": 1, "continue_on_timeout": False}],
            },
            {"if": "{{ n == 5 }}", "then": [{"stop": "No", "error": True}]},
            {"if": "{{ n == 6 }}", "then": [{"delay": "{{ 'soon' }}"}]},
            {"delay": 600},
        ],
    )
    values = (1, 2, 1, 3, 4, 5, 6, 7)
    steps = [{"after_seconds": 5 * at, "entity_id": "sensor.n", "state": str(n)} for at, n in enumerate(values)]
    played = twin.play(subject, steps=steps)
    assert endings(played) == [*["condition"] * 3, "error", "stopped", "stopped", "error", "running"]
    assert ["trace" in run for run in played["runs"]] == [True, True, False, *[True] * 5]
    assert played["runs"][0]["trace"]["last_step"] == "condition/0"
    cause = {"trigger": "state of sensor.n", "entity_id": "sensor.n", "item": None, "run": None}
    assert played["runs"][0]["caused_by"] == cause
    assert errors(played) == [("automation:test", "run")] * 2
    assert "division by zero" in played["errors"][0]["message"]


def test_one_automation_sees_the_work_of_another_through_a_script_and_a_scene(twin):
    played = twin.play(
        on_go(act("script.evening", level=3)),
        item("script", "evening", sequence=[act("scene.turn_on", "scene.dim"), say("{{ level }}")]),
        item("scene", "17", name="Dim", entities={"light.hall": {"state": "on", "brightness": 40}}),
        automation(
            "echo",
            triggers=[{"trigger": "state", "entity_id": "light.hall", "to": "on", "for": 5}],
            actions=[say("{{ state_attr('light.hall', 'brightness') }}")],
        ),
        states={"light.hall": "off"},
        steps=START,
    )
    assert [(call["action"], call["by"], call["via"]) for call in played["calls"]] == [
        ("script.evening", "automation:test", None),
        ("scene.turn_on", "script:evening", None),
        ("light.turn_on", "script:evening", "scene.turn_on"),
        ("notify.phone", "script:evening", None),
        ("notify.phone", "automation:echo", None),
    ]
    assert said(played) == [(1, 3), (6, 40)]
    assert [run["caused_by"]["item"] for run in played["runs"]] == [None, "automation:test", "automation:test"]
    assert (played["errors"], played["left_out"]) == ([], [])


def test_a_step_can_call_an_action(twin):
    steps = [
        {"after_seconds": 1, **act("script.slow")},
        {"after_seconds": 2, **act("script.slow")},
        {"after_seconds": 3, **act("script.lost")},
    ]
    played = twin.play(item("script", "slow", sequence=[{"delay": 5}, say("done")]), steps=steps)
    assert called(played) == [("notify.phone",)]
    assert endings(played) == ["finished", "dropped"]
    assert [each["message"] for each in played["errors"]] == [
        "The step script.lost failed: Action script.lost not found"
    ]


def test_a_bad_step_costs_no_other(twin):
    played = twin.play(on_go(say("x")), steps=[{"entity_id": "no id", "state": "on"}, *START])
    assert (errors(played), said(played)) == ([(None, "invalid")], [(1, "x")])


def test_a_script_that_calls_itself_is_an_error(twin):
    played = twin.play(
        on_go(act("script.a")), item("script", "a", mode="queued", sequence=[act("script.a")]), steps=START
    )
    assert errors(played) == [("script:a", "run")]


def test_helpers_are_built_from_their_states(twin):
    states = {
        "input_boolean.guest": {"state": "on"},
        "input_number.level": {"state": "4.0", "attributes": {"min": 0, "max": 10, "step": 2}},
        "input_select.mode": {"state": "b", "attributes": {"options": ["a", "b", "c"]}},
        "input_text.note": {"state": "hi"},
        "input_datetime.alarm": {"state": "12:00:30"},
        "input_button.bell": {"state": "unknown"},
        "counter.visits": {"state": "7"},
        "timer.tea": {"state": "idle", "attributes": {"duration": "0:00:20"}},
    }
    played = twin.play(
        on_go(
            act("input_boolean.toggle", "input_boolean.guest"),
            act("input_number.increment", "input_number.level"),
            act("input_select.select_next", "input_select.mode"),
            act("input_text.set_value", "input_text.note", value="ho"),
            act("input_button.press", "input_button.bell"),
            act("counter.increment", "counter.visits"),
            act("timer.start", "timer.tea"),
            act("input_number.set_value", "input_number.level", value=11),
        ),
        automation(
            "later",
            triggers=[
                {"trigger": "event", "event_type": "timer.finished"},
                {"trigger": "time", "at": "input_datetime.alarm"},
            ],
            actions=[say("{{ trigger.platform }}")],
        ),
        home=world(states=states),
        steps=[{"after_seconds": 0.5, "entity_id": "counter.visits", "state": "20"}, *START],
    )
    found = [played["states"][each] for each in states]
    assert found[:5] + found[6:] == ["off", "6.0", "c", "ho", "12:00:30", "21", "idle"]
    assert found[5].startswith("2026-06-10T10:00:01")
    assert said(played) == [(21, "event"), (30, "time")]
    assert errors(played) == [("automation:test", "run")]
    assert "11" in played["errors"][0]["message"]


@pytest.mark.parametrize("named", ["counter.{{ 'loads' }}", "counter.lo{{ 'ads' }}", "{{ 'counter.' ~ 'loads' }}"])
def test_a_helper_whose_id_is_worked_out_is_real(twin, named):
    played = twin.play(
        automation(
            triggers=[{"trigger": "event", "event_type": "go"}],
            actions=[{"action": "counter.increment", "target": {"entity_id": named}}],
        ),
        home=world(states={"counter.loads": {"state": "4", "attributes": {"step": 2}}}),
        steps=[{"event": "go"}],
    )
    assert (played["states"]["counter.loads"], played["errors"], played["left_out"]) == ("6", [], [])


@pytest.mark.parametrize(("source", "failed"), [("{{ 2 }}", []), ("{{ 'many' }}", [("template:sum", "run")])])
def test_a_template_that_starts_before_its_source_has_not_failed(twin, source, failed):
    states = {"sum": "{{ states('sensor.source') | int + 1 }}", "source": source}
    blocks = {name: {"sensor": [{"name": name, "state": state}]} for name, state in states.items()}
    played = twin.play(*({"kind": "template", "ref": name, "config": block} for name, block in blocks.items()))
    assert errors(played) == failed


def test_a_helper_need_not_exist(twin):
    played = twin.play(
        automation(
            triggers=[
                {"trigger": "state", "entity_id": ["input_select.mode", "input_number.n"]},
                {"trigger": "timer.finished", "target": {"entity_id": "timer.t"}},
            ],
            actions=[say("{{ trigger.to_state.state }}")],
        ),
        states={
            "input_select.mode": "day",
            "input_number.n": "1",
            "timer.t": {"state": "active", "attributes": {"duration": "0:00:09"}},
        },
        steps=[
            {"after_seconds": 1, "entity_id": "input_select.mode", "state": "night"},
            {"after_seconds": 2, "entity_id": "input_number.n", "state": "500"},
            {"after_seconds": 3, "entity_id": "input_number.n", "state": "unavailable"},
        ],
    )
    assert said(played) == [(1, "night"), (2, 500), (3, "unavailable"), (9, "idle")]
    assert len(played["calls"]) == 4


def test_template_entities_groups_and_schedules_are_real(twin):
    entities = [{"entity_id": "binary_sensor.renamed", "platform": "template", "unique_id": "hot"}]
    watched = [
        "binary_sensor.renamed",
        "sensor.count",
        "group.lamps",
        "light.both",
        "schedule.lunch",
        "binary_sensor.high",
        "sensor.twice",
    ]
    played = twin.play(
        item(
            "template",
            "a",
            binary_sensor=[
                {"name": "Hot", "unique_id": "hot", "state": "{{ states('sensor.t') | int > 25 }}", "delay_on": 3}
            ],
        ),
        item("template", "b", triggers=[GO], sensor=[{"name": "Count", "state": "{{ this.state | int + 1 }}"}]),
        item("template", "c", name="Twice", template_type="sensor", state="{{ states('sensor.t') | int * 2 }}")
        | {"is_entry": True},
        item("threshold", "d", name="High", entity_id="sensor.t", upper=28, lower=None, hysteresis=0)
        | {"is_entry": True},
        item("group", "lamps", entities=["light.a", "light.b"]),
        item("light", "e", platform="group", name="Both", entities=["light.a", "light.b"]),
        item("schedule", "lunch", name="Lunch", wednesday=[{"from": "12:00:40", "to": "13:00:00"}]),
        on_go(act("light.turn_on", "light.both")),
        automation(
            "watch",
            mode="parallel",
            triggers=[{"trigger": "state", "entity_id": watched, "to": None}],
            actions=[say("{{ trigger.entity_id }} {{ trigger.to_state.state }}")],
        ),
        home=world(
            entities=entities, states={"sensor.count": {"state": "4"}, "binary_sensor.renamed": {"state": "off"}}
        ),
        states={"sensor.t": "20", "light.a": "off", "light.b": "off"},
        steps=[*START, {"after_seconds": 10, "entity_id": "sensor.t", "state": "30"}],
    )
    assert played["errors"] == []
    assert sorted(said(played)) == [
        (1, "group.lamps on"),
        (1, "light.both on"),
        (1, "sensor.count 5"),
        (10, "binary_sensor.high on"),
        (10, "sensor.twice 60"),
        (13, "binary_sensor.renamed on"),
        (40, "schedule.lunch on"),
    ]


def test_a_scenario_overrules_a_computed_entity(twin):
    played = twin.play(
        item("template", "a", sensor=[{"name": "Two", "state": "{{ 2 }}"}]),
        on_go(say("{{ states('sensor.two') }} {{ states('sun.sun') }}")),
        states={"sensor.two": "3", "sun.sun": "below_horizon"},
        steps=[{"after_seconds": 3000, "event": "go"}],
        seconds=3000,
    )
    assert said(played) == [(3000, "3 below_horizon")]


PLACES = {
    "floors": [{"floor_id": "up", "name": "Upstairs"}],
    "areas": [{"area_id": "hall", "name": "Hall", "floor_id": "up"}],
    "labels": [{"label_id": "cosy", "name": "Cosy"}],
    "devices": [{"id": "d" * 32, "area_id": "hall"}, {"id": "c" * 32, "parent_device_id": "d" * 32}],
    "entities": [
        {"entity_id": "light.a", "id": "1" * 32, "device_id": "d" * 32},
        {"entity_id": "light.b", "area_id": "hall", "labels": ["cosy"]},
        {"entity_id": "light.setting", "area_id": "hall", "entity_category": "config"},
        {"entity_id": "binary_sensor.door", "id": "2" * 32, "device_id": "c" * 32, "device_class": "door"},
    ],
    "states": {
        **{f"light.{name}": {"state": "off"} for name in ("a", "setting")},
        "light.b": {"state": "off", "last_changed": NOW - 3600},
        "binary_sensor.door": {"state": "off", "attributes": {"device_class": "door"}},
    },
}


@pytest.mark.parametrize(
    ("target", "reached"),
    [
        ({"area_id": "hall"}, "a b"),
        ({"floor_id": "up"}, "a b"),
        ({"label_id": "cosy"}, "b"),
        ({"device_id": "d" * 32}, "a"),
        ({"entity_id": "1" * 32}, "a"),
        ({"entity_id": "all"}, "a b setting"),
        ({"entity_id": "light.b, light.a"}, "b a"),
        ({"area_id": "hall", "exclude": {"label_id": "cosy"}}, "a"),
    ],
)
def test_targets(twin, target, reached):
    home = offering("light.turn_on", **PLACES)
    played = twin.play(on_go({"action": "light.turn_on", "target": target}), home=home, steps=START)
    lights = [f"light.{name}" for name in reached.split()]
    assert [(call["entity_ids"], call["data"]) for call in played["calls"]] == [(lights, {})]
    assert {each for each, state in played["states"].items() if state == "on"} == {"automation.test", *lights}


def test_purpose_specific_and_device_triggers_and_conditions(twin):
    device = {"device_id": "d" * 32, "entity_id": "1" * 32, "domain": "light"}
    played = twin.play(
        automation(
            triggers=[{"trigger": "door.opened", "target": {"area_id": "hall"}}],
            conditions=[{"condition": "light.is_off", "target": {"label_id": "cosy"}, "options": {"for": "00:05:00"}}],
            actions=[device | {"type": "turn_on"}],
        ),
        automation(
            "device",
            triggers=[device | {"trigger": "device", "type": "turned_on"}],
            conditions=[device | {"condition": "device", "type": "is_on"}],
            actions=[say("{{ area_name('light.a') }} {{ floor_name('light.a') }}")],
        ),
        home=offering("light.turn_on", **PLACES),
        steps=door(2),
    )
    assert (played["errors"], played["left_out"]) == ([], [])
    assert said(played) == [(2, "Hall Upstairs")]


def test_a_person_who_comes_home_enters_the_zone(twin):
    zone = {"state": "0", "attributes": {"friendly_name": "Home", "latitude": "[masked]"}}
    played = twin.play(
        automation(
            mode="parallel",
            triggers=[
                {"trigger": "zone", "entity_id": "person.ann", "zone": "zone.home", "event": "enter"},
                {"trigger": "numeric_state", "entity_id": "zone.home", "below": 1},
            ],
            actions=[say("{{ trigger.platform }}")],
        ),
        home=world(states={"zone.home": zone}),
        states={"person.ann": "not_home"},
        steps=[
            {"after_seconds": at, "entity_id": "person.ann", "state": state} for at, state in ((1, "home"), (2, "Work"))
        ],
    )
    assert said(played) == [(1, "zone"), (2, "numeric_state")]


def test_blueprints_and_custom_templates(twin):
    blueprint = """
        blueprint: {name: Tell, domain: automation, input: {word: }}
        variables: {word: !input word}
        triggers: [{trigger: event, event_type: go}]
        actions: [{action: notify.phone, data: {message: "{% from 'a.jinja' import loud %}{{ loud(word) }}"}}]"""
    home = world(
        blueprints={"automation/tell.yaml": blueprint},
        custom_templates={"a.jinja": "{% macro loud(word) %}{{ word | upper }}{% endmacro %}"},
    )
    played = twin.play(
        automation(use_blueprint={"path": "tell.yaml", "input": {"word": "hi"}}),
        automation("lost", use_blueprint={"path": "lost.yaml"}),
        home=home,
        steps=START,
    )
    assert said(played) == [(1, "HI")]
    assert errors(played) == [("automation:lost", "invalid")]


def test_the_home_has_long_started(twin):
    known = {"state": "off", "attributes": {"last_triggered": "2026-06-10T09:00:00+00:00"}}
    subject = automation(
        initial_state=False,
        triggers=[GO, {"trigger": "homeassistant", "event": "start"}],
        actions=[say("{{ this.entity_id }} {{ this.attributes.last_triggered.hour }}")],
    ) | {"entity_id": "automation.old_name"}
    home = world(
        states={"automation.old_name": known},
        entities=[{"entity_id": "automation.other", "platform": "automation", "unique_id": "test"}],
    )
    assert said(twin.play(subject, home=home, steps=START)) == [(1, "automation.old_name 9")]
    assert said(twin.play(subject, home=home, steps=START, states={"automation.old_name": "off"})) == []
    assert len(said(twin.play(subject, home=home, steps=[{"event": "homeassistant_started"}]))) == 1


def test_the_house_judges_data_once(twin):
    played = twin.play(
        on_go(say("a"), say("a"), act("notify.phone", speed=3), say("b")),
        steps=START,
        refusal=lambda action, data: "extra keys not allowed" if "speed" in data else None,
    )
    assert [question["data"] for question in twin.questions] == [{"message": "a"}, {"speed": 3}]
    assert said(played) == [(1, "a"), (1, "a")]
    assert [each["message"] for each in played["errors"]] == ["extra keys not allowed"]


@pytest.mark.parametrize(
    ("action", "message"),
    [
        (act("notify.nobody"), "Action notify.nobody not found"),
        (act("fan.turn_on", "fan.a", speed="high"), "speed"),
        (act("cover.set_cover_position", "cover.a", position=5), "does not support"),
        (act("select.select_option", "select.a", option="z"), "z is not among the options"),
    ],
)
def test_calls_that_the_house_would_refuse(twin, action, message):
    states = {
        "fan.a": "off",
        "cover.a": {"state": "open", "attributes": {"supported_features": 3}},
        "select.a": {"state": "x", "attributes": {"options": ["x", "y"]}},
    }
    home = world(actions={"cover.set_cover_position": {"response": "none", "features": [4]}})
    played = twin.play(on_go(action), home=home, states=states, steps=START)
    assert errors(played) == [("automation:test", "run")]
    assert message in played["errors"][0]["message"]


def test_relays_and_groups_pass_calls_on(twin):
    states = {
        "switch.a": "off",
        "light.gone": "unavailable",
        "light.a": "off",
        "light.all": {"state": "off", "attributes": {"entity_id": ["light.a", "light.gone", "light.all"]}},
    }
    played = twin.play(
        on_go(
            act("homeassistant.turn_on", ["switch.a", "light.all"]),
            act("homeassistant.restart"),
            act("automation.reload"),
        ),
        states=states,
        steps=START,
    )
    assert [played["states"][each] for each in states] == ["on", "unavailable", "on", "on"]
    assert [call["via"] for call in played["calls"]] == [None, *["homeassistant.turn_on"] * 2, None, None]
    assert played["errors"] == []


def test_what_cannot_be_modelled_is_left_out(twin):
    device = {"device_id": "abc", "domain": "zha", "type": "press"}
    home = offering("script.unsent", "tts.speak")
    home["actions"]["weather.get_forecasts"] = {"response": "only"}
    played = twin.play(
        automation(
            triggers=[{"trigger": "mqtt", "topic": "a"}, device | {"trigger": "device"}, GO],
            conditions=[{"condition": "state", "entity_id": "sensor.lost", "state": "1", "enabled": False}],
            actions=[
                {
                    "choose": [
                        {"conditions": [device | {"condition": "device"}], "sequence": [say("{{ trigger.idx }}")]}
                    ]
                },
                device,
                act("script.unsent"),
                act("tts.speak", "tts.cloud"),
                act("weather.get_forecasts") | {"response_variable": "answer"},
                say("{{ answer['weather.home'].forecast[0] }}"),
            ],
        ),
        item("statistics", "s") | {"is_entry": True},
        home=home,
        states={"tts.cloud": "unknown"},
        steps=START,
    )
    assert [gap[1:] for gap in gaps(played)] == [
        ("item", "statistics"),
        ("trigger", "mqtt"),
        ("trigger", "device (zha press)"),
        ("condition", "device (zha press)"),
        ("entity", "sensor.lost"),
        ("action", "device (zha press)"),
        ("action", "script.unsent"),
        ("effect", "tts.speak"),
        ("response", "weather.get_forecasts"),
    ]
    assert {gap[0] for gap in gaps(played)[1:]} == {"automation:test"}
    assert (said(played), endings(played), played["errors"]) == ([(1, 2)], ["stopped"], [])


@pytest.mark.parametrize(
    "broken",
    [
        automation("bad", triggers=[{"trigger": "state"}], actions=[]),
        automation("bad", triggers=[{"trigger": "light.exploded"}], actions=[]),
        automation("bad", triggers=[GO], actions=[say("{{ 1 +")]),
        automation("bad", triggers=[{"trigger": "stat", "entity_id": "a.b"}], actions=7),
        item("script", "bad", sequence=[{"wait": 1}]),
        item("scene", "bad", entities=3),
        item("input_number", "bad", min=3, max=1),
        item("template", "bad", sensor=[{"name": "No state"}]),
        item("threshold", "bad") | {"is_entry": True},
    ],
)
def test_an_item_that_does_not_load_costs_no_other(twin, broken):
    played = twin.play(broken, on_go(say("x")), steps=START)
    assert set(errors(played)) == {(f"{broken['kind']}:bad", "invalid")}
    assert said(played) == [(1, "x")]


@pytest.mark.parametrize(
    "faulty",
    [
        automation(
            "bad",
            triggers=[{"trigger": "template", "value_template": "{{ states('sensor.a') | int > 1 }}"}],
            actions=[],
        ),
        automation("bad", trigger_variables={"a": "{{ states('sensor.a') }}"}, triggers=[GO], actions=[]),
        item("template", "bad", sensor=[{"name": "Bad", "state": "{{ states('sensor.a') | int }}"}]),
    ],
)
def test_a_fault_outside_a_run_names_its_item(twin, faulty):
    played = twin.play(
        on_go(), faulty, states={"sensor.a": "1"}, steps=[{"entity_id": "sensor.a", "state": "unavailable"}]
    )
    assert errors(played) == [(f"{faulty['kind']}:bad", "run")]


def test_the_past_is_played_as_differences(twin):
    start = NOW - 86_400
    past = [
        [start + 10, "sensor.a", "2", {"b": 1}, []],
        [start + 20, "sensor.a", None, {"c": 2}, ["b"]],
        [start + 30, None, "go", {"n": 1}, []],
        [start + 40, "input_boolean.a", "on", None, []],
        [start + 50, "sun.sun", "below_horizon", None, []],
        [start + 900, "sensor.a", "3", None, []],
    ]
    played = twin.play(
        automation(
            triggers=[
                GO,
                {"trigger": "state", "entity_id": ["sensor.a", "input_boolean.a"]},
                {"trigger": "homeassistant", "event": "start"},
            ],
            actions=[
                say(
                    "{{ states.sensor.a.attributes | list }} {{ states('sensor.a') }} "
                    "{{ states('input_boolean.a') }} {{ states('sun.sun') }}"
                )
            ],
        ),
        states={"sensor.a": "1", "input_boolean.a": "off", "sun.sun": "below_horizon"},
        start=start,
        past=past,
    )
    assert said(played) == [
        (10, "['b'] 2 off above_horizon"),
        (20, "['c'] 2 off above_horizon"),
        (30, "['c'] 2 off above_horizon"),
        (40, "['c'] 2 on above_horizon"),
    ]
    assert gaps(played) == [("automation:test", "trigger", "homeassistant")]


def test_a_timer_runs_out_once_in_the_past_and_at_the_new_time(twin):
    def ran_out(at):
        return [
            [NOW + at, "timer.a", "idle", {"last_transition": "finished"}, []],
            [NOW + at, None, "timer.finished", {"entity_id": "timer.a"}, []],
        ]

    by_hand = [NOW + 40, "timer.a", "active", {"duration": "0:00:05"}, []]
    played = twin.play(
        on_go(act("timer.start", "timer.a", duration=20)),
        automation("over", triggers=[{"trigger": "event", "event_type": "timer.finished"}], actions=[say("x")]),
        states={"timer.a": "idle"},
        past=[[NOW + 1, None, "go", {}, []], *ran_out(11), by_hand, *ran_out(45.01)],
    )
    assert said(played) == [(21, "x"), (45, "x")]


def test_each_kind_of_helper_that_is_made_on_a_screen(twin):
    options = {
        "group": {"group_type": "switch", "entities": ["switch.a"], "hide_members": False},
        "min_max": {"entity_ids": ["sensor.a", "sensor.b"], "type": "max", "round_digits": 0},
        "tod": {"after_time": "12:00:30", "before_time": "13:00:00"},
        "derivative": {"source": "sensor.a", "round": 0, "time_window": {"seconds": 0}, "unit_time": "s"},
        "integration": {"source": "sensor.a", "method": "left", "round": 0, "unit_time": "s"},
    }
    played = twin.play(
        *(item(kind, kind, name=kind, **each) | {"is_entry": True} for kind, each in options.items()),
        states={"switch.a": "off", "sensor.a": "1", "sensor.b": "5"},
        steps=[
            {"after_seconds": 1, **act("switch.turn_on", "switch.group")},
            *({"after_seconds": at, "entity_id": "sensor.a", "state": state} for at, state in ((1, "2"), (3, "8"))),
        ],
    )
    assert (played["errors"], played["left_out"]) == ([], [])
    found = played["states"]
    assert [found["switch.group"], found["switch.a"], found["binary_sensor.tod"]] == ["on"] * 3
    assert [float(found[each]) for each in ("sensor.min_max", "sensor.derivative")] == [8, 3]
    assert float(found["sensor.integration"]) > 0


def test_long_lists_are_cut_and_counted(twin):
    past = [[NOW + at, "sensor.a", str(at), None, []] for at in range(1, 2501)]
    subject = automation(
        triggers=[{"trigger": "state", "entity_id": "sensor.a"}], actions=[say("{{ trigger.to_state.state }}")]
    )
    played = twin.play(subject, states={"sensor.a": "0"}, past=past, seconds=3000, limits={"calls": 7, "runs": 5})
    assert (len(played["calls"]), len(played["runs"])) == (7, 5)
    assert played["counts"] == {
        "calls": 2500,
        "runs": 2500,
        "endings": {"automation:test": {"finished": 2500}},
        "actions": {"automation:test": {"notify.phone": 2500}},
    }
    assert len(twin.questions) == 1000
    assert gaps(played) == [("automation:test", "action", "notify.phone")]


def test_large_and_odd_values_do_not_spoil_the_answer(twin):
    data = {"message": "x", "large": "{{ 'x' * 100000 }}", "huge": "{{ 10 ** 30 }}", "pair": "{{ (1, 2) }}"}
    played = twin.play(on_go(act("notify.phone", **data), variables={"large": "{{ 'x' * 200000 }}"}), steps=START)
    assert played["calls"][0]["data"] == {"message": "x", "large": None, "huge": None, "pair": [1, 2]}
    assert played["runs"][0]["trace"]["last_step"] == "action/0"


def test_a_rehearsal_leaves_nothing_to_the_next(twin):
    subject = on_go(act("light.toggle", "light.a"), say("{{ range(1000) | random }}"), {"delay": 600})
    rehearsal = {"items": [subject], "steps": START, "seconds": 5}
    first, _ = twin.job(offering("light.toggle", **PLACES), [rehearsal])
    second, _ = twin.job(None, [rehearsal])
    assert first[0]["states"] == second[0]["states"] == {"automation.test": "on", "light.a": "on"}
    assert first[0]["calls"] == second[0]["calls"]


@pytest.mark.parametrize(("passes", "ended"), [(True, "finished"), (False, "condition")])
def test_a_run_that_takes_no_branch_has_not_run(twin, passes, ended):
    option = {"conditions": f"{{{{ {passes} }}}}", "sequence": [say("chosen")]}
    actions = [{"variables": {"a": 1}}, {"choose": [option]}]
    subject = automation(triggers=[{"trigger": "event", "event_type": "go"}], actions=actions)
    assert endings(twin.play(subject, steps=[{"after_seconds": 1, "event": "go"}])) == [ended]
