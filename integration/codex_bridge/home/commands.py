"""Runs Home Assistant's own WebSocket commands in process, as the system user."""

import asyncio
import logging
from typing import Any

from homeassistant.components.websocket_api.connection import ActiveConnection
from homeassistant.components.websocket_api.http import WebSocketAdapter
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers.json import json_bytes
from homeassistant.util.json import json_loads_object

from .access import HomeRefusalError
from .actions import guard_action, runs_carrier
from .allow_list import COMMANDS
from .hiding.answers import screen_answer, screen_text
from .operations import HomeCall
from .screen import HIDDEN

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


async def _error_of(call: HomeCall, run: dict[str, Any]) -> Any:
    """Only the whole trace shows whether a run's error can quote something hidden."""
    try:
        trace = await execute(call, {"type": "trace/get"} | {key: run[key] for key in ("domain", "item_id", "run_id")})
    except HomeRefusalError:
        return HIDDEN
    return (await call.hass.async_add_executor_job(screen_answer, call.screen.hiding, "trace/get", trace)).get("error")


async def _unhidden(call: HomeCall, command: dict[str, Any]) -> Any:
    """Return a command's result or refusal, without what it says of hidden things."""
    hiding, kind = call.screen.hiding, command["type"]
    is_private = kind == "call_service" and runs_carrier(call, command)
    try:
        result = await execute(call, command)
    except HomeRefusalError as refusal:
        raise HomeRefusalError(refusal.code, HIDDEN if is_private else screen_text(hiding, refusal.message)) from None
    if is_private and result.get("response"):
        result["response"] = HIDDEN
    result = await call.hass.async_add_executor_job(screen_answer, hiding, kind, result)
    for run in result if kind == "trace/list" and hiding.ids else ():
        if "error" in run:
            run["error"] = await _error_of(call, run)
    return result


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
        # A trace names its automation or script by unique id.
        domain = str(command.get("domain"))
        screen.refuse_hidden(er.async_get(hass).async_get_entity_id(domain, domain, str(command["item_id"])))

    result = await _unhidden(call, command)
    # A card and a step are found by their position, so a hidden one keeps its place.
    keep_shape = kind in ("lovelace/config", "trace/get")
    return await hass.async_add_executor_job(lambda: screen.clean(result, keep_shape=keep_shape))
