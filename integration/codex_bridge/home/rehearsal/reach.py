"""Which entities an item can read or act on, so that the twin gets those and not the whole home."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, Final

from homeassistant.core import HomeAssistant
from homeassistant.helpers import area_registry as ar
from homeassistant.helpers import device_registry as dr
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers import floor_registry as fr
from homeassistant.helpers import label_registry as lr
from homeassistant.helpers.target import TargetSelection, async_extract_referenced_entity_ids

from ..hiding.templates import ANY, ids_in, is_template
from ..hiding.usage import action_of, has_template, listed, parts_of, targets_of, usage_of
from .configs import DATA

# Of the entities that no item names, but whose changes a template could come upon.
MOST_FOLLOWED: Final = 500
_PLACES = ("area_id", "device_id", "floor_id", "label_id")
# A template function that lists what is in a place, with its argument if that is written out.
_LISTER = re.compile(
    r"\b(?:area|device|floor|label|integration)_(?:entities|devices)\b(?:\(\s*(['\"])([^'\"]*)\1\s*\))?"
    r"|\bdevice_id\(\s*['\"](?!\w+\.\w+['\"])"
)


@dataclass(slots=True)
class Reach:
    """Entities are given by whatever could be their id, until it is `resolved`."""

    read: set[str] = field(default_factory=set)
    acted: set[str] = field(default_factory=set)
    # Areas, devices, floors and labels, by id or name.
    places_read: set[str] = field(default_factory=set)
    places_acted: set[str] = field(default_factory=set)
    devices: set[str] = field(default_factory=set)
    # Domains in which it may read any entity, and those in which it may act on any. One can be ANY.
    browsed: set[str] = field(default_factory=set)
    swept: set[str] = field(default_factory=set)
    events: set[str] = field(default_factory=set)
    # Among them are the attributes that it reads.
    words: set[str] = field(default_factory=set)


def _without_targets(config: Any) -> Any:
    if isinstance(config, list):
        return [_without_targets(inner) for inner in config]
    if not isinstance(config, dict):
        return config
    if action_of(config) and not has_template(config):
        return None
    return {key: _without_targets(inner) for key, inner in config.items()}


def _note_step(reach: Reach, step: dict[str, Any]) -> None:
    action = action_of(step)
    domain = ANY if is_template(action) or action.startswith("homeassistant.") else action.partition(".")[0]
    is_check = any(isinstance(step.get(key), str) for key in ("trigger", "platform", "condition"))
    for holder in (step.get("target"), *([step, *map(step.get, DATA)] if action else ())):
        if not isinstance(holder, dict):
            reach.swept |= {domain} if action and has_template(holder) else set()
            continue
        places = {str(place) for key in _PLACES for place in listed(holder.get(key))}
        (reach.places_read if is_check else reach.places_acted).update(places)
        if action and (holder.get("entity_id") == "all" or has_template([holder.get("entity_id"), *places])):
            reach.swept.add(domain)
    if action:
        reach.acted |= ids_in(action) | targets_of(step)
        # As `scene.apply` and `scene.create` take them.
        reach.acted |= usage_of([step.get(key) for key in DATA]).names if domain == "scene" else set()
        reach.swept |= {"script"} if action.startswith("script.") and is_template(action) else set()
    elif not is_check:
        reach.acted |= ids_in(str(step.get("scene", ""))) | (targets_of(step) if "device_id" in step else set())
    if step.get("trigger", step.get("platform")) == "event":
        reach.events |= set(map(str, listed(step.get("event_type"))))
    elif step.get("trigger", step.get("platform")) == "tag":
        reach.events.add("tag_scanned")
    reach.words |= {str(step["attribute"])} if "attribute" in step else set()


def reach_of(kind: str, config: Any) -> Reach:
    """This blocks."""
    usage = usage_of(config)
    if kind == "scene":
        return Reach(acted=usage.names)
    reach = Reach(read=usage_of(_without_targets(config)).names, browsed=usage.domains)
    for part in parts_of(config):
        if isinstance(part, dict):
            _note_step(reach, part)
    # Whatever else it names may be handed to a script, which reads it.
    reach.read |= usage.names - reach.acted
    for template in usage.templates:
        reach.words.update(re.findall(r"\w+", template))
        for found in _LISTER.finditer(template):
            if found[2] is None or found[0].startswith("integration"):
                reach.browsed.add(ANY)
            else:
                reach.places_read.add(found[2])
    return reach


def _in_places(hass: HomeAssistant, places: set[str]) -> set[str]:
    areas, floors, labels = ar.async_get(hass), fr.async_get(hass), lr.async_get(hass)
    target = {
        "device_id": [*places],
        "area_id": [*places, *(each.id for each in map(areas.async_get_area_by_name, places) if each)],
        "floor_id": [*places, *(each.floor_id for each in map(floors.async_get_floor_by_name, places) if each)],
        "label_id": [*places, *(each.label_id for each in map(labels.async_get_label_by_name, places) if each)],
    }
    found = async_extract_referenced_entity_ids(hass, TargetSelection(target), primary_entities_only=False)
    # A target passes over entities that are not shown, and a template does not.
    registry = er.async_get(hass)
    return found.indirectly_referenced.union(
        (each.entity_id for place in found.referenced_areas for each in er.async_entries_for_area(registry, place)),
        (each.entity_id for place in found.referenced_devices for each in er.async_entries_for_device(registry, place)),
        (each.entity_id for place in target["label_id"] for each in er.async_entries_for_label(registry, place)),
    )


def _entities(hass: HomeAssistant, names: Iterable[str]) -> Iterator[str]:
    registry = er.async_get(hass)
    for name in names:
        # A renamed script keeps the name of its action.
        if name.startswith("script.") and (script := registry.async_get_entity_id("script", "script", name[7:])):
            yield script
        if found := hass.states.get(name) or registry.async_get(name):
            yield found.entity_id


def in_domains(hass: HomeAssistant, domains: set[str], most: int) -> set[str] | None:
    """Return None if there are too many."""
    chosen = None if ANY in domains else domains
    return set(hass.states.async_entity_ids(chosen)) if hass.states.async_entity_ids_count(chosen) <= most else None


def _with_members(hass: HomeAssistant, entity_ids: Iterable[str]) -> set[str]:
    found = set(entity_ids)
    waiting = list(found)
    while waiting:
        if (state := hass.states.get(waiting.pop())) and state.domain != "scene":
            lists = (listed(state.attributes.get(name)) for name in ("entity_id", "group_entities"))
            fresh = set(_entities(hass, (str(member) for members in lists for member in members))) - found
            found |= fresh
            waiting += fresh
    return found


def resolved(hass: HomeAssistant, reach: Reach) -> Reach:
    """Return it with the ids of the home's entities, hidden ones too."""
    devices = {name for name in reach.read | reach.acted if "." not in name and dr.async_get(hass).async_get(name)}
    read, acted = (
        _with_members(hass, [*_entities(hass, names), *(_in_places(hass, places) if places else ())])
        for names, places in ((reach.read, reach.places_read), (reach.acted, reach.places_acted))
    )
    return Reach(read, acted, set(), set(), devices, reach.browsed, reach.swept, reach.events, reach.words)
