"""Loads a rehearsal's items with Home Assistant's own validation and set-up."""

import copy
import re
from collections.abc import Iterator
from contextvars import ContextVar
from types import MappingProxyType
from typing import Any

import attr
from homeassistant import config as conf_util
from homeassistant.config_entries import HANDLERS, SOURCE_USER, ConfigEntry, ConfigEntryState, ConfigFlow
from homeassistant.core import HomeAssistant, valid_entity_id
from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers import entity_registry as er
from homeassistant.loader import async_get_loaded_integration
from homeassistant.setup import async_setup_component
from homeassistant.util import yaml as yaml_util

from .journal import Journal
from .library import COMPUTED, ENTITY_DOMAINS, HELPERS, ITEM_KINDS, part
from .messages import Item, Values, World
from .unmodelled import template_gaps
from .world import entity_entry

# The item that is being validated.
LOADING: ContextVar[str | None] = ContextVar("loading", default=None)
_KEYED = HELPERS | {"group", "schedule", "script"}
_ENTITY_ID = re.compile(r"(?=\b([a-z_]+\.[a-z0-9_]+))")


def name_of(item: Item) -> str:
    return f"{item['kind']}:{item['ref']}"


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for each in (*value, *value.values()) if isinstance(value, dict) else value:
            yield from _texts(each)


def _squeezed(text: str) -> str:
    """A blueprint's text has its templates with other indents."""
    return " ".join(text.split())


