"""Compare-and-swap on a whole dashboard. Its real content leaves only sealed, beside a masked copy."""

import asyncio
from copy import deepcopy
from dataclasses import replace
from functools import reduce
from operator import getitem
from typing import Any

import probatio
from cryptography.fernet import Fernet, InvalidToken
from homeassistant.components import frontend
from homeassistant.components.lovelace.const import DASHBOARD_BASE_CREATE_FIELDS, DOMAIN
from homeassistant.core import HomeAssistant
from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers.json import json_bytes
from homeassistant.util.json import json_loads_object

from ..access import HomeRefusalError, Level
from ..identity.record import seal_of
from ..operations import HomeCall, Operation
from ..screen import Screen, masks_in, texts_in
from .board import SETTINGS, Board, read, write
from .guard import refuse_gains
from .shown import shown_of

type Path = list[str | int]

_MOST_BYTES = 2 * 1024 * 1024
_LISTS = ("views", "sections", "cards", "badges")
# What the frontend opens with while no dashboard is chosen.
_GENERATED_DEFAULTS = (None, "home")
_SIDES = ("before", "after")


def _side(board: Board, screen: Screen, seal: Fernet) -> dict[str, Any]:
    """This blocks."""
    plain = json_bytes({"board": board})
    if len(plain) > _MOST_BYTES:
        raise HomeRefusalError("too_large", "A dashboard of over 2 MiB can be changed only a view or card at a time.")
    shown = screen.clean(board.settings or {}) | ({"default": True} if board.is_default else {})
    shown["config"] = shown_of(screen, board.config)
    return {"shown": shown if board.settings or board.config else None, "sealed": seal.encrypt(plain).decode()}


def _opened(seal: Fernet, sealed: str) -> Board:
    try:
        fields: Any = json_loads_object(seal.decrypt(sealed))["board"]
    except (InvalidToken, KeyError) as error:
        raise HomeRefusalError("stale", "The key that this change was stored with is gone.") from error
    return Board(**fields)


def _at(config: Any, path: Path) -> Any:
    return reduce(getitem, path, config)


def _may_keep(source: Path, place: Path) -> bool:
    """A whole card may go anywhere, and a view's or section's own setting to another. A secret alone may not."""
    if isinstance(source[-1], int):
        return isinstance(place[-1], int) and source[-2] == place[-2] and source[-2] in _LISTS
    return source[-1] == place[-1] and {*source[:-1:2], *place[:-1:2]} <= {"views", "sections"}


def _filled(config: Any, kept: list[dict[str, Path]], old: Any, screen: Screen) -> Any:
    """Return the content with the parts that it keeps, if each is as masked as it was. This blocks."""
    refusal = HomeRefusalError("invalid_change", "A part that holds a secret or something hidden cannot go there.")
    if any(map(screen.hiding.has_id_in, texts_in(config))):
        raise HomeRefusalError("hidden_entity", "That includes something which is hidden from Codex.")
    try:
        for each in kept:
            _at(config, each["to"][:-1])[each["to"][-1]] = deepcopy(_at(old, each["from"]))
        was, now = (shown_of(screen, side) for side in (old, config))
        if all(_may_keep(each["from"], each["to"]) and _at(was, each["from"]) == _at(now, each["to"]) for each in kept):
            return config
    except (LookupError, TypeError) as error:
        raise refusal from error
    raise refusal


def _refuse_taken(hass: HomeAssistant, current: Board, board: Board) -> None:
    is_new = board.settings and not current.settings
    if is_new and board.url_path != DOMAIN and frontend.async_panel_exists(hass, board.url_path):
        raise HomeRefusalError("invalid_change", f"Another page has the address {board.url_path}. Choose another.")


