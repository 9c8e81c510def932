"""Works out who called an action, so that the Bridge can count by source and notice a loop."""

from typing import Any

from homeassistant.core import Context, HomeAssistant
from homeassistant.helpers import entity_registry as er

from ..const import DOMAIN
from ..home.user import is_codex


def _automation_or_script(context: Context) -> str | None:
    """Return its entity id, from the first event that was fired in this context."""
    if (event := context.origin_event) is None:
        return None
    match event.event_type, event.data:
        case "automation_triggered" | "script_started", {"entity_id": str(entity_id)}:
            return entity_id
        case "call_service", {"domain": "script", "service": str(name)}:
            return f"script.{name}"
    return None


async def _is_caused_by_codex(hass: HomeAssistant, context: Context) -> bool:
    """Whether the trigger was one of this integration's entities, or a state that Codex changed."""
    if context.parent_id is None:
        return False
    codex = {user.id for user in await hass.auth.async_get_users() if is_codex(user)}
    registry = er.async_get(hass)
    return any(
        state.context.user_id in codex or ((entry := registry.async_get(state.entity_id)) and entry.platform == DOMAIN)
        for state in hass.states.async_all()
        if state.context.id == context.parent_id
    )


async def async_describe_caller(hass: HomeAssistant, context: Context) -> dict[str, Any]:
    """Return the `ActionCaller` of the Bridge's `contract/unattended.ts`."""
    state = hass.states.get(_automation_or_script(context) or "")
    user = await hass.auth.async_get_user(context.user_id) if context.user_id else None
    named = state or user
    return {
        "entity_id": state.entity_id if state else None,
        "name": named.name if named else None,
        "user_id": context.user_id,
        "caused_by_codex": await _is_caused_by_codex(hass, context),
    }
