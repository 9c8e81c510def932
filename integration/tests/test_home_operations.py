"""The named operations, asked for over the link."""

import asyncio
from base64 import b64decode
from io import BytesIO
from pathlib import Path

import pytest
from homeassistant.helpers import area_registry as ar
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers import floor_registry as fr
from PIL import ExifTags, Image
from support import DOMAIN, action, hide

HOME = f"custom_components.{DOMAIN}.home"
DAWN = {"id": "dawn", "alias": "Dawn", "triggers": [], "actions": []}


@pytest.fixture
def operate(bridge, home):
    return bridge.operate


@pytest.fixture
def reload(operate):
    def reload(kind, *expected, gone=()):
        items = [{"id": item_id, "name": name} for item_id, name in expected]
        return operate("reload_items", kind=kind, expected=items, gone=gone, heirs=[], departed=[])

    return reload


async def test_a_still_is_small_upright_and_says_nothing_of_where_it_was_taken(camera, operate):
    exif, taken = Image.Exif(), BytesIO()
    exif[ExifTags.Base.Orientation], exif[ExifTags.Base.ImageDescription] = 6, "Elm Street"
    Image.new("RGB", (2560, 1280)).save(taken, "JPEG", exif=exif, comment="Elm Street")
    camera.picture = taken.getvalue()
    still = b64decode((await operate("camera_still", entity_id=camera.entity_id))["data"])
    assert (Image.open(BytesIO(still)).size, b"Elm Street" in still) == ((640, 1280), False)
    for camera.picture in (None, b"<html>Sign in</html>"):
        assert await operate("camera_still", entity_id=camera.entity_id) == "camera_unavailable"


@pytest.mark.parametrize(
    ("condition", "answer"),
    [
        ({"condition": "state", "entity_id": "input_boolean.workday", "state": "off"}, True),
        (["{{ true }}", "{{ is_state('input_boolean.workday', 'on') }}"], False),
        ("{{ is_state('input_boolean.' ~ 'away', 'on') }}", "hidden_entity"),
        ({"condition": "switch.is_on", "target": {"area_id": "porch"}}, "hidden_entity"),
        ({"condition": "state"}, "invalid_format"),
        ({"condition": "state", "entity_id": "sensor.missing", "state": "on"}, "home_assistant_error"),
    ],
)
async def test_conditions(hass, configure, operate, condition, answer):
    await configure(input_boolean={"workday": None, "away": None})
    hide(hass, "input_boolean.away")
    porch = ar.async_get(hass).async_get_or_create("Porch")
    er.async_get(hass).async_update_entity("input_boolean.away", area_id=porch.id)
    assert await operate("test_condition", condition=condition) == answer


async def test_a_slow_template_is_stopped(operate, monkeypatch):
    monkeypatch.setattr(f"{HOME}.template._SECONDS", 0.05)
    slow = "{% for a in range(5000) %}{% for b in range(5000) %}{% endfor %}{% endfor %}"
    assert await operate("render_template", template=slow, variables={}) == "template_timeout"


async def test_mentions_give_places_and_skip_comments_secrets_and_links(hass, home, operate, tmp_path, monkeypatch):
    for name, text in {
        "packages/hall.yml": "# light.hall\na: light.hall_2\nb: '{{ states.light.hall.state }}'\n",
        **dict.fromkeys(("secrets.yaml", "notes.txt", ".storage/a.yaml", "www/a.yaml"), "a: see light.hall"),
    }.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    (tmp_path / "link.yaml").symlink_to("secrets.yaml")
    (tmp_path / "locked.yaml").write_text("a: light.hall")
    read = Path.read_text

    # Root, which may be running this, can read a file of any mode.
    def read_unless_locked(path, *how, **named):
        if path.name == "locked.yaml":
            raise PermissionError
        return read(path, *how, **named)

    monkeypatch.setattr(Path, "read_text", read_unless_locked)
    # The first use of the YAML files fixes their folder for the session.
    await operate("yaml_list", kind="automation", offset=0)
    monkeypatch.setattr(hass.config, "config_dir", str(tmp_path))
    hass.config_entries.async_update_entry(home, options={**home.options, "watched": ["light.hall"]})
    assert await operate("entity_mentions", entity_ids=["light.hall", "light.other"]) == {
        "in_hidden": [],
        "entries": [
            {"domain": DOMAIN, "id": home.entry_id, "title": home.title, "helper": False, "ids": ["light.hall"]}
        ],
        "lines": [{"file": "packages/hall.yml", "line": 3, "ids": ["light.hall"]}],
    }


async def test_an_item_is_planned_written_loaded_and_undone(hass, bridge, configure, operate, reload):
    await configure(automation=[DAWN])
    request = {"kind": "automation", "text": "alias: Noon\ntriggers: []\nactions: []", "new_id": "noon_1234"}
    edit = await bridge.plan(validate=True, **request)
    assert await operate("yaml_state", sealed=[edit["sealed"]], expected="after") == ["before"]
    await bridge.write(edit)
    assert [item["ref"] for item in (await operate("yaml_list", kind="automation", offset=0))["items"]] == [
        "dawn",
        "noon_1234",
    ]
    assert await reload("automation", ("noon_1234", "Noon")) == []
    assert hass.states.get("automation.noon").state == "on"

    await bridge.write(edit, "before")
    assert await reload("automation", gone=["noon_1234", "dawn"]) == []
    assert [bool(er.async_get(hass).async_get(f"automation.{name}")) for name in ("noon", "dawn")] == [False, True]


