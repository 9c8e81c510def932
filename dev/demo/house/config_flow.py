"""Devices need a config entry, so `house:` in YAML makes one."""

from homeassistant.config_entries import ConfigFlow


class HouseFlow(ConfigFlow, domain="house"):
    """Makes the one entry."""

    async def async_step_import(self, data):
        """Ask nothing."""
        return self.async_create_entry(title="House", data={})
