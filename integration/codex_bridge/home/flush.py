"""Home Assistant saves its stores up to a minute late. A crash within that time would lose part of a change."""

import asyncio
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


def _saves_under_way() -> Iterator[asyncio.Task[Any]]:
    """A store stops waiting for the last write as soon as its own save begins, which on an SD card can take long."""
    saving = Store._async_callback_delayed_write.__code__
    for task in asyncio.all_tasks():
        frame = getattr(task.get_coro(), "cr_frame", None)
        if frame and frame.f_code is saving and frame.f_locals["self"].key.startswith(_OURS):
            yield task


async def _flush(call: HomeCall, _args: dict[str, Any]) -> None:
    for store in list(_unsaved(call.hass)):
        await store._async_handle_write_data()  # type: ignore[no-untyped-call]
    if saves := list(_saves_under_way()):
        await asyncio.wait(saves)


FLUSH = Operation(Level.CHANGE, probatio.Schema({}), _flush)