async def _wanted(call: HomeCall, current: Board, args: dict[str, Any]) -> Board:
    if args["settings"] is None:
        return Board(current.url_path, None, None, None if current.is_default else current.default_panel)
    if masks_in([args["settings"], args["config"]]):
        raise HomeRefusalError("invalid_change", "A mask cannot be saved in place of what it stands for.")
    board = current
    if args["config"] is not None:
        given = (args["config"], args["kept"], current.config, call.screen)
        board = replace(board, config=await call.hass.async_add_executor_job(_filled, *given))
        await call.hass.async_add_executor_job(refuse_gains, current.config, board.config, call.options.dial_out)
    if args["settings"]:
        settings = {
            name: value for name, value in ((current.settings or {}) | args["settings"]).items() if value is not None
        }
        board = replace(board, settings=probatio.Schema(DASHBOARD_BASE_CREATE_FIELDS)(settings))
        # As when Home Assistant itself gives the default dashboard an entry.
        if board.url_path == DOMAIN and not current.settings and current.default_panel in _GENERATED_DEFAULTS:
            board = replace(board, default_panel=DOMAIN)
    _refuse_taken(call.hass, current, board)
    return board


async def _read(call: HomeCall, args: dict[str, Any]) -> Any:
    board, seal = await read(call.hass, args["dashboard"]), await seal_of(call.hass)
    return await call.hass.async_add_executor_job(_side, board, call.screen, seal)


async def _plan(call: HomeCall, args: dict[str, Any]) -> Any:
    current, seal = await read(call.hass, args["dashboard"]), await seal_of(call.hass)
    boards = {"before": current, "after": await _wanted(call, current, args)}
    if current.is_like(boards["after"]):
        return None
    return await call.hass.async_add_executor_job(
        lambda: {side: _side(board, call.screen, seal) for side, board in boards.items()}
    )


async def _compared(hass: HomeAssistant, args: dict[str, Any]) -> tuple[str, Board, dict[str, Board]]:
    seal = await seal_of(hass)
    boards = await hass.async_add_executor_job(lambda: {side: _opened(seal, args[side]) for side in _SIDES})
    current = await read(hass, boards["before"].url_path)
    return next((side for side in _SIDES if current.is_like(boards[side])), "changed"), current, boards


async def _state(call: HomeCall, args: dict[str, Any]) -> str:
    try:
        return (await _compared(call.hass, args))[0]
    except HomeRefusalError:
        return "changed"


async def _swap(call: HomeCall, args: dict[str, Any]) -> None:
    state, current, boards = await _compared(call.hass, args)
    if state == "changed":
        raise HomeRefusalError("stale", "That dashboard has been changed meanwhile.")
    if state == args["to"]:
        return
    try:
        # A lost link must not leave an entry without its content.
        await asyncio.shield(write(call.hass, current, boards[args["to"]]))
    except (HomeAssistantError, probatio.Invalid) as error:
        raise HomeRefusalError("not_saved", f"Home Assistant did not take the change: {error}.") from error


_PATH = probatio.All([probatio.Any(int, str)], probatio.Length(min=1))
_WHICH = probatio.Schema({probatio.Required("dashboard"): probatio.Match(r"[\w-]+\Z")})
_WANTED = {
    probatio.Required("settings"): probatio.Any(None, {probatio.In(SETTINGS): object}),
    probatio.Required("config"): probatio.Any(None, dict),
    probatio.Required("kept"): [{probatio.Required("from"): _PATH, probatio.Required("to"): _PATH}],
}
_SEALED = probatio.Schema({probatio.Required(side): str for side in _SIDES})
_TO = {probatio.Required("to"): probatio.In(_SIDES)}
READ = Operation(Level.CHANGE, _WHICH, _read, screened=False, needs=(DOMAIN,))
PLAN = Operation(Level.CHANGE, _WHICH.extend(_WANTED), _plan, screened=False, needs=(DOMAIN,))
STATE = Operation(Level.READ, _SEALED, _state, screened=False, needs=(DOMAIN,))
SWAP = Operation(Level.CHANGE, _SEALED.extend(_TO), _swap, needs=(DOMAIN,))
