"""The operations on YAML items. Their results must stay exact, so `Files` screens them by itself."""

import secrets
from functools import partial
from typing import Any

import probatio
from homeassistant.core import HomeAssistant
from homeassistant.helpers.singleton import singleton
from homeassistant.helpers.storage import Store
from homeassistant.util.hass_dict import HassKey

from ...const import DOMAIN
from ..access import HomeRefusalError, Level
from ..operations import OVERLAY, HomeCall, Operation
from .editors import write_while_paused
from .files import Files
from .plan import Plan, Request
from .sections import KINDS
from .validation import judge

_STORE = f"{DOMAIN}.yaml_key"
_FILES = HassKey[Files](f"{DOMAIN}.files")
_MAX_ITEM_CHARACTERS = 200_000

_KIND = probatio.Schema({probatio.Required("kind"): probatio.In(KINDS)})
_SIDE = probatio.In(("before", "after"))
_REQUEST = _KIND.extend(
    {
        probatio.Required("text"): probatio.Any(None, probatio.All(str, probatio.Length(max=_MAX_ITEM_CHARACTERS))),
        probatio.Required("new_id"): probatio.Match(r"^\w{8,64}$"),
        probatio.Optional("ref"): probatio.Any(None, str),
        probatio.Optional("name"): str,
        probatio.Optional("file"): str,
    }
)


@singleton(_FILES, async_=True)
async def files_of(hass: HomeAssistant) -> Files:
    """Return the one `Files`. Its key is stored, so that undo outlives a restart."""
    store = Store[dict[str, str]](hass, 1, _STORE, private=True, atomic_writes=True)
    if (stored := await store.async_load()) is None:
        await store.async_save(stored := {"key": secrets.token_hex(32)})
    return await hass.async_add_executor_job(Files, hass.config.config_dir, bytes.fromhex(stored["key"]))


async def _list(call: HomeCall, args: dict[str, Any]) -> Any:
    return await call.hass.async_add_executor_job(partial((await files_of(call.hass)).page, call.screen, **args))


async def _verdict(call: HomeCall, draft: Plan | HomeRefusalError) -> Plan | HomeRefusalError:
    return (isinstance(draft, Plan) and await judge(call, draft)) or draft


async def _plan(call: HomeCall, args: dict[str, Any]) -> Any:
    files, run = await files_of(call.hass), call.hass.async_add_executor_job
    drafts = await run(files.draft, call.screen, [Request(**request) for request in args["requests"]])
    if args["validate"]:
        drafts = [await _verdict(call, draft) for draft in drafts]
    return await run(files.answers, call.screen, drafts)


async def _state(call: HomeCall, args: dict[str, Any]) -> Any:
    return await call.hass.async_add_executor_job((await files_of(call.hass)).states, args["sealed"], args["expected"])


async def _revive(call: HomeCall, args: dict[str, Any]) -> Any:
    return await call.hass.async_add_executor_job((await files_of(call.hass)).revived, args["sealed"], args["side"])


async def _write(call: HomeCall, args: dict[str, Any]) -> None:
    files, moves = await files_of(call.hass), [(move["sealed"], move["to"]) for move in args["moves"]]
    await write_while_paused(call.hass, partial(files.write, moves))


_PAGE = _KIND.extend({probatio.Required("offset"): probatio.All(int, probatio.Range(min=0)), "known": str})
_REQUESTS = probatio.Schema({probatio.Required("requests"): [_REQUEST], probatio.Required("validate"): bool, **OVERLAY})
_EDITS = probatio.Schema({probatio.Required("sealed"): [str], probatio.Required("expected"): _SIDE})
_ONE_SIDE = probatio.Schema({probatio.Required("sealed"): str, probatio.Required("side"): _SIDE})
_MOVES = probatio.Schema(
    {probatio.Required("moves"): [{probatio.Required("sealed"): str, probatio.Required("to"): _SIDE}]}
)
LIST = Operation(Level.READ, _PAGE, _list, screened=False)
PLAN = Operation(Level.CHANGE, _REQUESTS, _plan, screened=False, batch=True)
REVIVE = Operation(Level.CHANGE, _ONE_SIDE, _revive, screened=False)
STATE = Operation(Level.READ, _EDITS, _state, screened=False)
WRITE = Operation(Level.CHANGE, _MOVES, _write)
