"""The configuration of each loaded entity that acts on others, or is computed from them."""

import asyncio
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Final

from homeassistant.core import HomeAssistant
from homeassistant.helpers.entity import Entity
from homeassistant.helpers.entity_platform import async_get_platforms
from homeassistant.helpers.script_variables import ScriptVariables
from homeassistant.helpers.template import Template
from homeassistant.util.hass_dict import HassKey

from ...const import DOMAIN
from .usage import Usage, usage_of, without_checks

RUNNING: Final = ("automation", "script")
_COMPUTING = (
    *("alert", "bayesian", "command_line", "compensation", "derivative", "energy", "filter", "generic_hygrostat"),
    *("generic_thermostat", "history_stats", "integration", "min_max", "mold_indicator", "plant", "proximity", "rest"),
    *("statistics", "switch_as_x", "template", "threshold", "trend", "universal", "utility_meter"),
)
_DEEPEST = 30
_READ_AT_ONCE = 20


@dataclass(frozen=True)
class Source:
    entity: Entity
    config: Any

    @cached_property
    def usage(self) -> Usage:
        """This blocks."""
        return usage_of(self.config)

    @cached_property
    def deeds(self) -> Usage:
        """What it uses once it runs, other than to decide which way to go. This blocks."""
        return usage_of(without_checks(self.config))


_KNOWN: HassKey[dict[int, Source]] = HassKey(f"{DOMAIN}_sources")


def _settings_of(entity: Entity, platform: str) -> Any:
    """Return what an entity was set up with, as JSON. Each integration keeps that in fields of its own."""
    seen: set[int] = set()

    def plain(value: Any, depth: int) -> Any:
        match value:
            case str():
                return value
            case Template():
                return value.template
            case ScriptVariables():
                return plain(value.variables, depth)
            case _ if id(value) in seen or depth > _DEEPEST or (isinstance(value, Entity) and value is not entity):
                return None
            case dict():
                seen.add(id(value))
                # A template entity keeps its whole block there, with what its neighbours read.
                return {str(key): plain(inner, depth + 1) for key, inner in value.items() if key != "raw_configs"}
            case list() | tuple() | set():
                return [plain(inner, depth + 1) for inner in value]
        if value is not entity and not type(value).__module__.startswith(f"homeassistant.components.{platform}."):
            return None
        seen.add(id(value))
        fields = getattr(value, "__dict__", {}).items()
        # The energy manager knows every meter, and `_attr_` fields are what the entity shows.
        return [plain(inner, depth + 1) for name, inner in fields if "_attr_" not in name and "manager" not in name]

    return plain(entity, 0)


async def sources_of(hass: HomeAssistant) -> list[Source]:
    """Each entity is read once, since Home Assistant replaces it when its configuration changes."""
    known, now, read = hass.data.get(_KNOWN, {}), {}, 0
    for name in (*RUNNING, *_COMPUTING):
        for entity in [each for platform in async_get_platforms(hass, name) for each in platform.entities.values()]:
            if not (source := known.get(id(entity))):
                config = getattr(entity, "raw_config", None) if name in RUNNING else _settings_of(entity, name)
                source = Source(entity, config)
                # An entity's fields may only be read in the event loop, which must not wait for thousands.
                if (read := read + 1) % _READ_AT_ONCE == 0:
                    await asyncio.sleep(0)
            now[id(entity)] = source
    hass.data[_KNOWN] = now
    return list(now.values())
