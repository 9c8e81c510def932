"""Lists and reads the files that configure Home Assistant. Everything here blocks."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from ...access import HomeRefusalError
from ...policy import may_read
from ...policy.configuration import Configuration
from ...policy.paths import readable
from ...screen import Screen
from .disk import version_of
from .shown import shown_file


def listing(root: Path, screen: Screen) -> list[dict[str, Any]]:
    found = []
    for path in sorted(Configuration(root).files):
        with suppress(HomeRefusalError, OSError):
            if not screen.hiding.is_spoken_of(path):
                found.append({"path": path, "bytes": readable(root, path).stat().st_size})
    return found


def read(root: Path, screen: Screen, path: str) -> dict[str, Any]:
    readable(root, path)
    if (content := version_of(root, path).content if (root / path).exists() and may_read(root, path) else None) is None:
        raise HomeRefusalError("not_found", f"There is no file {path}. List the files by leaving out id.")
    shown = shown_file(path, content, screen)
    return {"text": shown.text, "problem": shown.problem and screen.redactor.redact(shown.problem)}
