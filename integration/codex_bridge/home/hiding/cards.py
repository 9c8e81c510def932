"""Masks what a dashboard's texts and actions say of something hidden. Every part keeps its place."""

import re
from typing import Any

from ..screen import HIDDEN
from .items import without_values
from .scope import Hiding
from .templates import ids_in


def _without_ids(hiding: Hiding, value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_ids(hiding, inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [_without_ids(hiding, inner) for inner in value]
    # An id by itself is left to the screen, which also masks the record that it heads.
    if not hiding.has_id_in(value) or value in hiding.ids:
        return value
    named = "|".join(map(re.escape, hiding.ids.intersection(ids_in(value))))
    rest = re.sub(rf"\b(?:{named})\b", HIDDEN, value, flags=re.IGNORECASE)
    return HIDDEN if hiding.has_id_in(rest) else rest


def screen_cards(hiding: Hiding, config: Any) -> Any:
    return _without_ids(hiding, without_values(hiding, config))