async def test_a_proposal_is_judged_with_its_secrets_which_the_verdict_keeps(hass, home, bridge, configure):
    async def objection(**request):
        answer = await bridge.plan(validate=True, **request)
        return None if isinstance(answer, dict) else answer

    def write(name, text):
        return asyncio.to_thread(Path(hass.config.path(name)).write_text, text)

    await write("secrets.yaml", "limit: 20\nlimits: {low: [20]}\n")
    for text, verdict in (
        ("min: 0\nmax: !secret limit", None),
        ("min: 30\nmax: !secret limit", "invalid_config"),
        ("min: 0\nmax: 1\nmode: !secret limits", "invalid_config"),
        ("min: 0\nmax: !secret missing", "invalid_config"),
    ):
        await write("configuration.yaml", "input_number:\n  heat:\n    " + text.replace("\n", "\n    "))
        request = {"kind": "input_number", "ref": "heat", "new_id": "unused_id"}
        assert await objection(**request, text=f"{text}\nname: Heat") == verdict
        assert await objection(**request, text=None) is None
    refusals = [each["refused"] for answer in bridge.answers.values() for each in answer["result"] if "refused" in each]
    assert (len(refusals), "20" in str(refusals)) == (3, False)

    await write("configuration.yaml", "script:\n  door:\n    variables:\n      password: ab\n    sequence: []\n")
    text = "variables:\n  password: [redacted]\nsequence: []\nalias: Door"
    assert await objection(kind="script", ref="door", new_id="unused_id", text=text) is None
    await asyncio.to_thread(Path(hass.config.path("secrets.yaml")).unlink)


async def test_a_reload_says_why_an_item_is_not_working(hass, bridge, configure, reload):
    await configure(automation=[DAWN, {**DAWN, "id": "broken", "alias": "Broken", "mode": "sometimes"}])
    for item, words in ((("broken", "Broken"), "mode"), (("absent", "Absent"), "did not appear")):
        assert await reload("automation", item) == "not_loaded"
        assert words in bridge.last_refusal

    registry = er.async_get(hass)
    registry.async_update_entity("automation.dawn", disabled_by=er.RegistryEntryDisabler.USER)
    assert await reload("automation", ("dawn", "Dawn")) == []
    registry.async_update_entity("automation.dawn", disabled_by=None)

    await asyncio.to_thread(Path(hass.config.path("configuration.yaml")).write_text, "automation: [")
    assert await reload("automation") == "not_loaded"


async def test_the_first_item_of_a_kind_loads_its_integration(hass, configure, reload, monkeypatch):
    await configure(load=False, timer={"tea": None}, template=[{"sensor": [{"name": "Sum", "state": "{{ 1 + 1 }}"}]}])
    assert await reload("timer", ("tea", "Tea")) == []
    assert await reload("template", (None, "Sum")) == []
    assert (hass.states.get("timer.tea").state, hass.states.get("sensor.sum").state) == ("idle", "2")
    monkeypatch.setattr(f"{HOME}.reload.LOOKS", 1)
    assert await reload("template", (None, "Absent")) == "not_loaded"


async def test_an_attribute_that_is_not_json_costs_only_its_own_entitys_attributes(hass, operate):
    floor = fr.async_get(hass).async_create("Cellar", level=-1)
    hass.states.async_set("sensor.odd", "1", {"thing": object()})
    tables = (await operate("snapshot", since=None))["tables"]
    hass.states.async_remove("sensor.odd")
    odd = tables["states"]["changed"]["sensor.odd"]
    assert (odd["state"], odd["attributes"], tables["floors"]["changed"][floor.floor_id]["level"]) == ("1", {}, -1)


async def test_home_assistants_own_refusal_is_passed_on(bridge, home):
    assert await bridge.ask(command=action("nothing.here")) == "not_found"


async def test_a_hidden_automations_traces_are_refused(hass, bridge, home, configure):
    await configure(automation=[DAWN, {**DAWN, "id": "alarm_id", "alias": "Alarm"}])
    hide(hass, "automation.alarm")
    for item_id, answer in (("dawn", []), ("alarm_id", "hidden_entity")):
        assert await bridge.ask(command={"type": "trace/list", "domain": "automation", "item_id": item_id}) == answer


async def test_a_crash_is_logged_and_not_quoted(bridge, operate, caplog):
    step = {"store": "device", "target": {}, "before": None, "after": None}
    assert await operate("stored_read", **step) == "home_failed"
    assert ("KeyError" in caplog.text, "KeyError" in bridge.last_refusal) == (True, False)


@pytest.mark.parametrize(("limit", "code"), [("_MAX_WAITING", "home_busy"), ("MAX_ANSWER_BYTES", "too_large")])
async def test_an_operation_meets_the_links_limits(operate, monkeypatch, limit, code):
    monkeypatch.setattr(f"{HOME}.requests.{limit}", 0)
    assert await operate("snapshot", since=None) == code
