"""Secrets are masked by what they mean, on every path, and nothing else is."""

import asyncio
import json
from pathlib import Path

import pytest
from homeassistant.helpers.template import Template
from homeassistant.setup import async_setup_component
from support import add_entry, until

from codex_bridge.home.masking import masked
from codex_bridge.home.redaction import REDACTED, Redactor

PIN = "input_text.door_pin"
PLACE = {"Thoroughfare": "Dummy Lane", "Postal Code": "4242", "Name": "7 Dummy Lane", "Location": [1.5, 2.5]}
STATES = {
    "input_text.front_door_pin_1": ("731942", {"friendly_name": "Front door PIN 1", "mode": "text"}),
    "input_number.helper_7": ("40417.0", {"friendly_name": "Türcode", "initial": 40418}),
    "sensor.guest_wifi_password": ("dummyGuest222", {}),
    "lock.side_door": ("locked", {"lock_codes": '{"1":{"name":"Sam","code":"662817"}}'}),
    "alarm_control_panel.house": ("disarmed", {"panic_code": "884412", "code_format": "number"}),
    "sensor.router": ("on", {"private_preshared_keys": ["dummyPre333"], "qr": "WIFI:T:WPA;S:Guests;P:dummyQr444;;"}),
    "sensor.phone_standort": ("7 Dummy Lane\nTown", PLACE | {"friendly_name": "Phone Standort"}),
    "device_tracker.phone": ("not_home", {"latitude": 12.3456, "longitude": 65.4321}),
    "device_tracker.car": ("not_home", {"latitude": 12.3456, "longitude": 65.4321}),
    "sensor.power": ("731942", {"unit_of_measurement": "W", "since": {1, 2}}),
    "sensor.washer_error_code": ("5001", {}),
}
SECRETS = ("40417", "40418", "dummy", "662817", "884412", "Dummy", '"4242"', "12.3456")


@pytest.mark.parametrize(
    "marked",
    [
        {PIN: [{"s": "«1357»", "lu": 1700000000}, {"s": "unknown"}, {"s": "«0042»", "a": {"max": 9999}}]},
        {"text.slot": [{"s": "«1357»"}], "sensor.gone_geocoded_location": [{"s": "«Elm St»", "a": {"Name": "«Elm»"}}]},
        [
            {"entity_id": PIN, "state": "«1357»"},
            {"entity_id": "lock.a", "context_entity_id": PIN, "context_state": "«1357»"},
        ],
        [{"id": "door_pin", "name": "Front", "initial": "«1357»", "max": 1000}, {"mode": "password", "initial": "«a»"}],
        {"trigger": "state", "entity_id": [PIN], "to": ["«1357»", "«2468»"], "from": "unknown"},
        {"action": "text.set_value", "target": {"entity_id": "text.slot"}, "data": {"value": "«1357»"}},
        {"action": "zwave_js.set_value", "data": {"entity_id": "lock.a", "property": "userCode", "value": "«1357»"}},
        {"entities": {PIN: {"state": "«1357»"}, "text.slot": "«2468»", "light.a": "on"}},
        {"user_codes": {"1": "«1357»", "sam": "«2468»"}, "passwords": {"guest": "«word»"}},
        {"fields": {"code": {"example": 1234, "default": "«1357»"}}, "error": {"code": 40001, "message": "No"}},
        {"data": {"code": "{{ '«1357»' if guest else states('text.slot') }}"}, "address": "AA:BB:CC:DD:EE:FF"},
        {
            "address": "«7 Dummy Lane»",
            "ip_address": "10.0.0.1",
            "above": 4711,
            "note": "«4711»",
            "xy_color": [0.4, 0.4],
        },
        {
            "config": {
                "triggers": [{"entity_id": PIN}],
                "conditions": [{"entity_id": PIN, "state": "«1357»"}, "{{ entered == '«8642»' and power > 5000 }}"],
            },
            "trace": {"0": [{"result": {"state": "«2468»", "wanted_state": "«1357»"}, "message": "Not «1357»"}]},
        },
    ],
)
def test_a_value_is_masked_by_what_its_record_is_about(marked):
    text = json.dumps(marked, ensure_ascii=False)
    parts = text.replace("»", "«").split("«")
    redactor = Redactor({"4711"}, entities={"text.slot": "pin"})
    assert masked(json.loads("".join(parts)), redactor) == json.loads(REDACTED.join(parts[::2]))


def test_a_secret_has_no_statistics():
    rows = [{"start": 1, "end": 2, "mean": 1357.5}]
    shown = masked({"sensor.door_pin": rows, "sensor.power": rows}, Redactor(()))
    assert shown == {"sensor.door_pin": [{"start": 1, "end": 2, "mean": None}], "sensor.power": rows}


