"""Whole dashboards are swapped exactly and leave only masked, and the installed types of card are found."""

import asyncio
import json
from pathlib import Path

import pytest
from homeassistant.components import frontend
from homeassistant.components.lovelace.const import LOVELACE_DATA
from homeassistant.components.lovelace.dashboard import LovelaceYAML
from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers import entity_registry as er
from homeassistant.setup import async_setup_component
from support import hide

from codex_bridge.home.access import HomeRefusalError
from codex_bridge.home.dashboards.built_in import types_in
from codex_bridge.home.dashboards.guard import refuse_gains

CLOCK = {"type": "clock"}
CAMERA = {"type": "iframe", "url": "http://cam.local/?token=abcdef123456"}
LOGIN = {"type": "custom:nas-card", "password": "opensesame42"}
PRIVATE = {"type": "tile", "entity": "sensor.diary"}
TEXT = {"type": "markdown", "content": "{{ states.sensor.diary.state }} {{ states('sensor.diary') }}"}


def one_view(*cards, **view):
    return {"views": [{"cards": list(cards), **view}]}


@pytest.fixture
async def ask(hass, admin, home):
    """Home Assistant's own commands, as an administrator."""
    assert await async_setup_component(hass, "lovelace", {})
    hide(hass, er.async_get(hass).async_get_or_create("sensor", "test", "diary", suggested_object_id="diary").entity_id)
    socket = await admin.socket()

    async def ask(kind, **fields):
        return (await socket.command(kind, **fields)).get("result")

    yield ask
    for entry in await ask("lovelace/dashboards/list"):
        await ask("lovelace/dashboards/delete", dashboard_id=entry["id"])
    for entry in await ask("lovelace/resources/list"):
        await ask("lovelace/resources/delete", resource_id=entry["id"])
    await ask("lovelace/config/delete")
    await ask("frontend/set_system_data", key="core", value={})


async def picture(ask):
    entries = await ask("lovelace/dashboards/list")
    paths = [None, *(entry["url_path"] for entry in entries)]
    return {
        "entries": entries,
        "configs": [await ask("lovelace/config", url_path=path) for path in paths],
        "panels": await ask("get_panels"),
        "core": (await ask("frontend/get_system_data", key="core"))["value"] or {},
    }


async def wall(ask, config):
    settings = {"title": "Wall", "icon": "mdi:tablet", "require_admin": True, "show_in_sidebar": False}
    await ask("lovelace/dashboards/create", url_path="wall-tablet", **settings)
    await ask("lovelace/config/save", url_path="wall-tablet", config=config)


def plan(bridge, settings, config=None, kept=(), dashboard="wall-tablet"):
    moves = [{"from": source, "to": place} for source, place in kept]
    return bridge.operate("dashboard_plan", dashboard=dashboard, settings=settings, config=config, kept=moves)


def sealed(sides):
    return {name: side["sealed"] for name, side in sides.items()}


async def there_and_back(bridge, ask, sides):
    """Apply, undo and redo, each twice. Return the home as the change leaves it."""
    pictures = {"before": await picture(ask)}
    for to in ("after", "after", "before", "before", "after"):
        assert await bridge.operate("dashboard_swap", **sealed(sides), to=to) is None
        assert await bridge.operate("dashboard_state", **sealed(sides)) == to
        assert await picture(ask) == pictures.setdefault(to, await picture(ask))
    return pictures["after"]


async def test_a_new_dashboard_is_on_disk_at_once(hass, bridge, ask):
    after = await there_and_back(bridge, ask, await plan(bridge, {"title": "Wall"}, one_view(CLOCK)))
    assert after["configs"] == [None, one_view(CLOCK)]
    assert after["panels"]["wall-tablet"]["title"] == "Wall"
    assert "wall-tablet" in await asyncio.to_thread(Path(hass.config.path(".storage/lovelace_dashboards")).read_text)


async def test_a_deleted_default_comes_back_with_all_that_was_never_shown(bridge, ask):
    await wall(ask, one_view(CAMERA, LOGIN, PRIVATE, TEXT))
    await ask("frontend/set_system_data", key="core", value={"default_panel": "wall-tablet", "other": 1})
    sides = await plan(bridge, None)
    assert not any(secret in json.dumps(sides) for secret in ("abcdef123456", "opensesame42", "sensor.diary"))
    after = await there_and_back(bridge, ask, sides)
    assert (after["entries"], after["core"]) == ([], {"other": 1})


