"""Turns the texts of a proposal into edits, and refuses what it may not do. Everything here blocks."""

import secrets
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import jinja2
from homeassistant.helpers.template import TemplateEnvironment

from ...access import HomeRefusalError
from ...operations import HomeCall
from ...policy import judge, may_read
from ...policy.paths import writable
from ...screen import Screen
from ..edit import Side, opposite
from ..files import Files
from ..sections import KINDS
from .disk import MAX_FILE_BYTES, Version, version_of
from .edit import FileEdit
from .items import changed_items
from .lines import joined, lines_of
from .loading import needs_restart
from .reading import across_files
from .restore import Original, restored
from .shown import is_yaml, shown_file


def _original(screen: Screen, root: Path, version: Version, request: Mapping[str, Any]) -> Original | None:
    if version.content is None:
        if request["text"] is None:
            raise HomeRefusalError("not_found", f"There is no file {version.file} to delete.")
        return None
    may_read(root, version.file)
    shown = shown_file(version.file, version.content, screen)
    if request.get("from", shown.text) != shown.text:
        raise HomeRefusalError("stale", f"{version.file} has changed since it was read. Read it again.")
    return Original(version.content, shown)


def _require_sound(path: str, content: str) -> None:
    if len(content.encode()) > MAX_FILE_BYTES:
        raise HomeRefusalError("too_large", f"{path} would be larger than 1 MiB. Divide it.")
    try:
        if not is_yaml(path):
            TemplateEnvironment(None).parse(content)
    except jinja2.TemplateSyntaxError as error:
        message = f"{path} is not valid Jinja: {error.message}, at line {error.lineno}."
        raise HomeRefusalError("invalid_config", message) from None


def planned(call: HomeCall, files: Files, requests: list[Mapping[str, Any]]) -> list[dict[str, Any]]:
    """Return each file's edit as the Bridge keeps it. The files are judged together."""
    root, texts = Path(call.hass.config.config_dir), {request["path"]: request["text"] for request in requests}
    for path in texts:
        writable(root, path)
    befores = {path: version_of(root, path) for path in texts}
    screen = across_files(root, call.screen)
    originals = {each["path"]: _original(screen, root, befores[each["path"]], each) for each in requests}
    contents = restored(originals, texts, screen)
    for path, content in contents.items():
        _require_sound(path, content or "")
    verdict = judge(root, contents, call.options, call.screen)
    items = changed_items(files, call.screen, contents, [kind for kind in KINDS if kind in verdict.domains])

    answers = []
    for position, (path, text) in enumerate(texts.items()):
        own, old = verdict.by_file[path], originals[path]
        after = Version(path, contents[path], befores[path].access)
        edit = FileEdit(befores[path], after, [*own.domains], [*own.platforms], [*own.addresses], secrets.token_hex(8))
        answers.append(
            {
                "path": path,
                "before": old and old.shown.text,
                # What Codex wrote stays readable, so that a person knows what they approve.
                "after": text and joined(lines_of(text.removeprefix("\ufeff"))),
                "sealed": edit.sealed(files.seal),
                "restart": needs_restart(call.hass, edit),
                "domains": own.domains,
                "addresses": own.addresses,
                "irreversible": own.irreversible,
                "sensitive": own.sensitive,
                "unused": path in verdict.unused,
                # Those in a file that is only included or no longer included go with the first.
                "items": [each for each in items if each["file"] == path or not (position or each["file"] in texts)],
            }
        )
    return answers


def over_present(call: HomeCall, files: Files, edit: FileEdit, to: Side) -> dict[str, Any]:
    """Return an edit from what is in the file now, whoever wrote that, to one side of this edit."""
    now = edit.present(root := Path(call.hass.config.config_dir))
    sides: dict[str, Any] = {opposite(to): now}
    return {
        "text": now.content and shown_file(edit.path, now.content, across_files(root, call.screen)).text,
        "sealed": replace(edit, **sides).sealed(files.seal),
        "items": changed_items(files, call.screen, {edit.path: edit.side(to).content}, KINDS),
    }
