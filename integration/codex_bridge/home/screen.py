"""Takes secrets and hidden entities out of whatever crosses the link."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Final

from .access import HomeRefusalError
from .hiding.scope import NOTHING, Hiding
from .masking import masked
from .redaction import REDACTED, Redactor

HIDDEN: Final = "[hidden]"

# What follows this can be an entity, as in `media-source://camera/camera.porch`.
_MEDIA_SOURCE = re.compile(r"^media-source://\w+/")
# The fields that say which entity a record is about.
_SUBJECTS = ("entity_id", "statistic_id")


def texts_in(value: Any) -> Iterator[str]:
    """Yield every string in a JSON value, keys included."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        yield from value
        yield from texts_in(list(value.values()))
    elif isinstance(value, list):
        for item in value:
            yield from texts_in(item)


def masks_in(value: Any) -> bool:
    """Whether a JSON value holds a mask, which must never be saved in place of what it stands for."""
    return any(REDACTED in text or HIDDEN in text for text in texts_in(value))


@dataclass(frozen=True)
class Screen:
    """What must not cross. It never changes, so any thread may use it."""

    redactor: Redactor
    # Entity ids, and the registry ids of those entities and of hidden devices.
    hidden: frozenset[str]
    hiding: Hiding = NOTHING

    def refuse_hidden(self, value: Any) -> None:
        """Refuse a request that names something hidden, in any spelling that Home Assistant accepts."""
        parts = (part.strip() for text in texts_in(value) for part in text.lower().split(","))
        if any(_MEDIA_SOURCE.sub("", part) in self.hidden for part in parts):
            raise HomeRefusalError("hidden_entity", "That includes something which is hidden from Codex.")

    def clean(self, value: Any, *, keep_shape: bool = False) -> Any:
        """Return a JSON value that may cross. What is hidden is left out, or only masked to keep the shape."""

        def field(name: str, item: Any) -> Any:
            if name in self.hidden:
                return HIDDEN
            # Attributes that name a hidden entity are still their own entity's.
            return fields(item) if name == "attributes" and isinstance(item, dict) else walk(item)

        def fields(record: dict[str, Any]) -> dict[str, Any]:
            # A logbook entry describes its cause in these fields.
            if self._is_hidden(record.get("context_entity_id")):
                record = {name: item for name, item in record.items() if not name.startswith("context_")}
            return {
                HIDDEN if name in self.hidden else name: field(name, item)
                for name, item in record.items()
                if keep_shape or name not in self.hidden
            }

        def walk(item: Any) -> Any:
            if self._is_hidden(item):
                return HIDDEN
            if isinstance(item, list):
                return [walk(each) for each in item if keep_shape or not self._is_hidden(each)]
            if isinstance(item, dict):
                return fields(item)
            return item

        return masked(walk(value), self.redactor)

    def _is_hidden(self, item: Any) -> bool:
        if isinstance(item, dict):
            return any(isinstance(subject := item.get(name), str) and subject in self.hidden for name in _SUBJECTS)
        return isinstance(item, str) and item in self.hidden
