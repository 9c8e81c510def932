"""Replaces several files as one."""

from collections.abc import Callable
from typing import Protocol

from ..access import HomeRefusalError


class _OfFile(Protocol):
    @property
    def file(self) -> str: ...


def swap_all[T: _OfFile](pairs: list[tuple[T, T]], swap: Callable[[T, T], None]) -> None:
    """Replace every file or none. If one cannot be put back, the refusal names it."""

    def put_back(old: T, new: T) -> bool:
        try:
            swap(new, old)
        except HomeRefusalError:
            return False
        return True

    for done, (old, new) in enumerate(pairs):
        try:
            swap(old, new)
        except HomeRefusalError as refusal:
            if stayed := [was.file for was, now in reversed(pairs[:done]) if not put_back(was, now)]:
                message = f"{refusal.message} The edits to {', '.join(stayed)} could not be taken back."
                raise HomeRefusalError("file_not_saved", message) from refusal
            raise HomeRefusalError(refusal.code, f"{refusal.message} Nothing was written.") from refusal
