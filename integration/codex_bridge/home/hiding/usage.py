"""What a piece of configuration reads, and where it puts what it has read."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Final

from .templates import ANY, ids_in, is_template, reads_of

_PLACES = ("area_id", "device_id", "floor_id", "label_id")
_DATA = ("data", "data_template", "service_data")
# Their actions store whatever they are given.
_HOLDERS = frozenset(
    {
        *("input_datetime", "input_number", "input_select", "input_text", "counter", "calendar", "todo", "var"),
        *("date", "datetime", "number", "select", "text", "time"),
    }
)
_CHECKS = frozenset(
    {"trigger", "triggers", "condition", "conditions", "if", "while", "until", "wait_template", "alias", "description"}
)
_BLOCKS = frozenset({"action", "actions", "sequence", "choose", "default", "then", "else", "repeat", "parallel"})
LOGBOOK: Final = "logbook.log"
SYSTEM_LOG: Final = "system_log.write"


@dataclass(frozen=True, slots=True)
class Wording:
    """How a text that a template makes must start and end."""

    start: str
    end: str
    is_exact: bool

    @classmethod
    def of(cls, written: Any) -> Wording:
        if not isinstance(written, str):
            return cls("", "", False)
        if not is_template(written):
            return cls(written.strip(), "", True)
        return cls(written.partition("{")[0].strip(), written.rpartition("}")[2].strip(), False)

    def fits(self, given: Any) -> bool:
        text = str(given).strip()
        return text == self.start if self.is_exact else text.startswith(self.start) and text.endswith(self.end)


@dataclass(frozen=True, slots=True)
class Note:
    """A step that writes in the logbook under a name, or in the log as a logger."""

    action: str
    name: Wording
    message: Wording


@dataclass(slots=True)
class Usage:
    names: set[str] = field(default_factory=set)
    templates: list[str] = field(default_factory=list)
    # Domains in which it may read any entity.
    domains: set[str] = field(default_factory=set)
    # Each area, device, floor or label that it targets, with the domain of the step.
    places: set[tuple[str, str]] = field(default_factory=set)
    # Entities in which it stores a template's result.
    copies: set[str] = field(default_factory=set)
    # Scripts and events to which it gives data, and those to which it gives a template's result.
    gives: set[str] = field(default_factory=set)
    passes: set[str] = field(default_factory=set)
    # Scripts whose response it takes, and events that it listens for.
    takes: set[str] = field(default_factory=set)
    notes: list[Note] = field(default_factory=list)


def listed(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple | set) else [] if value is None else [value]


def parts_of(value: Any) -> Iterator[Any]:
    """Yield a JSON value and all that is in it, keys included."""
    yield value
    if isinstance(value, dict):
        yield from value
    if isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from parts_of(inner)


def has_template(value: Any) -> bool:
    return any(isinstance(part, str) and is_template(part) for part in parts_of(value))


def action_of(step: dict[Any, Any]) -> str:
    action = step.get("action") or step.get("service")
    return action.lower() if isinstance(action, str) else ""


def targets_of(step: dict[Any, Any]) -> set[str]:
    holders = (step, step.get("target"), *map(step.get, _DATA))
    named = (name for holder in holders if isinstance(holder, dict) for name in listed(holder.get("entity_id")))
    return {each for name in named for each in ids_in(str(name))}


def without_checks(config: Any) -> Any:
    """Return an automation or a script without its triggers, its conditions and its descriptions."""
    if isinstance(config, list):
        return [without_checks(step) for step in config]
    if not isinstance(config, dict):
        return config
    if "condition" in config and _BLOCKS.isdisjoint(config):
        return None
    return {
        key: without_checks(inner) if key in _BLOCKS else inner for key, inner in config.items() if key not in _CHECKS
    }


def _note_step(usage: Usage, step: dict[Any, Any]) -> None:
    action = action_of(step)
    kinds = (action, *map(step.get, ("trigger", "platform", "condition")))
    domain = next((kind for kind in kinds if kind and isinstance(kind, str)), "").partition(".")[0]
    for holder in (step.get("target"), *map(step.get, _DATA)):
        if isinstance(holder, dict):
            usage.places |= {(str(place), domain) for key in _PLACES for place in listed(holder.get(key))}
    for event in listed(step.get("event_type")):
        usage.takes.add(f"event {event}")
        if event in ("state_changed", "call_service", ANY) and "entity_id" not in str(step.get("event_data")):
            usage.domains.add(ANY)

    receivers = set()
    data = [given for key in (*_DATA, "event_data", "event_data_template") if (given := step.get(key))]
    if isinstance(event := step.get("event"), str):
        receivers = {f"event {event}"}
    elif action.startswith("script."):
        receivers = {action, *targets_of(step)}
        if "response_variable" in step:
            usage.takes.add(action)
    usage.gives |= receivers if data else set()
    if has_template(data):
        usage.passes |= receivers
        usage.copies |= targets_of(step) if domain in _HOLDERS else set()
    if action in (LOGBOOK, SYSTEM_LOG):
        fields = {name: value for given in data if isinstance(given, dict) for name, value in given.items()}
        name = fields.get("name" if action == LOGBOOK else "logger")
        unnamed = None if action == LOGBOOK or not fields else "homeassistant.components.system_log.external"
        usage.notes.append(Note(action, Wording.of(name or unnamed), Wording.of(fields.get("message"))))


def usage_of(config: Any) -> Usage:
    """Read an automation, a script, a helper's settings or any part of them."""
    usage, followed, computed = Usage(), set[str](), set[str]()
    for part in parts_of(config):
        if isinstance(part, dict):
            _note_step(usage, part)
            for key in ("variables", "trigger_variables"):
                if isinstance(variables := part.get(key), dict):
                    computed |= {name for name, value in variables.items() if has_template(value)}
            computed |= {"repeat"} if has_template(part.get("for_each")) else set()
        elif isinstance(part, str) and is_template(part):
            reads = reads_of(part)
            usage.templates.append(part)
            usage.names |= reads.names | ids_in(part)
            usage.domains |= reads.browses | reads.computes
            followed |= reads.follows
        elif isinstance(part, str):
            usage.names |= ids_in(part)
    if followed & computed:
        usage.domains.add(ANY)
    return usage
