"""What the files in `custom_templates` name."""

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from homeassistant.helpers.template import MAX_CUSTOM_TEMPLATE_SIZE

from .configs import distinct
from .found import Reference
from .templates import in_template


@lru_cache(maxsize=512)
def _in_file(path: Path, _version: tuple[int, int]) -> list[Reference]:
    return distinct(in_template(path.read_text("utf-8", "replace"), lambda _name: None))


def macro_files(root: Path) -> Iterator[tuple[str, list[Reference]]]:
    """Yield each file that Home Assistant would load, with what it names. This blocks."""
    for path in sorted((root / "custom_templates").rglob("*.jinja")):
        with suppress(OSError, RecursionError):
            if path.is_file() and (stat := path.stat()).st_size <= MAX_CUSTOM_TEMPLATE_SIZE:
                yield str(path.relative_to(root)), _in_file(path, (stat.st_ctime_ns, stat.st_size))
