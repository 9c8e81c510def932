"""Parsed configuration, and ways to walk it."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..files.tree import Tagged

type Trail = tuple[Any, ...]


class Reference(Tagged):
    """A `!secret`, an `!env_var` or an include that is out of reach. It equals no plain text."""

    scope: tuple[Path, ...] = ()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Reference) and (str(self), self.scope) == (str(other), other.scope)

    def __ne__(self, other: object) -> bool:
        return not self == other

    __hash__ = str.__hash__


class Unreadable(Reference):
    """Stands for a file that does not parse."""


class Input(Tagged):
    """A blueprint's `!input`."""


def leaves_of(value: Any, keys: Trail = (), holders: Trail = ()) -> Iterator[tuple[Any, Trail, Trail]]:
    """Yield each key and single value, with the keys that lead to it and the mappings that hold it."""
    if isinstance(value, dict):
        for key, inner in value.items():
            yield key, (*keys, None), (*holders, value)
            yield from leaves_of(inner, (*keys, key), (*holders, value))
    elif isinstance(value, list):
        for inner in value:
            yield from leaves_of(inner, keys, holders)
    else:
        yield value, keys, holders


def texts_of(value: Any) -> Iterator[str]:
    return (leaf for leaf, _, _ in leaves_of(value) if isinstance(leaf, str))


def plain(value: Any) -> Any:
    """Return a value as JSON, with each tag as it is written."""
    if isinstance(value, dict):
        return {str(key): plain(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [plain(inner) for inner in value]
    return value if value is None or isinstance(value, int | float) else str(value)


def mapping(value: Any) -> dict[Any, Any]:
    return value if isinstance(value, dict) else {}


def file_of(value: Any) -> str | None:
    """Return where a text, a list or a mapping was written."""
    return getattr(value, "__config_file__", None)
