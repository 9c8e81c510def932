"""One real Home Assistant core for the whole run, serving HTTP on loopback."""

import json
import socket
from pathlib import Path

import aiohttp
import pytest
from homeassistant import auth, bootstrap, config_entries, core, loader
from homeassistant.auth.const import GROUP_ID_ADMIN, GROUP_ID_USER
from homeassistant.setup import async_setup_component
from stand_in import StandInBridge
from support import BUNDLE, DOMAIN, Browser, add_entry


@pytest.fixture(scope="session")
async def hass(tmp_path_factory):
    config = tmp_path_factory.mktemp("config")
    (config / "custom_components").mkdir()
    (config / "custom_components" / DOMAIN).symlink_to(Path(__file__).parents[1] / DOMAIN)
    (config / ".storage").mkdir()
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    for key, data in {
        "http": {"server_host": ["127.0.0.1"], "server_port": port},
        "core.network": {"configured_adapters": ["lo"]},
    }.items():
        (config / ".storage" / key).write_text(json.dumps({"key": key, "version": 1, "data": data}))

    hass = core.HomeAssistant(str(config))
    hass.config.skip_pip = True
    loader.async_setup(hass)
    hass.config_entries = config_entries.ConfigEntries(hass, {})
    await bootstrap.async_load_base_functionality(hass)
    hass.auth = await auth.auth_manager_from_config(hass, [{"type": "homeassistant"}], [])
    await hass.auth.async_create_user("Owner")
    for domain in ("homeassistant", "network", DOMAIN):
        assert await async_setup_component(hass, domain, {})
    await hass.async_start()

    bundles = tmp_path_factory.mktemp("panel")
    (bundles / BUNDLE).write_text("export {};")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(f"custom_components.{DOMAIN}.sidebar.BUNDLE_FOLDER", bundles)
        yield hass
    await hass.async_stop()


@pytest.fixture(autouse=True)
async def _no_entry_left(hass):
    yield
    for flow in hass.config_entries.flow.async_progress_by_handler(DOMAIN):
        hass.config_entries.flow.async_abort(flow["flow_id"])
    for entry in hass.config_entries.async_entries(DOMAIN):
        await hass.config_entries.async_remove(entry.entry_id)


@pytest.fixture
async def session(hass):
    async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)) as session:
        yield session


async def _browser(hass, session, name, group):
    user = await hass.auth.async_create_user(name, group_ids=[group])
    refresh_token = await hass.auth.async_create_refresh_token(user, "http://127.0.0.1/")
    return Browser(hass, session, user, hass.auth.async_create_access_token(refresh_token))


@pytest.fixture
async def admin(hass, session):
    return await _browser(hass, session, "Zoë\r\nX: 1", GROUP_ID_ADMIN)


@pytest.fixture
async def member(hass, session):
    return await _browser(hass, session, "Member", GROUP_ID_USER)


@pytest.fixture
def anonymous(hass, session):
    return Browser(hass, session, None, None)


@pytest.fixture
async def bridge():
    bridge = StandInBridge()
    await bridge.start()
    yield bridge
    await bridge.stop()


@pytest.fixture
async def entry(hass, bridge):
    entry = await add_entry(hass, bridge.url, bridge.token)
    await bridge.linked()
    return entry
