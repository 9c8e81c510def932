"""What ends a rehearsal that would not end by itself."""

import signal
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

from homeassistant.helpers.template.context import template_cv
from homeassistant.helpers.trace import trace_id_get

from .items import LOADING
from .messages import Limits

DEFAULT_LIMITS: Limits = {
    "cpu_seconds": 30,
    "stall_seconds": 2,
    "steps": 500_000,
    "steps_at_once": 10_000,
    "calls": 5000,
    "runs": 1000,
    "traces": 40,
}
_TICK_SECONDS = 0.1
_TURNS_FOR_A_STEP = 10


class Halt(KeyboardInterrupt):
    """Of all exceptions, only an interrupt and an exit pass through both Home Assistant and asyncio."""

    def __init__(self, code: Literal["endless", "limit"], what: str, template: str | None = None) -> None:
        self.code, self.what, self.template = code, what, template
        self.item = ids[0].replace(".", ":", 1) if (ids := trace_id_get()) else LOADING.get()


class Bounds:
    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._steps = self._steps_at_once = self._turns_at_once = 0
        self._started = self._rendering_since = time.process_time()
        self._rendering: tuple[str, str] | None = None
        self._is_late = False
        self.steps_by_item: Counter[str] = Counter()
        self.steps_by_item_at_once: Counter[str] = Counter()

    def step(self, item: str | None) -> None:
        self._steps += 1
        self._steps_at_once += 1
        if item:
            self.steps_by_item[item] += 1
            self.steps_by_item_at_once[item] += 1
        if self._steps_at_once > self._limits["steps_at_once"]:
            raise Halt("endless", f"took {self._limits['steps_at_once']} steps without a pause, in an endless loop")
        if self._steps > self._limits["steps"]:
            raise Halt("limit", f"took most of the {self._limits['steps']} steps that a rehearsal may take")
        self._check_time()

    def turn(self, has_time_passed: bool) -> None:
        self._turns_at_once += 1
        if has_time_passed:
            self.moved_on()
        elif self._turns_at_once > self._limits["steps_at_once"] * _TURNS_FOR_A_STEP:
            raise Halt("endless", "kept changing without a pause, in an endless loop")
        self._check_time()

    def moved_on(self) -> None:
        self._steps_at_once = self._turns_at_once = 0
        self.steps_by_item_at_once.clear()

    def _check_time(self) -> None:
        if self._is_late:
            raise Halt("limit", f"was still at work when the rehearsal's {self._limits['cpu_seconds']} s ran out")

    def _look(self, *_: object) -> None:
        """Interrupt only what has stalled. All else stops at its next step, where that breaks nothing."""
        now, rendering, patience = time.process_time(), template_cv.get(), self._limits["stall_seconds"]
        if rendering is None or rendering is not self._rendering:
            self._rendering, self._rendering_since = rendering, now
        elif now - self._rendering_since > patience:
            raise Halt("endless", "has a template that does not finish, as in an endless loop", rendering[0])
        overtime = now - self._started - self._limits["cpu_seconds"]
        self._is_late = overtime > 0
        if overtime > patience:
            self._check_time()

    @contextmanager
    def watching(self) -> Iterator[None]:
        signal.signal(signal.SIGVTALRM, self._look)
        signal.setitimer(signal.ITIMER_VIRTUAL, _TICK_SECONDS, _TICK_SECONDS)
        # Native code can be deaf to Python's handlers. Nothing handles this signal, so it ends the process.
        signal.setitimer(signal.ITIMER_PROF, self._limits["cpu_seconds"] + 5 * self._limits["stall_seconds"])
        try:
            yield
        finally:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
