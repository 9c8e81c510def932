import json
import re
from pathlib import Path

import pytest
from homeassistant.core import Context
from homeassistant.exceptions import HomeAssistantError, ServiceValidationError
from homeassistant.helpers import config_validation as cv
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers.script import Script
from homeassistant.setup import async_setup_component
from support import DOMAIN, answering, until

from codex_bridge.home.user import async_get_user

SOURCE = Path(__file__).parents[1] / DOMAIN
SWITCH = "switch.codex_bridge_nightly"
NIGHTLY = {
    "id": "nightly",
    "name": "Nightly",
    "enabled": True,
    "next_at": "2099-01-01T03:00:00Z",
    "running_since": None,
    "time_limit_minutes": 15,
    "revision": 1,
}
STATES = {
    "health": "ready",
    "account": "signed_in",
    "running_turns": 0,
    "queued_turns": 0,
    "pending_approvals": 0,
    "usage": [{"used_percent": 34, "minutes": 10080, "resets_at": None}],
    "security": "pass",
    "findings": [],
    "schedules": [NIGHTLY],
}


async def push(bridge, **changes):
    await bridge.socket.send_json({"type": "entity_states", "states": STATES | changes})
    await bridge.linked()


def turn_off(hass, user_id):
    context = Context(user_id=user_id)
    return hass.services.async_call("switch", "turn_off", {"entity_id": SWITCH}, blocking=True, context=context)


@pytest.fixture
async def reported(hass, bridge, entry):
    bridge.answer = answering({})
    await push(bridge)
    await until(lambda: hass.states.get(SWITCH))
    return entry


async def test_a_plan_with_one_window_leaves_the_other_unknown(hass, reported):
    assert hass.states.get("sensor.codex_bridge_long_term_usage").state == "34"
    assert hass.states.get("sensor.codex_bridge_short_term_usage").state == "unknown"
    assert hass.states.get("sensor.codex_bridge_long_term_usage_reset").state == "unknown"


async def test_an_outage_keeps_the_switches_and_a_deletion_meanwhile_is_caught_up(hass, bridge, reported):
    await bridge.stop()
    await until(lambda: hass.states.get(SWITCH).state == "unavailable")
    await bridge.start()
    await bridge.linked()
    await push(bridge, schedules=[])
    await until(lambda: hass.states.get(SWITCH) is None)
    assert er.async_get(hass).async_get(SWITCH) is None
    await push(bridge)
    await until(lambda: hass.states.get(SWITCH))


async def test_the_switch_obeys_only_administrators_and_automations(hass, bridge, reported, admin, member):
    for user_id in (member.user.id, (await async_get_user(hass)).id, None):
        with pytest.raises(ServiceValidationError, match="Only an administrator"):
            await turn_off(hass, user_id)
    script = Script(hass, cv.SCRIPT_SCHEMA({"action": "switch.turn_on", "entity_id": SWITCH}), "Wake", "automation")
    with pytest.raises(ServiceValidationError):
        await script.async_run(context=Context(user_id=member.user.id))
    assert bridge.calls == []

    await turn_off(hass, admin.user.id)
    await script.async_run(context=Context())
    assert [(call.path, call.headers.get("x-codex-bridge-user")) for call in bridge.calls] == [
        ("/link/actions/schedules/nightly/pause", admin.user.id),
        ("/link/actions/schedules/nightly/resume", None),
    ]


async def test_what_else_follows_from_turning_a_switch_is_no_loop(hass, bridge, reported, admin):
    await turn_off(hass, admin.user.id)
    await push(bridge, schedules=[each | {"enabled": False} for each in STATES["schedules"]])
    await until(lambda: hass.states.get(SWITCH).state == "off")
    context = hass.states.get(SWITCH).context
    assert context.user_id == admin.user.id
    assert not await reported.runtime_data.lineage.async_leads_to_codex(Context(parent_id=context.id))


