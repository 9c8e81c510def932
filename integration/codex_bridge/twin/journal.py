"""What a rehearsal has to tell: calls, errors and what it left out."""

from collections import Counter, defaultdict
from typing import Any

from .clock import CLOCK
from .messages import Call, LeftOut, Limits, Problem
from .pipe import brief

_MOST_NOTES = 200
_MOST_ERRORS_OF_AN_ITEM = 10


class Journal:
    def __init__(self, start: float, limits: Limits) -> None:
        self._start, self._limits = start, limits
        self.calls: list[Call] = []
        self.call_count = 0
        self.actions: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self.errors: dict[tuple[str | None, str], Problem] = {}
        self.left_out: dict[tuple[str | None, str, str], LeftOut] = {}
        self._errors_by_item: Counter[str | None] = Counter()

    def elapsed(self) -> float:
        # Rounding hides the clock's ticks.
        return round(CLOCK.time() - self._start, 2)

    def call(self, call: Call) -> None:
        self.call_count += 1
        if call["by"]:
            self.actions[call["by"]][call["action"]] += 1
        if len(self.calls) < self._limits["calls"]:
            self.calls.append(call)

    def error(self, item: str | None, code: Any, message: object) -> None:
        text = brief(message)
        if known := self.errors.get((item, text)):
            known["count"] += 1
        elif code != "run" or self._errors_by_item[item] < _MOST_ERRORS_OF_AN_ITEM:
            self._errors_by_item[item] += 1
            self.errors[item, text] = Problem(item=item, code=code, message=text, after_seconds=self.elapsed(), count=1)

    def leave_out(self, item: str | None, kind: Any, what: str, why: str) -> None:
        # What keeps an item from running is never cut: its absence would read as "would not have run".
        if kind in ("trigger", "condition", "item") or len(self.left_out) < _MOST_NOTES:
            self.left_out[item, kind, what] = LeftOut(item=item, kind=kind, what=brief(what), why=why)
