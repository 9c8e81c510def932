"""Helpers as Home Assistant's own screens make them: items of a collection, or config entries."""

import inspect
from types import MappingProxyType
from typing import Any

import probatio
from homeassistant.config_entries import HANDLERS, SOURCE_USER, ConfigEntry, ConfigEntryState
from homeassistant.core import HomeAssistant
from homeassistant.data_entry_flow import FlowResultType
from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers.collection import DictStorageCollection
from homeassistant.loader import async_get_integration
from homeassistant.setup import async_setup_component
from homeassistant.util import slugify
from homeassistant.util.ulid import ulid_now

from ..access import HomeRefusalError
from ..hiding.items import refuse_use
from ..operations import HomeCall
from ..policy.addresses import new_address_refusal
from .store import Store, Value

_INPUTS = ("boolean", "button", "datetime", "number", "select", "text")
_COLLECTIONS = ("counter", "schedule", "timer", *(f"input_{kind}" for kind in _INPUTS))
ENTRY_HELPERS = (
    "derivative",
    "group",
    "history_stats",
    "integration",
    "min_max",
    "statistics",
    "template",
    "threshold",
    "tod",
    "trend",
    "utility_meter",
)
_MOST_FORMS = 8


async def _collection(hass: HomeAssistant, domain: str) -> DictStorageCollection:
    if domain not in _COLLECTIONS:
        kinds = ", ".join(sorted((*_COLLECTIONS, *ENTRY_HELPERS)))
        raise HomeRefusalError("unsupported_helper", f"Codex can change only these kinds of helper: {kinds}.")
    await async_setup_component(hass, domain, {})
    # Only its WebSocket commands keep hold of a collection.
    handler, _ = hass.data["websocket_api"][f"{domain}/list"]
    collection: DictStorageCollection = inspect.unwrap(handler).__self__.storage_collection
    return collection


async def _new_flow(hass: HomeAssistant, domain: str) -> Any:
    await (await async_get_integration(hass, domain)).async_get_platform("config_flow")
    flow: Any = HANDLERS[domain]()
    flow.hass, flow.handler, flow.flow_id, flow.context = hass, domain, ulid_now(), {"source": SOURCE_USER}
    # A group would hide its members here.
    flow.async_config_flow_finished = lambda options: None
    return flow


async def _options_from_flow(hass: HomeAssistant, domain: str, config: dict[str, Any]) -> dict[str, Any]:
    """Fill in the helper's own forms. No flow manager takes the result, so nothing is created."""
    flow = await _new_flow(hass, domain)
    choice = config.get(f"{domain}_type")
    fields: list[str] = []
    result = await flow.async_step_user(None)
    for _ in range(_MOST_FORMS):
        if result["type"] is FlowResultType.MENU:
            if choice not in result["menu_options"]:
                raise probatio.Invalid(f"set {domain}_type to one of {', '.join(result['menu_options'])}")
            result = await getattr(flow, f"async_step_{choice}")(None)
        elif result["type"] is FlowResultType.FORM and not result["errors"]:
            schema = result["data_schema"]
            names = [str(key) for key in schema.schema]
            fields += names
            try:
                answers = schema({name: config[name] for name in names if name in config})
            except probatio.Invalid as error:
                raise probatio.Invalid(f"{error}. The fields are {', '.join(fields)}") from error
            result = await getattr(flow, f"async_step_{result['step_id']}")(answers)
    if result["type"] is not FlowResultType.CREATE_ENTRY:
        raise probatio.Invalid(str(result.get("errors") or result.get("reason")))
    if unknown := config.keys() - result["options"].keys():
        raise probatio.Invalid(f"{', '.join(sorted(unknown))} is unknown. The fields are {', '.join(fields)}")
    return dict(result["options"])


async def check_helper(call: HomeCall, args: dict[str, Any]) -> dict[str, Any]:
    """Return a helper's settings as Home Assistant would store them, and an id that is free."""
    domain, config = args["domain"], args["config"]
    refuse_use(call.screen.hiding, config)
    others = [dict(entry.options) for entry in call.hass.config_entries.async_entries("template")]
    if domain == "template" and (refusal := new_address_refusal({"image": others}, {"image": config})):
        raise refusal
    try:
        if domain in ENTRY_HELPERS:
            return {"id": ulid_now(), "config": await _options_from_flow(call.hass, domain, config)}
        collection = await _collection(call.hass, domain)
        checked = await collection._process_create_data(config)
    except probatio.Invalid as error:
        raise HomeRefusalError("invalid_config", f"Home Assistant does not accept this helper: {error}.") from error
    return {"id": collection.id_manager.generate_id(slugify(checked["name"])), "config": checked}


class HelperStore(Store):
    """The target has the helper's domain, and its id in the collection or that of its entry."""

    def _entry(self) -> ConfigEntry | None:
        entry = self.hass.config_entries.async_get_entry(self.target["id"])
        if entry and entry.domain != self.target["domain"]:
            raise HomeRefusalError("unsupported_helper", "That is not a helper.")
        return entry

    def _refuse_hidden(self) -> None:
        registry, domain, item_id = er.async_get(self.hass), self.target["domain"], self.target["id"]
        entity_ids = [entry.entity_id for entry in er.async_entries_for_config_entry(registry, item_id)]
        self.call.screen.refuse_hidden([*entity_ids, registry.async_get_entity_id(domain, domain, item_id)])

    async def read(self) -> Value:
        self._refuse_hidden()
        if self.target["domain"] in ENTRY_HELPERS:
            return dict(entry.options) if (entry := self._entry()) else None
        item = (await _collection(self.hass, self.target["domain"])).data.get(self.target["id"])
        return item and {name: value for name, value in item.items() if name != "id"}

    async def write(self, current: Value, value: Value) -> None:
        if self.target["domain"] in ENTRY_HELPERS:
            await self._write_entry(value)
            return
        collection, item_id = await _collection(self.hass, self.target["domain"]), self.target["id"]
        if value is None:
            await collection.async_delete_item(item_id)
            return
        if current is None:
            if collection.id_manager.has_id(item_id):
                raise HomeAssistantError(f"the id {item_id} is taken")
            # The id is made from the first name.
            named_right = collection.id_manager.generate_id(value["name"]) == item_id
            await collection.async_create_item(value if named_right else value | {"name": item_id})
        await collection.async_update_item(item_id, value)

    async def _write_entry(self, value: Value) -> None:
        entries, entry = self.hass.config_entries, self._entry()
        if value is None:
            await entries.async_remove(self.target["id"])
            return
        if entry:
            renamed = value.get("name") != entry.options.get("name")
            entries.async_update_entry(entry, options=value, title=value["name"] if renamed else entry.title)
            await entries.async_reload(entry.entry_id)
        else:
            flow = await _new_flow(self.hass, self.target["domain"])
            entry = ConfigEntry(
                entry_id=self.target["id"],
                domain=self.target["domain"],
                title=flow.async_config_entry_title(value),
                options=value,
                version=flow.VERSION,
                minor_version=flow.MINOR_VERSION,
                source=SOURCE_USER,
                data={},
                discovery_keys=MappingProxyType({}),
                subentries_data=None,
                unique_id=None,
            )
            await entries.async_add(entry)
        if entry.state is not ConfigEntryState.LOADED and not entry.disabled_by:
            raise HomeAssistantError(entry.reason or "the helper did not load")
