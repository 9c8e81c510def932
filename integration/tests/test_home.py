import asyncio
import json
from importlib import import_module
from pathlib import Path
from urllib.parse import quote

import pytest
from homeassistant.core import SupportsResponse
from homeassistant.helpers import area_registry as ar
from homeassistant.helpers import device_registry as dr
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers import label_registry as lr
from homeassistant.setup import async_setup_component
from support import API, DOMAIN, Browser, action, add_entry, until

HOME = f"custom_components.{DOMAIN}.home"
STATES = {"type": "get_states"}


@pytest.fixture(scope="module", autouse=True)
async def _label(hass):
    lr.async_get(hass).async_create("Private")


@pytest.fixture
async def link(hass, bridge):
    async def link(access="change"):
        entry = await add_entry(hass, bridge.url, bridge.token, {"access": access, "hidden_label": "private"})
        await until(lambda: bridge.home)
        return entry

    return link


@pytest.fixture
async def calls(hass):
    """Two lights in the study, of which one is hidden, and the actions that have run."""
    calls = []

    async def record(call):
        calls.append(call)
        return {}

    study = ar.async_get(hass).async_get_or_create("Study")
    for name, labels in (("desk", set()), ("safe", {"private"})):
        entry = er.async_get(hass).async_get_or_create("light", "test", name, suggested_object_id=name)
        er.async_get(hass).async_update_entity(entry.entity_id, labels=labels, area_id=study.id)
        hass.states.async_set(entry.entity_id, "on")
    hass.states.async_set("light.both", "on", {"entity_id": ["light.desk", "light.safe"]})
    hass.states.async_set("todo.jobs", "0")
    for domain, name in (("light", "turn_on"), ("todo", "get_items"), (DOMAIN, "approve")):
        hass.services.async_register(domain, name, record, supports_response=SupportsResponse.OPTIONAL)
    yield calls
    hass.services.async_remove(DOMAIN, "approve")


async def test_set_up_asks_and_the_options_can_raise_the_ceiling(hass, bridge, admin):
    form = await admin.submit(await admin.start_flow(), url=bridge.url, token=bridge.token)
    assert "default" not in form["data_schema"][0]
    entry_id = (await admin.submit(form, access="off"))["result"]["entry_id"]
    assert (await until(lambda: bridge.home))["offered"] == []
    assert await bridge.ask(command=STATES) == "home_access_off"
    assert await bridge.ask(operation="snapshot", args={"since": None}) == "home_access_off"

    options = hass.config_entries.options
    await options.async_configure((await options.async_init(entry_id))["flow_id"], {"access": "read"})
    await until(lambda: bridge.home["status"]["access"] == "read")
    assert "get_states" in bridge.home["offered"]
    assert "stored_swap" not in bridge.home["offered"]


async def test_reading_changes_nothing(link, bridge, calls):
    await link("read")
    assert await bridge.ask(command=action("light.turn_on", target={"entity_id": "light.desk"})) == "home_read_only"
    assert await bridge.ask(operation="stored_swap", args={}) == "home_read_only"
    await bridge.ask(command=action("todo.get_items", target={"area_id": "study"}))
    assert [call.service for call in calls] == ["get_items"]


async def test_only_listed_requests_run(link, bridge, calls):
    await link()
    for kind in ("auth/long_lived_access_token", "execute_script", "fire_event", "lovelace/config/save", "get_config"):
        assert await bridge.ask(command={"type": kind}) == "not_allowed"
    assert await bridge.ask(operation="missing", args={}) == "not_allowed"
    assert await bridge.ask(command="get_states") == "not_allowed"
    assert await bridge.ask(operation="snapshot", args={"since": 1}) == "invalid_format"
    assert await bridge.ask(command=action("Codex_Bridge.approve")) == "own_action"
    assert await bridge.ask(command=action("light.turn_on", service_data={"a": "[redacted]"})) == "masked_content"
    assert calls == []


async def test_calls_run_as_a_system_user_who_cannot_reach_the_bridge(hass, link, bridge, calls, session):
    entry = await link()
    await bridge.ask(command=action("light.turn_on", target={"entity_id": "light.desk"}))
    user = await hass.auth.async_get_user(calls[0].context.user_id)
    assert (user.system_generated, user.credentials, user.refresh_tokens) == (True, [], {})
    token = hass.auth.async_create_access_token(await hass.auth.async_create_refresh_token(user))
    assert (await Browser(hass, session, user, token).request("POST", f"{API}/approvals/a")).status == 403
    await hass.config_entries.async_remove(entry.entry_id)
    assert await hass.auth.async_get_user(user.id) is None


