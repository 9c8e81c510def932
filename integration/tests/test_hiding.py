"""No value of a hidden entity leaves, whichever way it travels. Home Assistant itself makes every answer."""

import asyncio
import json
from copy import deepcopy
from importlib import import_module
from pathlib import Path

import pytest
import yaml
from homeassistant.components.homeassistant.exposed_entities import async_expose_entity
from homeassistant.helpers import area_registry as ar
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers import issue_registry as ir
from homeassistant.setup import async_setup_component
from support import DOMAIN, HIDDEN_LABEL, action, add_entry, hide, until

VALUE = "marzipan"
SAFE = "input_text.safe"
READ = "{{ states('input_text.safe') }}"
CHANGED = {"trigger": "state", "entity_id": SAFE}
RING = {"trigger": "event", "event_type": "ring"}
LAMP_ON = {"action": "input_boolean.turn_on", "target": {"entity_id": "input_boolean.beacon"}}


def store(entity_id, value):
    return {"action": "input_text.set_value", "target": {"entity_id": entity_id}, "data": {"value": value}}


def automation(name, trigger, *actions, **more):
    return {
        "id": name,
        "alias": name.title(),
        "triggers": [{**trigger}],
        "actions": [deepcopy(step) for step in actions],
        **more,
    }


HOUSE = {
    "input_text": {name: {} for name in ("safe", "copy", "second_copy", "plain")},
    "input_boolean": {"beacon": {}},
    "script": {
        "tell": {"sequence": [{"event": "told", "event_data": {"said": "{{ words }}"}}]},
        "keep": {"sequence": [store("input_text.second_copy", "{{ words }}")]},
        "peek": {"sequence": [{"variables": {"seen": {"a": READ}}}, {"stop": "", "response_variable": "seen"}]},
        "outer": {"sequence": [{"action": "script.peek", "response_variable": "got"}]},
        "guess": {
            "sequence": [
                {"variables": {"seen": {"a": "{{ states('input_text.' ~ which) }}"}}},
                {"stop": "", "response_variable": "seen"},
            ]
        },
        "cellar": {"description": "tapestry", "sequence": [LAMP_ON]},
        "careful": {
            "sequence": [
                {"condition": "not", "conditions": [{"condition": "state", "entity_id": SAFE, "state": "x"}]},
                {"if": "{{ has_value('input_text.safe') }}", "then": [deepcopy(LAMP_ON)]},
            ]
        },
        "careless": {"sequence": [{"if": "{{ true }}", "then": [store(SAFE, "x")]}]},
        "harmless": {"sequence": [LAMP_ON]},
    },
    "automation": [
        automation("vault", RING, LAMP_ON, {"action": "tapestry.missing"}),
        automation(
            "watch",
            CHANGED,
            {"variables": {"words": "{{ trigger.to_state.state }}"}},
            LAMP_ON,
            {"action": "script.tell", "data": {"words": "{{ words }}"}},
            {"action": "script.keep", "data": {"words": "{{ words }}"}},
            store("input_text.copy", "{{ words }}"),
            {"action": "system_log.write", "data": {"message": "Now {{ words }}", "logger": "house"}},
            {"variables": {"number": "{{ words | float }}"}},
        ),
        automation("listen", {"trigger": "event", "event_type": "told"}, LAMP_ON),
        automation("check", RING, LAMP_ON, conditions=[{"condition": "state", "entity_id": SAFE, "state": "x"}]),
        automation("reset", {"trigger": "event", "event_type": "never"}, store(SAFE, VALUE), LAMP_ON),
        automation(
            "mixed", RING, {"if": {"or": [{"condition": "state", "entity_id": SAFE, "state": "x"}]}, "then": []}
        ),
        automation(
            "porch", {"trigger": "state", "entity_id": "input_boolean.beacon", "to": "on"}, {"variables": {"a": READ}}
        ),
        automation("other", RING, {"variables": {"n": "{{ 6 * 7 }}"}}, {"action": "nothing.here"}),
    ],
    "scene": [
        {"id": "night", "name": "Night", "entities": {SAFE: {"state": VALUE}, "input_boolean.beacon": "off"}},
        {"id": "day", "name": "Day", "entities": {SAFE: VALUE}},
        {"id": "den", "name": "Den", "entities": {"input_text.plain": "tapestry"}},
    ],
    "template": [
        {"sensor": [{"name": "Mirror", "unique_id": "mirror", "state": READ}]},
        {"sensor": [{"name": "Echo", "state": "{{ states.sensor.mirror.state }}"}]},
        {"triggers": [{**CHANGED}], "sensor": [{"name": "Latest", "state": "{{ trigger.to_state.state }}"}]},
        {"unique_id": "block", "sensor": [{"name": "Nook", "unique_id": "nook", "state": "tapestry"}]},
        {"sensor": [{"name": "Open", "state": "{{ states('input_boolean.beacon') }}"}]},
    ],
    "group": {"both": {"entities": [SAFE, "input_boolean.beacon"]}},
}
HIDDEN = (SAFE, "automation.vault", "script.cellar", "scene.den", "sensor.nook")


