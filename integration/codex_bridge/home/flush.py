"""Home Assistant saves its stores up to a minute late. A crash within that time would lose part of a change."""

from collections.abc import Iterator
from typing import Any

import probatio
from homeassistant.const import EVENT_HOMEASSISTANT_FINAL_WRITE
from homeassistant.core import HomeAssistant
from homeassistant.helpers.storage import Store

from .access import Level
from .operations import HomeCall, Operation

# How the keys of the stores that a change can touch begin.
_OURS = ("core.", "counter", "energy", "homeassistant.exposed_entities", "input_", "lovelace", "schedule", "timer")


def _unsaved(hass: HomeAssistant) -> Iterator[Store[Any]]:
    """Each waits for the last write before a stop. Nothing else lists them."""
    for job, _ in hass.bus._listeners.get(EVENT_HOMEASSISTANT_FINAL_WRITE, ()):
        if waiting := getattr(job.target, "listener_job", None):
            store = getattr(waiting.target, "__self__", None)
            if isinstance(store, Store) and store.key.startswith(_OURS):
                yield store


async def _flush(call: HomeCall, _args: dict[str, Any]) -> None:
    for store in list(_unsaved(call.hass)):
        await store._async_handle_write_data()  # type: ignore[no-untyped-call]


FLUSH = Operation(Level.CHANGE, probatio.Schema({}), _flush)
