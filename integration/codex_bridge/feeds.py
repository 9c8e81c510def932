"""Event feeds that carry on across a dropped link or a reloaded entry."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import count

from homeassistant.util.hass_dict import HassKey

from .client import BridgeInfo
from .const import DOMAIN
from .link import Message, Send

DATA_FEEDS: HassKey[Feeds] = HassKey(f"{DOMAIN}_feeds")

# Below the number at which the Bridge would close the link on everyone.
_MAX_FEEDS = 100
_OFFLINE = {"type": "offline"}


@dataclass
class _Feed:
    deliver: Send
    cursor: int | None


class Feeds:
    """Gives each subscriber its own feed on the link, and remembers how far it has read."""

    def __init__(self) -> None:
        self._feeds: dict[int, _Feed] = {}
        self._ids = count(1)
        self._send: Send | None = None
        self._instance_id: str | None = None

    @property
    def is_full(self) -> bool:
        """Whether another subscriber must be turned away."""
        return len(self._feeds) >= _MAX_FEEDS

    def subscribe(self, deliver: Send, after: int | None = None) -> Callable[[], None]:
        """Deliver the frames after a cursor, and `offline` once per outage. Return the way to stop."""
        feed_id = next(self._ids)
        self._feeds[feed_id] = _Feed(deliver, after)
        if self._send:
            self._open(feed_id, self._send)
        else:
            deliver(_OFFLINE)

        def unsubscribe() -> None:
            if self._feeds.pop(feed_id, None) and self._send:
                self._send({"type": "unsubscribe", "id": feed_id})

        return unsubscribe

    def _open(self, feed_id: int, send: Send) -> None:
        cursor = self._feeds[feed_id].cursor
        send({"type": "subscribe", "id": feed_id} | ({} if cursor is None else {"after": cursor}))

    def link_up(self, bridge: BridgeInfo, send: Send) -> None:
        """Resume every feed. A cursor means nothing to another Bridge."""
        replaced = self._instance_id not in (None, bridge.instance_id)
        self._instance_id = bridge.instance_id
        self._send = send
        for feed_id, feed in self._feeds.items():
            if replaced:
                feed.cursor = None
            self._open(feed_id, send)

    def link_message(self, message: Message) -> None:
        """Pass a frame to its subscriber."""
        match message:
            case {"type": "feed", "id": int(feed_id), "frame": {"seq": int(seq)}} if feed := self._feeds.get(feed_id):
                feed.cursor = seq
                feed.deliver(message["frame"])

    def link_down(self) -> None:
        """Tell every subscriber."""
        if self._send is None:
            return
        self._send = None
        for feed in list(self._feeds.values()):
            feed.deliver(_OFFLINE)
