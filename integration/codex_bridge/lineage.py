"""Follows what Codex's own work sets off in the home, so that the Bridge can cap a loop."""

import asyncio
import time
from typing import Any

from homeassistant.config_entries import ConfigEntry
from homeassistant.const import EVENT_STATE_CHANGED, MATCH_ALL, Platform
from homeassistant.core import Context, Event, HomeAssistant, callback
from homeassistant.helpers import entity_registry as er
from lru import LRU

from .const import DOMAIN

_REMEMBERED = 4096
# An automation that sets itself off every hour is a timetable, and no loop.
_ROUND_SECONDS = 600
_KEPT_ROUNDS = 10
# Their states change in the context of whoever asked, who may be a person.
_ASKED = (Platform.AI_TASK, Platform.CONVERSATION, Platform.SWITCH)


class Lineage:
    """A context names only its parent's id, so a chain of automations has to be noted as it unfolds."""

    def __init__(self, hass: HomeAssistant, entry: ConfigEntry) -> None:
        self.codex_user_id: str | None = None
        self._registry = er.async_get(hass)
        self._causes: LRU[str, None] = LRU(_REMEMBERED)
        self._branches: LRU[str, None] = LRU(_REMEMBERED)
        # When Codex was asked in a context, and in those that led to it.
        self._asked: LRU[str, tuple[float, ...]] = LRU(_REMEMBERED)
        entry.async_on_unload(hass.bus.async_listen(MATCH_ALL, self._note))

    async def async_leads_to_codex(self, context: Context) -> bool:
        """Whether it descends from something that Codex did, or from a change of this integration's entities."""
        # A trigger hears of an event before `_note` does, and may get here without a pause.
        await asyncio.sleep(0)
        return context.id in self._causes or self._follows_a_cause(context)

    def note_request(self, context: Context) -> None:
        """Count a round for whatever this context goes on to set off. Several requests in it are one round."""
        self._asked[context.id] = (*self._asked_before(context), time.monotonic())[-_KEPT_ROUNDS:]

    def rounds(self, context: Context) -> int:
        """Return how many recent requests led to this context, each setting off the next."""
        return sum(time.monotonic() - moment < _ROUND_SECONDS for moment in self._asked_before(context))

    def branch(self, parent: Context, *, attended: bool) -> Context:
        """Return a context for what the conversation agent does, apart from the steps of whatever asked it."""
        context = Context(user_id=parent.user_id, parent_id=parent.id)
        self._branches[context.id] = None
        # Its tools could trigger the automation that asks again.
        if not attended:
            self._causes[context.id] = None
        return context

    def is_branch(self, context: Context) -> bool:
        """Whether the conversation agent acts in it, or a script that the agent called."""
        return context.id in self._branches

    def _asked_before(self, context: Context) -> tuple[float, ...]:
        return self._asked.get(context.parent_id or "", ())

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
        if context.parent_id and context.id not in self._asked and (earlier := self._asked_before(context)):
            self._asked[context.id] = earlier
