"""Keeps Home Assistant's own editors from saving while a file is replaced."""

import asyncio
import inspect
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager

from homeassistant.core import HomeAssistant


def editor_locks(hass: HomeAssistant) -> list[asyncio.Lock]:
    """Return the lock that each editor holds from reading its file to writing it. Only its route leads to it."""
    routes = hass.http.app.router.routes() if hass.http else ()
    views = (
        inspect.getclosurevars(route.handler).nonlocals.get("view")
        for route in routes
        if route.method == "POST" and route.resource and route.resource.canonical.endswith("/{config_key}")
    )
    return list(dict.fromkeys(lock for view in views if (lock := getattr(view, "mutation_lock", None))))


@asynccontextmanager
async def editors_paused(hass: HomeAssistant) -> AsyncIterator[None]:
    async with AsyncExitStack() as held:
        for lock in editor_locks(hass):
            await held.enter_async_context(lock)
        yield


async def write_while_paused(hass: HomeAssistant, write: Callable[[], None]) -> None:
    async with editors_paused(hass):
        writing = hass.async_add_executor_job(write)
        try:
            await asyncio.shield(writing)
        except asyncio.CancelledError:
            # A thread cannot be cancelled, so the editors must wait for it all the same.
            await asyncio.gather(writing, return_exceptions=True)
            raise