@pytest.mark.parametrize(
    ("body", "status", "words"),
    [({"error": {"code": "no", "message": "Not now."}}, 409, "Not now"), ([], 502, "cannot reach the Bridge")],
)
async def test_a_refusal_is_shown_in_words(hass, bridge, reported, admin, body, status, words):
    bridge.answer = answering(body, status)
    with pytest.raises(HomeAssistantError, match=words):
        await turn_off(hass, admin.user.id)


async def test_diagnostics_hold_nothing_private(hass, bridge, reported, admin):
    assert await async_setup_component(hass, "diagnostics", {})
    await hass.async_block_till_done()
    report = (await admin.json("GET", f"/api/diagnostics/config_entry/{reported.entry_id}"))["data"]
    assert report["bridge"]["health"] == "ready"
    for private in (bridge.token, bridge.url, "Nightly"):
        assert private not in json.dumps(report)


async def test_unloading_leaves_no_listener(hass, bridge, reported):
    assert await hass.config_entries.async_unload(reported.entry_id)
    assert hass.states.get(SWITCH).state == "unavailable"
    assert "mobile_app_notification_action" not in hass.bus.async_listeners()


@pytest.mark.parametrize(
    ("change", "code"),
    [
        ({}, "phone_not_found"),
        ({"screen": "../config"}, "not_allowed"),
        ({"data": {"intent_action": "any"}}, "not_allowed"),
    ],
)
async def test_the_bridge_chooses_only_a_notifications_words(bridge, entry, change, code):
    notice = {"action": "notify", "phone": "gone", "title": "Codex", "message": "Hello", "screen": "inbox"}
    assert await bridge.ask(type="phone_request", args=notice | change) == code


async def test_entities_and_errors_have_their_words_and_icons(hass, reported):
    words, icons = (json.loads((SOURCE / name).read_text()) for name in ("translations/en.json", "icons.json"))
    for entity in er.async_entries_for_config_entry(er.async_get(hass), reported.entry_id):
        assert entity.original_name
        assert entity.original_device_class or entity.translation_key in icons["entity"][entity.domain]
    source = "".join(file.read_text() for file in SOURCE.rglob("*.py"))
    raised = re.findall(r'translation_domain=DOMAIN,\s+translation_key="(\w+)"', source)
    codes = re.findall(r'code = "(\w+)"', (SOURCE / "errors.py").read_text())
    assert {*raised, *codes} <= set(words["exceptions"])


async def test_a_finished_turn_is_an_event_with_ids_only(hass, bridge, reported):
    ids = {"turn_id": "t1", "chat_id": "c1", "source": "chat", "schedule_id": None, "error_code": None}
    for status in ("completed", "from_a_later_release"):
        await bridge.socket.send_json({"type": "turn_finished", "status": status, "text": "Private", **ids})
    await bridge.linked()
    attributes = hass.states.get("event.codex_bridge_turn_finished").attributes
    assert attributes.items() >= {"event_type": "completed", **ids}.items()
    assert "Private" not in str(attributes)


async def test_the_calendar_asks_the_bridge_in_utc(bridge, reported, member):
    run = {"name": "Nightly", "start": "2099-01-01T03:00:00Z", "end": "2099-01-01T03:15:00Z", "prompt": "Private"}
    bridge.answer = answering({"items": [run]})
    span = "start=2099-01-01T00:00:00-02:00&end=2099-01-02T00:00:00Z"
    (event,) = await member.json("GET", f"/api/calendars/calendar.codex_bridge_schedules?{span}")
    assert dict(bridge.calls[0].query) == {"from": "2099-01-01T02:00:00+00:00", "to": "2099-01-02T00:00:00+00:00"}
    assert (event["summary"], event["end"]) == ("Nightly", {"dateTime": "2099-01-01T03:15:00+00:00"})
    assert "Private" not in str(event)


async def test_asking_for_an_update_keeps_the_state_and_polls_nothing(hass, bridge, reported):
    await hass.services.async_call("homeassistant", "update_entity", {"entity_id": SWITCH}, blocking=True)
    assert (hass.states.get(SWITCH).state, bridge.calls) == ("on", [])
