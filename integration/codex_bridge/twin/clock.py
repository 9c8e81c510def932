"""The virtual clock, behind every way in which Home Assistant tells the time."""

import datetime as dt
import time
from importlib import import_module
from types import BuiltinMethodType
from typing import Any


class Clock:
    """It counts whole microseconds, so that no rounding can wake a timer early."""

    micros = time.time_ns() // 1000

    def time(self) -> float:
        return self.micros / 1e6

    def set(self, timestamp: float) -> None:
        self.micros = round(timestamp * 1e6)

    def tick(self) -> None:
        """Tell apart, and keep in order, what happens in one instant."""
        self.micros += 1

    def now(self, tz: dt.tzinfo | None = None) -> dt.datetime:
        return dt.datetime.fromtimestamp(self.time(), tz)


CLOCK = Clock()


def install() -> None:
    time.time = CLOCK.time
    time.time_ns = lambda: CLOCK.micros * 1000
    dt_util: Any = import_module("homeassistant.util.dt")
    dt_util.utcnow = lambda: CLOCK.now(dt.UTC)
    dt_util.now = lambda time_zone=None: CLOCK.now(time_zone or dt_util.get_default_time_zone())
    dt_util.naive_now = CLOCK.now


def virtual(function: Any) -> Any:
    """A template can reach the real clock through any date, as in `now().today()`."""
    owner = function.__self__ if isinstance(function, BuiltinMethodType) else None
    if owner is not dt.datetime and owner is not dt.date:
        return function
    return {
        "now": CLOCK.now,
        "utcnow": lambda: CLOCK.now(dt.UTC).replace(tzinfo=None),
        "today": CLOCK.now if owner is dt.datetime else lambda: CLOCK.now().date(),
    }.get(function.__name__, function)


def moment(given: str | float, after: float, zone: dt.tzinfo) -> float:
    """Read seconds since 1970, an ISO time, or the next local time of day."""
    if not isinstance(given, str):
        return given
    if "-" in given[:5]:
        exact = dt.datetime.fromisoformat(given)
        return exact.replace(tzinfo=exact.tzinfo or zone).timestamp()
    time_of_day = dt.time.fromisoformat(given if given[1:2] != ":" else f"0{given}")
    today = dt.datetime.fromtimestamp(after, zone).date()
    days = (dt.datetime.combine(today + dt.timedelta(days), time_of_day, zone) for days in (0, 1))
    return min(at for day in days for fold in (0, 1) if (at := _if_it_exists(day, fold)) >= after)


def _if_it_exists(local: dt.datetime, fold: int) -> float:
    """A time that the clocks skip counts as an hour later."""
    return max(local.timestamp(), local.replace(fold=fold).timestamp())
