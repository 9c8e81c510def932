"""Loads YAML as Home Assistant does, from files as they would be, and without resolving a secret."""

import os
from collections import Counter
from collections.abc import Iterator, Mapping
from io import StringIO
from pathlib import Path
from typing import Any

import yaml
from annotatedyaml.loader import FastSafeLoader, PythonSafeLoader

from ..access import HomeRefusalError
from ..files.includes import MAX_FILE_BYTES
from .paths import SECRETS, has_known_ending, objection
from .values import Input, Reference, Unreadable

_MAX_DEPTH = 100
_MAX_VALUES = 1_000_000
_MAX_LOADS = 10_000
_MAX_CHARACTERS = 8 * MAX_FILE_BYTES
_FOLDER_TAGS = tuple(f"!include_dir_{how}" for how in ("list", "merge_list", "named", "merge_named"))
# They give tuples, sets and bytes, in which a value could pass unseen.
_ODD_TAGS = tuple(f"tag:yaml.org,2002:{name}" for name in ("binary", "omap", "pairs", "set"))


def _too_large() -> HomeRefusalError:
    return HomeRefusalError("too_large", "The configuration is too large or too deep once its includes are filled in.")


def _require_bounded(text: str) -> None:
    """The parser would recurse without limit, and merge keys can double a mapping with each line."""
    sizes: dict[str | None, int] = {}
    opened: list[tuple[str | None, int]] = []
    total = 0
    for event in yaml.parse(text, yaml.CSafeLoader):
        if isinstance(event, yaml.CollectionEndEvent):
            anchor, start = opened.pop()
            sizes[anchor] = total - start
        elif isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, total))
        total += sizes.get(event.anchor, 1) if isinstance(event, yaml.AliasEvent) else 1
        if total > _MAX_VALUES or len(opened) > _MAX_DEPTH:
            raise _too_large()


