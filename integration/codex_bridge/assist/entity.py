"""What a conversation agent and an AI Task share: one exchange with the Bridge, played into a chat log."""

import asyncio
import logging
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import AsyncExitStack
from typing import Any

import aiohttp
import probatio
from homeassistant.components import conversation
from homeassistant.components.homeassistant.exposed_entities import async_should_expose
from homeassistant.config_entries import ConfigSubentry
from homeassistant.const import CONF_MODEL, CONF_TIMEOUT
from homeassistant.core import HomeAssistant
from homeassistant.helpers import llm
from homeassistant.helpers.entity import Entity
from homeassistant.helpers.json import json_bytes, json_dumps
from homeassistant.util.json import json_loads, json_loads_object

from ..errors import BridgeError, BridgeUnreachableError
from ..home.access import HomeOptions, HomeRefusalError
from ..home.hiding.spread import hiding_of
from ..home.known_secrets import KnownSecrets
from ..home.screen import Screen
from ..link import Message
from ..runtime import BridgeConfigEntry

_LOGGER = logging.getLogger(__name__)

_CONNECT_SECONDS = 10
_MAX_REQUEST_BYTES = 16 * 1024 * 1024


class NoAnswerError(BridgeError):
    """Why Codex did not answer."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code
        self.message = message


def _tools_of(api: llm.APIInstance | None) -> list[Message]:
    if api is None:
        return []
    return [
        {
            "name": tool.name,
            "description": tool.description or "",
            "input_schema": json_schema(tool.parameters, api),
            "read_only": tool.annotations.read_only,
        }
        for tool in api.tools
    ]


def json_schema(schema: probatio.Schema, api: llm.APIInstance | None = None) -> dict[str, Any]:
    """Describe a schema that may hold selectors."""
    serializer = (api and api.custom_serializer) or llm.selector_serializer
    return probatio.to_openapi(schema, custom_serializer=serializer, openapi_version="3.1.0")


class _Reply:
    """Reads the Bridge's events."""

    def __init__(self, socket: aiohttp.ClientWebSocketResponse) -> None:
        self._socket = socket
        self.answer: Message | None = None

    async def until_pause(self) -> AsyncIterator[conversation.AssistantContentDeltaDict]:
        """Yield up to a tool call, which the chat log runs once the stream ends, or up to the answer."""
        yield {"role": "assistant"}
        async for received in self._socket:
            if received.type is not aiohttp.WSMsgType.TEXT:
                break
            match json_loads_object(received.data):
                case {"type": "message"}:
                    yield {"role": "assistant"}
                case {"type": "text", "text": str(text)}:
                    yield {"content": text}
                case {"type": "call", "id": str(call_id), "name": str(name), "args": dict(args)}:
                    yield {"tool_calls": [llm.ToolInput(name, args, call_id)]}
                    return
                case {"type": "done"} as answer:
                    self.answer = answer
                    return
                case {"type": "error", "code": str(code), "message": str(message)}:
                    raise NoAnswerError(code, message)
        raise BridgeUnreachableError


class CodexEntity(Entity):
    """An entity that asks Codex. It stays available without the Bridge, so that it can say what is wrong."""

    _attr_has_entity_name = True

    def __init__(self, hass: HomeAssistant, entry: BridgeConfigEntry, subentry: ConfigSubentry) -> None:
        self._entry = entry
        self._subentry = subentry
        self._secrets = KnownSecrets(hass)
        self._reading_secrets = asyncio.Lock()
        self._attr_unique_id = subentry.subentry_id
        self._attr_name = subentry.title

    async def _async_ask(
        self, chat_log: conversation.ChatLog, request: Mapping[str, Any], media: Sequence[str] = ()
    ) -> Message:
        """Return the Bridge's answer, or raise a `BridgeError`. `media` names where attachments came from."""
        screen = await self._async_screen(chat_log.llm_api, media)
        system, settings = chat_log.content[0], self._subentry.data
        instructions = system.content if isinstance(system, conversation.SystemContent) else ""
        shared = {
            "instructions": await self.hass.async_add_executor_job(screen.redactor.redact, instructions),
            "tools": _tools_of(chat_log.llm_api),
            "model": settings.get(CONF_MODEL),
            "patience_seconds": settings[CONF_TIMEOUT],
        }
        encoded = await self.hass.async_add_executor_job(json_dumps, {**request, **shared})
        if len(encoded.encode()) > _MAX_REQUEST_BYTES:
            raise NoAnswerError("too_large", "That is too much to send to Codex at once.")
        async with AsyncExitStack() as stack:
            # Afterwards the Bridge reports a stall of Codex, and the heartbeat one of the Bridge.
            try:
                async with asyncio.timeout(_CONNECT_SECONDS):
                    socket = await stack.enter_async_context(self._entry.runtime_data.client.socket("assist"))
            except TimeoutError:
                raise BridgeUnreachableError from None
            await socket.send_str(encoded)
            reply = _Reply(socket)
            while reply.answer is None:
                async for content in chat_log.async_add_delta_content_stream(self.entity_id, reply.until_pause()):
                    if isinstance(content, conversation.ToolResultContent):
                        data = json_loads(json_bytes(content.result.data))
                        clean = await self.hass.async_add_executor_job(screen.clean, data)
                        await socket.send_json(
                            {"id": content.tool_call_id, "data": clean, "error": content.result.error}
                        )
            return reply.answer

    async def _async_screen(self, api: llm.APIInstance | None, media: Sequence[str]) -> Screen:
        hidden = (await hiding_of(self.hass, HomeOptions.read(self._entry.options).hidden_label)).ids
        # Assist's tools go by exposure and speak in names, so a hidden entity could not be kept out of them.
        present = sorted(entity_id for entity_id in hidden if self.hass.states.get(entity_id)) if api else []
        if both := [name for name in present if async_should_expose(self.hass, conversation.DOMAIN, name)]:
            _LOGGER.warning("Hidden from Codex, yet exposed to Assist: %s", ", ".join(both))
            message = "Something that is hidden from Codex is exposed to Assist. Home Assistant's log names it."
            raise NoAnswerError("hidden_exposed", message)
        try:
            async with self._reading_secrets:
                screen = Screen(await self._secrets.redactor(), hidden)
            screen.refuse_hidden(list(media))
        except HomeRefusalError as refusal:
            raise NoAnswerError(refusal.code, refusal.message) from None
        return screen
