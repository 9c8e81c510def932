"""The operations on whole files. Their results must stay exact, so each is screened where it is made."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import probatio
from homeassistant.core import HomeAssistant
from homeassistant.util.hass_dict import HassKey

from ....const import DOMAIN
from ...access import HomeRefusalError, Level
from ...operations import HomeCall, Operation
from ...policy import judge
from ..edit import Side, opposite
from ..editors import write_while_paused
from ..operations import files_of
from ..swapping import swap_all
from .check import require_valid
from .disk import MAX_FILE_BYTES, Version, swap
from .edit import FileEdit
from .loading import load
from .planning import over_present, planned
from .reading import listing, read

# The edits that were written, either way, since Home Assistant started.
_WRITTEN = HassKey[set[str]](f"{DOMAIN}.written_files")

type _Move = tuple[FileEdit, Side]


def _root(call: HomeCall) -> Path:
    return Path(call.hass.config.config_dir)


async def _in_thread[T](call: HomeCall, work: Callable[..., T], *args: Any) -> T:
    return await call.hass.async_add_executor_job(work, *args)


async def _opened(hass: HomeAssistant, sealed: str) -> FileEdit:
    return await hass.async_add_executor_job(FileEdit.opened, (await files_of(hass)).seal, sealed)


async def _moves(call: HomeCall, moves: list[dict[str, Any]]) -> list[_Move]:
    return [(await _opened(call.hass, move["sealed"]), move["to"]) for move in moves]


async def would_be(hass: HomeAssistant, sealed: str, side: Side) -> tuple[str, str | None]:
    """Return a file's path, and its real text on one side of an edit."""
    edit = await _opened(hass, sealed)
    try:
        now = await hass.async_add_executor_job(edit.present, Path(hass.config.config_dir))
    except HomeRefusalError:
        return edit.path, edit.side(side).content
    state, other = await hass.async_add_executor_job(edit.standing, now, opposite(side))
    return edit.path, (edit.side(side) if state == "changed" else now if state == side else other).content


def _swaps(root: Path, moves: list[_Move]) -> list[tuple[Version, Version]]:
    pairs = []
    for edit, to in moves:
        state, other = edit.standing(now := edit.present(root), opposite(to))
        if state == "changed":
            raise HomeRefusalError("stale", f"{edit.path} has been changed since. Nothing was written.")
        if state != to:
            pairs.append((now, other))
    # If the power fails half way, no file that is included is missing.
    return sorted(pairs, key=lambda pair: (pair[1].content is None, pair[0].content is not None))


async def _checked(call: HomeCall, args: dict[str, Any], pairs: list[tuple[Version, Version]]) -> list[str]:
    """Have Home Assistant check the files together with the edits to items that follow them."""
    later = [(move["sealed"], move["to"]) for move in args["items"]]
    overlay: dict[str, str | None] = {**await _in_thread(call, (await files_of(call.hass)).written_by, later)}
    overlay |= {new.file: new.content for _, new in pairs}
    is_undo = all(move["to"] == "before" for move in args["moves"])
    # Undo may well bring back something that never loaded.
    return await require_valid(call, overlay, args.get("seen", ""), only_start=is_undo)


async def _list(call: HomeCall, _args: dict[str, Any]) -> Any:
    return await _in_thread(call, listing, _root(call), call.screen)


async def _read(call: HomeCall, args: dict[str, Any]) -> Any:
    return await _in_thread(call, read, _root(call), call.screen, args["path"])


async def _plan(call: HomeCall, args: dict[str, Any]) -> Any:
    return await _in_thread(call, planned, call, await files_of(call.hass), args["files"])


async def _check(call: HomeCall, args: dict[str, Any]) -> Any:
    return await _checked(call, args, await _in_thread(call, _swaps, _root(call), await _moves(call, args["moves"])))


async def _state(call: HomeCall, args: dict[str, Any]) -> Any:
    def standing(edit: FileEdit, to: Side) -> str:
        try:
            return edit.standing(edit.present(_root(call)), opposite(to))[0]
        except HomeRefusalError:
            return "changed"

    return [await _in_thread(call, standing, *move) for move in await _moves(call, args["moves"])]


async def _overwrite(call: HomeCall, args: dict[str, Any]) -> Any:
    edit = await _opened(call.hass, args["sealed"])
    return await _in_thread(call, over_present, call, await files_of(call.hass), edit, args["to"])


async def _write(call: HomeCall, args: dict[str, Any]) -> None:
    root, moves = _root(call), await _moves(call, args["moves"])
    if not (pairs := await _in_thread(call, _swaps, root, moves)):
        return
    forward = {edit.path: edit for edit, to in moves if to == "after"}
    # The options or the other files may have changed since the person was asked.
    if overlay := {new.file: new.content for _, new in pairs if new.file in forward}:
        verdict = await _in_thread(call, judge, root, overlay, call.options, call.screen)
        if set(verdict.addresses) - {address for edit in forward.values() for address in edit.addresses}:
            raise HomeRefusalError("stale", "This would now dial an address that was not shown. Nothing was written.")
    if args["check"]:
        await _checked(call, args, pairs)
    call.hass.data.setdefault(_WRITTEN, set()).update(edit.id for edit, _ in moves)
    await write_while_paused(call.hass, partial(swap_all, pairs, partial(swap, root)))


async def _load(call: HomeCall, args: dict[str, Any]) -> None:
    await load(call, await _moves(call, args["moves"]), args["skipped"], must_work=args["must_work"])


async def _written(call: HomeCall, args: dict[str, Any]) -> bool:
    written = call.hass.data.get(_WRITTEN, ())
    return any([(await _opened(call.hass, sealed)).id in written for sealed in args["sealed"]])


def _schema(**fields: Any) -> probatio.Schema:
    return probatio.Schema({probatio.Required(name): rule for name, rule in fields.items()})


_MOVE = _schema(sealed=str, to=probatio.In(("before", "after")))
_TEXT = probatio.Any(None, probatio.All(str, probatio.Length(max=MAX_FILE_BYTES)))
_BATCH = _schema(moves=[_MOVE], items=[_MOVE])

LIST = Operation(Level.READ, _schema(), _list)
READ = Operation(Level.READ, _schema(path=str), _read, screened=False)
PLAN = Operation(Level.CHANGE, _schema(files=[_schema(path=str, text=_TEXT).extend({"from": str})]), _plan, False)
CHECK = Operation(
    Level.CHANGE, _BATCH.extend({probatio.Required("seen"): str}), _check, screened=False, names_hidden=True
)
STATE = Operation(Level.READ, _schema(moves=[_MOVE]), _state, screened=False)
OVERWRITE = Operation(Level.CHANGE, _MOVE, _overwrite, screened=False)
WRITE = Operation(Level.CHANGE, _BATCH.extend({probatio.Required("check"): bool}), _write)
LOAD = Operation(Level.CHANGE, _schema(moves=[_MOVE], skipped=[str], must_work=bool), _load)
WRITTEN = Operation(Level.READ, _schema(sealed=[str]), _written)
