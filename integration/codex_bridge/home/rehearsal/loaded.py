"""The home's own items, as Home Assistant has loaded them. Their configs are not masked yet."""

from collections.abc import Iterator
from datetime import time
from typing import Any, Final

from homeassistant.const import Platform
from homeassistant.core import HomeAssistant
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers.entity_component import DATA_INSTANCES
from homeassistant.util import slugify

from ...twin.messages import Item
from ..hiding.usage import listed

# What is set off by a call. Every other kind but automations works out a state.
CALLED: Final = ("script", "scene")
_ENTRIES = ("group", "min_max", "template", "threshold", "tod")
_DOMAINS = frozenset(Platform)


def entity_of(hass: HomeAssistant, entity_id: str) -> Any:
    component = hass.data.get(DATA_INSTANCES, {}).get(entity_id.partition(".")[0])
    return component and component.get_entity(entity_id)


def _schedule(config: dict[str, Any]) -> dict[str, Any]:
    def span(given: dict[str, Any]) -> dict[str, Any]:
        return given | {"from": str(given["from"]), "to": "24:00:00" if given["to"] == time.max else str(given["to"])}

    return {
        key: list(map(span, each)) if isinstance(each, list) else each for key, each in config.items() if key != "id"
    }


def _template(entity: Any, domain: str) -> dict[str, Any] | None:
    """Return its block without the other entities, one of which may be hidden."""
    coordinator, own = getattr(entity, "coordinator", None), entity._config
    block = coordinator.config.raw_config if coordinator else own.get("raw_configs")
    wanted = (own.get("unique_id"), getattr(own.get("name"), "template", None))

    def is_own(written: dict[str, Any]) -> bool:
        pairs = zip(map(written.get, ("unique_id", "name")), wanted, strict=True)
        return all(given is None or str(given) == loaded for given, loaded in pairs)

    found = sorted(filter(is_own, listed((block or {}).get(domain))), key=lambda each: "unique_id" not in each)
    if not found:
        return None
    shared = {key: value for key, value in block.items() if key not in _DOMAINS}
    return shared | {domain: [found[0] | {"default_entity_id": entity.entity_id}]}


def _written(entity: Any, domain: str, key: str) -> tuple[str, str, Any]:
    """Return its kind, ref and config. Each integration keeps those in fields of its own."""
    ref = entity.unique_id or entity.entity_id
    match domain, entity.platform and entity.platform.platform_name:
        case "automation" | "script", _:
            return domain, ref, entity.raw_config
        case "scene", "homeassistant":
            states = entity.scene_config.states.items()
            members = {name: {**state.attributes, "state": state.state} for name, state in states}
            return domain, ref, {"name": entity.name, "entities": members}
        case "schedule", _:
            return domain, key, _schedule(entity._config)
        case "group", _:
            return domain, key, {"entities": list(entity.tracking), "all": entity.mode is all}
        case _, "template":
            return "template", entity.entity_id, _template(entity, domain)
        case "binary_sensor" | "cover" | "fan" | "light" | "lock" | "switch", "group":
            config = {"platform": "group", "name": entity.name, "entities": list(entity._entity_ids)}
            config |= {"unique_id": entity.unique_id} if entity.unique_id else {}
            return domain, entity.entity_id, config | ({"all": True} if getattr(entity, "mode", None) is all else {})
    return domain, ref, None


def loaded_item(hass: HomeAssistant, entity_id: str) -> Item | None:
    """Return what makes an entity, if the twin can run that."""
    if not (entity := entity_of(hass, entity_id)):
        return None
    if (entry := entity.platform and entity.platform.config_entry) and entry.domain in _ENTRIES:
        config = dict(entry.options)
        return Item(kind=entry.domain, ref=entry.entry_id, config=config, entity_id=entity_id, is_entry=True)
    kind, ref, config = _written(entity, *entity_id.split("."))
    return None if config is None else Item(kind=kind, ref=ref, config=config, entity_id=entity_id)


def _templated(hass: HomeAssistant, block: dict[str, Any]) -> Iterator[str | None]:
    for domain in _DOMAINS.intersection(block):
        for each in (each for each in listed(block[domain]) if isinstance(each, dict)):
            if "unique_id" in each:
                unique_id = "-".join(str(part["unique_id"]) for part in (block, each) if "unique_id" in part)
                yield er.async_get(hass).async_get_entity_id(domain, "template", unique_id)
            else:
                yield str(each.get("default_entity_id") or f"{domain}.{slugify(str(each.get('name')))}")


def _made_by(hass: HomeAssistant, given: dict[str, Any]) -> Iterator[str | None]:
    kind, ref, config, registry = given["kind"], given["ref"], given.get("config") or {}, er.async_get(hass)
    yield given.get("entity_id")
    yield registry.async_get_entity_id(kind, "homeassistant" if kind == "scene" else kind, ref)
    yield from (entry.entity_id for entry in er.async_entries_for_config_entry(registry, ref))
    if kind == "template":
        yield from _templated(hass, config)
    # What has no id is known by its name.
    names = (ref, f"{kind}.{ref}", f"{kind}.{slugify(str(config.get('alias') or config.get('name')))}")
    yield from (name for name in names if (entity := entity_of(hass, name)) and (name == ref or not entity.unique_id))


def entity_ids_of(hass: HomeAssistant, given: dict[str, Any]) -> list[str]:
    """Return the entities that an item of the request stands for in the home today."""
    return list(dict.fromkeys(filter(None, _made_by(hass, given))))
