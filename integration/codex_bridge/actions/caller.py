"""Works out who called an action, so that the Bridge can count by source and notice a loop."""

from typing import Any

from homeassistant.const import ATTR_ENTITY_ID
from homeassistant.core import Context, HomeAssistant, ServiceCall, State

from ..runtime import BridgeConfigEntry


def _automation_or_script(hass: HomeAssistant, context: Context) -> State | None:
    """Return the one that runs in this context."""
    # The first event still names it when a later run has taken over its state.
    first = context.origin_event.data.get(ATTR_ENTITY_ID) if context.origin_event else None
    states = hass.states.async_all(("automation", "script"))
    return next((state for state in states if state.entity_id == first or state.context.id == context.id), None)


async def async_describe_caller(entry: BridgeConfigEntry, call: ServiceCall) -> dict[str, Any]:
    """Return the `ActionCaller` of the Bridge's `contract/unattended.ts`."""
    hass, context = call.hass, call.context
    state = _automation_or_script(hass, context)
    user = await hass.auth.async_get_user(context.user_id) if context.user_id else None
    named = state or user
    return {
        "entity_id": state.entity_id if state else None,
        "name": named.name if named else None,
        "user_id": context.user_id,
        "caused_by_codex": await entry.runtime_data.lineage.async_leads_to_codex(context),
    }
