"""The items of the parsed configuration, however includes, anchors and packages bring them together."""

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from homeassistant.util import slugify

from ..files.meaning import meaning_of
from ..files.sections import DOMAINS, KINDS, LISTED_KINDS, Item, Role
from ..files.tree import Tagged, Tree, UnreadableError
from ..hiding.usage import listed, parts_of

_SECRETS = "secrets.yaml"


class _Mapping(dict[Any, Any]):
    """It knows its file, and which of the proposal's files it depends on, the nearest first."""

    file: str
    causes: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Found:
    kind: str
    item: Item
    file: str
    causes: tuple[str, ...]

    @cached_property
    def meaning(self) -> str:
        return meaning_of([self.kind, self.item.name, self.item.whole])

    @property
    def label(self) -> str:
        """What it is still known by after an edit."""
        own = self.item.unique_id
        return f"{self.kind} {self.item.role.part} {self.item.label if own is None else own}"


class Reading:
    """One version of the configuration. Tags other than includes stay as they are written. This blocks."""

    def __init__(
        self, root: Path, overlay: Mapping[str, str | None], proposed: frozenset[str], parse: Callable[[str], Any]
    ) -> None:
        self._root, self._overlay, self._proposed, self._parse = root.resolve(), overlay, proposed, parse
        self._read: list[str] = []
        main = self._file("configuration.yaml", ())
        packages = _under(_under(main, "homeassistant"), "packages")
        self._sections = [
            (str(key).partition(" ")[0], value)
            for each in (main, *(packages.values() if isinstance(packages, dict) else ()))
            if isinstance(each, dict)
            for key, value in each.items()
        ]

    @property
    def items(self) -> list[Found]:
        return [found for kind, value in self._sections if kind in KINDS for found in _items_in(kind, value)]

    @property
    def names(self) -> set[str]:
        """The last parts of the ids that other integrations' entities may get: from a key, or from a name."""
        others = [value for kind, value in self._sections if kind not in (*KINDS, "homeassistant", "lovelace")]
        keys = [key for value in others if isinstance(value, dict) for key in value]
        names = [part.get("name") for part in parts_of(others) if isinstance(part, dict)]
        return {slugify(each) for each in (*keys, *names) if type(each) is str}

    def text_of(self, file: str) -> str | None:
        if file in self._overlay:
            return self._overlay[file]
        path = (self._root / file).resolve()
        is_open = path.is_relative_to(self._root) and path.name.lower() != _SECRETS
        if is_open and not any(part[0] == "." for part in path.relative_to(self._root).parts):
            with suppress(OSError, UnicodeDecodeError):
                return path.read_text("utf-8")
        return None

    def files_in(self, folder: str, suffix: str) -> list[str]:
        there = (os.path.relpath(path, self._root) for path in (self._root / folder).rglob(f"*{suffix}"))
        added = (file for file in self._overlay if Path(file).is_relative_to(folder) and file.endswith(suffix))
        return [file for file in sorted({*there, *added}) if self.text_of(file) is not None]

    def _file(self, file: str, chain: tuple[str, ...]) -> Any:
        self._read += [file] if file in self._proposed else []
        if file in chain or (text := self.text_of(file)) is None:
            return None
        return self._filled(self._parse(text), (file, *chain))

    def _filled(self, value: Any, chain: tuple[str, ...]) -> Any:
        if isinstance(value, list):
            return [self._filled(inner, chain) for inner in value]
        if isinstance(value, dict):
            known = len(self._read)
            mapping = _Mapping({key: self._filled(inner, chain) for key, inner in value.items()})
            mapping.file = chain[0]
            mapping.causes = (*self._read[known:], *(file for file in chain if file in self._proposed))
            return mapping
        return self._included(value, chain) if isinstance(value, Tagged) and value.startswith("!include") else value

    def _included(self, tagged: Tagged, chain: tuple[str, ...]) -> Any:
        tag, _, argument = tagged.partition(" ")
        path = os.path.relpath(self._root / Path(chain[0]).parent / argument, self._root)
        if tag == "!include":
            # What Codex may not read stays a tag, which counts as a mask.
            return tagged if self.text_of(path) is None else self._file(path, chain)
        files = [(Path(file).stem, self._file(file, chain)) for file in self.files_in(path, ".yaml")]
        values = [value for _, value in files if value is not None]
        if tag == "!include_dir_list":
            return values
        if tag == "!include_dir_merge_list":
            return [each for value in values if isinstance(value, list) for each in value]
        if tag == "!include_dir_named":
            return dict(files)
        return {key: each for value in values if isinstance(value, dict) for key, each in value.items()}


def parsed(text: str) -> Any:
    try:
        root = Tree(text.removeprefix("\ufeff")).root
    # Home Assistant's own check refuses such a file.
    except UnreadableError:
        return None
    return root and root.value


def _under(value: Any, key: str) -> Any:
    return value.get(key) if isinstance(value, dict) else None


def _found(kind: str, value: Any, name: str | None, role: Role, owner: Any) -> Found:
    item = Item(role, 0, 0, "", "", "", 0, value, name, 0, [], 0)
    causes = (*getattr(value, "causes", ()), *getattr(owner, "causes", ()))
    return Found(kind, item, getattr(value, "file", None) or getattr(owner, "file", ""), causes)


def _items_in(kind: str, section: Any) -> Iterator[Found]:
    if kind not in LISTED_KINDS:
        for name, value in section.items() if isinstance(section, dict) else ():
            if value is None or isinstance(value, dict):
                yield _found(kind, value or {}, str(name), Role(kind), section)
        return
    for value in (each for each in listed(section) if isinstance(each, dict)):
        if kind == "scene" and "states" in value:
            yield from _items_in(kind, value["states"])
        elif kind == "template" and (domains := [key for key in value if key in DOMAINS]):
            entities = ((key, each) for key in domains for each in listed(value[key]) if isinstance(each, dict))
            yield from (_found(kind, each, None, Role(kind, part=key, block=value), value) for key, each in entities)
        elif value:
            yield _found(kind, value, None, Role(kind), None)
