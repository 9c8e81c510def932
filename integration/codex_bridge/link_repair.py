"""The repair that says why a Bridge that answers cannot be used."""

from homeassistant.core import HomeAssistant
from homeassistant.helpers import issue_registry as ir

from .const import DOMAIN
from .errors import BridgeError, BridgeUnreachableError, StandbyError, UnsupportedVersionError

_ISSUES = {"incompatible_versions": UnsupportedVersionError, "standby": StandbyError}


def async_update_link_repair(hass: HomeAssistant, problem: BridgeError | None) -> None:
    """Raise or clear the repair. A Bridge that does not answer says nothing about it."""
    for issue, cause in _ISSUES.items():
        if isinstance(problem, cause):
            ir.async_create_issue(
                hass, DOMAIN, issue, is_fixable=False, severity=ir.IssueSeverity.ERROR, translation_key=problem.code
            )
        elif not isinstance(problem, BridgeUnreachableError):
            ir.async_delete_issue(hass, DOMAIN, issue)
