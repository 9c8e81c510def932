"""Answers the Bridge's requests about the home."""

import asyncio
import logging
from typing import Any

import probatio
from homeassistant.components import websocket_api
from homeassistant.config_entries import SIGNAL_CONFIG_ENTRY_CHANGED, ConfigEntry
from homeassistant.const import EVENT_COMPONENT_LOADED, EVENT_CORE_CONFIG_UPDATE, __version__
from homeassistant.core import HomeAssistant, callback
from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers.dispatcher import async_dispatcher_connect
from homeassistant.helpers.json import json_bytes, json_fragment

from ..assist.subentries import listed
from ..client import BridgeInfo
from ..lineage import Lineage
from ..link import Message, Send
from .access import HomeOptions, HomeRefusalError, Level
from .allow_list import COMMANDS
from .commands import MAX_ANSWER_BYTES, run_command, too_large
from .hiding.spread import hiding_of
from .known_secrets import KnownSecrets
from .operations import HomeCall, Operation, load_operations
from .screen import Screen
from .user import async_get_user

_LOGGER = logging.getLogger(__name__)

_MAX_RUNNING = 16
_MAX_WAITING = 1000


class HomeRequests:
    """The one way from the link into Home Assistant."""

    def __init__(self, hass: HomeAssistant, entry: ConfigEntry, lineage: Lineage) -> None:
        self._hass = hass
        self._entry = entry
        self._lineage = lineage
        self._options = HomeOptions.read(entry.options)
        self._secrets = KnownSecrets(hass)
        self._operations: dict[str, Operation] = {}
        self._unloadable: dict[str, str] = {}
        self._tasks: dict[int, asyncio.Task[None]] = {}
        self._turns = asyncio.Semaphore(_MAX_RUNNING)
        self._preparing = asyncio.Lock()
        self._send: Send | None = None
        self._announced: Message | None = None

    async def async_start(self) -> None:
        """Load the operations, and follow what the status depends on."""
        if self._options.ceiling:
            self._operations, self._unloadable = await self._hass.async_add_import_executor_job(load_operations)
        for event in (EVENT_COMPONENT_LOADED, EVENT_CORE_CONFIG_UPDATE):
            self._entry.async_on_unload(self._hass.bus.async_listen(event, self._announce))
        self._entry.async_on_unload(async_dispatcher_connect(self._hass, SIGNAL_CONFIG_ENTRY_CHANGED, self._announce))

    def link_up(self, bridge: BridgeInfo, send: Send) -> None:
        """Say what the Bridge may do."""
        self._send = send
        self._announce()

    def link_message(self, message: Message) -> None:
        """Start or cancel a request."""
        match message:
            case {"type": "home_request", "id": int(request_id)} if self._send and request_id not in self._tasks:
                work = self._answer(request_id, message, self._send)
                self._tasks[request_id] = self._hass.async_create_background_task(work, "codex_bridge home", False)
            case {"type": "home_cancel", "id": int(request_id)} if task := self._tasks.pop(request_id, None):
                task.cancel()

    def link_down(self) -> None:
        """Drop what nobody waits for any more."""
        self._send = self._announced = None
        while self._tasks:
            self._tasks.popitem()[1].cancel()

    def _broken(self) -> dict[str, str]:
        known, loaded = self._hass.data[websocket_api.DOMAIN], self._hass.config.components
        broken = {name: "This Home Assistant does not offer it." for name in COMMANDS if name not in known}
        for name, operation in self._operations.items():
            if missing := [domain for domain in operation.needs if domain not in loaded]:
                broken[name] = f"It needs the {missing[0]} integration, which is not loaded."
        return broken | self._unloadable

    @callback
    def _announce(self, *_cause: object) -> None:
        if self._send is None:
            return
        ceiling = self._options.ceiling
        broken = self._broken() if ceiling else {}
        levels = COMMANDS | {name: operation.level for name, operation in self._operations.items()}
        status = {
            "access": ceiling.name.lower(),
            "time_zone": self._hass.config.time_zone,
            "ha_version": __version__,
            "app_logs": list(self._options.app_logs),
            "assist": listed(self._entry),
            "broken": broken,
        }
        offered = [name for name, level in levels.items() if level <= ceiling and name not in broken]
        if (message := {"type": "home_status", "status": status, "offered": offered}) != self._announced:
            self._announced = message
            self._send(message)

    async def _answer(self, request_id: int, request: Message, send: Send) -> None:
        try:
            result = await self._result(request)
            send({"type": "home_result", "id": request_id, "result": json_fragment(result)})
        except HomeRefusalError as refusal:
            send({"type": "home_error", "id": request_id, "error": {"code": refusal.code, "message": refusal.message}})
        except Exception:
            _LOGGER.exception("A request about the home failed")
            error = {"code": "home_failed", "message": "That failed inside Home Assistant. Its log has the details."}
            send({"type": "home_error", "id": request_id, "error": error})
        # A cancelled request is gone already, and a later link may be using its id.
        self._tasks.pop(request_id, None)

    async def _result(self, request: Message) -> bytes:
        self._options.require(Level.READ)
        if len(self._tasks) > _MAX_WAITING:
            raise HomeRefusalError("home_busy", "Too many requests are waiting for Home Assistant. Try again shortly.")
        async with self._turns:
            call = await self._prepare()
            redact = call.screen.redactor.redact
            try:
                result = await self._run(call, request)
            except HomeRefusalError as refusal:
                raise HomeRefusalError(refusal.code, redact(refusal.message)) from None
            except probatio.Invalid as error:
                raise HomeRefusalError("invalid_format", redact(str(error))) from None
            except HomeAssistantError as error:
                raise HomeRefusalError("home_assistant_error", redact(str(error))) from None
            encoded = await self._hass.async_add_executor_job(json_bytes, result)
        if len(encoded) > MAX_ANSWER_BYTES:
            raise too_large()
        return encoded

    async def _prepare(self) -> HomeCall:
        async with self._preparing:
            user = await async_get_user(self._hass)
            self._lineage.codex_user_id = user.id
            redactor = await self._secrets.redactor()
            hiding = await hiding_of(self._hass, self._options.hidden_label)
        screen = Screen(redactor, hiding.ids, hiding)
        return HomeCall(self._hass, self._options, user, screen)

    async def _run(self, call: HomeCall, request: Message) -> Any:
        match request:
            case {"command": {"type": str()} as command}:
                return await run_command(call, command)
            case {"operation": str(name), "args": dict(args)}:
                if reason := self._broken().get(name):
                    raise HomeRefusalError("operation_broken", reason)
                if operation := self._operations.get(name):
                    return await operation.run(call, args)
        raise HomeRefusalError("not_allowed", "The integration does not let Codex do that.")
