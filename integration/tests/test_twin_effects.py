"""What each common action does to a state."""

import pytest
from homeassistant.core import State

from codex_bridge.twin.effects import effect_of

OPTIONS = {"options": ["a", "b", "c"]}


@pytest.mark.parametrize(
    ("action", "before", "attributes", "data", "after", "changes"),
    [
        ("light.turn_on", "off", {}, {"brightness_pct": "50", "transition": 2}, "on", {"brightness": 128}),
        ("light.turn_on", "on", {"brightness": 250}, {"brightness_step": 10}, "on", {"brightness": 255}),
        ("light.turn_on", "on", {"brightness": 9}, {"brightness": 0}, "off", {"brightness": None}),
        ("light.toggle", "off", {}, {"effect": "fire"}, "on", {"effect": "fire"}),
        ("switch.toggle", "on", {}, {}, "off", {}),
        ("fan.turn_on", "off", {}, {"percentage": 30}, "on", {"percentage": 30}),
        ("fan.turn_on", "off", {}, {"preset_mode": "eco"}, "on", {"preset_mode": "eco"}),
        ("fan.set_percentage", "on", {}, {"percentage": 0}, "off", {"percentage": 0}),
        ("fan.decrease_speed", "on", {"percentage": 50, "percentage_step": 25}, {}, "on", {"percentage": 25}),
        ("cover.toggle", "closed", {"current_position": 0}, {}, "open", {"current_position": 100}),
        ("cover.close_cover", "open", {"is_closed": False}, {}, "closed", {"is_closed": True}),
        ("valve.set_valve_position", "closed", {}, {"position": 5}, "open", {"current_position": 5}),
        ("cover.stop_cover", "open", {}, {}, "open", {}),
        ("lock.lock", "unlocked", {}, {}, "locked", {}),
        ("alarm_control_panel.alarm_arm_away", "disarmed", {}, {}, "armed_away", {}),
        ("climate.turn_on", "off", {"hvac_modes": ["off", "dry", "heat"]}, {}, "heat", {}),
        ("climate.turn_on", "cool", {}, {}, "cool", {}),
        ("climate.set_temperature", "off", {}, {"temperature": "21", "hvac_mode": "heat"}, "heat", {"temperature": 21}),
        ("water_heater.turn_on", "off", {"operation_list": ["off", "eco"]}, {}, "eco", {}),
        (
            "media_player.play_media",
            "off",
            {},
            {"media": {"media_content_id": "a"}},
            "playing",
            {"media_content_id": "a"},
        ),
        ("media_player.volume_up", "on", {"volume_level": 0.95}, {}, "on", {"volume_level": 1}),
        ("media_player.select_source", "on", {}, {"source": "1"}, "on", {"source": "1"}),
        ("number.set_value", "1", {}, {"value": "3"}, "3.0", {}),
        ("select.select_next", "c", OPTIONS, {}, "a", {}),
        ("select.select_next", "c", OPTIONS, {"cycle": False}, "c", {}),
        ("vacuum.return_to_base", "cleaning", {}, {}, "returning", {}),
    ],
)
def test_effects(action, before, attributes, data, after, changes):
    domain, name = action.split(".")
    assert effect_of(name, State(f"{domain}.a", before, attributes), data) == (after, changes)


def test_a_press_is_a_time():
    assert effect_of("press", State("button.a", "unknown"), {})[0].endswith("+00:00")


@pytest.mark.parametrize(("name", "data"), [("explode", {}), ("set_value", {}), ("set_value", {"value": "many"})])
def test_an_unknown_effect_is_not_guessed(name, data):
    assert effect_of(name, State("number.a", "1"), data) is None