@pytest.mark.parametrize(("chosen", "expected"), [(None, "lovelace"), ("home", "lovelace"), ("energy", "energy")])
@pytest.mark.parametrize("saved", [None, one_view(PRIVATE)])
async def test_the_default_is_taken_over_unless_another_was_chosen(bridge, ask, chosen, expected, saved):
    await ask("frontend/set_system_data", key="core", value={"default_panel": chosen} if chosen else {})
    if saved:
        await ask("lovelace/config/save", config=saved)
    sides = await plan(bridge, {"title": "Overview"}, one_view(CLOCK), dashboard="lovelace")
    after = await there_and_back(bridge, ask, sides)
    assert after["configs"] == [one_view(CLOCK)] * 2
    assert (after["panels"]["lovelace"]["config"], after["core"]) == ({"mode": "storage"}, {"default_panel": expected})


async def test_settings_change_alone(bridge, ask):
    await wall(ask, one_view(CAMERA))
    assert await plan(bridge, {"title": "Wall"}) is None
    after = await there_and_back(bridge, ask, await plan(bridge, {"icon": None, "require_admin": False}))
    assert [(entry.get("icon"), entry["require_admin"]) for entry in after["entries"]] == [(None, False)]
    assert after["configs"][1] == one_view(CAMERA)


FIRST, SECOND = (["views", 0, "cards", index] for index in (0, 1))
BACKGROUND = ["views", 0, "background"]


async def test_masked_parts_are_kept(bridge, ask):
    await wall(ask, one_view(LOGIN, PRIVATE, background=CAMERA["url"]))
    kept = [(FIRST, SECOND), (SECOND, FIRST), (BACKGROUND, BACKGROUND)]
    after = await there_and_back(bridge, ask, await plan(bridge, {}, one_view(None, None), kept))
    assert after["configs"][1] == one_view(PRIVATE, LOGIN, background=CAMERA["url"])


@pytest.mark.parametrize(
    ("config", "kept", "code"),
    [
        (one_view({"type": "markdown"}), [([*FIRST, "password"], [*FIRST, "content"])], "invalid_change"),
        (one_view({"type": "custom:other-card"}), [([*FIRST, "password"], [*FIRST, "password"])], "invalid_change"),
        (one_view(None), [(SECOND, FIRST)], "invalid_change"),
        (one_view(LOGIN | {"password": "[redacted]"}), [], "invalid_change"),
        (one_view(PRIVATE), [], "hidden_entity"),
        (one_view(TEXT), [], "hidden_entity"),
        (one_view({"type": "markdown", "content": "word " * 430_000}), [], "too_large"),
    ],
)
async def test_a_secret_stays_in_its_card_and_no_mask_is_saved(bridge, ask, config, kept, code):
    await wall(ask, one_view(LOGIN))
    assert await plan(bridge, {}, config, kept) == code


async def test_a_text_is_read_and_written_without_what_is_hidden(bridge, ask):
    await wall(ask, one_view(TEXT))
    seen = await bridge.ask(command={"type": "lovelace/config", "url_path": "wall-tablet"})
    assert seen == one_view(TEXT | {"content": "{{ states.[hidden].state }} {{ states('[hidden]') }}"})
    assert (await bridge.operate("dashboard_read", dashboard="wall-tablet"))["shown"]["config"] == seen
    target = {"dashboard": "wall-tablet", "path": ["views"], "index": None, "twins": {"before": 0, "after": 0}}
    step = {"store": "dashboard", "target": target, "before": None, "after": {"cards": [TEXT]}}
    assert await bridge.operate("stored_state", **step) == "hidden_entity"


async def test_a_first_card_leaves_no_empty_list_behind(bridge, ask):
    await wall(ask, {"views": [{}]})
    place = {"dashboard": "wall-tablet", "path": ["views", 0, "cards"], "view": [None, None], "index": None}
    target = place | {"twins": {"before": 0, "after": 0}, "is_new_list": True}
    for to, config in (("after", one_view(CLOCK)), ("before", {"views": [{}]})):
        await bridge.operate("stored_swap", store="dashboard", target=target, before=None, after=CLOCK, to=to)
        assert await ask("lovelace/config", url_path="wall-tablet") == config


def custom(name, /, **settings):
    return {"type": f"custom:{name}", **settings}


def addition(card, **target):
    place = {"dashboard": "wall-tablet", "path": ["views", 0, "cards"], "view": [None, None], "index": None}
    target = place | {"twins": {"before": 0, "after": 0}} | target
    return {"store": "dashboard", "target": target, "before": None, "after": card}


SCRIPTED = custom("button-card", name="[[[ return 1 ]]]")