@pytest.fixture
async def house(hass, bridge, home, configure):
    for domain in ("system_log", "search", "repairs"):
        assert await async_setup_component(hass, domain, {})
    await configure(**HOUSE)
    await until(lambda: hass.states.get("sensor.nook"))
    for entity_id in HIDDEN:
        hide(hass, entity_id)
    await hass.services.async_call("input_boolean", "turn_off", {"entity_id": "input_boolean.beacon"}, blocking=True)
    for value in ("before", VALUE):
        await hass.services.async_call("input_text", "set_value", {"entity_id": SAFE, "value": value}, blocking=True)
        await hass.async_block_till_done()
    hass.bus.async_fire("ring")
    await hass.async_block_till_done()
    yield bridge
    for entity_id in HIDDEN:
        er.async_get(hass).async_update_entity(entity_id, labels=set())


def assert_silent(answer):
    assert not isinstance(answer, str), answer
    assert [word for word in (VALUE, "tapestry") if word in json.dumps(answer)] == []


async def latest(bridge, domain, item_id):
    about = {"domain": domain, "item_id": item_id}
    runs = await bridge.ask(command={"type": "trace/list", **about})
    assert_silent(runs)
    return await bridge.ask(command={"type": "trace/get", "run_id": runs[-1]["run_id"], **about})


async def plan(bridge, kind, ref, config):
    text = config if isinstance(config, str | None) else yaml.safe_dump(config)
    return await bridge.plan(kind=kind, ref=ref, text=text, new_id="fresh_id_1")


async def test_mirrors_and_copies_are_hidden_too(hass, house):
    mirrors = {"sensor.mirror", "sensor.echo", "sensor.latest", "input_text.copy", "input_text.second_copy"}
    assert {hass.states.get(entity_id).state for entity_id in mirrors} == {VALUE}
    states = await house.ask(command={"type": "get_states"})
    assert_silent(states)
    shown = {state["entity_id"] for state in states}
    assert shown >= {"sensor.open", "input_text.plain", "input_boolean.beacon", "automation.watch", "scene.night"}
    assert "group.both" not in shown


async def test_a_helper_that_is_computed_from_one_is_hidden(hass, house):
    options = {"name": "Over", "entity_id": "sensor.mirror", "upper": 1, "hysteresis": 0}
    flow = await hass.config_entries.flow.async_init("threshold", context={"source": "user"})
    entry = (await hass.config_entries.flow.async_configure(flow["flow_id"], options))["result"]
    await hass.async_block_till_done()
    assert hass.states.get("binary_sensor.over")
    assert "binary_sensor.over" not in json.dumps(await house.ask(command={"type": "get_states"}))
    await hass.config_entries.async_remove(entry.entry_id)


async def test_a_person_follows_their_tracker_and_zones_follow_the_person(hass, house):
    added = {"person.kim": {"device_trackers": [SAFE]}, "zone.work": {}}
    for entity_id, attributes in added.items():
        hass.states.async_set(entity_id, VALUE, attributes)
    states = await house.ask(command={"type": "get_states"})
    for entity_id in added:
        hass.states.async_remove(entity_id)
    assert_silent(states)


