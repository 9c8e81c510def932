from homeassistant.config_entries import ConfigEntryDisabler
from support import BUNDLE, DOMAIN, add_entry, until


async def panels(browser):
    return (await (await browser.socket()).command("get_panels"))["result"]


async def test_administrators_get_the_hashed_bundle(entry, admin):
    custom = (await panels(admin))["codex"]["config"]["_panel_custom"]
    assert custom["name"] == "codex-bridge-panel"
    assert custom["module_url"].endswith(f"/{BUNDLE}")
    response = await admin.request("GET", custom["module_url"])
    assert await response.text() == "export {};"
    assert "max-age" in response.headers["Cache-Control"]


async def test_members_have_no_panel(entry, member):
    assert "codex" not in await panels(member)


async def test_disabling_removes_the_panel_and_closes_the_link(hass, entry, bridge, admin):
    socket = await admin.subscribe()
    assert await hass.config_entries.async_set_disabled_by(entry.entry_id, ConfigEntryDisabler.USER)
    assert await socket.event() == {"type": "offline"}
    assert "codex" not in await panels(admin)
    await until(lambda: bridge.socket.closed)


async def test_the_panel_stays_through_a_reload_and_goes_with_the_entry(hass, entry, admin):
    before = (await panels(admin))["codex"]
    assert await hass.config_entries.async_unload(entry.entry_id)
    assert (await panels(admin))["codex"] == before
    assert await hass.config_entries.async_setup(entry.entry_id)
    assert (await panels(admin))["codex"] == before
    await hass.config_entries.async_remove(entry.entry_id)
    assert "codex" not in await panels(admin)


async def test_a_copy_without_the_panel_loads_and_says_so(hass, bridge, admin, tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(f"custom_components.{DOMAIN}.sidebar.BUNDLE_FOLDER", tmp_path)
    await add_entry(hass, bridge.url, bridge.token)
    await bridge.linked()
    assert "codex" not in await panels(admin)
    assert "has no panel" in caplog.text
