"""A clock for whatever a check sets off, so that hours pass at once. The rest of Home Assistant keeps real time."""

import asyncio
import sys
import time
from contextvars import ContextVar, copy_context
from datetime import UTC, datetime
from types import SimpleNamespace

from homeassistant.core import StateMachine
from homeassistant.helpers import event, ratelimit
from homeassistant.util import dt as dt_util

# Tasks, listeners and timers inherit it from the command that caused them.
ON_TRIAL = ContextVar("on_trial", default=False)
# Where the timers of triggers, delays and waits come from.
HELD = ("homeassistant.helpers.event", "homeassistant.helpers.script")
MOST_TIMERS = 50_000


class Clock:
    """Holds those timers back until `advance` reaches them."""

    def __init__(self, loop):
        self.offset = 0.0
        self._loop = loop
        self._timers = []
        self._call_at, loop.call_at = loop.call_at, self._hold
        self._replace_readings()

    def time(self):
        return time.time() + (self.offset if ON_TRIAL.get() else 0)

    def _replace_readings(self):
        def utcnow():
            return datetime.fromtimestamp(self.time(), UTC)

        def now(time_zone=None):
            return utcnow().astimezone(time_zone or dt_util.get_default_time_zone())

        fresh = {id(dt_util.utcnow): utcnow, id(dt_util.now): now}
        for name, module in list(sys.modules.items()):
            if name.startswith("homeassistant."):
                vars(module).update({key: fresh[id(it)] for key, it in vars(module).items() if id(it) in fresh})
        event.time_tracker_timestamp = self.time
        event.time = ratelimit.time = SimpleNamespace(**{**vars(time), "time": self.time})
        write = StateMachine.async_set_internal

        def write_on_time(machine, entity_id, state, attributes, force, context, info, timestamp):
            shift = self.time() - time.time() if self.offset else 0
            write(machine, entity_id, state, attributes, force, context, info, timestamp + shift)

        StateMachine.async_set_internal = write_on_time

    def _hold(self, when, callback, *args, context=None):
        if not ON_TRIAL.get() or getattr(callback, "__module__", None) not in HELD:
            return self._call_at(when, callback, *args, context=context)
        timer = asyncio.TimerHandle(when, callback, args, self._loop, context or copy_context())
        self._timers.append((self.time() + when - self._loop.time(), timer))
        return timer

    async def settle(self):
        """Let everything run that can. The devices never wait, so an idle loop means that it is done."""
        for _ in range(10_000):
            await asyncio.sleep(0)
            if not self._loop._ready:
                return

    async def advance(self, seconds):
        end = self.time() + seconds
        for _ in range(MOST_TIMERS):
            self._timers = sorted((it for it in self._timers if not it[1].cancelled()), key=lambda it: it[0])
            if not self._timers or self._timers[0][0] > end:
                self.offset += max(0, end - self.time())
                return
            due, timer = self._timers.pop(0)
            self.offset += max(0, due - self.time()) + 0.001
            timer._run()
            await self.settle()
        raise TimeoutError("Too many timers")
