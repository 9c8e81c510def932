"""Named operations: what the Bridge needs, and no WebSocket command offers."""

import logging
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from importlib import import_module
from typing import Any

import probatio
from homeassistant.auth.models import User
from homeassistant.core import Context, HomeAssistant

from .access import HomeOptions, Level
from .screen import Screen

_LOGGER = logging.getLogger(__name__)

# Each operation's module and attribute. They are imported one by one, so that an update of Home Assistant that
# breaks one module disables only its operations.
_OPERATIONS = {
    "snapshot": "snapshot:SNAPSHOT",
}


@dataclass(frozen=True)
class HomeCall:
    """What a request runs with."""

    hass: HomeAssistant
    options: HomeOptions
    user: User
    screen: Screen

    @property
    def context(self) -> Context:
        """A new context that names the system user."""
        return Context(user_id=self.user.id)


@dataclass(frozen=True)
class Operation:
    """One operation. Its handler gets checked arguments, returns JSON, and may raise `HomeRefusalError`."""

    level: Level
    schema: probatio.Schema
    handler: Callable[[HomeCall, dict[str, Any]], Awaitable[Any]]
    # False when the result must stay exact, as an image must. The handler then keeps secrets out of it by itself.
    screened: bool = True
    # The integrations that it cannot work without.
    needs: tuple[str, ...] = ()


def load_operations() -> tuple[dict[str, Operation], dict[str, str]]:
    """Return the operations that load, and the reason for each that does not. This blocks."""
    loaded, broken = {}, {}
    for name, place in _OPERATIONS.items():
        module, attribute = place.split(":")
        try:
            loaded[name] = getattr(import_module(f".{module}", __package__), attribute)
        except Exception as error:
            _LOGGER.warning("The operation %s is disabled: %r", name, error)
            broken[name] = f"It does not load in this version of Home Assistant ({type(error).__name__})."
    return loaded, broken
