"""An event loop with no sockets and no threads, which moves the clock instead of waiting."""

import asyncio
import math
from collections.abc import Callable
from contextvars import Context
from typing import Any

from .clock import CLOCK


class VirtualLoop(asyncio.BaseEventLoop):
    def __init__(self, on_turn: Callable[[bool], None]) -> None:
        """`on_turn` hears whether time has passed."""
        super().__init__()
        self._selector = self
        # The real clock's nanosecond is lost in a float after some months.
        self._clock_resolution = 1e-7
        self._on_turn = on_turn
        self._origin = CLOCK.micros
        self._awaiting_rest: list[asyncio.Future[None]] = []

    def time(self) -> float:
        return (CLOCK.micros - self._origin) / 1e6

    def call_at[*Args](
        self, when: float, callback: Callable[[*Args], object], *args: *Args, context: Context | None = None
    ) -> asyncio.TimerHandle:
        # Timers that are due together then fire in the order in which they were set.
        CLOCK.tick()
        return super().call_at(when, callback, *args, context=context)

    def run_in_executor(self, _executor: Any, func: Callable[..., Any], *args: Any) -> asyncio.Future[Any]:  # type: ignore[override]
        future = self.create_future()
        try:
            future.set_result(func(*args))
        except Exception as error:  # noqa: BLE001
            future.set_exception(error)
        return future

    def at_rest(self) -> asyncio.Future[None]:
        """Resolves when nothing is left to do in this instant."""
        self._awaiting_rest.append(future := self.create_future())
        return future

    def select(self, timeout: float | None) -> list[Any]:
        is_skipping = timeout != 0 and not self._awaiting_rest
        if is_skipping:
            assert timeout is not None, "Everything waits, and no timer is set."
            CLOCK.micros += math.ceil(timeout * 1e6) + 1
        elif timeout != 0 and not (future := self._awaiting_rest.pop()).done():
            future.set_result(None)
        self._on_turn(is_skipping)
        return []

    def _process_events(self, events: list[Any]) -> None:
        """There is no input to wait for."""

    def _write_to_self(self) -> None:
        """No thread has to wake the loop."""
