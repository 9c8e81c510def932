"""Stands in for the integration on a Home Assistant that is too old for it, and says so.

A manifest cannot name a minimum version, and a failed import tells the user nothing. So this module and those that
choose it use only what an old Home Assistant and its Python have.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from homeassistant.config_entries import ConfigEntry, ConfigFlow
from homeassistant.const import MAJOR_VERSION, MINOR_VERSION
from homeassistant.core import HomeAssistant
from homeassistant.exceptions import ConfigEntryError
from homeassistant.helpers import issue_registry as ir
from homeassistant.helpers.typing import ConfigType

from .const import DOMAIN

if TYPE_CHECKING:
    from homeassistant.config_entries import ConfigFlowResult

OLDEST = (2026, 12)
IS_TOO_OLD = (MAJOR_VERSION, MINOR_VERSION) < OLDEST

_CODE = "home_assistant_outdated"
_VERSIONS = {"oldest": ".".join(map(str, OLDEST)), "running": f"{MAJOR_VERSION}.{MINOR_VERSION}"}


def _async_raise_repair(hass: HomeAssistant) -> None:
    ir.async_create_issue(
        hass,
        DOMAIN,
        _CODE,
        is_fixable=False,
        severity=ir.IssueSeverity.ERROR,
        translation_key=_CODE,
        translation_placeholders=_VERSIONS,
    )


async def async_setup(hass: HomeAssistant, config: ConfigType) -> bool:
    """Succeed, so that the entry gets to give its reason."""
    _async_raise_repair(hass)
    return True


async def async_setup_entry(hass: HomeAssistant, entry: ConfigEntry) -> bool:
    """Fail, and leave the entry as it is for after the update."""
    raise ConfigEntryError(f"Codex Bridge needs Home Assistant {_VERSIONS['oldest']} or newer")


class TooOldFlow(ConfigFlow):
    """Ends however it is started."""

    async def async_step_user(self, user_input: Any = None) -> ConfigFlowResult:
        """Raise the repair too, since nobody sees a discovery end."""
        _async_raise_repair(self.hass)
        return self.async_abort(reason=_CODE, description_placeholders=_VERSIONS)

    async def async_step_hassio(self, discovery_info: Any) -> ConfigFlowResult:
        """Answer the App's announcement."""
        return await self.async_step_user()

    async_step_reconfigure = async_step_user
