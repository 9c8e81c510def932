"""What passes between the house and its twin: one JSON object a line, on the twin's standard input and output.

The house sends a `Job` and answers each question. The twin sends one `PlayedMessage` for each rehearsal, in order,
and then `Done`. `Lacks` and `Failed` end the job and the process.
"""

import sys
from pathlib import Path
from typing import Any, Literal, NotRequired, TypedDict

type Values = dict[str, Any]

COMMAND = (
    sys.executable,
    "-P",
    *(("-X", f"pycache_prefix={sys.pycache_prefix}") if sys.pycache_prefix else ()),
    str(Path(__file__).with_name("__main__.py")),
)


class GivenState(TypedDict):
    """Without attributes, the entity keeps those that it has. Times are seconds since 1970."""

    state: str
    attributes: NotRequired[Values]
    last_changed: NotRequired[float]


class Action(TypedDict):
    response: Literal["none", "optional", "only"]
    # An entity has to support one of these.
    features: NotRequired[list[int] | None]


class World(TypedDict):
    """Registry rows are those of the snapshot. All but their ids may be missing."""

    now: float
    time_zone: str
    latitude: float
    longitude: float
    elevation: float
    unit_system: Literal["metric", "us_customary"]
    language: str
    states: dict[str, GivenState]
    entities: list[Values]
    devices: list[Values]
    areas: list[Values]
    floors: list[Values]
    labels: list[Values]
    # As text, by "automation/PATH", "script/PATH" or "template/PATH".
    blueprints: dict[str, str]
    custom_templates: dict[str, str]
    actions: dict[str, Action]


class Item(TypedDict):
    """Answers name it as "KIND:REF". The kind is the key under which its config would stand in YAML."""

    kind: str
    # The id of an automation, scene or config entry, or the key of a script, group or helper.
    ref: str
    config: Values
    entity_id: NotRequired[str | None]
    # The config is the options of a config entry of this kind, such as a template or group made on a screen.
    is_entry: NotRequired[bool]


class Step(TypedDict):
    """A change of state, an event or an action. Attributes are laid over those that the entity has."""

    after_seconds: NotRequired[float]
    # The next such local time of day, or an ISO time.
    at: NotRequired[str]
    entity_id: NotRequired[str]
    state: NotRequired[str]
    attributes: NotRequired[Values]
    event: NotRequired[str]
    action: NotRequired[str]
    target: NotRequired[Values]
    data: NotRequired[Values]


class Probe(TypedDict):
    after_seconds: float
    entity_id: str


class Rehearsal(TypedDict):
    items: list[Item]
    # The next such local time of day, an ISO time, or seconds since 1970. By default the world's present.
    start: NotRequired[str | float | None]
    seconds: float
    # Laid over the world's, attribute by attribute.
    states: NotRequired[dict[str, GivenState | str]]
    steps: NotRequired[list[Step]]
    probes: NotRequired[list[Probe]]
    # The twin asks for `More` until it gets no rows.
    is_past: NotRequired[bool]


class Limits(TypedDict, total=False):
    """Each holds for one rehearsal."""

    cpu_seconds: float
    # Of CPU, for what runs without a pause, such as one template.
    stall_seconds: float
    steps: int
    # While the clock stands still.
    steps_at_once: int
    calls: int
    runs: int
    traces: int


class Job(TypedDict):
    type: Literal["job"]
    # None keeps that of the last job.
    world: World | None
    rehearsals: list[Rehearsal]
    # From an earlier twin's `Lacks`.
    modules: NotRequired[list[str]]
    limits: NotRequired[Limits]


class Call(TypedDict):
    after_seconds: float
    action: str
    entity_ids: list[str]
    data: Values
    by: str | None
    # The number of the run that made it.
    run: int | None
    # The action that made this call in its turn, such as `scene.turn_on`.
    via: str | None


type Ending = Literal["finished", "condition", "error", "dropped", "restarted", "stopped", "running"]


class Cause(TypedDict):
    # As Home Assistant describes it, such as "state of binary_sensor.door".
    trigger: str | None
    entity_id: str | None
    # The item and run whose work set this one off.
    item: str | None
    run: int | None


class Run(TypedDict):
    number: int
    item: str
    after_seconds: float
    ended: Ending
    caused_by: Cause
    sun_up: bool
    # As `trace/get` gives it, for the first run of an item that ended in this way at this step.
    trace: NotRequired[Values]


class Problem(TypedDict):
    item: str | None
    code: Literal["invalid", "run", "endless", "limit"]
    message: str
    after_seconds: float
    count: int


class LeftOut(TypedDict):
    item: str | None
    kind: Literal["trigger", "condition", "action", "response", "effect", "entity", "item", "location", "time"]
    what: str
    why: str


class Sample(Probe):
    state: str | None
    attributes: Values


class Counts(TypedDict):
    """Whole, even where the lists are cut."""

    calls: int
    runs: int
    # By item, and then by ending or by action.
    endings: dict[str, dict[str, int]]
    actions: dict[str, dict[str, int]]


class Played(TypedDict):
    started_at: str
    # Fewer than were asked for if a limit ended it.
    seconds: float
    calls: list[Call]
    runs: list[Run]
    probes: list[Sample]
    # At the end, of each entity that was given, named by an item or changed.
    states: dict[str, str]
    errors: list[Problem]
    left_out: list[LeftOut]
    counts: Counts


class PlayedMessage(TypedDict):
    type: Literal["played"]
    played: Played


class Done(TypedDict):
    type: Literal["done"]


class Lacks(TypedDict):
    """The twin is locked and cannot import these. Send the job to a new one, with them as `modules`."""

    type: Literal["lacks"]
    modules: list[str]


class Failed(TypedDict):
    type: Literal["failed"]
    code: Literal["no_lock", "bad_job", "crashed"]
    message: str


class Fits(TypedDict):
    """Does the action's schema take this data? The target is part of it."""

    type: Literal["fits"]
    action: str
    data: Values


class FitsAnswer(TypedDict):
    error: str | None


class More(TypedDict):
    type: Literal["more"]
    # Its place in the job, and how many rows it has had.
    rehearsal: int
    offset: int


# Seconds since 1970, the entity, its state or None if it stays, the attributes that changed, and those that are gone.
# An event has no entity, and then its type and its data.
type Change = tuple[float, str | None, str | None, Values | None, list[str]]


class MoreAnswer(TypedDict):
    """In order of time."""

    changes: list[Change]


type FromTwin = PlayedMessage | Done | Lacks | Failed | Fits | More
