"""Follows what Codex's own work sets off in the home, so that the Bridge can cap a loop."""

import asyncio
from typing import Any

from homeassistant.config_entries import ConfigEntry
from homeassistant.const import EVENT_STATE_CHANGED, MATCH_ALL, Platform
from homeassistant.core import Context, Event, HomeAssistant, callback
from homeassistant.helpers import entity_registry as er
from lru import LRU

from .const import DOMAIN

_REMEMBERED = 4096
# Their states change in the context of whoever asked, who may be a person.
_ASKED = (Platform.AI_TASK, Platform.CONVERSATION, Platform.SWITCH)


class Lineage:
    """A context names only its parent's id, so a chain of automations has to be noted as it unfolds."""

    def __init__(self, hass: HomeAssistant, entry: ConfigEntry) -> None:
        self.codex_user_id: str | None = None
        self._registry = er.async_get(hass)
        self._causes: LRU[str, None] = LRU(_REMEMBERED)
        entry.async_on_unload(hass.bus.async_listen(MATCH_ALL, self._note))

    async def async_leads_to_codex(self, context: Context) -> bool:
        """Whether it descends from something that Codex did, or from a change of this integration's entities."""
        # A trigger hears of an event before `_note` does, and may get here without a pause.
        await asyncio.sleep(0)
        return context.id in self._causes or self._follows_a_cause(context)

    def branch(self, parent: Context) -> Context:
        """Return a context for what Codex does at an automation's request, apart from that automation's own steps."""
        context = Context(user_id=parent.user_id, parent_id=parent.id)
        self._causes[context.id] = None
        return context

    def _follows_a_cause(self, context: Context) -> bool:
        return context.parent_id is not None and context.parent_id in self._causes

    def _is_own_state(self, event: Event[Any]) -> bool:
        entity = self._registry.async_get(event.data["entity_id"]) if event.event_type == EVENT_STATE_CHANGED else None
        return entity is not None and entity.platform == DOMAIN and entity.domain not in _ASKED

    @callback
    def _note(self, event: Event[Any]) -> None:
        context = event.context
        by_codex = context.user_id is not None and context.user_id == self.codex_user_id
        if by_codex or self._follows_a_cause(context) or self._is_own_state(event):
            self._causes[context.id] = None
