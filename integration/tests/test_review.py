"""The facts that review asks for."""

import asyncio
from pathlib import Path

import probatio
import pytest
from homeassistant.helpers import area_registry as ar
from homeassistant.helpers import entity_registry as er
from homeassistant.setup import async_setup_component
from support import hide

BLUEPRINT = """blueprint: {name: Flip, domain: script, input: {what: {selector: {entity: }}, spare: {default: 1}}}
sequence: [{action: input_boolean.toggle, data: {entity_id: !input what, note: 7}}]
"""


@pytest.fixture
def facts(bridge, home):
    return lambda **asked: bridge.operate("review_facts", **{"uses": [], "templates": [], "domains": [], **asked})


@pytest.fixture
def use(facts):
    async def use(name, data=None, kind="action", **target):
        return (await facts(uses=[{"kind": kind, "name": name, "target": target, "data": data}]))["uses"][0]

    return use


@pytest.mark.parametrize(
    ("template", "readings"),
    [
        ("{{ is_state('light.A', ['x', 'y']) }}", [("equal", "light.a", None, ["x", "y"])]),
        ("{{ is_state_attr('a.b', 'c', 1) }}", [("equal", "a.b", "c", [1]), ("read", "a.b", "c", [])]),
        ("{% set s = 'a.b' | states %}{{ 3 < s }}", [("order", "a.b", None, [3])]),
        ("{% set s = states('a.b') %}{% set s = 1 %}{{ s == 3 }}", []),
        ("{{ states['a.b'].state | int }}", [("number", "a.b", None, [])]),
        ("{{ states.a.b.attributes.c }}{{ states.a.b.attributes.items() }}", [("read", "a.b", "c", [])]),
        ("{{ state_attr('a.b', 'c') is none }}", [("probe", "a.b", "c", [])]),
        ("{{ trigger.to_state.state not in ('x',) }}", [("equal", "trigger", None, ["x"])]),
        ("{% for trigger in [] %}{{ trigger.id == 'x' }}{% endfor %}", []),
        ("{{ trigger.id == 'x' }}", [("equal", "trigger", "id", ["x"]), ("read", "trigger", "id", [])]),
        ("{{ 'Hall' | area_entities }}", [("place", "area", None, ["Hall"])]),
        ("{# {{ is_state('a.b', 'x') }} #}{{ states('a.b') in 'xy' }}{{ is_state(which, 'x') }}", []),
        ("{{ is_state(", []),
    ],
)
async def test_what_a_template_does_with_states(facts, template, readings):
    [found] = (await facts(templates=[template]))["templates"]
    assert [tuple(each.values()) for each in found] == readings


async def test_a_domain_has_the_states_and_attributes_that_its_code_declares(hass, facts):
    assert await async_setup_component(hass, "cover", {})
    [cover] = (await facts(domains=["cover", "nonsense"]))["domains"]
    assert sorted(cover["states"]) == ["closed", "closing", "open", "opening"]
    assert {"current_position", "friendly_name"} <= set(cover["attributes"])
    assert {"device_class": "_", "attribute": None, "value": "open", "shown": "Open"} in cover["words"]


async def test_data_is_judged_by_the_schema_and_nothing_runs(hass, configure, use):
    await configure(input_number={"level": {"min": 0, "max": 9}})
    judged = await use("input_number.set_value", {"valeu": 3}, entity_id=["input_number.level"])
    assert {(*each["path"], each["is_extra"]) for each in judged["errors"]} == {("valeu", True), ("value", False)}
    assert (judged["domains"], judged["is_strict"], judged["fields"]) == (["input_number"], True, ["value"])
    assert (await use("input_number.set_value", {"value": 3}, entity_id=["input_number.level"]))["errors"] == []
    assert hass.states.get("input_number.level").state == "0.0"

    hass.services.async_register("odd", "one", print, probatio.Schema(lambda data: data["absent"]))
    assert (await use("odd.one", {}))["errors"] == []
    hass.services.async_remove("odd", "one")


async def test_an_entity_lacks_a_feature_only_while_it_is_there(hass, use):
    assert await async_setup_component(hass, "cover", {})
    for state, features, lacking in [("open", 3, ["cover.gate"]), ("open", 7, []), ("unavailable", 0, [])]:
        hass.states.async_set("cover.gate", state, {"supported_features": features})
        assert (await use("cover.set_cover_position", entity_id=["cover.gate"]))["lacking"] == lacking
    hass.states.async_remove("cover.gate")


async def test_what_a_target_reaches_is_told_unless_that_is_hidden(hass, configure, use):
    await configure(input_boolean={"attic": None}, script={"quiet": {"fields": {"word": {}}, "sequence": []}})
    attic = ar.async_get(hass).async_get_or_create("Attic").id
    er.async_get(hass).async_update_entity("input_boolean.attic", area_id=attic)
    assert not (await use("homeassistant.turn_on", area_id=[attic]))["reaches_nothing"]
    assert (await use("script.turn_on", area_id=[attic]))["reaches_nothing"]
    assert not (await use("script.turn_on", area_id=[attic, "{{ more }}"]))["reaches_nothing"]
    assert (await use("x.y", kind="trigger", floor_id=["roof"]))["places"] == [
        {"kind": "floor", "id": "roof", "is_missing": True}
    ]
    assert (await use("script.quiet"))["fields"] == ["word"]

    for entity_id in ("input_boolean.attic", "script.quiet"):
        hide(hass, entity_id)
    assert not (await use("script.turn_on", area_id=[attic]))["reaches_nothing"]
    assert (await use("script.turn_on", entity_id=["input_boolean.attic"]))["entities"] == []
    assert await use("script.quiet") == await use("script.absent")


async def test_a_blueprint_is_filled_in(hass, configure, bridge, home):
    await configure(script={})
    file = Path(hass.config.path("blueprints/script/flip.yaml"))
    await asyncio.to_thread(file.parent.mkdir, parents=True, exist_ok=True)
    await asyncio.to_thread(file.write_text, BLUEPRINT)
    sound = {"path": "flip.yaml", "input": {"what": "input_boolean.fan"}}
    asked = [("script", sound), ("script", {"path": "flip.yaml"}), ("script", {"path": "no.yaml"}), ("scene", sound)]
    items = [{"kind": kind, "use_blueprint": each} for kind, each in asked]
    filled, *others = await bridge.operate("blueprints_expand", items=items)
    assert filled["config"]["sequence"][0]["data"] == {"entity_id": "input_boolean.fan", "note": 7}
    assert [(each["name"], list(each["selector"])) for each in filled["inputs"]] == [
        ("what", ["entity"]),
        ("spare", []),
    ]
    assert others == [None] * 3
