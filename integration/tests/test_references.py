"""What the index says that configuration names, asked for over the link."""

import asyncio
from pathlib import Path

import pytest
import yaml
from homeassistant.helpers import entity_registry as er
from homeassistant.setup import async_setup_component
from support import hide

from codex_bridge.home.references.configs import in_config

CERTAIN = ("trigger", "condition", "action", "template", "setting")
DEVICE, ENTRY = "a" * 32, "b" * 32
BLUEPRINT = """
blueprint:
  name: Ring
  domain: automation
  input: {button: {}, lamp: {default: light.none}, then: {default: []}, ring: {default: light.turn_on}}
variables: {button: !input button, password: open.sesame}
triggers: [{trigger: state, entity_id: !input button}]
conditions: "{{ is_state('binary_sensor.fixed', 'on') and has_value('sensor.private') }}"
actions: [{action: !input ring, target: {entity_id: !input lamp}}, {sequence: !input then}]
"""


@pytest.fixture
def references(bridge, home):
    async def references(config, kind="automation"):
        config = yaml.safe_load(config) if isinstance(config, str) else config
        return (await bridge.operate("references", subjects=[{"kind": kind, "config": config}]))[0]

    return references


def certain(found):
    return {
        each["id"] if each["kind"] == "entity" else f"{each['kind']}:{each['id']}"
        for each in found
        if each["role"] in CERTAIN and each["enabled"]
    }


async def check(references, cases, wrap=lambda given: given, kind="automation"):
    """One entry for a whole table, since adding it takes longer than all the rest."""
    found = {given: certain(await references(wrap(given), kind)) for given in cases}
    assert found == {given: set(ids.split()) for given, ids in cases.items()}


async def test_a_template_names_what_it_looks_up(references):
    cases = {
        "{{ is_state('person.ann', 'home') and states.sensor.lux.state | int < 5 }}": "person.ann sensor.lux",
        "{{ states.light['a'].state ~ states['light.b'] ~ states['light']['c'] ~ states['light'].d }}": (
            "light.a light.b light.c light.d"
        ),
        "{{ 'light.a' | states }} {{ 'light.b' is has_value }} {{ states('Custom.C') }}": "light.a light.b custom.c",
        "{{ ['light.a', 'light.b'] | select('is_state', 'on') | list }}": "light.a light.b",
        "{{ (['light.a'] + ['light.b']) | map('states') | list }}": "light.a light.b",
        "{{ expand('group.a', ['light.b']) }} {{ distance('52.3', '4.9', 'zone.c') }}": "group.a light.b zone.c",
        "{% set e = 'light.a' if x else 'light.b' %}{{ states(e) }}": "light.a light.b",
        "{% for e in ['light.a', 'light.b'] %}{{ states(e) }}{% endfor %}": "light.a light.b",
        "{% for e in {'light.a': 'fan.no'} %}{{ states(e) }}{% endfor %}": "light.a",
        "{% set m = {'x': {'lamp': 'light.a', 'do': 'light.toggle'}} %}{{ states(m[k].lamp) }}": "light.a",
        "{{ states({'x': 'light.a'}.get(k, 'light.b')) }} {{ states(['light.c', 'fan.no'][0]) }}": (
            "light.a light.b light.c"
        ),
        "{{ states(x | default('light.a')) }} {{ states(iif(x, 'light.b', y or 'light.c')) }}": (
            "light.a light.b light.c"
        ),
        "{{ trigger.entity_id == 'light.a' or trigger.entity_id in ['light.b'] }}": "light.a light.b",
        "{{ states.light | selectattr('entity_id', 'in', ['light.a']) | list }}": "light.a",
        "{{ area_entities('Hall') + floor_areas('up') + label_entities('x') }}": "area:Hall floor:up label:x",
        f"{{{{ device_attr('{DEVICE}', 'name') ~ area_name('light.a') ~ device_id('Lamp v1.b') }}}}": (
            f"device:{DEVICE} light.a"
        ),
        "{{ state_attr('light.a', 'humidifier.mode') }}": "light.a",
        "{% from 'date.jinja' import x %}{{ x() }}": "macros:date.jinja",
    }
    await check(references, cases, lambda template: {"conditions": template})


