"""Passes what a Host Access App announces on to the Bridge, where an administrator can pair it."""

import asyncio
import logging
from collections.abc import Mapping
from typing import Any

from aiohasupervisor import SupervisorError
from aiohttp import hdrs
from homeassistant.core import HomeAssistant
from homeassistant.exceptions import HomeAssistantError

from .calls import async_call
from .client import BridgeClient, BridgeInfo
from .discovery import async_announcements, is_host_access
from .link import Message, Send

_LOGGER = logging.getLogger(__name__)
_RETRY_SECONDS = 30


async def async_pass_on(client: BridgeClient, slug: str, config: Mapping[str, Any]) -> None:
    """Never raise: the next link repeats it."""
    offer = {"slug": slug, **{field: config.get(field) for field in ("ip_address", "port", "key")}}
    try:
        await async_call(client, hdrs.METH_POST, ["link", "host", "offers"], body=offer)
    except HomeAssistantError:
        _LOGGER.info("The Bridge did not take the announcement of %s", slug)


class HostOffers:
    """Repeats the announcements on each new link, because the Bridge stores no App's key."""

    def __init__(self, hass: HomeAssistant, client: BridgeClient) -> None:
        self._hass = hass
        self._client = client
        self._task: asyncio.Task[None] | None = None

    def link_up(self, bridge: BridgeInfo, send: Send) -> None:
        """Start repeating."""
        self._task = self._hass.async_create_background_task(self._repeat(), "codex_bridge host offers")

    def link_message(self, message: Message) -> None:
        """Take none: the Bridge never asks."""

    def link_down(self) -> None:
        """Stop repeating."""
        if self._task:
            self._task.cancel()

    async def _repeat(self) -> None:
        while True:
            try:
                messages = await async_announcements(self._hass)
                break
            except SupervisorError:
                await asyncio.sleep(_RETRY_SECONDS)
        for message in messages:
            if is_host_access(message.addon):
                await async_pass_on(self._client, message.addon, message.config)
