from unittest.mock import AsyncMock, Mock
from uuid import uuid4

import pytest
from aiohasupervisor import SupervisorError
from homeassistant.helpers import issue_registry as ir
from homeassistant.helpers.service_info.hassio import HassioServiceInfo
from support import DOMAIN, add_entry, open_flows, until

SLUG = "local_codex_bridge"


async def announce(hass, bridge, slug=SLUG, **changes):
    # The stand-in does not listen at the "name", so only the address works.
    config = {"hostname": "127.0.0.2", "ip_address": "127.0.0.1", "port": bridge.port, "token": bridge.token}
    info = HassioServiceInfo(config | changes, "Codex Bridge", slug, f"uuid-{slug}")
    return await hass.config_entries.flow.async_init(DOMAIN, context={"source": "hassio"}, data=info)


async def test_the_latest_announcement_is_confirmed_and_its_slug_pinned(hass, bridge, admin):
    await announce(hass, bridge, token="stale")
    form = await announce(hass, bridge, added_in_a_later_release=True)
    assert len(open_flows(hass)) == 1
    await admin.finish(form)
    assert (await announce(hass, bridge, "other_codex_bridge", token="other"))["reason"] == "already_configured"
    (entry,) = hass.config_entries.async_entries(DOMAIN)
    assert entry.data == {"url": bridge.url, "token": bridge.token, "slug": SLUG}


@pytest.mark.parametrize("changes", [{"slug": "local_codex_host_access"}, {"port": "x"}, {"hostname": "a/b"}])
async def test_what_is_not_a_bridge_is_not_offered(hass, bridge, changes):
    assert (await announce(hass, bridge, **changes))["reason"] == "not_a_bridge"


@pytest.mark.parametrize(("version", "key"), [(1, "bridge_outdated"), (3, "integration_outdated")])
async def test_a_repair_names_the_older_part_and_clears_itself(hass, bridge, entry, version, key):
    def repair():
        return ir.async_get(hass).async_get_issue(DOMAIN, "incompatible_versions")

    bridge.info["api"] = {"min": version, "max": version}
    await bridge.socket.close()
    assert (await until(repair)).translation_key == key
    bridge.info |= {"version": "9.0.0", "api": {"min": 1, "max": 2}}
    await until(lambda: repair() is None)


async def test_the_paired_app_is_followed_to_its_new_token(hass, bridge, admin):
    await admin.finish(await announce(hass, bridge))
    bridge.token = "renewed"
    assert (await announce(hass, bridge))["reason"] == "already_configured"
    (entry,) = hass.config_entries.async_entries(DOMAIN)
    assert entry.data["token"] == "renewed"
    await hass.async_block_till_done()


async def test_an_app_that_does_not_answer_can_be_confirmed_later(hass, bridge, admin):
    form = await announce(hass, bridge)
    await bridge.stop()
    assert (await admin.submit(form))["errors"] == {"base": "bridge_unreachable"}
    await bridge.start()
    assert (await admin.finish(form))["type"] == "create_entry"


async def test_an_app_is_not_paired_once_another_bridge_is(hass, bridge, admin):
    form = await announce(hass, bridge)
    await add_entry(hass, bridge.url, bridge.token)
    assert (await admin.submit(form))["reason"] == "already_configured"


async def test_an_app_that_announced_itself_before_the_install_is_offered(hass, bridge, admin, monkeypatch):
    config = {"hostname": "127.0.0.1", "ip_address": "127.0.0.1", "port": bridge.port, "token": bridge.token}
    supervisor = Mock()
    message = Mock(addon=SLUG, uuid=uuid4(), config=config, service=DOMAIN)
    supervisor.discovery.list = AsyncMock(side_effect=[SupervisorError(), [message]])
    monkeypatch.setattr(f"custom_components.{DOMAIN}.discovery.is_hassio", lambda hass: True)
    monkeypatch.setattr(f"custom_components.{DOMAIN}.discovery.get_supervisor_client", lambda hass: supervisor)
    assert (await admin.start_flow())["step_id"] == "user"
    assert (await admin.finish(await admin.start_flow()))["type"] == "create_entry"


async def test_nor_is_it_when_only_the_last_question_was_left(hass, bridge, admin):
    form = await admin.submit(await announce(hass, bridge))
    await add_entry(hass, bridge.url, bridge.token)
    assert (await admin.submit(form, access="off"))["reason"] == "already_configured"


async def test_an_app_that_refuses_its_own_token_is_not_paired(hass, bridge, admin):
    form = await announce(hass, bridge, token="stale")
    assert (await admin.submit(form))["errors"] == {"base": "bridge_token_refused"}
    bridge.token = "stale"
    assert (await admin.finish(form))["type"] == "create_entry"