async def test_what_only_looks_like_an_id_in_a_template_is_not_certain(references):
    templates = [
        "{# {{ states('sensor.retired') }} #} {{ true }}",
        "{% raw %}{{ states('sensor.shown') }}{% endraw %}",
        "{{ trigger.entity_id.startswith('binary_sensor.hall') or 'light.liv' in trigger.entity_id }}",
        "{{ states.light | map(attribute='entity_id') | select('search', 'light.liv') | list }}",
        "{{ states.light | selectattr('entity_id', 'match', 'light.liv') | list }}",
        "{% set a = 'cover.open_cover' if true else 'cover.close_cover' %}{{ a != '' }}",
        "{{ states('sensor.room_' ~ name) }} {{ states('sensor.room' + n) }} {{ states.sensor[name] }}",
        "{% set e = 'sensor.room' %}{% set e = e ~ '_lux' %}{{ states(e) }}",
        "{% set e = 'sensor.room' %}{% macro m(e) %}{{ states(e) }}{% endmacro %}",
        "{{ states('sensor.room' | replace('room', x)) }}",
        "{% set a = b %}{% set b = a %}{{ states(a) }}",
        "{{ states('sensor.unclosed' }}",
        "{{ " + "(" * 500 + "'sensor.deep'" + ")" * 500 + " }}",
        "{{ states(" + " ~ ".join(["('a' if x else 'b')"] * 60) + ") }}",
    ]
    await check(references, dict.fromkeys(templates, ""), lambda template: {"conditions": template})


async def test_triggers_and_conditions_in_their_old_and_new_forms(references):
    cases = {
        "triggers: {platform: state, entity_id: 'light.a, Custom.B'}": "light.a custom.b",
        "trigger: [{triggers: [{trigger: time, at: [input_datetime.a, {entity_id: sensor.b}, '07:00']}]}]": (
            "input_datetime.a sensor.b"
        ),
        "triggers: [{trigger: numeric_state, entity_id: sensor.a, above: input_number.b}]": "sensor.a input_number.b",
        "triggers: [{trigger: zone, entity_id: person.a, zone: zone.b, event: enter}]": "person.a zone.b",
        "triggers: [{trigger: light.turned_on, target: {area_id: a, label_id: [b]}}]": "area:a label:b",
        f"triggers: [{{trigger: device, domain: light, device_id: {DEVICE}, entity_id: {ENTRY}}}]": (
            f"device:{DEVICE} {ENTRY}"
        ),
        "triggers: [{trigger: event, event_type: timer.finished, event_data: {entity_id: timer.a}}]": "timer.a",
        "triggers: [{trigger: event, event_type: x, event_data: {device_id: remote_1, action: open.door}}]": "",
        "triggers: [{trigger: sun, event: sunset, id: light.label}, {trigger: mqtt, topic: light.a}]": "",
        "triggers: [{trigger: state}, {trigger: state, entity_id: '[redacted]'}, 7]": "",
        "conditions: [{or: [{condition: state, entity_id: custom.a, state: x}, {condition: time, after: sensor.b}]}]": (
            "custom.a sensor.b"
        ),
        "conditions: {condition: not, conditions: [{condition: light.is_on, target: {floor_id: up}}]}": "floor:up",
    }
    await check(references, cases)


async def test_steps(references):
    on, at = "action: light.turn_on", "action:light.turn_on"
    cases = {
        "{service: Light.Turn_On, entity_id: 'light.a, Light.B'}": f"{at} light.a light.b",
        f"{{{on}, target: {{area_id: old, device_id: light.a}}}}": f"{at} area:old device:light.a",
        f"{{{on}, data: {{area_id: old, entity_id: all}}}}": f"{at} area:old",
        f"{{{on}, target: {{entity_id: '{{% if x %}} light.a {{% elif y %}}light.b, light.c{{% endif %}}'}}}}": (
            f"{at} light.a light.b light.c"
        ),
        f"""{{{on}, target: {{area_id: "{{{{ 'a' if x else y }}}}", entity_id: 'light.{{{{ x }}}}'}}}}""": (
            f"{at} area:a"
        ),
        f"""{{{on}, target: {{entity_id: "{{% for e in ['light.a'] %}}{{{{ e }}}},{{% endfor %}}"}}}}""": (
            f"{at} light.a"
        ),
        """{action: "{{ 'cover.open_cover' if x else 'cover.stop' }}"}""": "action:cover.open_cover action:cover.stop",
        """{action: "light.turn_{{ 'on' if x else 'off' }}"}""": "",
        "{action: script.mop, data: {area_id: 3rd, device_id: mine, action: open.door}}": "action:script.mop",
        "{action: scene.apply, data: {entities: {lock.door: locked}}}": "action:scene.apply lock.door",
        "{action: notify.a, data: {message: See light.b or example.com, image: camera.jpg}}": "action:notify.a",
        "{action: tts.speak, data: {media_player_entity_id: media_player.a}}": "action:tts.speak media_player.a",
        f"{{device_id: {DEVICE}, domain: light, type: toggle}}": f"device:{DEVICE}",
        "{choose: [{conditions: [], sequence: [{scene: scene.a}]}], default: [{scene: scene.b}]}": "scene.a scene.b",
        "{if: [], then: {parallel: [{wait_for_trigger: {trigger: state, entity_id: custom.a}}]}}": "custom.a",
        f"{{repeat: {{for_each: [light.a], sequence: [{{{on}, entity_id: '{{{{ repeat.item }}}}'}}]}}}}": (
            f"{at} light.a"
        ),
        f"{{enabled: false, sequence: [{{{on}, entity_id: light.old}}]}}": "",
        """{alias: "Was {{ states('sensor.old') }}", delay: 1}""": "",
    }
    await check(references, cases, lambda step: f"actions: [{step}]")


