"""History and the logbook in pieces, from a real recorder."""

import time

import pytest
from homeassistant.core import Context
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers import recorder
from support import DOMAIN, hide

RECORDED = f"custom_components.{DOMAIN}.home.recorded"
START = (int(time.time()) - 3600) * 1000
PERIOD = {"start": START, "end": START + 100_000}

pytestmark = pytest.mark.usefixtures("recording")


@pytest.fixture
async def record(hass, home):
    """Record states, each as its second in the period, its value and perhaps its attributes."""
    seen = set()

    async def record(entity_id, *states, context=None):
        seen.add(entity_id)
        for second, *state in states:
            hass.states.async_set(entity_id, *state, context=context, timestamp=START / 1000 + second)
        await hass.async_block_till_done()
        await recorder.get_instance(hass).async_block_till_done()

    yield record
    for entity_id in seen:
        hass.states.async_remove(entity_id)


async def _values(bridge, entity_id, **args):
    [piece] = await bridge.operate("history", entity_ids=[entity_id], **PERIOD, **args)
    return piece["values"]


async def _logbook(bridge, newest_first, **args):
    pieces, rest = [], PERIOD
    while rest:
        piece = await bridge.operate("logbook", newest_first=newest_first, **rest, **args)
        pieces.append(piece["entries"])
        rest = piece["rest"]
    return pieces


async def test_history_comes_in_pieces_even_within_one_moment(bridge, record, monkeypatch):
    monkeypatch.setattr(f"{RECORDED}.history.ROWS", 2)
    await record("sensor.flow", (-9, "0"), (-5, "1"), (1, "2"), (2, "3"), (2, "4"), (2, "5"), (3, "6"), (100, "7"))
    first, unknown = await bridge.operate("history", entity_ids=["sensor.flow", "sensor.never"], **PERIOD)
    assert (first["times"], unknown) == ([START, START + 1000], {"times": [], "values": [], "after": None})
    pieces = [first]
    while after := pieces[-1]["after"]:
        pieces += await bridge.operate("history", entity_ids=["sensor.flow"], after=after, **PERIOD)
    assert [piece["values"] for piece in pieces] == [["1", "2"], ["3", "4"], ["5", "6"], []]


async def test_history_is_masked_and_hidden(hass, bridge, record):
    hidden = er.async_get(hass).async_get_or_create("sensor", "test", "journal").entity_id
    hide(hass, hidden)
    await record(hidden, (1, "private"))
    await record("sensor.gate_pin_code", (1, "493817"), (2, "unknown"), (3, "493817"))
    attributes = {"access_token": "sesame-sesame", "source": hidden, "level": 3}
    await record("sensor.panel", (1, "a", attributes), (2, "b", {"entity_id": hidden, "level": 4}))

    for spelling in (hidden, f" {hidden.upper()}"):
        assert await bridge.operate("history", entity_ids=["sensor.panel", spelling], **PERIOD) == "hidden_entity"
    assert await _values(bridge, "sensor.gate_pin_code") == ["[redacted]", "unknown", "[redacted]"]
    assert await _values(bridge, "sensor.panel", attribute="access_token") == ["[redacted]", None]
    assert await _values(bridge, "sensor.panel", attribute="source") == ["[hidden]", None]
    assert await _values(bridge, "sensor.panel", attribute="level") == [3, None]


async def test_no_command_loads_a_whole_history(bridge, home):
    assert await bridge.ask(command={"type": "history/history_during_period"}) == "not_allowed"


@pytest.mark.parametrize("newest_first", [False, True])
@pytest.mark.parametrize("is_named", [False, True])
async def test_the_logbook_comes_in_pieces(bridge, record, monkeypatch, newest_first, is_named):
    monkeypatch.setattr(f"{RECORDED}.logbook.ROWS", 3)
    dial = f"select.dial_{newest_first}_{is_named}".lower()
    await record(dial, *((second, f"step {second}") for second in range(20, 31)))
    pieces = await _logbook(bridge, newest_first, **({"entity_ids": [dial, "counter.no", "x"]} if is_named else {}))
    own = [[entry["state"] for entry in piece if entry["entity_id"] == dial] for piece in pieces]
    assert [state for piece in own for state in piece] == [
        f"step {n}" for n in sorted(range(21, 31), reverse=newest_first)
    ]
    assert max(map(len, own)) <= 4


async def test_the_logbook_keeps_causes_across_pieces_and_secrets_out(hass, bridge, record, monkeypatch):
    monkeypatch.setattr(f"{RECORDED}.logbook.ROWS", 1)
    hidden = er.async_get(hass).async_get_or_create("switch", "test", "snug").entity_id
    hide(hass, hidden)
    cause = Context()
    for entity_id in ("switch.first", "switch.second", "input_text.shed_pin_code", hidden):
        await record(entity_id, (-1, "off"))
    await record("switch.first", (50, "on"), context=cause)
    await record("switch.second", (52, "on"), context=cause)
    await record("input_text.shed_pin_code", (54, "572913"))
    await record(hidden, (56, "on"))

    entries = {entry["entity_id"]: entry for piece in await _logbook(bridge, True) for entry in piece}
    assert entries["switch.second"]["context_entity_id"] == "switch.first"
    assert entries["input_text.shed_pin_code"]["state"] == "[redacted]"
    assert hidden not in entries
    assert await _logbook(bridge, True, entity_ids=["counter.visits"]) == [[]]
    assert await bridge.operate("logbook", entity_ids=[hidden], newest_first=True, **PERIOD) == "hidden_entity"
