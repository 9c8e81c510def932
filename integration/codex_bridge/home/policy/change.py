"""What differs between the configuration as it is, and as a proposal would leave it."""

from collections import Counter
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path

from ..hiding.templates import ids_in
from .configuration import Configuration
from .units import Unit
from .values import texts_of


def _only_in(units: list[Unit], others: list[Unit]) -> list[Unit]:
    spare = Counter(unit.fingerprint for unit in others)
    found = []
    for unit in units:
        spare[unit.fingerprint] -= 1
        if spare[unit.fingerprint] < 0:
            found.append(unit)
    return found


class Change:
    """An edited unit is one that is removed, and one that is added. This blocks."""

    def __init__(self, root: Path, overlay: Mapping[str, str | None]) -> None:
        self.overlay = overlay
        self.before, self.after = Configuration(root, None, overlay), Configuration(root, overlay, overlay)

    @cached_property
    def added(self) -> list[Unit]:
        return _only_in(self.after.units, self.before.units)

    @cached_property
    def removed(self) -> list[Unit]:
        return _only_in(self.before.units, self.after.units)

    @cached_property
    def adopted(self) -> set[str]:
        """Files that were lying there unused, and would be loaded as they are."""
        loaded = {path for path, use in self.after.files.items() if use in ("configuration", "dashboard")}
        used = {path for path, use in self.before.files.items() if use != "spare"}
        return (loaded | (self.after.files.keys() - self.before.files.keys())) - used - self.overlay.keys()

    def removed_from(self, domain: str) -> list[Unit]:
        return [unit for unit in self.removed if unit.domain == domain and not unit.is_spare]

    @cached_property
    def _named(self) -> list[tuple[Unit, set[str]]]:
        return [
            (unit, {name for text in texts_of([unit.value, unit.macros]) if "." in text for name in ids_in(text)})
            for unit in self.after.units
        ]

    def users_of(self, unit: Unit) -> list[Unit]:
        """Return what would name the entities or actions that a unit sets up."""
        return [other for other, names in self._named if other is not unit and not names.isdisjoint(unit.defines)]
