"""As much of the home as a job can reach, masked."""

import time
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import batched
from typing import Any, Final, cast

from homeassistant.core import HomeAssistant, State
from homeassistant.helpers import area_registry as ar
from homeassistant.helpers import device_registry as dr
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers import floor_registry as fr
from homeassistant.helpers import label_registry as lr
from homeassistant.helpers.template import _get_hass_loader
from homeassistant.util.unit_system import US_CUSTOMARY_SYSTEM

from ...twin.messages import Action, GivenState, World
from ..masking import Masker
from ..operations import HomeCall
from ..screen import Screen, texts_in
from ..snapshot import row_of
from .cast import Part
from .reach import Reach, in_domains

# Of those that no item names, but a template could come upon.
MOST_BROWSED: Final = 6000
# To a kilometre, which moves the sun by a second or two.
_DECIMALS = 2
_ROWS_AT_ONCE = 50
_MACROS = "custom_templates/"


def _rows(screen: Screen, entries: Iterable[Any]) -> Iterator[Any]:
    for batch in batched(entries, _ROWS_AT_ONCE, strict=False):
        yield from screen.clean([row_of(entry) for entry in batch])


def _states(screen: Screen, states: list[State]) -> dict[str, GivenState]:
    return {
        state.entity_id: {"state": row["state"], "attributes": row["attributes"], "last_changed": changed}
        for state, row in zip(states, _rows(screen, states), strict=True)
        for changed in (state.last_changed_timestamp,)
    }


def _devices(hass: HomeAssistant, ids: set[str]) -> list[Any]:
    devices = list(filter(None, map(dr.async_get(hass).async_get, ids)))
    parents = {parent for each in devices if (parent := getattr(each, "parent_device_id", None))} - ids
    return [*filter(None, map(dr.async_get(hass).async_get, parents)), *devices]


def _actions(call: HomeCall) -> dict[str, Action]:
    return {
        f"{domain}.{name}": {
            "response": service.supports_response.value,
            "features": target.keywords.get("required_features") if isinstance(target, partial) else None,
        }
        for domain, offered in call.hass.services.async_services_internal().items()
        for name, service in offered.items()
        for target in (service.job.target,)
        if domain != "script" or (domain, name) not in call.screen.hiding.items
    }


def _macro_sources(call: HomeCall) -> dict[str, str]:
    proposed = {
        file.removeprefix(_MACROS): text for file, text in call.overlay.files.items() if file.startswith(_MACROS)
    }
    sources = _get_hass_loader(call.hass).sources | proposed
    return {name: text for name, text in sources.items() if text is not None}


def _custom_templates(screen: Screen, sources: dict[str, str], parts: list[Part]) -> dict[str, str]:
    """A file's name can be worked out, so whoever imports one gets all."""
    texts = texts_in([[part.item["config"], part.blueprints] for part in parts])
    if not any("{%" in text and any(word in text for word in ("import", "include", "extends")) for text in texts):
        return {}
    return {name: Masker(screen.redactor).for_item(text).text(text) for name, text in sources.items()}


async def world_of(call: HomeCall, parts: list[Part], outside: list[Reach]) -> tuple[World, bool]:
    """Also say whether it has all that they can reach."""
    hass, screen, config = call.hass, call.screen, call.hass.config
    reaches = [*outside, *(part.reach for part in parts)]
    browsed = in_domains(hass, {each for reach in reaches for each in reach.browsed | reach.swept}, MOST_BROWSED)
    ids = {"sun.sun", "zone.home"}.union(
        browsed or (), *(reach.read | reach.acted for reach in reaches), *(part.entity_ids for part in parts)
    )
    sources = _macro_sources(call)
    places: dict[str, list[Any]] = {
        "areas": list(ar.async_get(hass).async_list_areas()),
        "floors": list(fr.async_get(hass).async_list_floors()),
        "labels": list(lr.async_get(hass).async_list_labels()),
    }
    facts = {
        "now": time.time(),
        "time_zone": config.time_zone,
        "latitude": round(config.latitude, _DECIMALS),
        "longitude": round(config.longitude, _DECIMALS),
        "elevation": config.elevation,
        "unit_system": "us_customary" if config.units is US_CUSTOMARY_SYSTEM else "metric",
        "language": config.language,
        "actions": _actions(call),
        "blueprints": {name: text for part in parts for name, text in part.blueprints.items()},
    }

    def gather() -> dict[str, Any]:
        """It only looks things up, which any thread may do."""
        shown = sorted(ids - screen.hidden)
        entities = list(filter(None, map(er.async_get(hass).async_get, shown)))
        devices = {each.device_id for each in entities if each.device_id}.union(*(each.devices for each in reaches))
        tables = places | {
            "entities": entities,
            "devices": [each for each in _devices(hass, devices) if each.id not in screen.hidden],
        }
        return {name: list(_rows(screen, entries)) for name, entries in tables.items()} | {
            "states": _states(screen, list(filter(None, map(hass.states.get, shown)))),
            "custom_templates": _custom_templates(screen, sources, parts),
        }

    return cast(World, facts | await hass.async_add_executor_job(gather)), browsed is not None
