"""Which files of the configuration folder may be read or written, by their names alone."""

import re
from pathlib import Path, PurePosixPath
from typing import Final

from ...const import DOMAIN
from ..access import HomeRefusalError

SECRETS: Final = "secrets.yaml"
MACROS: Final = "custom_templates"

_CODE_FOLDERS = frozenset({"custom_components", "deps", "node_modules", "pyscript", "python_scripts", "www"})
_FOREIGN_FOLDERS = frozenset(
    {
        *("addons", "addons_config", "appdaemon", "backups", "codex_bridge", "esphome", "frigate", "go2rtc", "image"),
        *("media", "netdaemon", "node-red", "ssl", "tts", "workspaces", "zigbee2mqtt"),
    }
)
_FOREIGN_FILES = re.compile(
    r"(?:ip_bans|known_devices|go2rtc|frigate|appdaemon|(?:docker-)?compose.*|.*service.?account.*)\.ya?ml"
)
_ODD_CHARACTER = re.compile(r"[\\\x00-\x1f\x7f\ud800-\udfff]")
_LONGEST_PATH = 240


def _refusal(path: str, reason: str) -> HomeRefusalError:
    return HomeRefusalError("file_not_allowed", f"Codex may not use {path[:_LONGEST_PATH]!r}: {reason}.")


def objection(root: Path, real: Path) -> str | None:
    """Say why a file or folder is out of reach. Both paths are resolved."""
    if not real.is_relative_to(root):
        return "it is outside the configuration folder"
    parts = [part.lower() for part in real.relative_to(root).parts] or [""]
    if parts[-1] in (SECRETS, "secrets.yml") or real == (root / SECRETS).resolve():
        return "it holds secrets"
    if any(part.startswith(".") for part in parts):
        return "hidden files and folders, such as .storage, hold Home Assistant's own data and keys"
    if parts[0] in _CODE_FOLDERS:
        return f"what is in {parts[0]} runs as code, or is served without a password"
    if parts[0] in _FOREIGN_FOLDERS or (len(parts) == 1 and _FOREIGN_FILES.fullmatch(parts[0])):
        return "it is not part of Home Assistant's configuration, and may hold keys or start programs"
    return None


def has_known_ending(path: str) -> bool:
    return path.endswith(".jinja" if path.startswith(f"{MACROS}/") else (".yaml", ".yml"))


def readable(root: Path, path: str) -> Path:
    """Return where a file really is. It need not exist."""
    root = root.resolve()
    if len(path) > _LONGEST_PATH or _ODD_CHARACTER.search(path) or {"", ".", ".."} & {*path.split("/")}:
        raise _refusal(path, "give a plain path inside the configuration folder, such as packages/heating.yaml")
    real = (root / path).resolve()
    if reason := objection(root, root / path) or objection(root, real):
        raise _refusal(path, reason)
    if not (has_known_ending(path) and has_known_ending(real.relative_to(root).as_posix())):
        raise _refusal(path, f"only .yaml and .yml files are configuration, and .jinja files in {MACROS}")
    return real


def writable(root: Path, path: str) -> Path:
    """Return where a file is to be written."""
    real = readable(root, path)
    if real != root.resolve() / path:
        raise _refusal(path, "it is reached through a link. Name the file itself")
    if PurePosixPath(path.lower()).parts[:3] == ("blueprints", "automation", DOMAIN):
        raise _refusal(path, "it belongs to Codex Bridge itself. Save a copy in another folder")
    return real
