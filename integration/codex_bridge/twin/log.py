"""Home Assistant tells of a fault outside a run only in its log."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from homeassistant.helpers.template.context import template_cv

from .items import LOADING
from .twin import Twin

_ITEM_LOGGERS = ("homeassistant.components.automation.", "homeassistant.components.script.")
# These repeat what a trace says, or what another logger says with the item's name.
_ECHOES = ("homeassistant.helpers.script", "homeassistant.helpers.template", "homeassistant.helpers.event")


class _Listener(logging.Handler):
    def __init__(self, twin: Twin) -> None:
        super().__init__(logging.WARNING)
        self._twin = twin

    def emit(self, record: logging.LogRecord) -> None:
        twin = self._twin
        is_trigger = record.name.endswith("template.trigger")
        if twin.is_over or (record.levelno < logging.ERROR and not is_trigger) or template_cv.get():
            return
        message = record.getMessage() + (f": {record.exc_info[1]}" if record.exc_info else "")
        if item := LOADING.get():
            twin.journal.error(item, "invalid", message)
            return
        if record.name.startswith(_ITEM_LOGGERS):
            item = twin.items.of_entity(".".join(record.name.split(".")[2:4]))
            if item and item == twin.item_at_work():
                return
        elif record.name.startswith(_ECHOES):
            return
        else:
            given = record.args if isinstance(record.args, tuple) else ()
            texts = (getattr(each, "template", each) for each in given)
            item = next((names[0] for text in texts if text and (names := twin.items.with_text(str(text)))), None)
        if item not in twin.runs.blind_items:
            twin.journal.error(item, "run", message)


@contextmanager
def listening(twin: Twin) -> Iterator[None]:
    logging.root.addHandler(listener := _Listener(twin))
    try:
        yield
    finally:
        logging.root.removeHandler(listener)