@pytest.fixture
async def home(hass, bridge):
    for entity_id, (state, attributes) in STATES.items():
        hass.states.async_set(entity_id, state, attributes)
    await add_entry(hass, bridge.url, bridge.token)
    (entry,) = hass.config_entries.async_entries("codex_bridge")
    hass.config_entries.async_update_entry(entry, options={"access": "change"})
    await hass.config_entries.async_reload(entry.entry_id)
    await until(lambda: bridge.home and bridge.home["status"]["access"] == "change")
    yield bridge
    for entity_id in STATES:
        hass.states.async_remove(entity_id)


async def states_of(home):
    answer = await home.ask(operation="snapshot", args={"since": None})
    return answer["tables"]["states"]["changed"]


async def render(home, template):
    answer = await home.ask(operation="render_template", args={"template": template, "variables": {}})
    return answer if isinstance(answer, str) else answer["result"]


async def test_states_lose_their_secrets_and_keep_their_readings(home):
    states = await states_of(home)
    shown = json.dumps([[states[name]["state"], states[name]["attributes"]] for name in STATES])
    assert [secret for secret in SECRETS if secret in shown] == []
    assert states["input_text.front_door_pin_1"]["state"] == REDACTED
    assert [states[name]["state"] for name in ("sensor.power", "sensor.washer_error_code")] == ["731942", "5001"]
    assert "Sam" in shown
    assert "Phone Standort" in shown


async def test_a_secret_is_known_elsewhere_even_after_it_has_changed(hass, home):
    await states_of(home)
    hass.states.async_set("input_text.front_door_pin_1", "unavailable")
    hass.states.async_set("sensor.router", "Sent 731942, 884412 and dummyGuest222 at 731942 W")
    expected = "Sent [redacted], [redacted] and [redacted] at 731942 W"
    assert (await states_of(home))["sensor.router"]["state"] == expected


async def test_a_port_in_the_secrets_file_is_no_secret(hass, home):
    secrets = Path(hass.config.path("secrets.yaml"))
    await asyncio.to_thread(secrets.write_text, "nas_port: 5003\ngarage: [5004]\n")
    hass.states.async_set("sensor.router", "5003 5004")
    states = await states_of(home)
    await asyncio.to_thread(secrets.unlink)
    assert states["sensor.router"]["state"] == "5003 [redacted]"


@pytest.mark.parametrize(
    "read",
    [
        "states('input_text.front_door_pin_1')",
        "'input_text.front_door_pin_1' | states",
        "state_translated('input_text.front_door_pin_1')",
        "states.input_text.front_door_pin_1",
        "states.input_text.front_door_pin_1.as_dict()",
        "states.input_text.front_door_pin_1.state_with_unit",
        "states.input_text | map(attribute='state') | list",
        "states | selectattr('name', 'eq', 'Front door PIN 1') | map(attribute='state') | list",
        "expand('input_text.front_door_pin_1') | list",
        "state_attr('lock.side_door', 'lock_codes')",
        "states.sensor.phone_standort.attributes",
        "state_attr('device_tracker.phone', 'latitude')",
    ],
)
async def test_a_template_cannot_disguise_a_secret(home, read):
    result = (await render(home, f"{{{{ ({read}) | string | reverse }}}}"))[::-1]
    assert REDACTED in result
    assert [secret for secret in ("731942", *SECRETS) if secret in result] == []


@pytest.mark.parametrize(
    ("template", "result"),
    [
        ("states.input_text.front_door_pin_1.context.origin_event", "None"),
        ("states('input_text.front_door_pin_1').startswith('7')", "False"),
        ("states('sensor.power') | int + 1", "731943"),
        ("state_attr('sensor.power', 'since') is set", "True"),
        ("distance('device_tracker.phone', states.device_tracker.car)", "0.0"),
        ("distance(10, 10)", "template_error"),
        ("closest(states.device_tracker)", "template_error"),
    ],
)
async def test_what_a_template_can_still_work_out(hass, home, template, result):
    assert await render(home, f"{{{{ {template} }}}}") == result
    assert Template("{{ states('sensor.guest_wifi_password') }}", hass).async_render() == "dummyGuest222"


async def test_a_helper_is_edited_and_restored_around_its_secret(hass, home):
    await async_setup_component(hass, "input_text", {})
    checked = await home.ask(
        operation="helper_check", args={"domain": "input_text", "config": {"name": "Gate PIN", "initial": "9753"}}
    )
    step = {"store": "helper", "target": {"domain": "input_text", "id": checked["id"]}, "before": None, "after": None}
    created = step | {"after": checked["config"]}
    assert await home.ask(operation="stored_swap", args=created | {"to": "after"}) is None
    before = await home.ask(operation="stored_read", args=step)
    assert before["initial"] == REDACTED
    for to in ("after", "before"):
        edit = step | {"before": before, "after": before | {"icon": "mdi:gate"}, "to": to}
        assert await home.ask(operation="stored_swap", args=edit) is None
    assert await home.ask(operation="stored_state", args=created) == "after"
    assert await home.ask(operation="stored_swap", args=created | {"to": "before"}) is None
    assert await home.ask(operation="stored_swap", args=step | {"after": before, "to": "after"}) == "stale"
