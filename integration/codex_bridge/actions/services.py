"""Registers the six actions. The Bridge decides what each may do."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import Any, Final

import probatio
from aiohttp import hdrs
from homeassistant.auth.models import User
from homeassistant.core import HomeAssistant, ServiceCall, ServiceResponse, SupportsResponse, callback
from homeassistant.exceptions import HomeAssistantError, ServiceValidationError
from homeassistant.helpers import config_validation as cv
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers.service import async_register_admin_service

from ..caller import Caller, is_anonymous_speaker
from ..calls import async_call
from ..const import DOMAIN
from ..home.user import is_codex
from ..loop_repair import watched_for_loops
from ..runtime import BridgeConfigEntry, loaded_entry
from .attachments import MAX_ATTACHMENTS, async_upload

type Handler = Callable[[BridgeConfigEntry, ServiceCall], Awaitable[Any]]

_ACTIONS: Final = ["link", "actions"]
_UNFINISHED: Final = ("queued", "running", "waiting")
_LONG_POLL: Final = [("wait", "60")]
_PASSED_ON: Final = ("prompt", "project", "chat", "response_schema", "read_only", "time_limit_minutes")


def _source(value: Any) -> str:
    """Take what the media selector gives, or plain text."""
    return cv.string(value.get("media_content_id") if isinstance(value, dict) else value).strip()


def _is_filled(value: Any) -> bool:
    """The form sends a field that was left empty, and so does a blueprint."""
    return (value.strip() if isinstance(value, str) else value) not in (None, "", {})


def _filled_fields(data: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in data.items() if name == "prompt" or _is_filled(value)}


def _sources(value: Any) -> list[str]:
    return [_source(each) for each in cv.ensure_list(value) if _is_filled(each)]


_TEXT = probatio.All(cv.string, str.strip)
_RUN_FIELDS = probatio.Schema(
    {
        probatio.Required("prompt"): cv.string,
        probatio.Optional("project"): _TEXT,
        probatio.Optional("chat"): _TEXT,
        probatio.Optional("attachments", default=list): _sources,
        probatio.Optional("files", default=list): _sources,
        probatio.Optional("response_schema"): dict,
        probatio.Optional("read_only"): cv.boolean,
        probatio.Optional("time_limit_minutes"): probatio.Coerce(float),
        probatio.Optional("wait", default=True): cv.boolean,
    }
)
_RUN = probatio.Schema(probatio.All(_filled_fields, _RUN_FIELDS))
_TURN = probatio.Schema({probatio.Required("turn_id"): _TEXT})
_SCHEDULE = probatio.Schema({probatio.Required("schedule"): _TEXT})


async def _user_of(call: ServiceCall) -> User | None:
    return await call.hass.auth.async_get_user(call.context.user_id) if call.context.user_id else None


async def _caller_of(entry: BridgeConfigEntry, call: ServiceCall) -> Caller:
    return await Caller.async_of(call.hass, entry.runtime_data.lineage, call.context)


async def _ask(hass: HomeAssistant, entry: BridgeConfigEntry, caller: Caller, path: list[str], **body: Any) -> Any:
    """Start a turn, which counts towards the caps."""
    body["caller"] = caller.for_action()
    with watched_for_loops(hass, entry.runtime_data.lineage, caller):
        return await async_call(entry.runtime_data.client, hdrs.METH_POST, [*_ACTIONS, *path], body=body)


async def _start(entry: BridgeConfigEntry, call: ServiceCall) -> Any:
    client = entry.runtime_data.client
    # First, because a later run may take over the automation's state while attachments are sent.
    caller = await _caller_of(entry, call)
    sources = call.data["attachments"] + call.data["files"]
    if len(sources) > MAX_ATTACHMENTS:
        raise ServiceValidationError(translation_domain=DOMAIN, translation_key="too_many_attachments")
    body = {name: call.data[name] for name in _PASSED_ON if name in call.data}
    uploads: list[str] = []
    try:
        for source in sources:
            uploads.append(await async_upload(call.hass, entry, source))
        return await _ask(call.hass, entry, caller, ["run"], **body, uploads=uploads)
    except HomeAssistantError:
        for upload in uploads:
            with suppress(HomeAssistantError):
                await async_call(client, hdrs.METH_DELETE, ["v1", "uploads", upload])
        raise


async def _run(entry: BridgeConfigEntry, call: ServiceCall) -> Any:
    result = await _start(entry, call)
    if not call.data["wait"]:
        return result
    path = [*_ACTIONS, "turns", result["turn_id"]]
    while result["status"] in _UNFINISHED:
        result = await async_call(entry.runtime_data.client, hdrs.METH_GET, path, query=_LONG_POLL)
    if result["status"] != "completed":
        raise HomeAssistantError(
            translation_domain=DOMAIN, translation_key="refused", translation_placeholders=result["error"]
        )
    return result


async def _get_turn(entry: BridgeConfigEntry, call: ServiceCall) -> Any:
    return await async_call(entry.runtime_data.client, hdrs.METH_GET, [*_ACTIONS, "turns", call.data["turn_id"]])


async def _stop(entry: BridgeConfigEntry, call: ServiceCall) -> Any:
    body = {"caller": (await _caller_of(entry, call)).for_action()}
    path = [*_ACTIONS, "turns", call.data["turn_id"], "stop"]
    return await async_call(entry.runtime_data.client, hdrs.METH_POST, path, body=body)


def _schedule_id(entry: BridgeConfigEntry, call: ServiceCall) -> str:
    """Take a schedule's switch, or its id."""
    named: str = call.data["schedule"]
    switch = er.async_get(call.hass).async_get(named.lower())
    ours = switch is not None and switch.platform == DOMAIN
    return switch.unique_id.removeprefix(f"{entry.entry_id}_") if switch and ours else named


