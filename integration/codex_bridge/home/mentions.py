"""Where entity ids are written down. Only places cross the link, never what else is there."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import probatio
from homeassistant.helpers import entity_registry as er

from .access import Level
from .files.operations import files_of
from .operations import HomeCall, Operation
from .screen import texts_in
from .stored.helpers import ENTRY_HELPERS

_SKIPPED = frozenset({"custom_components", "deps", "node_modules", "www", "media", "tts", "backups", "secrets.yaml"})
_LARGEST_FILE = 8 * 1024 * 1024
_MOST_LINES = 5000
# `light.hall`, `light['hall']` or `light'].hall`, with the quotes escaped as YAML may have them.
_ID = re.compile(r"""(?:(?<![\w\\])|(?<=\\[nt]))(?=(\w++)(?:\.|['"\\ ]*+\]\.|(?:['"\\ ]*+\])?\[['"\\ ]++)(\w+))""")
_CALL = re.compile(r"""(?:action|service)["']?: *["']?\w+\.\w+""")

type _Finder = Callable[[str], list[str]]


def _finder(entity_ids: list[str], calls: bool) -> _Finder:
    """A script is also named by a call of its action, which a rename leaves as it is."""
    wanted = set(entity_ids)
    hint = re.compile("|".join(each.partition(".")[2] for each in wanted))

    def find(text: str) -> list[str]:
        if not hint.search(text := text.lower()):
            return []
        return sorted(wanted.intersection(map(".".join, _ID.findall(text if calls else _CALL.sub("", text)))))

    return find


def _files(folder: Path) -> Iterator[Path]:
    for parent, folders, names in folder.walk():
        folders[:] = sorted(name for name in folders if name[0] != "." and name not in _SKIPPED)
        for name in sorted(names):
            path = parent / name
            if (
                path.suffix in (".yaml", ".yml", ".jinja")
                and name not in _SKIPPED
                and path.is_file(follow_symlinks=False)
            ):
                yield path


def _lines(folder: Path, find: _Finder) -> list[dict[str, Any]]:
    found = []
    for path in _files(folder):
        try:
            text = path.read_text("utf-8", "replace") if path.stat().st_size <= _LARGEST_FILE else ""
        except OSError:
            continue
        for number, line in enumerate(text.split("\n"), 1):
            is_comment = path.suffix != ".jinja" and line.lstrip().startswith("#")
            if not is_comment and (ids := find(line)):
                found.append({"file": str(path.relative_to(folder)), "line": number, "ids": ids})
    return found[:_MOST_LINES]


def _is_hidden(call: HomeCall, entry_id: str) -> bool:
    entities = er.async_entries_for_config_entry(er.async_get(call.hass), entry_id)
    return bool(entities) and all(entity.entity_id in call.screen.hidden for entity in entities)


async def _mentions(call: HomeCall, args: dict[str, Any]) -> dict[str, Any]:
    hass = call.hass
    find = _finder(args["entity_ids"], args.get("calls", True))
    entries: list[dict[str, Any]] = [
        {"domain": entry.domain, "id": entry.entry_id, "title": entry.title, "helper": entry.domain in ENTRY_HELPERS}
        | {"ids": ids}
        for entry in hass.config_entries.async_entries()
        if (ids := find("\n".join(texts_in([dict(entry.data), dict(entry.options)]))))
    ]
    lines = await hass.async_add_executor_job(_lines, Path(hass.config.config_dir), find)
    spans = await hass.async_add_executor_job((await files_of(hass)).hidden_lines, call.screen)
    private = [each for each in entries if _is_hidden(call, each["id"])]
    private += [each for each in lines if any(each["file"] == file and each["line"] in span for file, span in spans)]
    return {
        "entries": [each for each in entries if each not in private],
        "lines": [each for each in lines if each not in private],
        # A rename has to warn that it cannot follow these.
        "in_hidden": sorted({entity_id for each in private for entity_id in each["ids"]}),
    }


_ENTITY_IDS = probatio.All([probatio.Match(r"^[a-z\d_]+\.[a-z\d_]+$")], probatio.Length(min=1, max=200))
_ARGUMENTS = probatio.Schema({probatio.Required("entity_ids"): _ENTITY_IDS, "calls": bool})
MENTIONS = Operation(Level.CHANGE, _ARGUMENTS, _mentions)
