"""Where entity ids are written down. Only places cross the link, never what else is there."""

import re
from collections.abc import Iterator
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


def _yaml_files(folder: Path) -> Iterator[Path]:
    for parent, folders, names in folder.walk():
        folders[:] = sorted(name for name in folders if name[0] != "." and name not in _SKIPPED)
        for name in sorted(names):
            path = parent / name
            if path.suffix in (".yaml", ".yml") and name not in _SKIPPED and path.is_file(follow_symlinks=False):
                yield path


def _lines(folder: Path, pattern: re.Pattern[str]) -> list[dict[str, Any]]:
    found = []
    for path in _yaml_files(folder):
        try:
            text = path.read_text("utf-8", "replace") if path.stat().st_size <= _LARGEST_FILE else ""
        except OSError:
            continue
        for number, line in enumerate(text.split("\n"), 1):
            if not line.lstrip().startswith("#") and (ids := pattern.findall(line)):
                found.append({"file": str(path.relative_to(folder)), "line": number, "ids": sorted(set(ids))})
    return found[:_MOST_LINES]


def _is_hidden(call: HomeCall, entry_id: str) -> bool:
    entities = er.async_entries_for_config_entry(er.async_get(call.hass), entry_id)
    return bool(entities) and all(entity.entity_id in call.screen.hidden for entity in entities)


async def _mentions(call: HomeCall, args: dict[str, Any]) -> dict[str, Any]:
    hass = call.hass
    pattern = re.compile(rf"(?<!\w)(?:{'|'.join(map(re.escape, args['entity_ids']))})(?!\w)")
    entries: list[dict[str, Any]] = [
        {"domain": entry.domain, "id": entry.entry_id, "title": entry.title, "helper": entry.domain in ENTRY_HELPERS}
        | {"ids": sorted(set(ids))}
        for entry in hass.config_entries.async_entries()
        if (ids := pattern.findall("\n".join(texts_in([dict(entry.data), dict(entry.options)]))))
    ]
    lines = await hass.async_add_executor_job(_lines, Path(hass.config.config_dir), pattern)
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
MENTIONS = Operation(Level.CHANGE, probatio.Schema({probatio.Required("entity_ids"): _ENTITY_IDS}), _mentions)
