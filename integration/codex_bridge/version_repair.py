"""The repair that names the part to update while the two share no API version."""

from homeassistant.core import HomeAssistant
from homeassistant.helpers import issue_registry as ir

from .const import DOMAIN
from .errors import BridgeError, BridgeUnreachableError, UnsupportedVersionError

_ISSUE = "incompatible_versions"


def async_update_version_repair(hass: HomeAssistant, problem: BridgeError | None) -> None:
    """Raise or clear the repair. A Bridge that does not answer says nothing about its version."""
    if isinstance(problem, UnsupportedVersionError):
        ir.async_create_issue(
            hass, DOMAIN, _ISSUE, is_fixable=False, severity=ir.IssueSeverity.ERROR, translation_key=problem.code
        )
    elif not isinstance(problem, BridgeUnreachableError):
        ir.async_delete_issue(hass, DOMAIN, _ISSUE)
