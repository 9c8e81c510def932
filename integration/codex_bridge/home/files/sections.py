"""Items, and the stretches of a file that hold them."""

import hmac
import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple

from homeassistant.const import Platform

from .meaning import meaning_of

LISTED_KINDS = ("automation", "scene", "template")
NAMED_KINDS = (
    "script",
    *(f"input_{name}" for name in ("boolean", "button", "datetime", "number", "select", "text")),
    "counter",
    "timer",
    "schedule",
)
KINDS = (*LISTED_KINDS, *NAMED_KINDS)
DOMAINS = frozenset(Platform)
# The part of a block of templates that its entities have in common, such as triggers.
SHARED = "shared"

# On any save, Home Assistant's editor gives such an id to each automation that has none.
_RANDOM_ID = re.compile(r"[0-9a-f]{32}")


@dataclass(frozen=True, slots=True)
class Role:
    """What Home Assistant takes a value for."""

    # A kind, or `root` (the configuration or one package), `core` or `packages`.
    what: str
    # `merged` ignores anything but a list; `one` is one item or nothing; `required` is exactly one.
    form: Literal["any", "merged", "one", "required"] = "any"
    name: str | None = None
    # Within a block of templates: a domain or SHARED, and the whole block.
    part: str = ""
    block: dict[Any, Any] = field(default_factory=dict)

    @property
    def shared(self) -> dict[Any, Any]:
        return {key: value for key, value in self.block.items() if key not in DOMAINS}


@dataclass(eq=False)
class Item:
    """Whole lines of a file. `raw` starts with `head`: a dash or a key, and what else is on a line of its own."""

    role: Role
    start: int
    end: int
    raw: str
    masked: str
    head: str
    column: int
    value: Any
    name: str | None
    line: int
    reaches: list[str]
    size: int
    # The parts of a block of templates.
    inner: list[Section] = field(default_factory=list)

    def fingerprint(self, key: bytes) -> str:
        """Return a hash that may cross the link. From a plain one, a short secret could be guessed."""
        return hmac.new(key, self.raw.encode(), "sha256").hexdigest()[:12]

    @property
    def id(self) -> str | None:
        if self.name is not None:
            return self.name
        found = self.value.get("id") if isinstance(self.value, dict) else None
        return None if found is None else str(found)

    @cached_property
    def label(self) -> str:
        """What it is still known by after someone has edited it."""
        return f"id {self.id}" if self.id is not None else f"name {_first_name(self.value)}"

    @cached_property
    def meaning(self) -> str:
        return meaning_of([self.name, self.value])

    @property
    def has_random_id(self) -> bool:
        return self.role.what == "automation" and bool(_RANDOM_ID.fullmatch(self.id or ""))

    @cached_property
    def without_random_id(self) -> tuple[str, str]:
        """Its label and meaning as they were before the editor gave it an id."""
        if not self.has_random_id:
            return self.label, self.meaning
        value = {key: inner for key, inner in self.value.items() if key != "id"}
        return f"name {_first_name(value)}", meaning_of([None, value])

    @property
    def whole(self) -> Any:
        """What Home Assistant would need to load it alone."""
        if self.role.part == SHARED:
            return self.role.block
        return self.role.shared | {self.role.part: [self.value]} if self.role.part else self.value

    @property
    def config(self) -> Any:
        """Its value. A template entity stands in a block of its own, which gives its domain and whole unique id."""
        if self.role.part in ("", SHARED):
            return self.value
        return {key: value for key, value in self.whole.items() if key in ("unique_id", self.role.part)}

    @property
    def entities(self) -> list[Item]:
        return [item for section in self.inner if section.role.part != SHARED for item in section.items]

    @property
    def unique_id(self) -> str | None:
        """The id of the one entity that it makes."""
        if self.role.what != "template":
            return self.id
        if len(entities := self.entities) == 1:
            return entities[0].unique_id
        if self.role.part == SHARED or not (self.role.part or "use_blueprint" in self.value):
            return None
        own, prefix = self.value.get("unique_id"), self.role.block.get("unique_id")
        # An id that comes from a tag or a secret is not known here.
        if type(own) not in (str, int) or type(prefix) not in (str, int, type(None)):
            return None
        return f"{prefix}-{own}" if prefix else str(own)


@dataclass(eq=False, slots=True)
class Section:
    """The value of one key such as `automation:`, or a whole included file. Between its items are only comments."""

    path: str
    role: Role
    # Just after the key, then the first and last line break of its lines.
    origin: int
    start: int
    end: int
    indent: int
    items: list[Item] = field(default_factory=list)
    growable: bool = True
    editable: bool = True
    # The `[]` or `{}` of a section without items.
    placeholder: tuple[int, int] | None = None

    def gaps(self) -> list[tuple[int, int]]:
        """Return the stretches before, between and after the items."""
        edges = [self.start, *(edge for item in self.items for edge in (item.start, item.end)), self.end]
        return list(zip(edges[::2], edges[1::2], strict=True))


class Place(NamedTuple):
    """An item, and its position among the sections of one path and within its own."""

    item: Item
    section: Section
    block: int
    position: int


def indent_of(line: str) -> int:
    return len(line) - len(line.lstrip(" "))


def _first_name(value: Any) -> str | None:
    """Return an item's alias or name, or that of the first entity in a block of templates."""
    if isinstance(value, dict):
        if name := value.get("unique_id") or value.get("alias") or value.get("name"):
            return str(name)
        value = list(value.values())
    return next(filter(None, map(_first_name, value)), None) if isinstance(value, list) else None