async def test_yaml_gives_no_hidden_item_and_no_value_but_names_the_entity(house):
    pages = {kind: await house.operate("yaml_list", kind=kind, offset=0) for kind in HOUSE if kind != "group"}
    assert_silent(pages)
    items = {item["ref"]: item["text"] for page in pages.values() for item in page["items"]}
    assert items.keys().isdisjoint({"vault", "cellar", "den", "safe"})
    assert "input_text.safe:\n    state: [redacted]\n" in items["night"]
    assert SAFE in items["watch"]
    assert pages["automation"]["total"] == len(HOUSE["automation"]) - 1
    assert_silent(await house.ask(command={"type": "automation/config", "entity_id": "automation.reset"}))
    actions = await house.ask(command={"type": "get_services"})
    assert ("cellar" in actions["script"], "harmless" in actions["script"]) == (False, True)


async def test_a_hidden_item_is_no_reference(house):
    found = await house.operate("entity_mentions", entity_ids=["input_text.plain"])
    assert found == {"entries": [], "lines": [], "in_hidden": ["input_text.plain"]}


async def test_traces_keep_their_course_and_lose_the_values(house):
    for domain, item_id in (("automation", "listen"), ("script", "tell"), ("script", "keep")):
        assert_silent(await latest(house, domain, item_id))
    watch, check, other = [await latest(house, "automation", name) for name in ("watch", "check", "other")]
    assert_silent([watch, check])
    assert watch["trace"]["action/1"][0]["result"]["params"]["service"] == "turn_on"
    assert (watch["error"], watch["trigger"]) == ("[hidden]", "[hidden]")
    assert set(check["trace"]["condition/0/entity_id/0"][0]["result"].values()) == {"[hidden]"}
    assert_silent(await latest(house, "automation", "mixed"))
    porch = await latest(house, "automation", "porch")
    assert_silent(porch)
    assert porch["trace"]["trigger/0"][0]["changed_variables"]["trigger"]["to_state"]["state"] == "on"
    assert other["trace"]["action/0"][0]["changed_variables"]["n"] == 42
    runs = await house.ask(command={"type": "trace/list", "domain": "automation"})
    assert_silent(runs)
    errors = {run["item_id"]: run.get("error") for run in runs}
    assert ("vault" in errors, "nothing.here" in errors["other"]) == (False, True)


async def test_logs_and_repairs_quote_nothing_hidden(hass, house, admin):
    log = {"type": "system_log/list"}
    real = json.dumps(await (await admin.socket()).command(log["type"]))
    assert (f"Now {VALUE}" in real, "tapestry" in real) == (True, True)
    entries = await house.ask(command=log)
    assert_silent(entries)
    assert "nothing.here" in json.dumps(entries)
    issues = await house.ask(command={"type": "repairs/list_issues"})
    assert "tapestry" in str(ir.async_get(hass).issues)
    assert_silent(issues)
    assert "nothing.here" in json.dumps(issues)
    assert_silent(await house.ask(command={"type": "config_entries/get"}))


@pytest.mark.parametrize(
    "command",
    [
        action("script.cellar"),
        action("script.peek", return_response=True),
        action("script.outer"),
        action("script.careless"),
        action("script.turn_on", target={"entity_id": "script.peek"}),
        action("homeassistant.toggle", target={"entity_id": "script.peek"}),
        action("automation.trigger", target={"entity_id": "automation.reset"}),
        action("script.harmless", service_data={"words": "{{ states.input_text | list }}"}),
    ],
)
async def test_codex_runs_nothing_that_uses_one(house, command):
    assert await house.ask(command=command) == "hidden_entity"


async def test_other_scripts_run_and_give_no_hidden_value(house):
    assert "context" in await house.ask(command=action("script.harmless"))
    guess = action("script.guess", service_data={"which": "safe"}, return_response=True)
    assert (await house.ask(command=guess))["response"] == "[hidden]"
    assert_silent(await latest(house, "script", "guess"))


async def test_what_only_checks_one_may_run(hass, house):
    assert "context" in await house.ask(command=action("script.careful"))
    assert hass.states.get("input_boolean.beacon").state == "on"
    assert_silent(await latest(house, "script", "careful"))
    assert "context" in await house.ask(command=action("automation.trigger", target={"entity_id": "automation.check"}))


