import pytest
from homeassistant.helpers import issue_registry as ir
from homeassistant.helpers.service_info.hassio import HassioServiceInfo
from support import DOMAIN, open_flows, until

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


@pytest.mark.parametrize(("version", "key"), [(0, "bridge_outdated"), (2, "integration_outdated")])
async def test_a_repair_names_the_older_part_and_clears_itself(hass, bridge, entry, version, key):
    def repair():
        return ir.async_get(hass).async_get_issue(DOMAIN, "incompatible_versions")

    bridge.info["api"] = {"min": version, "max": version}
    await bridge.socket.close()
    assert (await until(repair)).translation_key == key
    bridge.info |= {"version": "9.0.0", "api": {"min": 1, "max": 2}}
    await until(lambda: repair() is None)
