from datetime import timedelta

import pytest
from homeassistant.core import CoreState
from homeassistant.util import dt as dt_util
from support import DOMAIN


@pytest.fixture(autouse=True)
def _quick(monkeypatch, entry):
    monkeypatch.setattr(f"custom_components.{DOMAIN}.clock._RETRY", timedelta(milliseconds=20))


async def arm(bridge, schedule_id, **offset):
    due = {"schedule_id": schedule_id, "revision": 3, "due_at": (dt_util.utcnow() + timedelta(**offset)).isoformat()}
    await bridge.socket.send_json({"type": "clock", "next": due})
    return {"type": "claim", **due}


async def test_a_claim_comes_on_time_and_is_repeated(bridge, entry):
    claim = await arm(bridge, "soon", milliseconds=200)
    assert await bridge.link_request() == claim
    assert dt_util.utcnow().isoformat() >= claim["due_at"]
    assert await bridge.link_request() == claim


async def test_only_the_latest_word_counts(bridge, entry):
    await arm(bridge, "replaced", milliseconds=500)
    await bridge.socket.send_json({"type": "clock", "next": None})
    claim = await arm(bridge, "later", milliseconds=700)
    assert await bridge.link_request() == claim


async def test_nothing_is_claimed_while_home_assistant_starts(hass, bridge, entry):
    hass.set_state(CoreState.starting)
    try:
        await arm(bridge, "too_early", minutes=-2)
        claim = await arm(bridge, "overdue", minutes=-1)
        await bridge.linked()
    finally:
        hass.set_state(CoreState.running)
    assert await bridge.link_request() == claim
