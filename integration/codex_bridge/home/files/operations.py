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
from ..access import Level
from ..operations import HomeCall, Operation
from .files import Files
from .plan import Request
from .source import KINDS

_STORE = f"{DOMAIN}.yaml_key"
_FILES = HassKey[Files](f"{DOMAIN}.files")
_MAX_ITEM_CHARACTERS = 200_000

_KIND = probatio.Schema({probatio.Required("kind"): probatio.In(KINDS)})
_SEALED = probatio.Schema({probatio.Required("sealed"): str})
REQUEST = _KIND.extend(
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


async def _plan(call: HomeCall, args: dict[str, Any]) -> Any:
    return await call.hass.async_add_executor_job((await files_of(call.hass)).plan, call.screen, Request(**args))


async def _state(call: HomeCall, args: dict[str, Any]) -> Any:
    return await call.hass.async_add_executor_job((await files_of(call.hass)).state, args["sealed"])


async def _write(call: HomeCall, args: dict[str, Any]) -> None:
    await call.hass.async_add_executor_job((await files_of(call.hass)).write, args["sealed"], args["to"])


_PAGE = _KIND.extend({probatio.Required("offset"): probatio.All(int, probatio.Range(min=0)), "known": str})
LIST = Operation(Level.READ, _PAGE, _list, screened=False)
PLAN = Operation(Level.CHANGE, REQUEST, _plan, screened=False)
STATE = Operation(Level.READ, _SEALED, _state, screened=False)
WRITE = Operation(Level.CHANGE, _SEALED.extend({probatio.Required("to"): probatio.In(("before", "after"))}), _write)