async def test_assist_is_not_asked_about_one(hass, house):
    async_expose_entity(hass, "conversation", SAFE, True)
    answer = await house.ask(command=action("conversation.process", service_data={"text": "What is the safe?"}))
    async_expose_entity(hass, "conversation", SAFE, False)
    assert answer == "hidden_entity"


async def test_no_proposal_reads_one(hass, house):
    area = ar.async_get(hass).async_get_or_create("Strongroom")
    er.async_get(hass).async_update_entity(SAFE, area_id=area.id)
    templates = (
        READ,
        "{{ states['input_text']['safe'] }}",
        "{{ states('input_' ~ 'text.safe') }}",
        "{{ states.input_text | list }}",
        "{{ states | list }}",
        "{% set read = states %}{{ read('a') }}",
        "{% set states = states %}{{ states.a.b }}",
        "{% set ask = state_attr %}{{ ask(a, 'b') }}",
        "{{ area_entities('Strongroom') | map('states') | list }}",
        "{% for each in label_entities('x') %}{{ each | states }}{% endfor %}",
        "{% from 'm.jinja' import read %}{{ read() }}",
        "{{ states('sensor.echo') }}",
    )
    steps = [[store("input_text.plain", template)] for template in templates]
    steps += [
        [{"variables": {"name": "{{ 'input_text.' ~ 'safe' }}"}}, store("input_text.plain", "{{ states(name) }}")],
        [{"action": "script.peek"}],
        [{"wait_for_trigger": [{"trigger": "event", "event_type": "state_changed"}]}],
        [{"action": "input_text.set_value", "target": {"area_id": area.id}, "data": {"value": "a"}}],
    ]
    for sequence in steps:
        assert await plan(house, "script", None, {"sequence": sequence}) == "hidden_entity", sequence
    helper = {"template_type": "sensor", "name": "Leak", "state": READ}
    assert await house.operate("helper_check", domain="template", config=helper) == "hidden_entity"

    allowed = (
        "{{ states.input_boolean | list }} {{ states('light.' ~ room) }} {{ states(trigger.entity_id) }}",
        "{% for each in ['light.a', 'light.b'] | sort %}{{ states(each) }}{% endfor %}",
        "{{ broken",
    )
    for template in allowed:
        sequence = [store("input_text.plain", template), {**LAMP_ON, "target": {"area_id": area.id}}]
        assert "sealed" in await plan(house, "script", None, {"sequence": sequence}), template
    er.async_get(hass).async_update_entity(SAFE, area_id=None)


async def test_a_hidden_item_cannot_be_edited_and_a_user_only_around_what_is_hidden(hass, house):
    for kind, ref in (("automation", "vault"), ("script", "cellar"), ("scene", "den"), ("input_text", "safe")):
        for text in (None, "name: Mine"):
            assert await plan(house, kind, ref, text) == "hidden_entity"
    pages = [await house.operate("yaml_list", kind=kind, offset=0) for kind in ("automation", "scene")]
    texts = {item["ref"]: item["text"] for page in pages for item in page["items"]}
    assert await plan(house, "automation", "watch", None) == "hidden_entity"
    assert await plan(house, "automation", "watch", texts["watch"].replace(".copy", ".plain")) == "hidden_entity"
    assert await plan(house, "scene", "night", texts["night"].replace(SAFE, "input_text.plain")) == "hidden_entity"
    assert_silent(await plan(house, "automation", "reset", texts["reset"].replace("turn_on", "toggle")))

    edit = await plan(house, "scene", "night", texts["night"].replace("'off'", "'on'"))
    assert_silent(edit)
    await house.write(edit)
    saved = yaml.safe_load(await asyncio.to_thread(Path(hass.config.path("configuration.yaml")).read_text))
    assert saved["scene"][0]["entities"] == {SAFE: {"state": VALUE}, "input_boolean.beacon": "on"}


