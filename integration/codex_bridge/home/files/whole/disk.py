"""Reads, creates, replaces and deletes one file. Everything here blocks."""

import os
import stat
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from homeassistant.util.file import WriteError, write_utf8_file_atomic

from ...access import HomeRefusalError
from ...policy.paths import writable

MAX_FILE_BYTES = 1024 * 1024


@dataclass(frozen=True, slots=True)
class Version:
    """A file at one moment. Without content it is not there."""

    file: str
    content: str | None
    # Its mode, user and group.
    access: tuple[int, int, int] | None = None
    # The folders above it that are not there either, innermost first.
    missing: tuple[str, ...] = ()


def version_of(root: Path, file: str) -> Version:
    """The path must have been allowed."""
    path = root / file
    try:
        if not path.exists():
            missing = (str(folder) for folder in Path(file).parents if not (root / folder).exists())
            return Version(file, None, missing=tuple(missing))
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise HomeRefusalError("file_not_allowed", f"{file} is not a file.")
        if status.st_size > MAX_FILE_BYTES:
            raise HomeRefusalError("too_large", f"{file} is larger than 1 MiB. Its items can be edited by their kind.")
        return Version(file, path.read_bytes().decode(), (status.st_mode, status.st_uid, status.st_gid))
    except UnicodeDecodeError:
        raise HomeRefusalError("invalid_yaml", f"{file} is not saved as UTF-8. Save it as that by hand.") from None
    except OSError:
        raise HomeRefusalError("file_not_allowed", f"{file} cannot be read. Check its permissions.") from None


def swap(root: Path, old: Version, new: Version) -> None:
    """Put one version in place of another in one step, provided that the old one is still there."""
    path = writable(root, old.file)
    if (found := version_of(root, old.file)).content != old.content:
        raise HomeRefusalError("stale", f"{old.file} was saved by something else just now.")
    try:
        if new.content is None:
            path.unlink()
        else:
            path.parent.mkdir(parents=True, exist_ok=True)
            write_utf8_file_atomic(str(path), new.content.encode(), private=True, mode="wb")
    except (OSError, WriteError) as error:
        remove_folders(root, found)
        message = f"{old.file} could not be saved. Check that it is writable and that the disk is not full."
        raise HomeRefusalError("file_not_saved", message) from error
    if new.content is None:
        remove_folders(root, new)
        return
    # Some network shares keep neither.
    with suppress(OSError):
        home = root.stat()
        mode, *owner = found.access or new.access or (0o644, home.st_uid, home.st_gid)
        path.chmod(mode)
        os.chown(path, *owner)
        for folder in found.missing:
            os.chown(root / folder, home.st_uid, home.st_gid)


def remove_folders(root: Path, version: Version) -> None:
    """Remove those that were made for the file, if nothing else is in them."""
    for folder in version.missing:
        with suppress(OSError):
            (root / folder).rmdir()