async def _run_schedule(entry: BridgeConfigEntry, call: ServiceCall) -> Any:
    return await _ask(call.hass, entry, await _caller_of(entry, call), ["schedules", _schedule_id(entry, call), "run"])


async def _switch_schedule(verb: str, entry: BridgeConfigEntry, call: ServiceCall) -> None:
    path = [*_ACTIONS, "schedules", _schedule_id(entry, call), verb]
    await async_call(entry.runtime_data.client, hdrs.METH_POST, path, user=await _user_of(call))


async def _handle(handler: Handler, call: ServiceCall) -> ServiceResponse:
    # Codex's own user passes Home Assistant's check, and could get here through a script.
    if (user := await _user_of(call)) and is_codex(user):
        raise ServiceValidationError(translation_domain=DOMAIN, translation_key="own_action")
    if (entry := loaded_entry(call.hass)) is None:
        raise ServiceValidationError(translation_domain=DOMAIN, translation_key="not_loaded")
    if is_anonymous_speaker(call.hass, entry.runtime_data.lineage, call.context):
        raise ServiceValidationError(translation_domain=DOMAIN, translation_key="anonymous_speaker")
    response: ServiceResponse = await handler(entry, call)
    return response if call.return_response else None


@callback
def async_setup_services(hass: HomeAssistant) -> None:
    """Register them for administrators, and for automations, which name no user."""
    actions: list[tuple[str, Handler, probatio.Schema, SupportsResponse]] = [
        ("run", _run, _RUN, SupportsResponse.OPTIONAL),
        ("get_turn", _get_turn, _TURN, SupportsResponse.ONLY),
        ("stop", _stop, _TURN, SupportsResponse.OPTIONAL),
        ("run_schedule", _run_schedule, _SCHEDULE, SupportsResponse.OPTIONAL),
        ("pause_schedule", partial(_switch_schedule, "pause"), _SCHEDULE, SupportsResponse.NONE),
        ("resume_schedule", partial(_switch_schedule, "resume"), _SCHEDULE, SupportsResponse.NONE),
    ]
    for name, handler, schema, response in actions:
        async_register_admin_service(hass, DOMAIN, name, partial(_handle, handler), schema, response)
