"""Registers the flow that this Home Assistant can run."""

from homeassistant.config_entries import HANDLERS

from .const import DOMAIN
from .too_old import IS_TOO_OLD, TooOldFlow

if IS_TOO_OLD:
    HANDLERS[DOMAIN] = TooOldFlow
else:
    from . import bridge_flow  # noqa: F401