async def test_a_hidden_entity_is_left_out_and_no_target(hass, link, bridge, calls):
    await link()
    states = json.dumps(await bridge.ask(command=STATES))
    assert "light.desk" in states
    assert "light.safe" not in states
    registry_id = er.async_get(hass).async_get("light.safe").id
    spellings = ("light.safe", "light.desk, LIGHT.SAFE", ["light.both"], "all", registry_id)
    for target in ({"area_id": "study"}, {"label_id": "private"}, *({"entity_id": each} for each in spellings)):
        for place in ("target", "service_data"):
            assert await bridge.ask(command=action("light.turn_on", **{place: target})) == "hidden_entity", target
    assert calls == []


async def test_a_label_on_a_device_or_an_area_hides_its_entities(hass, link, bridge):
    entry = await link()
    areas, devices = ar.async_get(hass), dr.async_get(hass)
    nursery = areas.async_update(areas.async_get_or_create("Nursery").id, labels={"private"})
    for name, change in (("phone", {"labels": {"private"}}), ("cot", {"area_id": nursery.id})):
        device = devices.async_get_or_create(config_entry_id=entry.entry_id, identifiers={("test", name)}, name=name)
        devices.async_update_device(device.id, **change)
        entity = er.async_get(hass).async_get_or_create("sensor", "test", name, device_id=device.id)
        hass.states.async_set(entity.entity_id, "1")
    hass.states.async_set("input_text.wifi", "open sesame", {"mode": "password"})
    snapshot = json.dumps((await bridge.ask(operation="snapshot", args={"since": None}))["tables"])
    assert [word for word in ("phone", "cot", "sesame", "Nursery") if word in snapshot] == ["Nursery"]


async def test_with_no_label_only_password_fields_are_hidden(hass, bridge, calls):
    await add_entry(hass, bridge.url, bridge.token, {"access": "change"})
    await until(lambda: bridge.home)
    hass.states.async_set("input_text.wifi", "open sesame", {"mode": "password"})
    assert "sesame" not in json.dumps(await bridge.ask(command=STATES))
    hass.states.async_remove("input_text.wifi")
    await bridge.ask(command=action("light.turn_on", target={"entity_id": "light.safe"}))
    assert len(calls) == 1


@pytest.mark.parametrize("after", [{"labels": ["Private"]}, {"area": "Vault"}])
async def test_a_change_cannot_hide_an_entity_from_its_own_undo(hass, link, bridge, calls, after):
    await link()
    areas = ar.async_get(hass)
    areas.async_update(areas.async_get_or_create("Vault").id, labels={"private"})
    step = {"store": "entity", "target": {"entity_id": "light.desk", "id": None}, "before": {}, "after": after}
    assert await bridge.ask(operation="stored_state", args=step) == "hidden_label"


async def test_a_large_snapshot_comes_in_parts_that_show_one_moment(hass, link, bridge):
    await link()
    for number in range(500):
        hass.states.async_set(f"sensor.probe_{number}", "old", {"words": "a b " * 375})
    first = await bridge.ask(operation="snapshot", args={"since": None})
    hass.states.async_set("sensor.probe_499", "new")
    second = await bridge.ask(operation="snapshot", args={"since": first["revision"]})
    third = await bridge.ask(operation="snapshot", args={"since": second["revision"]})
    for number in range(500):
        hass.states.async_remove(f"sensor.probe_{number}")
    parts = (first, second, third)
    assert [(part["whole"], part["more"]) for part in parts] == [(True, True), (False, False), (False, False)]
    start, rest, later = (part["tables"]["states"]["changed"] for part in parts)
    assert [row["state"] for key, row in (start | rest).items() if "probe" in key] == ["old"] * 500
    assert {key: row["state"] for key, row in later.items()} == {"sensor.probe_499": "new"}


async def test_a_warm_snapshot_carries_only_what_changed(hass, link, bridge, calls):
    await link()
    first = await bridge.ask(operation="snapshot", args={"since": None})
    assert first["tables"]["entities"]["changed"]["light.desk"]["area_id"] == "study"
    hass.states.async_set("light.desk", "off", {"entity_id": "light.safe"})
    hass.states.async_set("light.safe", "off")
    hass.states.async_remove("todo.jobs")
    second = await bridge.ask(operation="snapshot", args={"since": first["revision"]})
    states = second["tables"]["states"]
    assert (second["whole"], list(states["changed"]), states["removed"]) == (False, ["light.desk"], ["todo.jobs"])
    assert states["changed"]["light.desk"]["attributes"] == {"entity_id": "[hidden]"}

    er.async_get(hass).async_update_entity("light.desk", labels={"private"})
    third = await bridge.ask(operation="snapshot", args={"since": second["revision"]})
    assert third["whole"]
    assert "light.desk" not in json.dumps(third)


