import pytest
from homeassistant.helpers import issue_registry as ir
from support import DOMAIN, until


@pytest.mark.parametrize("code", ["data_damaged", "data_too_new", "disk_full"])
async def test_a_repair_says_why_the_bridge_cannot_start_and_clears_itself(hass, bridge, entry, code):
    def repair():
        return ir.async_get(hass).async_get_issue(DOMAIN, "standby")

    info, bridge.info = bridge.info, {"error": {"code": code, "message": "The Bridge's own words"}}
    await bridge.socket.close()
    assert (await until(repair)).translation_key == code
    bridge.info = info
    await until(lambda: repair() is None)
