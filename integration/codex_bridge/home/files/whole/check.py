"""Home Assistant's own configuration check, on the configuration as a change would leave it."""

import logging
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path

from homeassistant.core import HomeAssistant
from homeassistant.helpers.check_config import async_check_ha_config_file

from ...access import HomeRefusalError
from ...operations import HomeCall
from ...policy.configuration import Configuration
from ...redaction import REDACTED
from ...screen import Screen
from .reading import knowing
from .stage import Overlay, staged

_MOST_TOLD = 10
_LOGGERS = ("config", "components.automation", "components.script", "components.template.config")
_PLACE = re.compile(
    r" at [^,:]+, line \d+|(?<=->)\d+|(?<=')\d+(?=->)|(?<=\[)\d+(?=\])|(?<=line )\d+|(?<=package )'.*?'"
)
_DOCS = re.compile(r", please check the docs at \S+")
_QUOTED = re.compile(r"(?<=, got ).*|(?<=Got ).*|(?<=with inputs )\{.*\}(?=:)")
_heard: ContextVar[list[str] | None] = ContextVar("heard", default=None)


@dataclass(frozen=True, slots=True)
class _Objection:
    message: str
    stops_start: bool = False

    @property
    def gist(self) -> str:
        """What stays the same when only the lines around it move."""
        return _PLACE.sub("", self.message)


@contextmanager
def _listening() -> Iterator[list[str]]:
    """The check only logs an automation, script or template that is invalid. The real log must not get that."""
    heard: list[str] = []

    def keep(record: logging.LogRecord) -> bool:
        if _heard.get() is not heard:
            return True
        if record.levelno >= logging.ERROR or str(record.msg).startswith("Duplicate"):
            heard.append(record.getMessage())
        return False

    loggers, token = [logging.getLogger(f"homeassistant.{name}") for name in _LOGGERS], _heard.set(heard)
    for logger in loggers:
        logger.addFilter(keep)
    try:
        yield heard
    finally:
        _heard.reset(token)
        for logger in loggers:
            logger.removeFilter(keep)


async def _objections(hass: HomeAssistant, overlay: Overlay) -> list[_Objection]:
    async with staged(hass, overlay) as stand_in:
        with _listening() as heard:
            result = await async_check_ha_config_file(stand_in)
    # The log may be set to say nothing.
    for item in (*result.get("automation", ()), *result.get("script", {}).values()):
        if (error := item.validation_error) and not any(error in message for message in heard):
            heard.append(f"{item.get('alias', 'An item')} is invalid: {error}")

    def told(message: str) -> str:
        return _DOCS.sub("", message.replace(f"{Path(stand_in.config.config_dir)}/", ""))

    lesser = [*heard, *(warning.message for warning in result.warnings)]
    return [
        *(_Objection(told(line), stops_start=True) for error in result.errors for line in _parts(error.message)),
        *(_Objection(told(line)) for message in lesser for line in _parts(message)),
    ]


def _parts(message: str) -> list[str]:
    return re.split(r"\n(?=Invalid config)", message)


def _masked(message: str, screen: Screen, seen: str) -> str:
    """A message may quote any value. Only one that Codex can see in the change's own texts stays."""

    def quoted(found: re.Match[str]) -> str:
        words = re.findall(r"\w+", found[0])
        return found[0] if all(word in known or word in ("None", "True", "False") for word in words) else REDACTED

    known = set(re.findall(r"\w+", seen))
    if screen.hiding.is_spoken_of(message):
        return "Something that is hidden from Codex would be invalid."
    return screen.redactor.redact(_QUOTED.sub(quoted, message))


def _told(call: HomeCall, overlay: Overlay, objections: list[_Objection], seen: str) -> list[str]:
    """This blocks."""
    screen = knowing(call.screen, Configuration(Path(call.hass.config.config_dir), overlay).units)
    more = [f"And {len(objections) - _MOST_TOLD} more."] if len(objections) > _MOST_TOLD else []
    return [*(_masked(each.message, screen, seen) for each in objections[:_MOST_TOLD]), *more]


async def require_valid(call: HomeCall, overlay: Overlay, seen: str = "", *, only_start: bool = False) -> list[str]:
    """Refuse what Home Assistant would newly object to, and return what it objects to either way.

    `seen` is the masked text of the change. With `only_start`, all that counts is that Home Assistant can start.
    """
    try:
        found = [each for each in await _objections(call.hass, overlay) if each.stops_start or not only_start]
        old = Counter(each.gist for each in await _objections(call.hass, {})) if found else Counter()
    except OSError as error:
        message = "The configuration could not be checked. See that the temporary folder has room."
        raise HomeRefusalError("file_not_saved", message) from error
    new = Counter(each.gist for each in found) - old
    near = (each for each in found if each.stops_start or any(f" at {path}, " in each.message for path in overlay))
    relevant = [each for each in found if each.gist in new] or [*near]
    told = await call.hass.async_add_executor_job(_told, call, overlay, relevant, seen) if relevant else []
    if new:
        heading = "Home Assistant could not start after this:" if only_start else "Home Assistant does not accept this:"
        raise HomeRefusalError("invalid_config", "\n".join([heading, *told]))
    return told
