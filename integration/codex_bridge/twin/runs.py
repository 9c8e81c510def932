"""Each run of an automation or script, read from Home Assistant's own trace of it."""

import re
import sys
from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from homeassistant.core import Context, HomeAssistant
from homeassistant.helpers import config_validation as cv
from homeassistant.helpers import sun
from homeassistant.helpers.trace import trace_id_get
from homeassistant.util import dt as dt_util
from homeassistant.util.limited_size_dict import LimitedSizeDict

from .journal import Journal
from .messages import Cause, Ending, Limits, Run, Values
from .pipe import brief, plain

_TRACE_BYTES = 60_000
_FIELD_BYTES = 1500
_REMEMBERED_CONTEXTS = 10_000
_BRANCH = re.compile(r"./(sequence|default|then|else)/")
_ENDINGS: dict[str | None, Ending] = {
    "finished": "finished",
    "failed_conditions": "condition",
    "aborted": "condition",
    "failed_single": "dropped",
    "failed_max_runs": "dropped",
}


@dataclass
class OpenRun:
    number: int
    item: str
    after_seconds: float
    started: datetime
    trace: Any
    parent: tuple[str, int] | None


def _steps(trace: Any) -> list[Any]:
    return [step for steps in (trace._trace or {}).values() for step in steps]


def _failure(trace: Any) -> tuple[Ending, object] | None:
    if trace._error is not None:
        return "error", str(trace._error) or type(trace._error).__name__
    if trace._script_execution == "disallowed_recursion_detected":
        return "error", "It starts itself while it runs, which its mode does not allow."
    if trace._script_execution != "aborted":
        return None
    last = max(_steps(trace), key=lambda step: step._timestamp)
    if last._error is None:
        return None
    # A wait that gives up, and a `stop`, are what the author asked for.
    is_meant = isinstance(last._error, TimeoutError) or "stop" in (last._result or {})
    return ("stopped", None) if is_meant else ("error", last._error)


def _took_no_branch(trace: Any) -> bool:
    """Whether a run only chose, and nothing was chosen. Home Assistant calls that finished."""
    config = trace._config or {}
    actions = cv.ensure_list(config.get("actions") or config.get("action") or config.get("sequence"))
    doing = [each for each in actions if "variables" not in each]
    return (
        bool(doing)
        and all("choose" in each or "if" in each for each in doing)
        and not any(_BRANCH.search(path) for path in trace._trace or {})
    )


def _lean(step: Values) -> Values:
    return {name: copy for name, value in step.items() if (copy := plain(value, _FIELD_BYTES)) is not None}


def _bounded(trace: Any) -> dict[str, Any] | None:
    whole = trace.as_extended_dict()
    if copy := plain(whole, _TRACE_BYTES):
        return dict(copy)
    lean = {path: [_lean(step) for step in steps[-2:]] for path, steps in whole["trace"].items()}
    return plain(whole | {"trace": lean, "blueprint_inputs": None}, 2 * _TRACE_BYTES) or None


class Runs:
    def __init__(self, hass: HomeAssistant, journal: Journal, limits: Limits) -> None:
        self._hass, self._journal, self._limits = hass, journal, limits
        self._open: dict[str, OpenRun] = {}
        self._by_context: LimitedSizeDict[str, tuple[str, int]] = LimitedSizeDict(size_limit=_REMEMBERED_CONTEXTS)
        self._blind: LimitedSizeDict[str, bool] = LimitedSizeDict(size_limit=_REMEMBERED_CONTEXTS)
        self._traced: set[tuple[str, Ending, str | None]] = set()
        self.listed: list[Run] = []
        self.count = 0
        self.endings: defaultdict[str, Counter[str]] = defaultdict(Counter)
        # These ask for a position, which the twin does not have.
        self.blind_items: set[str] = set()

    def current(self, context: Context | None = None) -> OpenRun | None:
        """The run that this code is part of. What a run sets off inherits its variables, but not its context."""
        run = self._open.get(ids[1]) if (ids := trace_id_get()) else None
        return run if run and (context is None or run.trace.context.id == context.id) else None

    def blind(self, context: Context) -> None:
        """The run goes on without something that it asked for, so an error in it proves nothing."""
        self._blind[context.id] = True

    def begin(self, trace: Any) -> None:
        if trace.not_triggered:
            return
        self.count += 1
        item, context = trace.key.replace(".", ":", 1), trace.context
        # A script runs in its caller's context, and an automation in a child of its trigger's.
        parent = self._by_context.get(context.id) or self._by_context.get(context.parent_id)
        self._by_context.setdefault(context.id, (item, self.count))
        run = OpenRun(self.count, item, self._journal.elapsed(), dt_util.utcnow(), trace, parent)
        self._open[trace.run_id] = run

        def finished() -> None:
            del trace.finished
            trace.finished()
            # What a limit cuts off has not ended by itself.
            if not isinstance(sys.exception(), KeyboardInterrupt) and trace.run_id in self._open:
                del self._open[trace.run_id]
                self._end(run, self._ending(run))

        trace.finished = finished

    def finish(self) -> None:
        for run in self._open.values():
            self._end(run, "running")
        self._open.clear()
        self.listed.sort(key=lambda run: run["number"])

    def _ending(self, run: OpenRun) -> Ending:
        trace = run.trace
        if failure := _failure(trace):
            ending, message = failure
            if message is None or trace.context.id in self._blind or run.item in self.blind_items:
                return "stopped"
            self._journal.error(run.item, "run", message)
            return ending
        ending = _ENDINGS.get(trace._script_execution, "stopped")
        if ending == "finished" and _took_no_branch(trace):
            return "condition"
        # A run that is cut short in its last step counts as finished in its trace.
        is_replaced = (
            ending in ("finished", "stopped")
            and (trace._config or {}).get("mode") == "restart"
            and any(other.item == run.item and other.number > run.number for other in self._open.values())
        )
        return "restarted" if is_replaced else ending

    def _end(self, run: OpenRun, ending: Ending) -> None:
        self.endings[run.item][ending] += 1
        steps = run.trace._trace or {}
        way = (run.item, ending, next(reversed(steps), None))
        is_new = way not in self._traced and len(self._traced) < self._limits["traces"]
        if not is_new and self.endings[run.item][ending] > self._limits["runs"]:
            return
        entry = Run(
            number=run.number,
            item=run.item,
            after_seconds=run.after_seconds,
            ended=ending,
            caused_by=self._cause(run),
            sun_up=sun.is_up(self._hass, run.started),
        )
        if is_new:
            self._traced.add(way)
            if trace := _bounded(run.trace):
                entry["trace"] = trace
        self.listed.append(entry)

    @staticmethod
    def _cause(run: OpenRun) -> Cause:
        first = next(iter((run.trace._trace or {}).values()), None)
        trigger = first[0]._variables.get("trigger") if first and first[0].path.startswith("trigger") else None
        known = trigger if isinstance(trigger, dict) else {}
        description, entity_id = (known.get(name) for name in ("description", "entity_id"))
        item, number = run.parent or (None, None)
        return Cause(
            trigger=description and brief(description), entity_id=entity_id and brief(entity_id), item=item, run=number
        )
