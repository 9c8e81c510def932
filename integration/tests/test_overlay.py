"""What a proposal's files would do to the home's items."""

import asyncio
import json
import shutil
from pathlib import Path

import homeassistant.components
import pytest
from support import HIDDEN_LABEL, hide
from yaml_home import FORMS, Home

from codex_bridge.home.files.plan import Request
from codex_bridge.home.files.validation import judge
from codex_bridge.home.hiding.spread import hiding_of
from codex_bridge.home.operations import HomeCall, Overlay
from codex_bridge.home.overlay.effects import EFFECTS
from codex_bridge.home.redaction import Redactor
from codex_bridge.home.screen import Screen

PACKAGES = "homeassistant:\n  packages: !include_dir_named packages\n"
RING = "blueprints/automation/ring.yaml"
LAMP = """blueprint: {name: Lamp, domain: automation, input: {lamp: {}, wait: {default: 1}}}
triggers: [{trigger: event, event_type: ring}]
actions: [{action: light.turn_on, target: {entity_id: !input lamp}}]
"""
USER = "{id: front, alias: Front, use_blueprint: {path: ./ring.yaml, input: {lamp: light.porch}}}"
PLAIN = "{alias: Plain, triggers: [], actions: []}"
SHIPPED = Path(homeassistant.components.__file__).parent


@pytest.fixture
def folder(hass):
    root = Path(hass.config.config_dir)
    yield Home(root, {"configuration.yaml": PACKAGES})
    for name in ("packages", "blueprints", "custom_templates", "parts"):
        shutil.rmtree(root / name, ignore_errors=True)


async def call_with(hass, files):
    for store in hass.data.get("blueprint", {}).values():
        await store.async_reset_cache()
    hiding = await hiding_of(hass, HIDDEN_LABEL)
    return HomeCall(hass, None, None, Screen(Redactor(["known-value"]), hiding.ids, hiding), Overlay(files))


@pytest.fixture
def survey(hass, folder):
    async def survey(before, after):
        for name, text in before.items():
            await asyncio.to_thread(folder.put, name, text)
        return await EFFECTS.handler(await call_with(hass, after), {})

    return survey


def outline(answer):
    assert answer["refusals"] == []
    return [
        (each["kind"], each["before"] is not None, each["after"] is not None, each["cause"])
        for each in answer["effects"]
    ]


@pytest.mark.parametrize(
    ("main", "part"),
    [
        ("automation: !include parts/a.yaml", f"- {PLAIN}"),
        ("automation more: !include_dir_list parts", PLAIN),
        ("automation: !include_dir_merge_list parts/", f"- {PLAIN}"),
        ("homeassistant: {packages: !include_dir_named parts}", f"<<: {{automation: {PLAIN}}}"),
        ("homeassistant: {packages: !include_dir_merge_named parts}", f"one: {{x: &a [{PLAIN}], automation: *a}}"),
    ],
)
@pytest.mark.parametrize("form", ["plain", "all"])
async def test_an_item_is_found_however_it_comes_in(survey, main, part, form):
    answer = await survey({"configuration.yaml": main}, {"parts/a.yaml": FORMS[form](f"{part}\n")})
    assert outline(answer) == [("automation", False, True, "parts/a.yaml")]


async def test_what_only_moves_or_is_reformatted_is_no_effect(survey):
    before = {"packages/a.yaml": f"automation: [{PLAIN}]\nscript: {{one: {{sequence: []}}}}"}
    moved = "script:\n  one:\n    sequence: []  # Nothing\nautomation b: !include ../parts/b.yaml"
    assert (
        outline(await survey(before, {"packages/a.yaml": None, "packages/b.yaml": moved, "parts/b.yaml": PLAIN})) == []
    )


async def test_edits_are_paired_and_put_down_to_their_file(survey):
    block = "template: [{triggers: [{trigger: event, event_type: %s}], sensor: [{name: A, state: '1'}]}]\n"
    before = {
        "packages/a.yaml": "script: {one: {sequence: !include ../parts/steps.yaml}}",
        "packages/b.yaml": block % "old" + "scene: [{platform: homeassistant, states: [{name: S, entities: {}}]}]",
        "parts/steps.yaml": "[]",
    }
    after = {"packages/b.yaml": block % "new" + "input_boolean: {guests: }", "parts/steps.yaml": "- delay: 1"}
    assert sorted(outline(await survey(before, after))) == [
        ("input_boolean", False, True, "packages/b.yaml"),
        ("scene", True, False, "packages/b.yaml"),
        ("script", True, True, "parts/steps.yaml"),
        ("template", True, True, "packages/b.yaml"),
    ]


