"""Guards `call_service`, the one command whose reach depends on what it carries."""

from typing import Any

from homeassistant.components.homeassistant.exposed_entities import async_should_expose
from homeassistant.const import ATTR_ENTITY_ID, ENTITY_MATCH_ALL
from homeassistant.core import HomeAssistant
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers.target import TargetSelection, async_extract_referenced_entity_ids

from ..const import DOMAIN
from .access import HomeRefusalError, Level
from .admin.footing import guard_entry
from .allow_list import READ_ACTIONS
from .hiding.items import refuse_use
from .hiding.templates import is_template
from .operations import HomeCall
from .screen import masks_in, texts_in


def _with_members(hass: HomeAssistant, entity_ids: set[str]) -> set[str]:
    """Add what groups and scenes among these act on."""
    reached: set[str] = set()
    waiting = list(entity_ids)
    while waiting:
        if (entity_id := waiting.pop()) not in reached:
            reached.add(entity_id)
            if state := hass.states.get(entity_id):
                waiting += texts_in([state.attributes.get(name) for name in (ATTR_ENTITY_ID, "group_entities")])
    return reached


def guard_action(call: HomeCall, command: dict[str, Any]) -> None:
    """Refuse an action that is above the ceiling, is this integration's own, or reaches a hidden entity."""
    domain, action = (str(command.get(part)).lower() for part in ("domain", "service"))
    if domain == DOMAIN:
        raise HomeRefusalError("own_action", "Codex cannot call the actions of Codex Bridge itself.")
    if f"{domain}.{action}" not in READ_ACTIONS:
        call.options.require(Level.CHANGE)
    if masks_in(command):
        raise HomeRefusalError(
            "masked_content", "That needs a value which is kept from Codex. Do it in Home Assistant."
        )
    refuse_hidden_targets(call, domain, _fields_of(command))
    if (domain, action) == ("homeassistant", "reload_config_entry"):
        _guard_reload(call, _fields_of(command))
    hiding = call.screen.hiding
    refuse_use(hiding, [text for text in texts_in(command) if is_template(text)])
    if hiding.ids and _started_by(call, command) & hiding.users:
        raise HomeRefusalError("hidden_entity", "That runs something which is hidden from Codex, or uses what is.")
    # Assist would answer a question about it, or act on it.
    if (domain, action) == ("conversation", "process"):
        present = filter(call.hass.states.get, hiding.ids)
        call.screen.refuse_hidden([each for each in present if async_should_expose(call.hass, domain, each)])


def _guard_reload(call: HomeCall, fields: dict[str, Any]) -> None:
    """A target, which Home Assistant has deprecated here, could reach any entry."""
    if set(fields) != {"entry_id"} or is_template(str(fields["entry_id"])):
        raise HomeRefusalError("not_allowed", "Give only the entry_id of the integration to reload, from home_health.")
    if entry := call.hass.config_entries.async_get_entry(str(fields["entry_id"])):
        guard_entry(call, entry)


def _fields_of(command: dict[str, Any]) -> dict[str, Any]:
    return {**(command.get("service_data") or {}), **(command.get("target") or {})}


def _started_by(call: HomeCall, command: dict[str, Any]) -> set[str]:
    """Return the scripts and automations that an action may run."""
    domain, action = (str(command.get(part)).lower() for part in ("domain", "service"))
    if (domain, action) == ("automation", "trigger"):
        return _reached(call.hass, domain, _fields_of(command))
    if domain in ("script", "homeassistant") and action in ("turn_on", "toggle"):
        return {each for each in _reached(call.hass, "script", _fields_of(command)) if each.startswith("script.")}
    return {f"script.{action}"} if domain == "script" else set()


def runs_carrier(call: HomeCall, command: dict[str, Any]) -> bool:
    """Whether an action's response or error can hold a hidden value."""
    carriers = call.screen.hiding.carriers
    return bool(carriers and carriers & _started_by(call, command))


def refuse_hidden_targets(call: HomeCall, domain: str, fields: dict[str, Any]) -> None:
    """Refuse a target that reaches a hidden entity, also by way of an area, a label or a group."""
    if call.screen.hidden:
        call.screen.refuse_hidden(list(_reached(call.hass, domain, fields)))


def _reached(hass: HomeAssistant, domain: str, fields: dict[str, Any]) -> set[str]:
    named = {part.strip() for text in texts_in(fields.get(ATTR_ENTITY_ID)) for part in text.lower().split(",")}
    named = {er.async_resolve_entity_id(er.async_get(hass), name) or name for name in named}
    selected = async_extract_referenced_entity_ids(hass, TargetSelection(fields | {ATTR_ENTITY_ID: list(named)}))
    implied = set(hass.states.async_entity_ids()) if ENTITY_MATCH_ALL in named else selected.indirectly_referenced
    # Aimed at an area, `light.turn_on` reaches only lights. Another integration's action may reach any kind.
    if hass.states.async_entity_ids_count(domain):
        implied = {entity_id for entity_id in implied if entity_id.startswith(f"{domain}.")}
    return _with_members(hass, selected.referenced | implied)
