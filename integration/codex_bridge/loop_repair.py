"""The one repair that tells administrators what the Bridge's caps have stopped."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Final

from homeassistant.core import HomeAssistant, callback
from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers import issue_registry as ir

from .caller import Caller
from .const import DOMAIN
from .errors import BridgeError
from .lineage import Lineage

CAP_CODES: Final = ("automation_loop", "too_many_runs", "too_many_at_once")

_ISSUE: Final = "loop_stopped"
_MAX_NAMED: Final = 10


@contextmanager
def watched_for_loops(hass: HomeAssistant, lineage: Lineage, caller: Caller) -> Iterator[None]:
    """Wrap a request to the model: note it as a round, and report it if a cap refuses it."""
    lineage.note_request(caller.context)
    try:
        yield
    except (BridgeError, HomeAssistantError) as error:
        code = error.code if isinstance(error, BridgeError) else (error.translation_placeholders or {}).get("code")
        if code in CAP_CODES:
            _report(hass, caller.label)
        raise


def _report(hass: HomeAssistant, caller: str) -> None:
    """Add a caller to the repair. Further refusals of the same one change nothing."""
    issue = ir.async_get(hass).async_get_issue(DOMAIN, _ISSUE)
    named = (issue.translation_placeholders or {}).get("callers", "").splitlines() if issue else []
    # A repair is Markdown, so a name stays inside its code span.
    line = f"- `{' '.join(caller.replace('`', ' ').split())}`"
    if line in named or len(named) >= _MAX_NAMED:
        return
    # Someone who ignored it has not heard of this one.
    if issue and issue.dismissed_version:
        async_clear_loops(hass)
    ir.async_create_issue(
        hass,
        DOMAIN,
        _ISSUE,
        is_fixable=True,
        is_persistent=True,
        severity=ir.IssueSeverity.WARNING,
        translation_key=_ISSUE,
        translation_placeholders={"callers": "\n".join([*named, line])},
    )


@callback
def async_clear_loops(hass: HomeAssistant) -> None:
    """Remove the repair."""
    ir.async_delete_issue(hass, DOMAIN, _ISSUE)
