"""The states and attributes that Home Assistant itself defines for a domain."""

import re
import sys
from enum import StrEnum
from typing import Any

from homeassistant.const import EntityCapabilityAttribute, EntityStateAttribute
from homeassistant.core import HomeAssistant
from homeassistant.helpers.translation import async_get_translations

_WORD = re.compile(r"component\.\w+\.entity_component\.([\w-]+)\.(?:state_attributes\.(\w+)\.)?state\.([\w-]+)")
_ATTRIBUTE = re.compile(r"\.state_attributes\.(\w+)\.")


def _enums_of(domain: str) -> dict[str, type[StrEnum]]:
    modules = [sys.modules.get(f"homeassistant.components.{domain}{part}") for part in ("", ".const", ".entity")]
    members = {name: value for module in modules if module for name, value in vars(module).items()}
    return {name: value for name, value in members.items() if isinstance(value, type) and issubclass(value, StrEnum)}


async def vocabulary_of(hass: HomeAssistant, domain: str) -> dict[str, Any]:
    """`words` pairs each value with what the frontend shows for it, which is what people tend to write."""
    words, attributes = [], {*map(str, EntityStateAttribute), *map(str, EntityCapabilityAttribute)}
    for language in dict.fromkeys(("en", hass.config.language)):
        for path, shown in (await async_get_translations(hass, language, "entity_component", [domain])).items():
            attributes.update(_ATTRIBUTE.findall(path))
            if word := _WORD.fullmatch(path):
                words.append({"device_class": word[1], "attribute": word[2], "value": word[3], "shown": shown})
    enums, title = _enums_of(domain), domain.title().replace("_", "")
    attributes.update(str(member) for name, enum in enums.items() if name.endswith("Attribute") for member in enum)
    # The translations keep states that are no longer taken.
    declared = enums.get(f"{title}State") or enums.get(f"{title}Activity")
    states = declared or dict.fromkeys(word["value"] for word in words if word["attribute"] is None)
    return {"domain": domain, "states": list(map(str, states)), "attributes": sorted(attributes), "words": words}