@pytest.mark.parametrize(
    ("card", "code"),
    [
        (SCRIPTED, "config_never"),
        (custom("apexcharts-card", series=[{"type": "line", "data_generator": "return run()"}]), "config_never"),
        (custom("config-template-card", variables={"name": "run()"}), "config_never"),
        (custom("flex-table-card", columns=[{"modify": "{{ location = x }}"}]), "config_never"),
        (custom("bubble-card", styles="`+run()+`"), "config_never"),
        (custom("button-card", name="<img src=x onerror=run()>"), "config_never"),
        (custom("html-template-card", content="{{ states('input_text.page') }}"), "config_never"),
        (custom("auto-entities", filter={"template": "{{ [dict(name='[' * 3)] }}"}), "config_never"),
        ({"type": "button", "tap_action": {"action": "fire-dom-event", "mod": {"code": "run()"}}}, "config_never"),
        ({"type": "iframe", "url": "java\tscript:run()"}, "config_never"),
        ({"type": "iframe", "url": "https://example.com"}, "config_dials_out"),
        ({"type": "markdown", "content": "![](//example.com/a.png)"}, "config_dials_out"),
        ({"type": "picture-entity", "state_image": {"url_path": "https://example.com"}}, "config_dials_out"),
        ({"type": "markdown", "content": "See [the forecast](https://example.com)"}, None),
        ({"type": "markdown", "content": "{% set online = 90 //60 %}{{ online }}"}, None),
        ({"type": "entities", "entities": [{"type": "weblink", "url": "https://example.com"}]}, None),
        (custom("mushroom-template-card", primary="{{ states('sun.sun') }}", name="Hall (top)"), None),
        (custom("mini-graph-card", line_color="var(--red)", card_mod={"style": "a { color: rgb(0,0,0) }"}), None),
    ],
)
async def test_a_new_card_brings_no_code_and_no_outside_address(bridge, ask, card, code):
    await wall(ask, one_view(CLOCK))
    whole = await plan(bridge, {}, one_view(card))
    assert whole == code if code else whole["after"]
    assert await bridge.operate("dashboard_vouch", **addition(card)) == code
    assert await bridge.operate("stored_swap", **addition(card), to="after") == code
    assert await ask("lovelace/config", url_path="wall-tablet") == one_view(CLOCK, *([] if code else [card]))


def test_with_leave_to_dial_out_a_card_still_names_its_host():
    refuse_gains({}, one_view({"type": "iframe", "url": "https://example.com"}), may_dial=True)
    with pytest.raises(HomeRefusalError) as refused:
        refuse_gains({}, one_view({"type": "markdown", "content": "![](https://{{ states('sun.sun') }}/a.png)"}), True)
    assert refused.value.code == "config_by_hand"


async def test_a_voucher_brings_back_only_what_the_dashboard_had(bridge, ask):
    await wall(ask, one_view(CLOCK, SCRIPTED))
    other = custom("button-card", name="[[[ return 2 ]]]")

    def removal(card, **target):
        return addition(None, **target) | {"before": card}

    assert await bridge.operate("dashboard_vouch", **removal(other)) == "config_never"
    voucher = await bridge.operate("dashboard_vouch", **removal(SCRIPTED))
    assert await bridge.operate("stored_swap", **removal(SCRIPTED), to="after") is None
    for step in (removal(SCRIPTED), removal(SCRIPTED, voucher="forged"), removal(other, voucher=voucher)):
        assert await bridge.operate("stored_swap", **step, to="before") == "config_never"
    assert await bridge.operate("stored_swap", **removal(SCRIPTED, voucher=voucher), to="before") is None
    assert await ask("lovelace/config", url_path="wall-tablet") == one_view(CLOCK, SCRIPTED)


async def test_a_taken_address_and_a_bad_icon_are_refused(hass, bridge, ask):
    assert await plan(bridge, {"title": "Mine"}, one_view(), dashboard="profile") == "invalid_change"
    assert await plan(bridge, {"title": "Mine", "icon": "phone"}, one_view()) == "invalid_format"
    sides = await plan(bridge, {"title": "Mine"}, one_view())
    frontend.async_register_built_in_panel(hass, "wall-tablet")
    assert await bridge.operate("dashboard_swap", **sealed(sides), to="after") == "not_saved"
    frontend.async_remove_panel(hass, "wall-tablet")
    with pytest.raises(HomeAssistantError):
        await hass.data[LOVELACE_DATA].dashboards[None].async_load(False)


