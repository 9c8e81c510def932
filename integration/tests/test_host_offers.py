"""A Host Access App's announcement goes to the Bridge, and never becomes an entry."""

from unittest.mock import AsyncMock, Mock

import pytest
from aiohasupervisor import SupervisorError
from aiohttp import web
from homeassistant.helpers.service_info.hassio import HassioServiceInfo
from support import DOMAIN, add_entry, answering, until

SLUG = "local_codex_host_access"
CONFIG = {"ip_address": "127.0.0.1", "port": 1, "key": "the-key"}


@pytest.fixture
def offers(bridge):
    offers = []

    async def take(request):
        offers.append((request.path, await request.json()))
        return web.json_response({})

    bridge.answer = take
    return offers


async def test_it_is_passed_on_and_a_refusal_does_not_log_the_key(hass, bridge, entry, offers, caplog):
    caplog.set_level("INFO")
    for _ in range(2):
        info = HassioServiceInfo(CONFIG | {"later": True}, "Host Access", SLUG, "uuid")
        result = await hass.config_entries.flow.async_init(DOMAIN, context={"source": "hassio"}, data=info)
        assert result["reason"] == "not_a_bridge"
        bridge.answer = answering({}, 500)
    assert offers == [("/link/host/offers", {"slug": SLUG, **CONFIG})]
    assert (f"announcement of {SLUG}" in caplog.text, "the-key" in caplog.text) == (True, False)


async def test_each_new_link_repeats_it_once_the_supervisor_answers(hass, bridge, offers, monkeypatch):
    messages = [Mock(addon=slug, config=CONFIG) for slug in ("local_codex_bridge", SLUG)]
    module = f"custom_components.{DOMAIN}.host_offers"
    monkeypatch.setattr(f"{module}.async_announcements", AsyncMock(side_effect=[SupervisorError(), messages, messages]))
    monkeypatch.setattr(f"{module}._RETRY_SECONDS", 0)
    await add_entry(hass, bridge.url, bridge.token)
    await until(lambda: offers)
    await bridge.socket.close()
    await until(lambda: len(offers) == 2)
    assert [offer["slug"] for _, offer in offers] == [SLUG, SLUG]
