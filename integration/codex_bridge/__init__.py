"""Codex Bridge: a private wire between Home Assistant's administrators and the Bridge."""

from homeassistant.helpers import config_validation as cv

from .const import DOMAIN
from .too_old import IS_TOO_OLD

if IS_TOO_OLD:
    from .too_old import async_setup, async_setup_entry
else:
    from .lifecycle import async_remove_entry, async_setup, async_setup_entry, async_unload_entry

__all__ = ["async_remove_entry", "async_setup", "async_setup_entry", "async_unload_entry"]

CONFIG_SCHEMA = cv.config_entry_only_config_schema(DOMAIN)