class Items:
    def __init__(self, hass: HomeAssistant, items: list[Item], world: World, journal: Journal) -> None:
        self._hass, self._journal = hass, journal
        self._blueprints, self._macros = world["blueprints"], world["custom_templates"]
        self.all: dict[str, Item] = {}
        self.texts: dict[str, str] = {}
        for item in items:
            self.add(item)

    def add(self, item: Item) -> None:
        kind, name, config = item["kind"], name_of(item), item["config"]
        is_platform = kind in ENTITY_DOMAINS or kind == "scene"
        platform = config.get("platform", "homeassistant" if kind == "scene" else None)
        if item.get("is_entry"):
            is_known = kind in COMPUTED
        else:
            is_known = platform in (*COMPUTED, "homeassistant") if is_platform else kind in ITEM_KINDS
            is_known &= kind not in COMPUTED - {"group", "template"}
        if not is_known:
            self._journal.leave_out(name, "item", kind, "The twin cannot run this kind of item.")
            return
        self.all[name] = item
        used = config.get("use_blueprint")
        blueprint = self._blueprints.get(f"{kind}/{used.get('path')}", "") if isinstance(used, dict) else ""
        self.texts[name] = _squeezed(" ".join([*_texts(config), blueprint]))
        for gap in template_gaps(self.texts[name], self._macros):
            self._journal.leave_out(name, "response", *gap)

    def mentioned(self, *others: str) -> set[str]:
        """All that looks like the id of an entity or an action."""
        return {found for text in (*self.texts.values(), *others) for found in _ENTITY_ID.findall(text.lower())}

    def with_text(self, text: str) -> list[str]:
        wanted = _squeezed(text)
        return [name for name, whole in self.texts.items() if wanted and wanted in whole]

    def title(self, name: str) -> str:
        item = self.all[name]
        return f"The {item['kind']} '{item['config'].get('alias') or item['config'].get('name') or item['ref']}'"

    def entity_id(self, item: Item) -> str | None:
        registry = er.async_get(self._hass)
        if item.get("is_entry"):
            entries = er.async_entries_for_config_entry(registry, item["ref"])
            return entries[0].entity_id if entries else item.get("entity_id")
        platform = "homeassistant" if item["kind"] == "scene" else item["kind"]
        return registry.async_get_entity_id(item["kind"], platform, item["ref"])

    def of_entity(self, entity_id: str) -> str | None:
        names = (name for name, item in self.all.items() if entity_id in (self.entity_id(item), item.get("entity_id")))
        return next(names, None)

    def pin_entity_ids(self) -> None:
        """Home Assistant finds an item's entity id in the registry."""
        registry = er.async_get(self._hass)
        for item in self.all.values():
            kind, ref = item["kind"], item["ref"]
            if item.get("is_entry") or kind not in _KEYED | {"automation", "scene"} or kind == "group":
                continue
            held = self.entity_id(item)
            entity_id = item.get("entity_id") or held or (f"{kind}.{ref}" if kind in _KEYED else "")
            if entity_id == held or not valid_entity_id(entity_id):
                continue
            if held:
                del registry.entities[held]
            entry = registry.async_get(entity_id) or entity_entry({"entity_id": entity_id})
            platform = "homeassistant" if kind == "scene" else kind
            registry.entities[entity_id] = attr.evolve(entry, platform=platform, unique_id=ref, disabled_by=None)

    def _blueprint(self, store: Any, path: str) -> Any:
        blueprint = part("blueprint")
        try:
            data = yaml_util.parse_yaml(self._blueprints[f"{store.domain}/{path}"])
        except (KeyError, HomeAssistantError, OSError) as error:
            reason = FileNotFoundError(f"Unable to find {path}") if isinstance(error, KeyError) else error
            raise part("blueprint.errors").FailedToLoad(store.domain, path, reason) from error
        return blueprint.Blueprint(data, expected_domain=store.domain, path=path, schema=store._blueprint_schema)

    async def _validated(self, item: Item) -> Any:
        kind, config = item["kind"], copy.deepcopy(item["config"])
        if kind in ("automation", "scene"):
            config["id"] = item["ref"]
        elif kind == "timer":
            config["restore"] = True
        # The house has long started, so this no longer applies.
        if kind == "automation" and item.get("entity_id"):
            config.pop("initial_state", None)
        token = LOADING.set(name_of(item))
        try:
            integration = async_get_loaded_integration(self._hass, kind)
            whole = {kind: {item["ref"]: config} if kind in _KEYED else [config]}
            info = await conf_util.async_process_component_config(self._hass, whole, integration)
            conf_util.async_handle_component_errors(self._hass, info, integration)
            return (conf_util.async_drop_config_annotations(info, integration) or {}).get(kind)
        finally:
            LOADING.reset(token)

    async def set_up(self, kind: str) -> None:
        """Each item is validated by itself, so that a fault is put down to it and costs no other."""
        hass, component = self._hass, part(kind)
        if kind in ("automation", "script", "template"):
            store = part(f"{kind}.helpers").async_get_blueprints(hass)
            store._load_blueprint = lambda path: self._blueprint(store, path)
        merged: Any = None
        for item in self.all.values():
            if item["kind"] == kind and not item.get("is_entry") and (validated := await self._validated(item)):
                if merged is None:
                    merged = validated
                else:
                    (merged.update if kind in _KEYED else merged.extend)(validated)
        config: Values = {kind: merged or ({} if kind in _KEYED else [])}
        if kind not in hass.config.components:
            hass.config.components.add(kind)
            await component.async_setup(hass, config)

    async def set_up_entries(self, kinds: frozenset[str]) -> None:
        for name, item in self.all.items():
            if not item.get("is_entry") or item["kind"] not in kinds:
                continue
            flow = HANDLERS.setdefault(item["kind"], ConfigFlow)
            entry = ConfigEntry(
                entry_id=item["ref"],
                domain=item["kind"],
                title=str(item["config"].get("name") or item["ref"]),
                options=copy.deepcopy(item["config"]),
                version=flow.VERSION,
                minor_version=flow.MINOR_VERSION,
                source=SOURCE_USER,
                data={},
                discovery_keys=MappingProxyType({}),
                subentries_data=None,
                unique_id=None,
            )
            await async_setup_component(self._hass, item["kind"], {})
            await self._hass.config_entries.async_add(entry)
            if entry.state is not ConfigEntryState.LOADED:
                self._journal.error(name, "invalid", entry.reason or "The helper does not load.")
