from homeassistant.helpers import issue_registry as ir
from support import DOMAIN, until

DISK = {"id": "disk", "title": "Disk space", "message": "Full `\n\n![x](y)"}


async def test_a_repair_follows_the_bridges_list_and_goes_with_the_entry(hass, bridge, entry):
    def repair():
        return ir.async_get(hass).async_get_issue(DOMAIN, "check_disk")

    await bridge.socket.send_json({"type": "repairs", "items": [DISK]})
    await until(repair)
    assert repair().translation_placeholders == {"title": "Disk space", "message": "Full ' ![x](y)"}

    await bridge.socket.send_json({"type": "repairs", "items": []})
    await until(lambda: repair() is None)

    await bridge.socket.send_json({"type": "repairs", "items": [DISK]})
    await until(repair)
    await hass.config_entries.async_unload(entry.entry_id)
    assert repair() is None
