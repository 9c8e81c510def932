"""Lists and reads the files that configure Home Assistant. Everything here blocks."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from ...access import HomeRefusalError
from ...masking import Masker
from ...policy import may_read
from ...policy.configuration import Configuration
from ...policy.paths import readable
from ...policy.units import Unit
from ...policy.values import plain
from ...redaction import REDACTED, SHORTEST_SECRET, Redactor
from ...screen import Screen
from .disk import version_of
from .shown import shown_file


def knowing(screen: Screen, units: Iterable[Unit]) -> Screen:
    """Return a screen that masks these parts' secrets wherever they turn up."""
    known, masker = screen.redactor, Masker(screen.redactor)
    masker.mask([plain(unit.keyed) for unit in units])
    found = {value for value in masker.found if len(value) >= SHORTEST_SECRET} - {REDACTED}
    return replace(screen, redactor=Redactor(known.secrets | found, known.tokens, known.entities)) if found else screen


def across_files(root: Path, screen: Screen) -> Screen:
    """The key that makes a value a secret can be in another file, as with `codes: !include`."""
    return knowing(screen, (unit for unit in Configuration(root).units if len(unit.files) > 1))


def listing(root: Path, screen: Screen) -> list[dict[str, Any]]:
    found = []
    for path in sorted(Configuration(root).files):
        with suppress(HomeRefusalError, OSError):
            if not screen.hiding.is_spoken_of(path):
                found.append({"path": path, "bytes": readable(root, path).stat().st_size})
    return found


def read(root: Path, screen: Screen, path: str) -> dict[str, Any]:
    may_read(root, path)
    if (content := version_of(root, path).content) is None:
        raise HomeRefusalError("not_found", f"There is no file {path}. home_config lists those that there are.")
    shown = shown_file(path, content, across_files(root, screen))
    return {"text": shown.text, "problem": shown.problem and screen.redactor.redact(shown.problem)}
