"""Works out who asks Codex, so that the Bridge can count by source and notice a loop."""

from dataclasses import dataclass
from typing import Any, Self

from homeassistant.const import ATTR_ENTITY_ID, Platform
from homeassistant.core import Context, HomeAssistant, State

from .lineage import Lineage


def _first_entity(context: Context) -> object:
    """The first event still names it when something later has taken over its state."""
    return context.origin_event.data.get(ATTR_ENTITY_ID) if context.origin_event else None


def _owner(hass: HomeAssistant, context: Context, *domains: str) -> State | None:
    """Return the entity of these domains that works in this context."""
    first = _first_entity(context)
    states = hass.states.async_all(domains)
    return next((state for state in states if state.entity_id == first or state.context.id == context.id), None)


def is_anonymous_speaker(hass: HomeAssistant, lineage: Lineage, context: Context) -> bool:
    """Whether Assist acts for someone unknown, whom Home Assistant's check would take for an automation."""
    if context.user_id:
        return False
    # A satellite takes on the context of an automation that makes an announcement.
    by_automation = _owner(hass, context, "automation") is not None
    by_satellite = not by_automation and _owner(hass, context, Platform.ASSIST_SATELLITE) is not None
    return by_satellite or lineage.is_branch(context)


@dataclass(frozen=True)
class Caller:
    """Who asks, and what led to it."""

    context: Context
    entity_id: str | None
    """The automation or script, if one asks."""
    name: str | None
    caused_by_codex: bool
    rounds: int
    device: str | None
    """The satellite or other device that is spoken to."""

    @classmethod
    async def async_of(cls, hass: HomeAssistant, lineage: Lineage, context: Context, device: str | None = None) -> Self:
        """Describe whoever works in this context."""
        state = _owner(hass, context, "automation", "script")
        user = await hass.auth.async_get_user(context.user_id) if context.user_id else None
        named = state or user
        caused = await lineage.async_leads_to_codex(context)
        entity_id, name = state.entity_id if state else None, named.name if named else None
        return cls(context, entity_id, name, caused, lineage.rounds(context), device)

    @property
    def is_person(self) -> bool:
        """A script runs in the name of whoever started it, but nobody watches what it asks."""
        return bool(self.device or (self.context.user_id and not self.entity_id))

    @property
    def label(self) -> str:
        """Name it to an administrator."""
        return self.entity_id or self.name or self.device or "A direct call"

    def for_action(self) -> dict[str, Any]:
        """Return the `ActionCaller` of the Bridge's `contract/unattended.ts`."""
        return {
            "entity_id": self.entity_id,
            "name": self.name,
            "user_id": self.context.user_id,
            "caused_by_codex": self.caused_by_codex,
            "rounds": self.rounds,
        }

    def for_assist(self) -> dict[str, Any]:
        """Return the `caller` of the Bridge's `contract/assist.ts`."""
        key = self.device or self.entity_id or self.context.user_id or ""
        return {"id": key, "context_id": self.context.id, "rounds": self.rounds}
