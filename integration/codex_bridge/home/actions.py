"""Guards `call_service`, the one command whose reach depends on what it carries."""

from typing import Any

from homeassistant.const import ATTR_ENTITY_ID, ENTITY_MATCH_ALL
from homeassistant.core import HomeAssistant
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers.target import TargetSelection, async_extract_referenced_entity_ids

from ..const import DOMAIN
from .access import HomeRefusalError, Level
from .allow_list import READ_ACTIONS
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
    refuse_hidden_targets(call, domain, {**(command.get("service_data") or {}), **(command.get("target") or {})})


def refuse_hidden_targets(call: HomeCall, domain: str, fields: dict[str, Any]) -> None:
    """Refuse a target that reaches a hidden entity, also by way of an area, a label or a group."""
    if not call.screen.hidden:
        return
    hass = call.hass
    named = {part.strip() for text in texts_in(fields.get(ATTR_ENTITY_ID)) for part in text.lower().split(",")}
    named = {er.async_resolve_entity_id(er.async_get(hass), name) or name for name in named}
    selected = async_extract_referenced_entity_ids(hass, TargetSelection(fields | {ATTR_ENTITY_ID: list(named)}))
    implied = set(hass.states.async_entity_ids()) if ENTITY_MATCH_ALL in named else selected.indirectly_referenced
    # Aimed at an area, `light.turn_on` reaches only lights. Another integration's action may reach any kind.
    if hass.states.async_entity_ids_count(domain):
        implied = {entity_id for entity_id in implied if entity_id.startswith(f"{domain}.")}
    call.screen.refuse_hidden(list(_with_members(hass, selected.referenced | implied)))