async def test_secrets_stay_masked_and_are_never_included(survey):
    data = "{password: hunter2222, text: known-value, all: !include ../secrets.yaml, loop: !include a.yaml}"
    item = "script: {one: {sequence: [{action: a.b, data: %s}]}}"
    answer = await survey(
        {"secrets.yaml": "pin: marzipan", "packages/a.yaml": item % data}, {"packages/a.yaml": "a: ["}
    )
    [effect] = answer["effects"]
    assert effect["before"]["sequence"][0]["action"] == "a.b"
    assert not any(secret in json.dumps(answer) for secret in ("hunter2222", "known-value", "marzipan"))


async def test_an_objection_quotes_no_password(survey):
    text = LAMP.replace("name: Lamp", "name: Lamp, odd: {password: marzipan77}").replace(
        "lamp: {}", "lamp: [{password: marzipan77}]"
    )
    [refusal] = (await survey({}, {RING: text}))["refusals"]
    assert "odd" in refusal["message"]
    assert "marzipan" not in refusal["message"]


async def test_only_a_sealed_file_is_laid_over_the_home(bridge, home, folder):
    [edit] = await bridge.operate("files_plan", files=[{"path": RING, "text": LAMP}])
    items = [{"kind": "automation", "use_blueprint": {"path": "ring.yaml", "input": {"lamp": "light.hall"}}}]

    async def expanded(sealed, side):
        return await bridge.operate("blueprints_expand", items=items, overlay=[{"sealed": sealed, "side": side}])

    [found] = await expanded(edit["sealed"], "after")
    assert found["config"]["actions"][0]["target"] == {"entity_id": "light.hall"}
    assert await expanded(edit["sealed"], "before") == [None]
    assert await expanded("forged", "after") == "stale"


async def test_new_entities_of_other_integrations_are_named(survey):
    text = "group: {visitors: {}}\nsensor: [{platform: statistics, name: Mean Café}]"
    assert (await survey({}, {"packages/a.yaml": text}))["names"] == ["mean_cafe", "visitors"]


@pytest.mark.parametrize(
    ("text", "is_altered", "objection"),
    [
        (LAMP.replace("turn_on", "turn_off"), True, None),
        (LAMP.replace("name: Lamp", "name: Light"), False, None),
        (LAMP.replace("{default: 1}", "{}"), True, "Missing input wait"),
        (LAMP.replace("trigger: event", "trigger: nonsense"), True, "nonsense"),
        (None, True, "would be deleted"),
    ],
)
async def test_the_users_of_a_blueprint_are_judged_with_it(hass, survey, text, is_altered, objection):
    [effect] = (await survey({RING: LAMP, "packages/a.yaml": f"automation: {USER}"}, {RING: text}))["effects"]
    assert (effect["id"], effect["through"], effect["is_altered"]) == ("front", RING, is_altered)
    assert objection in effect["objection"] if objection else effect["objection"] is None
    assert list(hass.data["blueprint"]["automation"]._blueprints) == ["./ring.yaml"]


async def test_a_user_that_was_broken_already_does_not_stop_an_edit(survey):
    before = {RING: LAMP, "packages/a.yaml": f"automation: {USER.replace('lamp:', 'lump:')}"}
    [effect] = (await survey(before, {RING: LAMP + "mode: queued"}))["effects"]
    assert effect["objection"] is None


@pytest.mark.parametrize(
    ("file", "text", "reason"),
    [
        (RING, LAMP.replace("lamp: {}, ", ""), "Missing input definition for lamp"),
        (RING, LAMP.replace("automation", "script"), "incorrect blueprint type"),
        (RING, LAMP.replace("name: Lamp", "name: L, homeassistant: {min_version: 2999.1.0}"), "Requires at least"),
        (RING, "a: [", "Failed to load"),
        (RING, "", "Invalid blueprint"),
        ("custom_templates/a.jinja", "{% macro a() %}", "endmacro"),
    ],
)
async def test_a_blueprint_or_macro_that_would_not_load_is_refused(survey, file, text, reason):
    [refusal] = (await survey({}, {file: text}))["refusals"]
    assert reason in refusal["message"]


@pytest.mark.parametrize("path", sorted(SHIPPED.glob("*/blueprints/*.yaml")), ids=lambda path: path.name)
async def test_a_shipped_blueprint_is_accepted(survey, path):
    file = f"blueprints/{path.parts[-3]}/copy.yaml"
    answer = await survey({}, {file: await asyncio.to_thread(path.read_text)})
    assert (answer["refusals"], [each["file"] for each in answer["contents"]]) == ([], [file])


