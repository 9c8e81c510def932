"""Follows `configuration.yaml` to every file that holds items, and never out of the configuration folder."""

import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from io import StringIO
from pathlib import Path
from typing import Any

from homeassistant.util.file import WriteError, write_utf8_file_atomic
from homeassistant.util.yaml import parse_yaml

from ..access import HomeRefusalError
from .sections import KINDS, LISTED_KINDS, NAMED_KINDS, Role
from .source import Source
from .tree import Tagged, UnreadableError

MAX_FILE_BYTES = 4 * 1024 * 1024
_SECRETS = "secrets.yaml"


class _LeftOutError(Exception):
    """Why a file is not served."""


class Folder:
    """The configuration folder. Everything here blocks; a file is parsed again only when its content has changed."""

    def __init__(self, path: str) -> None:
        self._root = Path(path).resolve()
        self._parsed: dict[str, Source] = {}
        self._overlay: Mapping[str, str | None] = {}

    def under(self, overlay: Mapping[str, str | None]) -> Folder:
        """Return the folder as it would read with these files. None stands for one that is deleted."""
        folder = Folder(str(self._root))
        folder._parsed, folder._overlay = dict(self._parsed), overlay
        return folder

    def read(self, kind: str) -> tuple[list[Source], list[str]]:
        """Return the files that lead to or hold a kind, and a sentence for each that had to be left out."""
        sources: list[Source] = []
        problems: list[str] = []
        seen: set[Path] = set()

        def visit(path: Path, role: Role) -> None:
            if (real := path.resolve()) in seen:
                return
            seen.add(real)
            file = os.path.relpath(path, self._root)
            try:
                source = self._source(file, role)
            except (_LeftOutError, UnreadableError) as error:
                problems.append(f"{file} was left out: {error}.")
                return
            sources.append(source)
            for tag, inner in (*source.includes, *source.inner_includes):
                if inner.what == kind or inner.what not in KINDS:
                    try:
                        for included in self._included(path.parent, tag, inner):
                            visit(*included)
                    except _LeftOutError as error:
                        problems.append(f"{tag} in {file} was left out: {error}.")

        visit(self._root / "configuration.yaml", Role("root"))
        return sources, problems

    def filled_in(self, value: Any, file: str) -> Any:
        """Return a value with its includes followed, as the editor would save it. Raises HomeAssistantError."""
        if isinstance(value, dict):
            return {key: self.filled_in(inner, file) for key, inner in value.items()}
        if isinstance(value, list):
            return [self.filled_in(inner, file) for inner in value]
        if not isinstance(value, Tagged) or not value.startswith(("!include", "!env_var")):
            return value
        stream = StringIO(value)
        stream.name = str(self._root / file)
        return parse_yaml(stream)

    def swap(self, old: Source, new: Source) -> None:
        """Replace a file in one step, provided that it still holds what was read."""
        try:
            path = self._confined(self._root / old.file)
            was = path.stat()
            if path.read_bytes() != old.content.encode():
                raise HomeRefusalError("stale", f"{old.file} was saved by something else just now.")
            write_utf8_file_atomic(str(path), new.content.encode(), private=True, mode="wb")
        except (_LeftOutError, OSError, WriteError) as error:
            message = f"{old.file} could not be saved. Check that it is writable and that the disk is not full."
            raise HomeRefusalError("file_not_saved", message) from error
        # Some network shares keep neither.
        with suppress(OSError):
            path.chmod(was.st_mode)
            os.chown(path, was.st_uid, was.st_gid)
        self._parsed[new.file] = new

    def _confined(self, path: Path) -> Path:
        real = path.resolve()
        for form in (Path(os.path.normpath(path)), real):
            if not form.is_relative_to(self._root):
                raise _LeftOutError("it is outside the configuration folder")
            if form.name.lower() == _SECRETS or any(part[0] == "." for part in form.relative_to(self._root).parts):
                raise _LeftOutError("secrets and hidden files are never read")
        return real

    def _content(self, path: Path) -> str:
        file = str(path.relative_to(self._root))
        if (content := self._overlay.get(file)) is not None:
            return content
        try:
            if file in self._overlay or not path.is_file():
                raise _LeftOutError("there is no such file")
            if path.stat().st_size > MAX_FILE_BYTES:
                raise _LeftOutError("it is larger than 4 MiB")
            return path.read_bytes().decode()
        except UnicodeDecodeError:
            raise _LeftOutError("it is not saved as UTF-8") from None
        except OSError:
            raise _LeftOutError("it cannot be read") from None

    def _source(self, file: str, role: Role) -> Source:
        content = self._content(self._confined(self._root / file))
        known = self._parsed.get(file)
        if known is None or (known.content, known.role) != (content, role):
            known = self._parsed[file] = Source(file, content, role)
        return known

    def _included(self, folder: Path, tagged: Tagged, role: Role) -> Iterator[tuple[Path, Role]]:
        tag, _, argument = tagged.partition(" ")
        if tag == "!include":
            yield folder / argument, role
            return
        if not tag.startswith("!include_dir_") or role.form != "any":
            return
        for path in self._files_in(folder / argument):
            inner = _role_in_folder(tag.removeprefix("!include_dir_"), role, path.stem)
            if inner and path.suffix == ".yaml" and path.name[0] != "." and path.name != _SECRETS:
                yield path, inner

    def _files_in(self, folder: Path) -> Iterator[Path]:
        real = self._confined(folder)
        for parent, folders, names in folder.walk():
            folders[:] = sorted(name for name in folders if name[0] != ".")
            yield from (parent / name for name in sorted(names))
        coming = (self._root / file for file in self._overlay)
        yield from (path for path in coming if path.is_relative_to(real) and not path.exists())


def _role_in_folder(how: str, role: Role, stem: str) -> Role | None:
    if role.what in LISTED_KINDS:
        return {"list": replace(role, form="one"), "merge_list": replace(role, form="merged")}.get(how)
    if how == "merge_named":
        return role
    if how == "named" and role.what in NAMED_KINDS:
        return Role(role.what, "required", stem)
    return Role("root") if (how, role.what) == ("named", "packages") else None
