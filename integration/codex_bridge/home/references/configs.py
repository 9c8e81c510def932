"""What an automation, script, scene, template entity, helper or dashboard names."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from homeassistant.helpers.template import is_template_string
from jinja2 import nodes

from ..hiding.usage import parts_of
from .engine import Part, extracted
from .found import CERTAIN, TARGETS, Kind, Reference, Role, is_id, is_registry_id, is_usual_id, words_in
from .templates import in_template, named_by
from .values import Lookup, any_of, node_of

_PARTS: dict[str, Part] = {
    **dict.fromkeys(("trigger", "triggers", "wait_for_trigger"), "trigger"),
    **dict.fromkeys(("condition", "conditions", "and", "or", "not", "if", "while", "until"), "condition"),
    **dict.fromkeys(("action", "actions", "sequence", "choose", "default", "then", "else", "parallel"), "action"),
}
_ACTION_KEYS = ("perform_action", "service", "service_template", "action")
_VARIABLES = ("variables", "trigger_variables")
# Below these, `action` and `enabled` are somebody else's words.
_PAYLOADS = frozenset({"data", "data_template", "service_data", "event_data", "event_data_template", "attributes"})
_PROSE = frozenset({"alias", "description", "note", "example", "default_entity_id"})
_NAMES = frozenset({"trigger", "platform", "condition", "event", "event_type", "attribute", "unique_id", "webhook_id"})
_ENTITY_KEY = re.compile(r"(?:^|_)(?:entity|entity_ids?|entities)$|^(?:group_members|badges|camera_image)$")
_TEXT_KEY = re.compile(r"(?:^|_)(?:message|title|text|tag|name|topic|prefix|pattern|filter|match|search|event)$")
_FILE_OR_HOST = re.compile(
    r"\.(?:png|jpe?g|gif|svg|webp|mp[34]|wav|ogg|ics|txt|csv|json|ya?ml|sh|py|com|org|net|local)$"
)
# Where a trigger or condition takes an entity in place of a value.
_LIMITS = frozenset({"above", "below", "after", "before", "zone"})
# The actions that make an entity, with its domain and the field that names it.
_MAKERS = {
    "scene.create": ("scene", "scene_id"),
    "group.set": ("group", "object_id"),
    "device_tracker.see": ("device_tracker", "dev_id"),
}


def _variables_of(config: Any) -> Lookup:
    """A variable that is set in several places cannot be told."""
    blocks = (part.get(key) for part in parts_of(config) if isinstance(part, dict) for key in _VARIABLES)
    pairs = [pair for block in blocks if isinstance(block, dict) for pair in block.items()]
    times = Counter(name for name, _ in pairs)
    waiting = {name: value for name, value in pairs if times[name] == 1}
    known: dict[str, nodes.Node] = {}

    def lookup(name: str) -> nodes.Node | None:
        if name in waiting:
            known[name] = node_of(waiting.pop(name), lookup)
        return known.get(name)

    return lookup


@dataclass(frozen=True, slots=True)
class _Place:
    """Where in a configuration a value stands."""

    variables: Lookup
    # What an id is, if its key says that it is one.
    role: Role = "setting"
    is_payload: bool = False
    # A helper's every field that holds an id is meant as one, whatever its key.
    is_helper: bool = False

    def repeating(self, entries: Any) -> _Place:
        repeat = nodes.Dict([nodes.Pair(nodes.Const("item"), any_of(node_of(entries, self.variables)))])
        return replace(self, variables=lambda name: repeat if name == "repeat" else self.variables(name))


def _in_text(text: str, key: str, place: _Place) -> Iterable[Reference]:
    is_entity = _ENTITY_KEY.search(key) is not None
    if is_template_string(text):
        kind = "entity" if is_entity else None if place.is_payload else TARGETS.get(key)
        gives: tuple[Kind, Role] | None = (kind, place.role) if kind else None
        return in_template(text, place.variables, gives)
    if key.endswith("topic") or (key in _NAMES and not place.is_payload):
        return [Reference("name", each.id, "mention") for each in words_in(text)]
    if key == "entity_id" and is_registry_id(text):
        return [Reference("entity", text, place.role)]
    is_limit = key in _LIMITS and place.role in ("trigger", "condition")
    is_meant = is_entity or is_limit or (place.is_helper and key != "name")
    named = named_by([text], "entity", place.role) if is_meant else ()
    return [*(each for each in named if is_usual_id(each.id)), *words_in(text)]


def _in_call(step: dict[str, Any], key: str, place: _Place) -> Iterator[Reference]:
    action = step[key]
    if is_template_string(action):
        yield from in_template(action, place.variables, ("action", "action"))
    else:
        yield from named_by([action], "action", "action")
    data = step.get("data") or step.get("data_template") or step.get("service_data")
    if isinstance(data, dict) and action in _MAKERS:
        domain, field = _MAKERS[action]
        made = in_template(f"{domain}.{data.get(field, '')}", place.variables, ("entity", "made"))
        yield from (each for each in made if each.role == "made")
    if isinstance(data, dict) and action.startswith("script."):
        yield from _passed(data, "")
    yield from extracted("action", {"action": action, "data": data} | _picked(step, "target", "entity_id"))


def _passed(value: Any, key: str) -> Iterator[Reference]:
    """A script names its own fields, so only the value tells that one holds an id."""
    if isinstance(value, dict):
        for name, inner in value.items():
            yield from _passed(inner, name)
    elif isinstance(value, list):
        for inner in value:
            yield from _passed(inner, key)
    elif isinstance(value, str) and is_usual_id(value):
        is_text = key in _NAMES or _TEXT_KEY.search(key) or _FILE_OR_HOST.search(value)
        if not is_text and not _ENTITY_KEY.search(key):
            yield Reference("entity", value, "passed")


def _picked(step: dict[str, Any], *keys: str) -> dict[str, Any]:
    return {key: step[key] for key in keys if key in step}


def _in_part(part: dict[str, Any], place: _Place) -> Iterator[Reference]:
    """Read a mapping that may be a trigger, a condition or a step, or hold some."""
    texts = {key: value for key, value in part.items() if isinstance(value, str)}
    keys = (key for key in _ACTION_KEYS if is_id(texts.get(key, "").lower()) or is_template_string(texts.get(key, "")))
    called = next(keys, None)
    if called:
        place = replace(place, role="action")
        yield from _in_call(part, called, place)
    elif place.role == "trigger" and ("trigger" in texts or "platform" in texts):
        yield from extracted("trigger", part)
    elif "condition" in texts:
        place = replace(place, role="condition")
        yield from extracted("condition", part) if texts["condition"] not in ("and", "or", "not") else ()
    elif "scene" in texts or "event" in texts or ("device_id" in texts and "domain" in texts):
        place = replace(place, role="action")
        yield from extracted("action", part)
    inner = place.repeating(part["for_each"]) if "for_each" in part else place
    for key, value in part.items():
        if key in _VARIABLES:
            yield from _in_value(value, key, replace(place, role="mention", is_payload=True))
        elif key in _PARTS and key != called:
            # A field's `default` is a value, and a step's is a list of steps.
            is_steps = key != "default" or "choose" in part
            yield from _in_value(value, key, replace(inner, role=_PARTS[key]) if is_steps else place)
        elif key != called:
            yield from _in_field(key, value, replace(place, is_payload=key in _PAYLOADS), None)


def _in_field(key: str, value: Any, place: _Place, owner: str | None) -> Iterator[Reference]:
    # A scene lists its entities as keys.
    yield from _in_text(key, owner or "", place) if "." in key else ()
    if key not in _PROSE or place.is_payload or isinstance(value, dict):
        yield from _in_value(value, key, place)


def _in_value(value: Any, key: str, place: _Place) -> Iterator[Reference]:
    if isinstance(value, str):
        yield from _in_text(value, key, place)
    elif isinstance(value, list):
        for item in value:
            yield from _in_value(item, key, place)
    elif isinstance(value, dict) and (place.is_payload or (key == "entities" and any(map(is_id, value)))):
        for name, inner in value.items():
            yield from _in_field(name, inner, place, key)
    elif isinstance(value, dict):
        found = _in_part(value, place)
        yield from (each._replace(enabled=False) for each in found) if value.get("enabled") is False else found


def in_config(kind: str, config: Any) -> list[Reference]:
    place = _Place(_variables_of(config), is_helper=kind == "helper")
    own = config.get("id") if isinstance(config, dict) else None
    if isinstance(own, str):
        config = {key: value for key, value in config.items() if key != "id"}
    found = [*(_in_text(own, "unique_id", place) if isinstance(own, str) else ()), *_in_value(config, "", place)]
    return distinct(found)


def distinct(found: list[Reference]) -> list[Reference]:
    """Leave out repeats, and a mere mention of what is known to be meant."""
    meant = {each.id for each in found if each.role in (*CERTAIN, "passed") and each.kind != "name"}
    return [
        each for each in dict.fromkeys(found) if each.role != "mention" or each.kind == "name" or each.id not in meant
    ]