async def test_a_macro_reaches_those_that_import_it_through_another(survey):
    before = {
        "custom_templates/outer.jinja": "{% from 'inner.jinja' import one %}",
        "custom_templates/inner.jinja": "{% macro one() %}1{% endmacro %}",
        "packages/a.yaml": """template: [{sensor: [{state: "{% import 'outer.jinja' as o %}"}, {state: '1'}]}]""",
    }
    answer = await survey(before, {"custom_templates/inner.jinja": "{% macro one() %}2{% endmacro %}"})
    assert outline(answer) == [("template", True, True, "custom_templates/inner.jinja")]


async def test_a_taken_id_is_told(survey):
    item = "automation: {id: one, alias: %s, triggers: [], actions: []}"
    [effect] = (await survey({"packages/a.yaml": item % "A"}, {"packages/b.yaml": item % "B"}))["effects"]
    assert effect["is_id_taken"]


async def test_what_is_hidden_cannot_be_reached_through_a_file(hass, configure, survey, folder):
    await asyncio.to_thread(folder.put, RING, LAMP)
    user = {"id": "vault", "alias": "Vault", "use_blueprint": {"path": "ring.yaml", "input": {"lamp": "light.porch"}}}
    macro = {"sensor": {"name": "M", "unique_id": "m", "state": "{% import 'm.jinja' as m %}1"}}
    await configure(automation=[user], input_boolean={"safe": {}}, template=[macro])
    for entity_id in ("automation.vault", "input_boolean.safe"):
        hide(hass, entity_id)
    main = await asyncio.to_thread(folder.get, "configuration.yaml")
    reading = "script: {one: {sequence: [{action: a.b, data: {c: \"{{ states('input_boolean.safe') }}\"}}]}}\n"
    for after in (
        {RING: LAMP + "mode: queued"},
        {RING: None},
        {"configuration.yaml": main + reading},
        {"custom_templates/m.jinja": ""},
    ):
        answer = await survey({}, after)
        assert [each["code"] for each in answer["refusals"]] == ["hidden_entity"], after
        assert "vault" not in json.dumps(answer).lower()
    assert outline(await survey({}, {RING: f"# A comment\n{LAMP}"})) == []

    # The item names nothing hidden by itself.
    spy = "blueprint: {name: Spy, domain: script}\nsequence: [{action: a.b, entity_id: input_boolean.safe}]"
    await asyncio.to_thread(folder.put, "configuration.yaml", f"{main}script:\n")
    call = await call_with(hass, {"blueprints/script/spy.yaml": spy})
    [plan] = await asyncio.to_thread(
        folder.files.draft, call.screen, [Request("script", "use_blueprint: {path: spy.yaml}", "fresh_id_1")]
    )
    assert (await judge(call, plan)).code == "hidden_entity"


async def test_an_item_dials_no_address_through_a_blueprint_that_is_there(hass, folder):
    picture = "blueprint: {name: Picture, domain: template, input: {at: {}}}\nimage: {url: !input at}\n"
    await asyncio.to_thread(folder.put, "blueprints/template/picture.yaml", picture)
    await asyncio.to_thread(folder.put, "configuration.yaml", f"{PACKAGES}template:\n")
    call = await call_with(hass, {})
    user = "name: A\nuse_blueprint: {path: picture.yaml, input: {at: 'https://example.com/a'}}"
    [plan] = await asyncio.to_thread(folder.files.draft, call.screen, [Request("template", user, "fresh_id_1")])
    assert (await judge(call, plan)).code == "config_dials_out"


@pytest.mark.parametrize(
    ("was", "picture", "code"),
    [
        ("", "picture: 'https://example.com/{{ 1 }}'", "config_dials_out"),
        ("", "picture: '//example.com/a'", "config_dials_out"),
        ("", "picture: '{{ states(\"sensor.a\") }}'", "config_dials_out"),
        ("", "attributes: {entity_picture: 'https://example.com/a'}", "config_dials_out"),
        ("picture: 'https://example.com/a'", "picture: 'https://example.com/b'", "config_dials_out"),
        ("picture: 'https://example.com/a'", "picture: 'https://example.com/a'", None),
        ("", "attributes: '{{ dict(entity_picture=1) }}'", "config_dials_out"),
        ("", "picture: '/local/{{ 1 }}.png'", None),
    ],
)
async def test_an_item_gets_no_new_picture_from_another_site(hass, folder, was, picture, code):
    old = f"template:\n  - sensor:\n      - unique_id: a\n        state: '1'\n        {was}\n"
    await asyncio.to_thread(folder.put, "configuration.yaml", f"{PACKAGES}{old}")
    call = await call_with(hass, {})
    request = Request("template", f"unique_id: a\nstate: '2'\n{picture}", "fresh_id_1", ref="a")
    [plan] = await asyncio.to_thread(folder.files.draft, call.screen, [request])
    assert getattr(await judge(call, plan), "code", None) == code
