"""Home Assistant's clock, which claims each scheduled run from the Bridge when its time has come."""

from datetime import datetime, timedelta

from homeassistant.core import CALLBACK_TYPE, CoreState, HomeAssistant, callback
from homeassistant.helpers.event import async_track_point_in_utc_time
from homeassistant.util import dt as dt_util

from .client import BridgeInfo
from .link import Message, Send

# A timer counts elapsed time, so a long one would not notice that the clock was set or the machine slept.
_LONGEST_WAIT = timedelta(minutes=1)
_RETRY = timedelta(seconds=5)


class Clock:
    """Holds one timer, for whatever the Bridge says is due next. The Bridge judges each claim."""

    def __init__(self, hass: HomeAssistant) -> None:
        self._hass = hass
        self._send: Send | None = None
        self._cancel: CALLBACK_TYPE | None = None

    def link_up(self, bridge: BridgeInfo, send: Send) -> None:
        """Wait to be told what is due."""
        self._send = send

    def link_message(self, message: Message) -> None:
        """Arm the timer anew."""
        if message.get("type") != "clock":
            return
        self._disarm()
        match message.get("next"):
            case {"schedule_id": str(schedule_id), "revision": int(revision), "due_at": str(due_at)}:
                claim = {"type": "claim", "schedule_id": schedule_id, "revision": revision, "due_at": due_at}
                self._tick(claim, dt_util.as_utc(datetime.fromisoformat(due_at)))

    def link_down(self) -> None:
        """Forget it. The Bridge says it again on the next link."""
        self._send = None
        self._disarm()

    def _disarm(self) -> None:
        if self._cancel:
            self._cancel()
            self._cancel = None

    def _tick(self, claim: Message, due: datetime) -> None:
        now = dt_util.utcnow()
        # While Home Assistant starts, entities are missing, which would mislead both a condition and Codex.
        if now >= due and self._send and self._hass.state is CoreState.running:
            self._send(claim)

        @callback
        def again(_: datetime) -> None:
            self._tick(claim, due)

        wake = now + _RETRY if now >= due else min(due, now + _LONGEST_WAIT)
        self._cancel = async_track_point_in_utc_time(self._hass, again, wake)
