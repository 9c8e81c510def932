"""The panel's subscription to the Bridge's events."""

from typing import Any

import probatio
from homeassistant.components import websocket_api
from homeassistant.core import HomeAssistant, callback

from .feeds import DATA_FEEDS
from .link import Message

_MAX_SAFE_INTEGER = 2**53 - 1


def _cursor(value: object) -> int:
    """Accept only what the Bridge does, because every subscriber shares the link."""
    if type(value) is not int or not 0 <= value <= _MAX_SAFE_INTEGER:
        raise probatio.Invalid("expected an event's sequence number")
    return value


@websocket_api.require_admin
@websocket_api.websocket_command(
    {probatio.Required("type"): "codex_bridge/subscribe", probatio.Optional("after"): _cursor}
)
@callback
def websocket_subscribe(hass: HomeAssistant, connection: websocket_api.ActiveConnection, msg: dict[str, Any]) -> None:
    """Send the feed's frames as events."""

    def deliver(frame: Message) -> None:
        # A subscription can outlast its user's rights.
        if connection.user.is_admin:
            connection.send_event(msg["id"], frame)

    feeds = hass.data[DATA_FEEDS]
    if feeds.is_full:
        connection.send_error(msg["id"], "too_many_subscriptions", "Codex is open in too many tabs. Close some.")
        return
    connection.send_result(msg["id"])
    connection.subscriptions[msg["id"]] = feeds.subscribe(deliver, msg.get("after"))
