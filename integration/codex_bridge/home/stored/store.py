"""What the stores share."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

from homeassistant.core import HomeAssistant

from ..access import HomeRefusalError
from ..operations import HomeCall

type Value = dict[str, Any] | None


class TargetGoneError(HomeRefusalError):
    """The place that a step addresses does not exist."""

    def __init__(self, what: str) -> None:
        super().__init__("not_found", f"That {what} does not exist any more.")


@dataclass(frozen=True)
class Store(ABC):
    """The place of one step."""

    call: HomeCall
    target: dict[str, Any]
    before: Value
    after: Value

    @property
    def hass(self) -> HomeAssistant:
        """Home Assistant."""
        return self.call.hass

    @abstractmethod
    async def read(self) -> Value:
        """Return what is there now, or None."""

    @abstractmethod
    async def write(self, current: Value, value: Value) -> None:
        """Replace what `read` found. None deletes."""