@pytest.mark.parametrize(
    "text",
    ["a: plum-tree-1\n", "\ufeffa: 'plum-tree-1' # b\r\n", "a:\n  - plum-tree-1", "a: plum-tree-1\n\tb: [half"],
)
async def test_a_secret_is_masked_from_the_moment_that_it_is_saved(hass, link, bridge, text):
    await link()
    secrets = Path(hass.config.path("secrets.yaml"))
    hass.states.async_set("sensor.note", "see plum-tree-1")
    assert "plum-tree-1" in json.dumps(await bridge.ask(command=STATES))
    await asyncio.to_thread(secrets.write_text, text)
    states = json.dumps(await bridge.ask(command=STATES))
    await asyncio.to_thread(secrets.unlink)
    assert "see [redacted]" in states


async def test_a_secret_is_masked_however_it_is_escaped(hass, link, bridge):
    await link()
    secret = 'plüm "tree"\\2'
    secrets = Path(hass.config.path("secrets.yaml"))
    await asyncio.to_thread(secrets.write_text, f"a: '{secret}'\n")
    hass.states.async_set("sensor.note", f"{secret} {secret!r} {json.dumps(secret)} {quote(secret)}")
    states = await bridge.ask(command=STATES)
    await asyncio.to_thread(secrets.unlink)
    assert "tree" not in next(state["state"] for state in states if state["entity_id"] == "sensor.note")


async def test_a_masked_dashboard_keeps_its_shape(hass, link, bridge, calls, admin):
    assert await async_setup_component(hass, "lovelace", {})
    await link()
    socket = await admin.socket()
    cards = [{"type": "iframe", "url": "/cam?token=abcdef"}, {"type": "entities", "entities": ["light.safe"]}]
    cards.append({"type": "tile", "entity": "light.safe"})
    assert (await socket.command("lovelace/config/save", config={"views": [{"cards": cards}]}))["success"]
    seen = (await bridge.ask(command={"type": "lovelace/config"}))["views"][0]["cards"]
    assert [seen[0]["url"], seen[1]["entities"], seen[2]["entity"]] == [
        "/cam?token=[redacted]",
        ["[hidden]"],
        "[hidden]",
    ]


async def test_a_cameras_new_token_is_masked_and_keeps_the_snapshot_warm(hass, link, bridge):
    await link()
    first = await bridge.ask(operation="snapshot", args={"since": None})
    hass.states.async_set("camera.door", "idle", {"access_token": "0a1b2c3d4e", "stream": "live-0a1b2c3d4e"})
    second = await bridge.ask(operation="snapshot", args={"since": first["revision"]})
    assert not second["whole"]
    assert second["tables"]["states"]["changed"]["camera.door"]["attributes"]["stream"] == "live-[redacted]"


async def test_what_is_broken_disables_only_itself(link, bridge, monkeypatch):
    operations = import_module(f"{HOME}.operations")
    monkeypatch.setitem(operations._OPERATIONS, "moved", "gone:OPERATION")
    await link()
    assert {"moved", "energy/get_prefs"} <= bridge.home["status"]["broken"].keys() - set(bridge.home["offered"])
    assert await bridge.ask(operation="moved", args={}) == "operation_broken"
    assert (await bridge.ask(operation="snapshot", args={"since": None}))["whole"]


async def test_an_answer_past_the_limit_is_refused(link, bridge, calls, monkeypatch):
    await link()
    monkeypatch.setattr(f"{HOME}.commands.MAX_ANSWER_BYTES", 100)
    assert await bridge.ask(command=STATES) == "too_large"


async def test_a_withdrawn_request_gets_no_answer(hass, link, bridge):
    await link()
    started, release = asyncio.Event(), asyncio.Event()

    async def slow(call):
        started.set()
        await release.wait()

    hass.services.async_register("test", "slow", slow)
    request_id = await bridge.begin(command=action("test.slow"))
    await started.wait()
    await bridge.socket.send_json({"type": "home_cancel", "id": request_id})
    await bridge.ask(command=STATES)
    release.set()
    await bridge.ask(command=action("test.slow"))
    assert request_id not in bridge.answers
