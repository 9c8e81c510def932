"""What the index says of one id."""

import re
from typing import Final, Literal, NamedTuple

from homeassistant.const import Platform
from homeassistant.core import valid_entity_id

# A `name` only looks like an id, as the event `timer.finished` does. A `fragment` is a part of an id, as `*.hall`.
type Kind = Literal["entity", "action", "device", "area", "floor", "label", "blueprint", "macros", "name", "fragment"]
type Role = Literal[
    "trigger", "condition", "action", "template", "setting", "passed", "mention", "computed", "pattern", "made"
]

CERTAIN: Final = frozenset({"trigger", "condition", "action", "template", "setting"})
TARGETS: Final[dict[str, Kind]] = {
    "entity_id": "entity",
    "device_id": "device",
    "area_id": "area",
    "floor_id": "floor",
    "label_id": "label",
}

_DOMAINS = frozenset(
    {
        *Platform,
        *("input_boolean", "input_button", "input_datetime", "input_number", "input_select", "input_text"),
        *("alert", "automation", "counter", "group", "person", "plant", "schedule", "script", "sun", "timer", "zone"),
    }
)
_REGISTRY_ID = re.compile(r"[\da-f]{32}")
_WORD = re.compile(r"(?:\bstates\.|(?<![\w.]))([a-z]\w*\.\w+)", re.ASCII)


class Reference(NamedTuple):
    kind: Kind
    id: str
    role: Role
    enabled: bool = True


def is_id(text: str) -> bool:
    """Whether this has the form of an entity's or an action's id. To Home Assistant, so has `52.3`."""
    return text[:1].isalpha() and valid_entity_id(text)


def is_usual_id(text: str) -> bool:
    """Where a text need not be an id, only its domain tells it from a file or host name."""
    return is_id(text) and text.partition(".")[0] in _DOMAINS


def is_registry_id(text: str) -> bool:
    return _REGISTRY_ID.fullmatch(text) is not None


def words_in(text: str, role: Role = "mention") -> list[Reference]:
    """Return whatever has the form of an id, in a text whose meaning is not known."""
    if is_registry_id(text):
        return [Reference("entity", text, role), Reference("device", text, role)]
    return [Reference("entity", word, role) for word in _WORD.findall(text.lower()) if is_id(word)]
