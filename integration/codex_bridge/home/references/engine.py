"""Asks Home Assistant what one trigger, condition or step names.

Its functions expect what its schemas give. Those run only in the event loop, compile every template, and refuse a
whole item for one mask or slip, so each part is brought into that shape here.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from typing import Any, Literal

from homeassistant.helpers import condition, trigger
from homeassistant.helpers.script import Script
from homeassistant.helpers.template import is_template_string

from ..hiding.usage import listed
from .found import TARGETS, Kind, Reference, Role, is_id, is_registry_id, is_usual_id

type Part = Literal["trigger", "condition", "action"]
type _Extract = Callable[[Any], Iterable[Any]]

_HOLDERS = ("target", "exclude", "data", "data_template", "options")


def _of_step(find: Callable[..., None]) -> _Extract:
    def extract(step: Any) -> list[str]:
        find(found := set[str](), [step])
        return sorted(found)

    return extract


def _of_places(extract: Callable[[Any], _Extract]) -> dict[Kind, _Extract]:
    return {TARGETS[key]: extract(key) for key in ("area_id", "floor_id", "label_id")}


# A `Script` can be made only in the event loop, so these are the functions behind its `referenced_*`.
_EXTRACTORS: dict[Part, dict[Kind, _Extract]] = {
    "trigger": {
        "entity": trigger.async_extract_entities,
        "device": trigger.async_extract_devices,
        **_of_places(lambda key: partial(trigger.async_extract_targets, target=key)),
    },
    "condition": {
        "entity": condition.async_extract_entities,
        "device": condition.async_extract_devices,
        **_of_places(lambda key: partial(condition.async_extract_targets, target_type=key)),
    },
    "action": {
        "entity": _of_step(Script._find_referenced_entities),
        "device": _of_step(Script._find_referenced_devices),
        **_of_places(lambda key: _of_step(partial(Script._find_referenced_target, key))),
    },
}


def _plain(key: str, value: Any) -> list[str]:
    texts = [text for text in listed(value) if isinstance(text, str) and not is_template_string(text)]
    return [each.strip().lower() for text in texts for each in text.split(",")] if key == "entity_id" else texts


def _shaped(part: dict[str, Any]) -> dict[str, Any]:
    shaped = {key: value for key, value in part.items() if key not in _HOLDERS}
    shaped |= {key: _shaped(part[key]) for key in _HOLDERS if isinstance(part.get(key), dict)}
    return shaped | {key: _plain(key, part[key]) for key in TARGETS if key in part}


def _role_of(kind: Kind, name: str, role: Part, part: dict[str, Any]) -> Role:
    """An event's or a script's data may give `device_id` or `area_id` a meaning of its own."""
    if kind == "entity" or (kind == "device" and is_registry_id(name)):
        return role
    target, action = part.get("target"), str(part.get("action", ""))
    is_target = isinstance(target, dict) and name in listed(target.get(f"{kind}_id"))
    takes_target = is_usual_id(action) and not action.startswith(("script.", "notify.", "vacuum."))
    return role if is_target or takes_target or "domain" in part else "mention"


def extracted(role: Part, part: dict[str, Any]) -> Iterator[Reference]:
    shaped = _shaped(part)
    if role == "trigger":
        shaped |= {"platform": part.get("trigger", part.get("platform")), "at": listed(part.get("at"))}
    if shaped.get(role) == "zone" or shaped.get("platform") in ("zone", "calendar"):
        # Their schemas move the fields of the older form here.
        shaped["options"] = shaped | shaped.get("options", {})
    if "domain" in part and "device_id" in part:
        shaped["device_id"] = part["device_id"]
    for kind, extract in _EXTRACTORS[role].items():
        # Home Assistant would not load a part that these cannot read.
        with suppress(AttributeError, KeyError, TypeError, ValueError):
            for name in sorted(name for name in extract(shaped) if isinstance(name, str)):
                fits = is_id(name) or is_registry_id(name) if kind == "entity" else name not in ("", "none")
                # It takes each sun trigger to name `sun.sun`, which need not exist for the trigger to work.
                if fits and name[0] not in "[!{":
                    is_implied = shaped.get("platform") == "sun"
                    yield Reference(kind, name, "mention" if is_implied else _role_of(kind, name, role, part))
