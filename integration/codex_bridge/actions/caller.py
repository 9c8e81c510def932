"""Works out who called an action, so that the Bridge can count by source and notice a loop."""

from typing import Any

from homeassistant.const import ATTR_ENTITY_ID
from homeassistant.core import Context, HomeAssistant, State
from homeassistant.helpers import entity_registry as er

from ..const import DOMAIN
from ..home.user import is_codex


def _automation_or_script(hass: HomeAssistant, context: Context) -> State | None:
    """Return the one that runs in this context."""
    # The first event still names it when a later run has taken over its state.
    first = context.origin_event.data.get(ATTR_ENTITY_ID) if context.origin_event else None
    states = hass.states.async_all(("automation", "script"))
    return next((state for state in states if state.entity_id == first or state.context.id == context.id), None)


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
    state = _automation_or_script(hass, context)
    user = await hass.auth.async_get_user(context.user_id) if context.user_id else None
    named = state or user
    return {
        "entity_id": state.entity_id if state else None,
        "name": named.name if named else None,
        "user_id": context.user_id,
        "caused_by_codex": await _is_caused_by_codex(hass, context),
    }