def _measured(value: Any, known: dict[int, tuple[int, int]]) -> tuple[int, int]:
    """Return a value's size and depth, with what it shares counted each time."""
    if not isinstance(value, dict | list):
        return 1 + (len(value) // 50 if isinstance(value, str) else 0), 0
    if id(value) not in known:
        inner = [_measured(each, known) for each in ([*value, *value.values()] if isinstance(value, dict) else value)]
        known[id(value)] = 1 + sum(size for size, _ in inner), 1 + max((depth for _, depth in inner), default=0)
    return known[id(value)]


class Loader:
    """One view of the folder. `overlay` gives the text of some files, or None for one that is gone. This blocks."""

    def __init__(self, root: Path, overlay: Mapping[str, str | None]) -> None:
        self.root, self._overlay = root.resolve(), overlay
        # What each file that was reached holds, and the folders that were searched.
        self.contents: dict[str, Any] = {}
        self.folders: set[str] = set()
        # Why a file could not be loaded.
        self.problems: dict[str, str] = {}
        # Includes that were not followed, each with the reason.
        self.fences: Counter[tuple[str, str]] = Counter()
        # Files and folders that are reached only from behind such an include.
        self.behind_fences: set[Path] = set()
        # Files in different folders that give the same key. Which of them wins depends on the disk.
        self.clashes: set[tuple[str, str]] = set()
        self._open: list[Path] = []
        self._is_behind_fence = False
        self._loads = self._characters = self._values = 0

    def load(self, path: str) -> Any:
        """Return a file's value, with its includes filled in."""
        try:
            value = self._file(self.root, path)
            self.require_small(value)
        except RecursionError:
            raise _too_large() from None
        return value

    def require_small(self, value: Any) -> None:
        """Count a value towards the size of the whole."""
        size, depth = _measured(value, {})
        self._values += size
        if self._values > _MAX_VALUES or depth > _MAX_DEPTH:
            raise _too_large()

    def exists(self, path: str) -> bool:
        return self._overlay[path] is not None if path in self._overlay else os.path.isfile(self.root / path)  # noqa: PTH113

    def text(self, path: str) -> str:
        """Raises OSError and UnicodeDecodeError."""
        if not self.exists(path):
            raise FileNotFoundError
        if (text := self._overlay.get(path)) is None:
            with (self.root / path).open("rb") as file:
                content = file.read(MAX_FILE_BYTES + 1)
            if len(content) > MAX_FILE_BYTES:
                raise OSError
            text = content.decode()
        return text

    def names_in(self, folder: Path, ending: str) -> Iterator[Path]:
        """Yield the files below a resolved folder, relative to it, in Home Assistant's order."""
        found: dict[Path, set[str]] = {}
        for parent, folders, names in os.walk(folder):
            folders[:] = [name for name in folders if name[0] != "."]
            found[Path(parent)] = set(names)
        for path, text in self._overlay.items():
            if (file := self.root / path).is_relative_to(folder):
                known = found.setdefault(file.parent, set())
                (known.discard if text is None else known.add)(file.name)
        for place, files in found.items():
            wanted = (name for name in sorted(files) if name.endswith(ending) and name[0] != "." and name != SECRETS)
            yield from ((place / name).relative_to(folder) for name in wanted)

    def _objection(self, base: Path, argument: str, *, is_file: bool) -> str | None:
        steps = [step for step in argument.split("/") if step not in ("", ".")]
        # In `a/../b`, what is found depends on whether `a` exists.
        if "\0" in argument or ".." in steps[next((at for at, step in enumerate(steps) if step != ".."), len(steps)) :]:
            return "its path is not a plain one"
        if steps[-1:] == [SECRETS]:
            return "it holds secrets"
        real = (base / argument).resolve()
        if reason := objection(self.root, real):
            return reason
        is_yaml = has_known_ending(real.relative_to(self.root).as_posix()) and real.suffix != ".jinja"
        return "it is not a YAML file" if is_file and not is_yaml else None

    def _fenced(self, tag: str, base: Path, argument: str, reason: str) -> Reference:
        target = os.path.relpath(base / argument.replace("\0", ""), self.root)
        self.fences[target, reason] += 1
        # What the person has included may lead back into the folder. What a proposal includes is never opened.
        if not self._overlay and "\0" not in argument:
            self._is_behind_fence = True
            self._included(tag, base, argument)
            self._is_behind_fence = False
        return Reference(f"{tag} {target}")

    def _included(self, tag: str, base: Path, argument: str) -> Any:
        if tag == "!include":
            return {} if (value := self._file(base, argument)) is None else value
        if not self._is_behind_fence and (reason := self._objection(base, argument, is_file=False)):
            return self._fenced(tag, base, argument, reason)
        real = (base / argument).resolve()
        if self._is_behind_fence:
            self.behind_fences.add(real)
        else:
            self.folders.add(real.relative_to(self.root).as_posix())
        values = {name: self._file(base / argument, str(name)) for name in self.names_in(real, ".yaml")}
        if tag == "!include_dir_list":
            return [value for value in values.values() if value is not None]
        if tag == "!include_dir_merge_list":
            lists = ([value] if isinstance(value, Reference) else value for value in values.values())
            return [each for value in lists if isinstance(value, list) for each in value]
        merged: dict[Any, Any] = {}
        givers: dict[Any, list[Path]] = {}
        for name, value in values.items():
            if tag == "!include_dir_named":
                value = {name.stem: {} if value is None else value}
            elif not isinstance(value, dict):
                value = {value: value} if isinstance(value, Reference) else {}
            for key in value:
                rivals = (other for other in givers.setdefault(key, []) if other.parent != name.parent)
                self.clashes |= {(self._named(real / other), self._named(real / name)) for other in rivals}
                givers[key].append(name)
            merged |= value
        return merged

    def _named(self, real: Path) -> str:
        return os.path.relpath(real, self.root)

    def _file(self, base: Path, argument: str) -> Any:
        if not self._is_behind_fence and (reason := self._objection(base, argument, is_file=True)):
            return self._fenced("!include", base, argument, reason)
        real = (base / argument).resolve()
        path = self._named(real)
        self._open.append(real)
        problem = None
        try:
            value = self._parsed(path, (base / argument).parent)
        except FileNotFoundError:
            value, problem = None, "does not exist"
        except (OSError, ValueError, TypeError, LookupError, AttributeError, yaml.YAMLError) as error:
            # Neither the parser's words nor a constructor's are passed on, since they quote the file.
            mark = getattr(error, "problem_mark", None)
            problem = f"is not valid YAML at line {mark.line + 1}" if mark else "cannot be read as YAML in UTF-8"
            value = Unreadable(f"!include {path}")
        self._open.pop()
        if self._is_behind_fence:
            self.behind_fences.add(real)
            return None
        self.contents[path] = value
        if problem:
            self.problems[path] = "includes itself" if real in self._open else problem
        return value

    def _parsed(self, path: str, base: Path) -> Any:
        if self._open[-1] in self._open[:-1]:
            raise ValueError
        text = self.text(path)
        self._loads += 1
        self._characters += len(text)
        if self._loads > _MAX_LOADS or self._characters > _MAX_CHARACTERS:
            raise _too_large()
        if path in self._overlay:
            _require_bounded(text)
        try:
            return self._constructed(FastSafeLoader, text, path, base)
        except yaml.YAMLError:
            return self._constructed(PythonSafeLoader, text, path, base)

    def _constructed(self, kind: Any, text: str, path: str, base: Path) -> Any:
        def tagged(_loader: Any, node: Any) -> Any:
            if node.tag in _ODD_TAGS or not (isinstance(node.value, str) and node.value.strip()):
                raise yaml.MarkedYAMLError(problem_mark=node.start_mark)
            if node.tag.startswith("!include"):
                return self._included(node.tag, base, node.value)
            if node.tag == "!input":
                return Input(f"!input {node.value}")
            reference = Reference(f"{node.tag} {node.value}")
            if node.tag == "!secret":
                # The same name is another secret below a folder that has its own secrets.yaml.
                folders = (each for each in (base, *base.parents) if each.is_relative_to(self.root))
                reference.scope = tuple(each.resolve() for each in folders if (each / SECRETS).is_file())
            return reference

        stream = StringIO(text)
        stream.name = path
        loader = kind(stream)
        ours = ("!include", *_FOLDER_TAGS, "!secret", "!env_var", "!input", *_ODD_TAGS)
        loader.yaml_constructors = loader.yaml_constructors | dict.fromkeys(ours, tagged)
        try:
            return loader.get_single_data()
        finally:
            loader.dispose()
