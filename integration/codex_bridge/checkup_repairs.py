"""Repairs for the checks that the Bridge reports as lastingly failed."""

from homeassistant.core import HomeAssistant
from homeassistant.helpers import issue_registry as ir

from .client import BridgeInfo
from .const import DOMAIN
from .link import Message, Send

_PREFIX = "check_"
_MAX_REPAIRS = 50
_MAX_TEXT = 1000


def _plain(text: object) -> str:
    """Keep text on one line and inside the code block that shows it, since a repair is Markdown."""
    return " ".join(str(text).replace("`", "'").split())[:_MAX_TEXT]


class CheckupRepairs:
    """Mirrors the Bridge's list, so a repair goes when its check passes."""

    def __init__(self, hass: HomeAssistant) -> None:
        self._hass = hass

    def link_up(self, bridge: BridgeInfo, send: Send) -> None:
        """Wait: the Bridge sends its list unasked."""

    def link_message(self, message: Message) -> None:
        """Take the whole list."""
        if message.get("type") == "repairs":
            self.show(message["items"][:_MAX_REPAIRS])

    def link_down(self) -> None:
        """Keep the repairs: a Bridge that does not answer says nothing about them."""

    def show(self, checks: list[Message]) -> None:
        """Raise these repairs and clear the rest."""
        wanted = {f"{_PREFIX}{check['id']}": check for check in checks}
        for domain, issue_id in list(ir.async_get(self._hass).issues):
            if domain == DOMAIN and issue_id.startswith(_PREFIX) and issue_id not in wanted:
                ir.async_delete_issue(self._hass, DOMAIN, issue_id)
        for issue_id, check in wanted.items():
            ir.async_create_issue(
                self._hass,
                DOMAIN,
                issue_id,
                is_fixable=False,
                severity=ir.IssueSeverity.ERROR,
                translation_key="check_failed",
                translation_placeholders={name: _plain(check[name]) for name in ("title", "message")},
            )
