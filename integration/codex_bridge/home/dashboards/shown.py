"""A dashboard's content as it may cross."""

from typing import Any

from ..hiding.answers import screen_answer
from ..screen import Screen


def shown_of(screen: Screen, config: Any) -> Any:
    """Return it masked exactly as the answer to `lovelace/config` is. This blocks."""
    return screen.clean(screen_answer(screen.hiding, "lovelace/config", config), keep_shape=True)
