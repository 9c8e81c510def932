"""The one WebSocket to the Bridge, dialled again whenever it drops."""

import asyncio
import logging
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, Protocol

import aiohttp
from homeassistant.helpers.json import json_bytes
from homeassistant.util.json import json_loads_object

from .client import BridgeClient, BridgeInfo
from .errors import BridgeError, BridgeUnreachableError

_LOGGER = logging.getLogger(__name__)

_FIRST_RETRY_SECONDS = 0.25
_LONGEST_RETRY_SECONDS = 10.0

type Message = dict[str, Any]
type Send = Callable[[Message], None]


class LinkListener(Protocol):
    """One use of the link."""

    def link_up(self, bridge: BridgeInfo, send: Send) -> None:
        """Start talking. `send` is good until `link_down`."""

    def link_message(self, message: Message) -> None:
        """Take a message, ignoring any type that is not yours."""

    def link_down(self) -> None:
        """Stop talking. Also called after each failed attempt."""


class Link:
    """Keeps the socket open and hands its messages to the listeners."""

    def __init__(
        self, client: BridgeClient, listeners: Sequence[LinkListener], on_problem: Callable[[BridgeError | None], None]
    ) -> None:
        self._client = client
        self._listeners = listeners
        self._on_problem = on_problem
        self._problem: str | None = None

    @property
    def problem(self) -> str | None:
        """The code of what keeps the link down."""
        return self._problem

    async def run(self) -> None:
        """Stay connected until cancelled."""
        clock = asyncio.get_running_loop().time
        delay = _FIRST_RETRY_SECONDS
        while True:
            started = clock()
            try:
                await self._converse()
            except BridgeError as error:
                self._report(error)
            except Exception:
                _LOGGER.exception("The link to the Bridge failed")
            finally:
                for listener in self._listeners:
                    listener.link_down()
            # Only a connection that lasted resets the back-off, so a Bridge that hangs up at once is not hammered.
            if clock() - started > _LONGEST_RETRY_SECONDS:
                delay = _FIRST_RETRY_SECONDS
            await asyncio.sleep(delay)
            delay = min(delay * 2, _LONGEST_RETRY_SECONDS)

    def _report(self, error: BridgeError) -> None:
        if error.code == self._problem:
            return
        self._problem = error.code
        _LOGGER.warning(error.message)
        self._on_problem(error)

    async def _converse(self) -> None:
        bridge = await self._client.handshake()
        async with self._client.socket() as socket:
            if self._problem:
                _LOGGER.info("The Bridge is back")
                self._problem = None
                self._on_problem(None)
            outbox: asyncio.Queue[Message] = asyncio.Queue()
            writer = asyncio.create_task(_write(socket, outbox))
            try:
                for listener in self._listeners:
                    listener.link_up(bridge, outbox.put_nowait)
                await self._read(socket)
            finally:
                writer.cancel()
        raise BridgeUnreachableError

    async def _read(self, socket: aiohttp.ClientWebSocketResponse) -> None:
        async for received in socket:
            if received.type is not aiohttp.WSMsgType.TEXT:
                continue
            try:
                message = json_loads_object(received.data)
            except ValueError:
                _LOGGER.warning("The Bridge sent a message that is not a JSON object")
                continue
            for listener in self._listeners:
                listener.link_message(message)
            # A burst arrives without a pause, and Home Assistant drops a browser whose queue it cannot empty.
            await asyncio.sleep(0)


async def _write(socket: aiohttp.ClientWebSocketResponse, outbox: asyncio.Queue[Message]) -> None:
    # The reader notices a lost connection too, and reports it.
    with suppress(ConnectionError):
        while True:
            # As bytes: decoding a large answer and encoding it again would hold the event loop.
            await socket.send_frame(json_bytes(await outbox.get()), aiohttp.WSMsgType.TEXT)
