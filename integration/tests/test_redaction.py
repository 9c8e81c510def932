from importlib import import_module

import pytest
from support import DOMAIN


@pytest.fixture
def clean(hass):
    screen = import_module(f"custom_components.{DOMAIN}.home.screen")
    return screen.Screen(screen.Redactor({"john", "2026", "Tr0ub4dor&3"}), frozenset({"lock.safe"})).clean


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("rtsp://admin:p@ss@cam/1", "rtsp://admin:*@cam/1"),
        ("/api/camera_proxy/camera.a?token=0a1b2c&w=1", "/api/camera_proxy/camera.a?token=*&w=1"),
        ("{'password': 'two words', 'user': 'a'}", "{'password': '*', 'user': 'a'}"),
        ("Authorization: Bearer abcdefgh123", "Authorization: Bearer *"),
        ("network_key: [1, 2, 3]", "network_key: *"),
        ("POST /api/webhook/abcd1234", "POST /api/webhook/*"),
        ("forecast?lat=51.50&lon=-0.12", "forecast?lat=*&lon=*"),
        ("at 51.50135, -0.14189", "at *"),
        ("xTr0ub4dor&3x", "x*x"),
        ("login john failed with 2026.", "login * failed with *."),
    ],
)
def test_a_secret_in_text_is_masked(clean, text, expected):
    assert clean(text) == expected.replace("*", "[redacted]")


@pytest.mark.parametrize(
    "value",
    [
        "person.john",
        "2026-03-01T10:00:00+00:00",
        "password: !secret wifi",
        "token: {{ states('sensor.a') }}",
        {"fields": {"password": {"required": True}}, "code_format": "number", "status_code": 4040, "bypass": "on"},
        {"location": "Town hall", "color": [0.3127, 0.329], "flat": 3},
    ],
)
def test_ordinary_values_stay(clean, value):
    assert clean(value) == value


def test_a_field_is_masked_by_its_name(clean):
    fields = {"access_token": "a", "apiKey": "b", "latitude": 1.5, "gps": [1, 2], "Location": [1.5, 2.5], "code": 1234}
    assert clean({"attributes": fields}) == {"attributes": dict.fromkeys(fields, "[redacted]")}


def test_records_about_a_hidden_entity_are_left_out(clean):
    caused = {"entity_id": "light.a", "context_entity_id": "lock.safe", "context_state": "unlocked"}
    records = {
        "lock.safe": [{"s": "locked"}],
        "log": [{"entity_id": "lock.safe"}, {"statistic_id": "lock.safe"}, caused],
    }
    assert clean(records) == {"log": [{"entity_id": "light.a"}]}
