"""The limits that the administrator sets, and the refusal that enforces them."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import IntEnum
from typing import Any, Final, Self

CONF_ACCESS: Final = "access"
CONF_APP_LOGS: Final = "app_logs"
CONF_DIAL_OUT: Final = "dial_out"
CONF_HIDDEN_LABEL: Final = "hidden_label"


class Level(IntEnum):
    """How far a request reaches. Each level includes those below it."""

    OFF = 0
    READ = 1
    CHANGE = 2


class HomeRefusalError(Exception):
    """An expected failure, with a stable code and a sentence that a householder can act on."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code
        self.message = message


@dataclass(frozen=True)
class HomeOptions:
    """The entry's options."""

    ceiling: Level
    hidden_label: str | None
    app_logs: tuple[str, ...]
    # Whether a configuration file may set up what dials out, such as a REST sensor.
    dial_out: bool = False

    @classmethod
    def read(cls, options: Mapping[str, Any]) -> Self:
        """Read stored options. With none, the home is closed."""
        ceiling = Level[options.get(CONF_ACCESS, "off").upper()]
        app_logs = tuple(options.get(CONF_APP_LOGS, ()))
        return cls(ceiling, options.get(CONF_HIDDEN_LABEL), app_logs, options.get(CONF_DIAL_OUT) is True)

    def require(self, level: Level) -> None:
        """Refuse what is above the ceiling."""
        if level <= self.ceiling:
            return
        where = "An administrator can allow it under Settings > Devices & services > Codex Bridge > Configure."
        if self.ceiling is Level.OFF:
            raise HomeRefusalError("home_access_off", f"Codex has no access to the home. {where}")
        raise HomeRefusalError("home_read_only", f"Codex may look at the home, but not change it. {where}")
