"""Home Assistant tells of a fault outside a run only in its log."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from homeassistant.exceptions import TemplateError
from homeassistant.helpers.template import Template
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
        self._early: list[logging.LogRecord] | None = []

    def settle(self) -> None:
        """A template can fail only because it started before its source. The house is long past that."""
        early, self._early = self._early or [], None
        for record in filter(self._still_fails, early):
            self.emit(record)

    def _still_fails(self, record: logging.LogRecord) -> bool:
        match record.args:
            case (_, Template() as template, _, str(entity_id)):
                try:
                    template.async_render({"this": self._twin.hass.states.get(entity_id)})
                except TemplateError:
                    return True
                return False
        return True

    def emit(self, record: logging.LogRecord) -> None:
        twin = self._twin
        # What asyncio logs is the wake of an interrupt.
        if twin.is_over or template_cv.get() or record.name == "asyncio":
            return
        message = record.getMessage() + (f": {record.exc_info[1]}" if record.exc_info else "")
        if record.levelno < logging.ERROR and not record.name.endswith("template.trigger"):
            twin.last_warning = message
        elif "endless loop" in message:
            twin.journal.error(None, "endless", f"Entities keep changing each other: {message.partition(': ')[2]}")
        elif self._early is not None and record.name.endswith("template.template_entity"):
            self._early.append(record)
        elif item := LOADING.get():
            twin.journal.error(item, "invalid", message)
        elif record.name.startswith(_ITEM_LOGGERS):
            item = twin.items.of_entity(".".join(record.name.split(".")[2:4]))
            if item != twin.item_at_work():
                self._tell(item, message)
        elif not record.name.startswith(_ECHOES):
            given = record.args if isinstance(record.args, tuple) else ()
            texts = (str(getattr(each, "template", each)) for each in given if isinstance(each, str | Template))
            self._tell(next((names[0] for text in texts if (names := twin.items.with_text(text))), None), message)

    def _tell(self, item: str | None, message: str) -> None:
        if item is None:
            self._twin.journal.leave_out(None, "effect", message, "Home Assistant logged this, and named no item.")
        elif item not in self._twin.runs.blind_items:
            self._twin.journal.error(item, "run", message)


@contextmanager
def listening(twin: Twin) -> Iterator[Callable[[], None]]:
    """Gives what to call once the twin is built."""
    logging.root.addHandler(listener := _Listener(twin))
    try:
        yield listener.settle
    finally:
        logging.root.removeHandler(listener)
