"""Finds the entity that an item makes."""

from collections import defaultdict
from collections.abc import Container
from typing import Any

import probatio
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers.entity import Entity
from homeassistant.helpers.entity_platform import async_get_platforms

from ..operations import HomeCall
from ..screen import masks_in

type Item = dict[str, Any]

ITEM = {
    probatio.Required("id"): probatio.Any(None, str),
    probatio.Required("name"): probatio.Any(None, str),
    probatio.Optional("domain"): str,
    # Tells automations with one name and no id apart.
    probatio.Optional("config"): dict,
}


def platform_of(kind: str) -> str:
    """Return the integration that the registry names for a kind of item."""
    return "homeassistant" if kind == "scene" else kind


def _written(entity: Entity) -> dict[str, Any] | None:
    return getattr(entity, "_blueprint_inputs", None) or getattr(entity, "raw_config", None)


class Lookup:
    """One integration's entities at one moment, apart from the hidden ones. Each is found only once."""

    def __init__(self, call: HomeCall, platform: str, gone: Container[str] = ()) -> None:
        self._screen = call.screen
        self._found: set[str] = set()
        self._shown: dict[str, dict[str, Any]] = {}
        self.live = {
            entity_id: entity
            for each in async_get_platforms(call.hass, platform)
            for entity_id, entity in each.entities.items()
            if entity_id not in call.screen.hidden
        }
        self._registered: dict[str, list[str]] = defaultdict(list)
        for entry in er.async_get(call.hass).entities.values():
            if entry.platform == platform and entry.entity_id not in call.screen.hidden:
                self._registered[entry.unique_id].append(entry.entity_id)
        self._named: dict[Any, list[Entity]] = defaultdict(list)
        for entity in self.live.values():
            if entity.unique_id in gone:
                continue
            written = _written(entity)
            # Home Assistant calls an automation with no alias by its position.
            self._named[entity.name if written is None or "alias" in written else None].append(entity)

    def find(self, item: Item, likely: Container[str] = (), *, exactly: bool = False) -> str | None:
        """Return the entity id. An item without an id is known by its name, and among namesakes by its content."""
        ids = self._by_name(item, likely, exactly) if item["id"] is None else self._registered[item["id"]]
        prefix = f"{item['domain']}." if "domain" in item else ""
        found = next((each for each in ids if each.startswith(prefix) and each not in self._found), None)
        if found:
            self._found.add(found)
        return found

    def _by_name(self, item: Item, likely: Container[str], exactly: bool) -> list[str]:
        ranked: list[tuple[tuple[int, bool, bool], int, str]] = []
        for entity in self._named[item["name"]]:
            differences = self._differences(entity, item.get("config"))
            # Any save in Home Assistant's editor gives an id to the automations that lack one.
            if differences == 0 or (entity.unique_id is None and not (exactly and differences)):
                rank = (differences or 0, entity.unique_id is not None, entity.entity_id not in likely)
                ranked.append((rank, len(ranked), entity.entity_id))
        return [entity_id for *_, entity_id in sorted(ranked)]

    def _differences(self, entity: Entity, config: dict[str, Any] | None) -> int | None:
        """Count the keys that differ. It sees the masked values, or a guess at a secret would get an answer."""
        if config is None or (written := _written(entity)) is None:
            return None
        if (shown := self._shown.get(entity.entity_id)) is None:
            shown = self._shown[entity.entity_id] = self._screen.clean(written, keep_shape=True)
        names = (shown.keys() | config.keys()) - {"id"}
        return sum(shown.get(name) != config.get(name) and not masks_in(shown.get(name)) for name in names)
