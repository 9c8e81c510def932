"""Devices need a config entry, so `hub:` in YAML makes one."""

from homeassistant.config_entries import ConfigFlow


class HubFlow(ConfigFlow, domain="hub"):
    """Makes the one entry."""

    async def async_step_import(self, data):
        """Ask nothing."""
        return self.async_create_entry(title="Home hub", data={})