async def test_a_variable_is_what_it_is_used_as(references):
    cases = {
        "{variables: {todo: lock.lock}, actions: [{action: '{{ todo }}'}]}": "action:lock.lock",
        "{variables: {a: {b: light.a}, c: '{{ a.b }}'}, conditions: '{{ states(c) }}'}": "light.a",
        """{variables: {a: "{{ ['light.a'] }}"}, conditions: '{{ states(a | first) }}'}""": "light.a",
        "{variables: {a: '{{ a }}', b: '{{', entity: light.unused}, conditions: '{{ states(a) ~ states(b) }}'}": "",
        "{variables: {a: light.none}, actions: [{variables: {a: '{{ b }}'}}, {delay: '{{ states(a) }}'}]}": "",
        "{fields: {speaker: {example: media_player.yours}}, sequence: []}": "",
    }
    await check(references, cases)


def test_an_id_that_is_handed_to_a_script_is_passed():
    data = {"variables": {"lamps": ["light.a"], "tag": "light.b", "picture": "camera.jpg", "say": "See light.c"}}
    steps = [{"action": "script.turn_on", "data": data}, {"action": "notify.a", "data": {"lamp": "light.d"}}]
    found = in_config("script", {"sequence": steps})
    assert [each.id for each in found if each.role == "passed"] == ["light.a"]


async def test_scenes_template_entities_helpers_and_cards(references):
    await check(references, {"{id: a.b, entities: {light.a: {state: 'on'}}}": "light.a"}, kind="scene")
    switch = "switch: [{unique_id: switch.a, state: '{{ states.light.a }}', turn_on: [{action: script.b}]}]"
    await check(references, {switch: "light.a action:script.b"}, kind="template")
    await check(references, {"{name: sensor.no, source: sensor.a}": "sensor.a"}, kind="helper")
    cards = {
        "entities: [light.a, {entity: light.b, tap_action: {action: perform-action, perform_action: script.c}}]": (
            "light.a light.b action:script.c"
        ),
        "{entity: this.entity_id, filter: {entity_id: 'light.*'}, image: image.png}": "",
    }
    await check(references, cards, kind="dashboard")


async def test_what_is_not_certain_has_its_role(references):
    found = await references(
        """
        variables: {room: hall}
        conditions: "{{ states('light.' ~ room) and x.startswith('light.liv') }} see sensor.a"
        actions:
          - {action: group.set, data: {object_id: for_now}}
          - {action: scene.create, data: {scene_id: "before_{{ room }}"}}
        """
    )
    assert {each["id"]: each["role"] for each in found if each["kind"] == "entity"} == {
        "light.hall": "computed",
        "light.liv": "pattern",
        "sensor.a": "mention",
        "group.for_now": "made",
        "scene.before_hall": "made",
    }


