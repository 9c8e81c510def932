"""Runs Home Assistant's own WebSocket commands in process, as the system user."""

import asyncio
import logging
from typing import Any

from homeassistant.components.websocket_api.connection import ActiveConnection
from homeassistant.components.websocket_api.http import WebSocketAdapter
from homeassistant.helpers.json import json_bytes
from homeassistant.util.json import json_loads_object

from .access import HomeRefusalError, Level
from .actions import guard_action
from .allow_list import COMMANDS
from .dashboards import restore_masked
from .operations import HomeCall
from .screen import masks_in

_LOGGER = WebSocketAdapter(logging.getLogger(__name__), {"connid": "Codex"})

MAX_ANSWER_BYTES = 16 * 1024 * 1024


def too_large() -> HomeRefusalError:
    """Refuse an answer that the link does not carry."""
    return HomeRefusalError("too_large", "The answer is over 16 MiB. Ask for fewer entities or a shorter time.")


async def execute(call: HomeCall, command: dict[str, Any]) -> Any:
    """Return a command's result, with no check and no screening."""
    answer: asyncio.Future[bytes | str | dict[str, Any]] = call.hass.loop.create_future()

    def receive(message: bytes | str | dict[str, Any]) -> None:
        if not answer.done():
            answer.set_result(message)

    connection = ActiveConnection(_LOGGER, call.hass, receive, call.user, None, None)
    try:
        connection.async_handle(command | {"id": 1})
        message = await answer
    finally:
        connection.async_handle_close()
    encoded = json_bytes(message) if isinstance(message, dict) else message
    if len(encoded) > MAX_ANSWER_BYTES:
        raise too_large()
    reply: dict[str, Any] = await call.hass.async_add_executor_job(json_loads_object, encoded)
    if not reply["success"]:
        raise HomeRefusalError(reply["error"]["code"], reply["error"]["message"])
    return reply["result"]


async def _stored_dashboard(call: HomeCall, url_path: str | None) -> Any:
    try:
        return await execute(call, {"type": "lovelace/config", "url_path": url_path})
    except HomeRefusalError as refusal:
        if refusal.code != "config_not_found":
            raise
        return {}


async def run_command(call: HomeCall, command: dict[str, Any]) -> Any:
    """Run a command if the allow-list, the ceiling and the hidden label permit it. Return its screened result."""
    hass, screen, kind = call.hass, call.screen, command["type"]
    if kind not in COMMANDS:
        raise HomeRefusalError("not_allowed", "The integration does not let Codex do that.")
    call.options.require(COMMANDS[kind])
    screen.refuse_hidden(command)
    if kind == "call_service":
        guard_action(call, command)
    elif "item_id" in command:
        screen.refuse_hidden(f"{command.get('domain')}.{command['item_id']}")

    if kind == "lovelace/config/save":
        stored = await _stored_dashboard(call, command.get("url_path"))
        config = await hass.async_add_executor_job(restore_masked, screen, stored, command.get("config"))
        command = command | {"config": config}
    elif (COMMANDS[kind] is Level.CHANGE or kind == "call_service") and masks_in(command):
        message = "That holds a secret or a hidden entity, which Codex cannot see. Change it in Home Assistant itself."
        raise HomeRefusalError("masked_content", message)

    result = await execute(call, command)
    return await hass.async_add_executor_job(lambda: screen.clean(result, keep_shape=kind == "lovelace/config"))