async def test_a_later_edit_is_never_overwritten_unasked(hass, bridge, ask, monkeypatch):
    await wall(ask, one_view(LOGIN))
    seals = sealed(await plan(bridge, None))
    await ask("lovelace/config/save", url_path="wall-tablet", config=one_view(LOGIN | {"password": "another-one-7"}))
    assert await bridge.operate("dashboard_swap", **seals, to="after") == "stale"
    seals["before"] = (await bridge.operate("dashboard_read", dashboard="wall-tablet"))["sealed"]
    assert await bridge.operate("dashboard_state", **seals) == "before"
    assert await bridge.operate("dashboard_state", **seals | {"after": "forged"}) == "changed"
    with monkeypatch.context() as patch:
        in_yaml = LovelaceYAML(hass, "wall-tablet", {"filename": "wall.yaml"})
        patch.setitem(hass.data[LOVELACE_DATA].dashboards, "wall-tablet", in_yaml)
        assert await bridge.operate("dashboard_state", **seals) == "changed"


async def test_the_built_in_types_are_those_of_the_installed_frontend(bridge, ask):
    found = (await bridge.operate("card_types", names=[]))["built_in"]
    # Of each, one that is always loaded and one that loads later, where it has both.
    expected = {
        "card": {"tile", "vertical-stack"},
        "badge": {"entity", "state-label"},
        "card-feature": {"light-brightness"},
        "heading-badge": {"entity"},
        "row": {"button", "divider"},
        "header-footer": {"graph"},
        "element": {"state-icon"},
        "section": {"grid"},
        "view": {"masonry", "sections"},
        "dashboard-strategy": {"map"},
        "view-strategy": {"area"},
        "section-strategy": {"common-controls"},
    }
    assert {part: expected[part] & set(types) for part, types in found.items()} == expected
    assert "divider" not in found["card"]


def test_half_a_table_is_not_used():
    call = ';x=e=>(0,o.Ue)("view",e,n,l)'
    assert types_in('const n=new Set(["a"]),l={b:()=>1}' + call) == {"view": ["a", "b"]}
    assert types_in('const n=new Set(["a"]),l=other()' + call) == {}


async def test_custom_types_come_from_files_in_www_only(hass, bridge, ask):
    root = Path(hass.config.config_dir)

    def install():
        (root / "www/community/shroom").mkdir(parents=True)
        (root / "www/plain card.js").write_text("customElements.define('plain-card', Plain);")
        (root / "www/community/shroom/all.js").write_text('const a="shroom",b=`${a}-light-card`;')
        (root / "outside.js").write_text("customElements.define('outside-card', Other);")
        (root / "www/link.js").symlink_to(root / "outside.js")

    await asyncio.to_thread(install)
    urls = ["/local/plain%20card.js?v=2", "/hacsfiles/shroom/all.js", "/local/gone.js", "/local/../outside.js"]
    for url in (*urls, "/local/link.js", "https://cards.example/far.js?token=abcdef123456"):
        await ask("lovelace/resources/create", res_type="module", url=url)
    names = ["plain-card", "shroom-light-card", "shroom-fan-card", "outside-card"]
    resources = (await bridge.operate("card_types", names=names))["resources"]
    assert [(each["status"], each["defines"], each["spells"]) for each in resources] == [
        ("read", ["plain-card"], ["plain-card"]),
        ("read", [], ["shroom-light-card"]),
        ("missing", [], []),
        *[("unread", [], [])] * 3,
    ]
    assert resources[-1]["url"] == "https://cards.example/far.js"


async def test_a_dashboard_in_yaml_is_given_whole_and_masked(hass, bridge, ask):
    boards = {f"{name}-yaml": {"mode": "yaml", "title": name, "filename": f"{name}.yaml"} for name in ("shed", "loft")}
    files = {
        "configuration.yaml": json.dumps({"lovelace": {"dashboards": boards}}),
        "shed.yaml": f"views:\n  - !include bench.yaml\n  - {json.dumps({'cards': [LOGIN, PRIVATE]})}\n",
        "bench.yaml": "cards: []\n",
        "loft.yaml": json.dumps(one_view(CLOCK)),
    }
    for name, text in files.items():
        await asyncio.to_thread(Path(hass.config.path(name)).write_text, text)
    (edit,) = await bridge.operate("files_plan", files=[{"path": "bench.yaml", "text": "cards:\n  - type: clock\n"}])
    masked = {"cards": [LOGIN | {"password": "[redacted]"}, PRIVATE | {"entity": "[hidden]"}]}
    assert await bridge.operate("dashboards_in_files", files=[{"sealed": edit["sealed"], "side": "after"}]) == [
        {
            "dashboard": "shed-yaml",
            "title": "shed",
            "files": ["bench.yaml", "shed.yaml"],
            "before": {"views": [{"cards": []}, masked]},
            "after": {"views": [{"cards": [CLOCK]}, masked]},
        }
    ]