@pytest.mark.parametrize(
    ("template", "is_allowed"),
    [
        ("{{ now().hour }} {{ states('input_boolean.beacon') | upper }}", True),
        ("{% set lamp = states('input_boolean.beacon') %}{{ lamp }}", True),
        ("{{ words }}", False),
        ("{{ words.upper() }}", False),
        ("{{ trigger.to_state.state }}", False),
        ("{% set words = words %}{{ words }}", False),
        ("{% if false %}{% set words = 1 %}{% endif %}{{ words }}", False),
        ("{{ broken", False),
        (READ, False),
    ],
)
async def test_a_user_may_gain_a_template_that_cannot_get_the_value(house, template, is_allowed):
    edited = deepcopy(HOUSE["automation"][1])
    edited["actions"].append(store("input_text.plain", template))
    answer = await plan(house, "automation", "watch", edited)
    assert "sealed" in answer if is_allowed else answer == "hidden_entity"


async def test_a_password_field_alone_forbids_only_proposals_that_seek_it(hass, bridge, configure):
    await add_entry(hass, bridge.url, bridge.token, {"access": "change"})
    await until(lambda: bridge.home)
    await configure(input_text={"wifi": {"mode": "password"}}, script={})
    unavailable = "{{ states | selectattr('state', 'eq', 'unavailable') | list | count }}"
    assert "sealed" in await plan(bridge, "script", None, {"sequence": [store("input_text.plain", unavailable)]})
    for template in ("{{ states('input_text.wifi') }}", "{{ states.input_text | list }}"):
        answer = await plan(bridge, "script", None, {"sequence": [store("input_text.plain", template)]})
        assert answer == "hidden_entity"


async def test_a_long_chain_is_followed_to_its_end(hass, house, configure):
    links = [f"{{{{ states('sensor.link_{number}') }}}}" for number in range(50)]
    sensors = [{"name": f"Link {number}", "state": state} for number, state in enumerate([READ, *links])]
    await configure(**HOUSE | {"template": [*HOUSE["template"], *({"sensor": [each]} for each in sensors)]})
    await until(lambda: hass.states.get("sensor.link_50"))
    assert "sensor.link_" not in json.dumps(await house.ask(command={"type": "get_states"}))


async def test_a_neighbour_in_a_block_is_judged_by_what_it_reads_itself(hass, house, configure):
    sensors = [{"name": "Taker", "state": "{{ word }}"}]
    pair = [{"name": "Left", "state": READ}, {"name": "Right", "state": "{{ 1 }}"}]
    blocks = [{"variables": {"word": READ}, "sensor": sensors}, {"sensor": pair}]
    await configure(**HOUSE | {"template": [*HOUSE["template"], *blocks]})
    await until(lambda: hass.states.get("sensor.right") and hass.states.get("sensor.taker"))
    shown = {state["entity_id"] for state in await house.ask(command={"type": "get_states"})}
    assert shown & {"sensor.left", "sensor.right", "sensor.taker"} == {"sensor.right"}


async def test_a_template_cannot_print_one_whole(house):
    for template in ("{{ states.input_text.safe }}", "{{ states['input_text']['sa' ~ 'fe'] | string | reverse }}"):
        assert await house.operate("render_template", template=template, variables={}) == "hidden_entity"


async def test_the_logbook_says_nothing_that_a_hidden_item_wrote(hass, house):
    """This core has no recorder. `test/home/hiding.test.ts` reads a real logbook."""
    answers, spread = (
        import_module(f"custom_components.{DOMAIN}.home.hiding.{name}") for name in ("answers", "spread")
    )
    hiding = await spread.hiding_of(hass, HIDDEN_LABEL)
    lamp = {"entity_id": "input_boolean.beacon", "state": "on"}
    run = {"domain": "automation", "entity_id": "automation.watch", "context_id": "1"}
    rows = [
        {"name": "Note", "message": VALUE, "context_entity_id": "automation.watch"},
        {"name": "Vault", "message": "tapestry"},
        run | {"message": f"triggered by {SAFE} entering Work", "source": f"{SAFE} entering Work"},
        lamp | {"context_entity_id": "automation.watch", "context_source": f"state of {SAFE}"},
        lamp | {"context_domain": "script", "context_service": "cellar"},
    ]
    assert answers.screen_answer(hiding, "logbook/get_events", rows) == [
        run | {"message": "triggered", "source": None},
        lamp | {"context_entity_id": "automation.watch", "context_source": None, "context_message": None},
        lamp,
    ]
    assert answers.screen_lines(hiding, f"Started\npublish 'bridge/Nook' {VALUE}") == "Started\n[hidden]"
