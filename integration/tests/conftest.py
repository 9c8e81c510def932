"""One real Home Assistant core for each file of tests, serving HTTP on loopback."""

import asyncio
import json
import socket
from pathlib import Path

import aiohttp
import pytest
import yaml
from homeassistant import auth, bootstrap, config_entries, core, loader
from homeassistant.auth.const import GROUP_ID_ADMIN, GROUP_ID_USER
from homeassistant.components import camera as cameras
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers import label_registry as lr
from homeassistant.helpers import recorder
from homeassistant.setup import async_setup_component
from stand_in import StandInBridge
from support import BUNDLE, DOMAIN, HIDDEN_LABEL, Browser, add_entry, until


@pytest.fixture(scope="module")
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
    lr.async_get(hass).async_create(HIDDEN_LABEL)
    for domain in ("homeassistant", "network", DOMAIN):
        assert await async_setup_component(hass, domain, {})
    await hass.async_start()

    bundles = tmp_path_factory.mktemp("panel")
    (bundles / BUNDLE).write_text("export {};")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(f"custom_components.{DOMAIN}.sidebar.BUNDLE_FOLDER", bundles)
        yield hass
    await hass.async_stop()
    # The next file's Home Assistant runs on this loop, which stopping has closed to other threads.
    del hass.loop._shutdown_run_callback_threadsafe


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


@pytest.fixture
async def home(hass, bridge):
    """An entry that lets Codex change the home, less what `hide` is given."""
    entry = await add_entry(hass, bridge.url, bridge.token, {"access": "change", "hidden_label": HIDDEN_LABEL})
    await until(lambda: bridge.home)
    return entry


@pytest.fixture
async def configure(hass):
    """Write configuration.yaml and load it. Afterwards it is empty again."""
    file, domains = Path(hass.config.path("configuration.yaml")), set()

    async def configure(load=True, **config):
        await asyncio.to_thread(file.write_text, yaml.safe_dump(config))
        domains.update(config)
        for domain in domains if load else ():
            assert await async_setup_component(hass, domain, {})
            await hass.services.async_call(domain, "reload", blocking=True)

    yield configure
    await configure()


@pytest.fixture(scope="module")
async def recording(hass, tmp_path_factory):
    """A real recorder and logbook, for the rest of the file."""
    recorder.async_initialize_recorder(hass)
    config = {"recorder": {"db_url": f"sqlite:///{tmp_path_factory.mktemp('recorder')}/db", "commit_interval": 0}}
    for domain in ("recorder", "logbook"):
        assert await async_setup_component(hass, domain, config)
    await recorder.get_instance(hass).async_recorder_ready.wait()


@pytest.fixture
async def notifying(hass):
    assert await async_setup_component(hass, "persistent_notification", {})


class Camera(cameras.Camera):
    _attr_name = _attr_unique_id = "yard"
    picture = None

    async def async_camera_image(self, width=None, height=None):
        return self.picture


@pytest.fixture
async def camera(hass):
    """`camera.yard`, which shows its `picture`."""
    for domain in ("media_source", "camera"):
        assert await async_setup_component(hass, domain, {})
    await hass.data[cameras.DATA_COMPONENT].async_add_entities([camera := Camera()])
    er.async_get(hass).async_update_entity(camera.entity_id, labels=set())
    yield camera
    await camera.async_remove(force_remove=True)