async def test_a_part_that_ids_are_picked_by_is_a_fragment(references):
    cases = {
        "states | selectattr('object_id', 'eq', 'bedroom')": "*.bedroom",
        "states.light | list | rejectattr('object_id', 'in', ['a', 'b'])": "light.a light.b",
        "states.light | selectattr('entity_id', 'search', 'bed')": "light.*bed*",
        "states | selectattr('entity_id', 'search', '_(door|window)$')": "*_door *_window",
        "states | selectattr('object_id', 'match', 'beds?_[0-9]+_lamp')": "*.bed*_*_lamp*",
        "states | selectattr('entity_id', 'search', '^light.*bed')": "light*bed*",
        "states['light'] | map(attribute='object_id') | select('eq', 'a')": "light.a",
        "area_entities('hall') | reject('contains', 'lamp')": "*lamp*",
        "s.object_id == 'a' or 'b' != s.object_id or s.object_id in ('c',)": "*.a *.b *.c",
        "'bed' in trigger.entity_id or s.entity_id is search('cot')": "*bed* *cot*",
        "s.object_id.startswith('bed') or s.entity_id.endswith('room')": "*.bed* *room",
        "s.entity_id.split('.')[1] == 'a' or s.entity_id.split('.')[0] == 'light'": "*.a",
        "states | selectattr('state', 'eq', 'on') | selectattr('name', 'search', 'bed')": "",
        "s.entity_id == 'light.a' or s.entity_id.startswith('light.b') or s.object_id == unknown": "",
    }
    for expression, expected in cases.items():
        found = await references({"conditions": f"{{{{ {expression} }}}}"})
        assert {each["id"] for each in found if each["kind"] == "fragment"} == set(expected.split()), expression


@pytest.fixture
async def write(hass):
    written = []

    async def write(name, text):
        written.append(path := Path(hass.config.path(name)))
        await asyncio.to_thread(path.parent.mkdir, parents=True, exist_ok=True)
        await asyncio.to_thread(path.write_text, text)

    yield write
    for path in written:
        await asyncio.to_thread(path.unlink, missing_ok=True)


@pytest.fixture
def private(hass):
    entry = er.async_get(hass).async_get_or_create("sensor", "test", "private", suggested_object_id="private")
    hide(hass, entry.entity_id)
    yield entry.entity_id
    er.async_get(hass).async_remove(entry.entity_id)


async def test_a_blueprint_is_filled_in_and_gives_away_nothing_hidden(hass, references, write, private):
    assert await async_setup_component(hass, "automation", {})
    await write("blueprints/automation/me/ring.yaml", BLUEPRINT)
    config = {"use_blueprint": {"path": "me/ring.yaml", "input": {"button": "event.a", "then": [{"scene": "scene.b"}]}}}
    expected = {"blueprint:me/ring.yaml", "event.a", "scene.b", "binary_sensor.fixed", "action:light.turn_on"}
    for _ in range(2):
        found = await references(config)
        assert certain(found) == expected
        assert not {private, "open.sesame"} & {each["id"] for each in found}
    gone = "use_blueprint: {path: gone.yaml, input: {entity: light.a}}"
    assert certain(await references(gone)) == {"blueprint:gone.yaml", "light.a"}


async def test_an_item_that_names_something_hidden_is_still_read(references, private):
    assert certain(await references({"triggers": {"trigger": "state", "entity_id": private}})) == {private}


async def test_macros_are_read_from_their_files(bridge, home, write, private):
    for name in ("hall", "bedroom"):
        macro = (
            f"{{% macro a() %}}{{{{ states.light['{name}'] ~ states('{private}') ~ 'open.sesame' }}}}{{% endmacro %}}"
        )
        await write("custom_templates/m.jinja", macro)
        [file] = await bridge.operate("macro_references")
        assert (file["file"], [each["id"] for each in file["references"]]) == (
            "custom_templates/m.jinja",
            [f"light.{name}"],
        )
    found = await bridge.operate("entity_mentions", entity_ids=["light.bedroom"])
    assert found["lines"] == [{"file": "custom_templates/m.jinja", "line": 1, "ids": ["light.bedroom"]}]


async def test_a_fragment_in_a_macro_crosses_only_if_an_open_entity_fits(hass, bridge, home, write, private):
    hass.states.async_set("light.attic", "on")
    hass.states.async_set(private, "on")
    await write("custom_templates/m.jinja", "{{ s.object_id in ['attic', 'private', 'sesame'] }}")
    [file] = await bridge.operate("macro_references")
    assert [each["id"] for each in file["references"]] == ["*.attic"]


async def test_a_call_of_a_script_is_a_mention_only_if_asked_for(bridge, home, write):
    await write("intents.yaml", 'action: script.wake\nentity_id: "\\nscript.wake"\n')
    for calls, lines in ((True, [1, 2]), (False, [2])):
        found = await bridge.operate("entity_mentions", entity_ids=["script.wake"], calls=calls)
        assert [each["line"] for each in found["lines"]] == lines
