from types import MappingProxyType

from homeassistant.config_entries import ConfigSubentry
from support import add_entry, until


async def test_the_bridge_hears_of_each_agent_and_its_access(hass, bridge):
    entry = await add_entry(hass, bridge.url, bridge.token)
    await until(lambda: bridge.home and bridge.home["status"]["assist"] == [])

    data = {"control": True, "guardian": False, "timeout": 30}
    agent = ConfigSubentry(data=MappingProxyType(data), subentry_type="conversation", title="Butler", unique_id=None)
    hass.config_entries.async_add_subentry(entry, agent)
    await hass.async_block_till_done()
    listed = {"id": agent.subentry_id, "name": "Butler", "kind": "agent", "control": True}
    await until(lambda: bridge.home and bridge.home["status"]["assist"] == [listed])

    hass.config_entries.async_update_subentry(entry, agent, data=data | {"control": False})
    await until(lambda: bridge.home and bridge.home["status"]["assist"] == [listed | {"control": False}])

    hass.config_entries.async_remove_subentry(entry, agent.subentry_id)
    await until(lambda: bridge.home and bridge.home["status"]["assist"] == [])
