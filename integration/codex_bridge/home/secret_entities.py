"""Says which entities hold a secret, and learns their values so that logs and traces lose them too."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import Any, Final

from homeassistant.core import State

from .redaction import SHORTEST_SECRET
from .secret_rules import CODES, CREDENTIALS, Kind, is_secret, kind_of

# The states of other domains are Home Assistant's own words, or times.
_FREE_DOMAINS: Final = "sensor|text|input_text|number|input_number|select|input_select|var|variable|pyscript"
ENTITY_ID: Final = re.compile(rf"(?<![a-z\d_])(?:{_FREE_DOMAINS})\.[a-z\d_]+")
_GEOCODED = frozenset({"thoroughfare", "Thoroughfare", "formatted_address", "formatted_place", "osm_id"})
_NO_TEXT = ("timestamp", "date", "duration", "enum")
_SHORTEST_WORD = 8
_MOST_REMEMBERED = 1000


@lru_cache(maxsize=65536)
def kind_of_id(entity_id: str) -> Kind:
    """Judge an entity by its id alone, as one that is gone must be."""
    return kind_of(entity_id.partition(".")[2]) if ENTITY_ID.fullmatch(entity_id) else "plain"


def kind_of_entity(entity_id: str, attributes: Mapping[str, Any], *names: str | None) -> Kind:
    """Judge an entity by its names and its attributes."""
    if not ENTITY_ID.fullmatch(entity_id):
        return "plain"
    if attributes.get("mode") == "password":
        return "password"
    if not _GEOCODED.isdisjoint(attributes):
        return "street"
    kinds = [kind_of_id(entity_id), *(kind_of(str(name)) for name in (attributes.get("friendly_name"), *names) if name)]
    if "coordinate" in kinds:
        return "coordinate"
    if attributes.get("unit_of_measurement") or attributes.get("device_class") in _NO_TEXT:
        return "measure"
    ranked: tuple[Kind, ...] = ("password", "token", "pin", "street", "code", "address", "key")
    return next((kind for kind in ranked if kind in kinds), "plain")


def is_distinctive(value: str) -> bool:
    """Whether a secret can be sought in other texts, without masking everyday words and empty code slots."""
    return len(value) >= (_SHORTEST_WORD if value.isalpha() else SHORTEST_SECRET) and bool(value.strip("0*. "))


def _secrets_of(kind: Kind, value: Any) -> Iterator[str]:
    if isinstance(value, list | tuple):
        for item in value:
            yield from _secrets_of(kind, item)
    elif isinstance(value, str | int | float) and is_secret(kind, value):
        text = str(value).removesuffix(".0") if kind in CODES else str(value)
        if is_distinctive(text):
            yield text


class SecretEntities:
    """Looks only at the states that have changed. Use it from one thread at a time."""

    def __init__(self) -> None:
        self.kinds: Mapping[str, Kind] = {}
        self._seen: dict[str, State] = {}
        # A PIN that has been replaced is still in the log, and may still open the door.
        self.secrets: dict[str, None] = {}
        self.addresses: dict[str, str] = {}

    def update(self, states: Iterable[State], registry: Mapping[str, Any]) -> None:
        """Take in the home as it is now."""
        before, self._seen = self._seen, {state.entity_id: state for state in states}
        kinds = {name: kind for name, kind in self.kinds.items() if name in self._seen or kind != "measure"}
        for name, state in self._seen.items():
            if before.get(name) is state:
                continue
            entry = registry.get(name)
            kind = kind_of_entity(
                name, state.attributes, *((entry.original_name, entry.translation_key) if entry else ())
            )
            # An entity that is unavailable loses its attributes, while its history keeps its secrets.
            if kind != "plain" or state.state not in ("unavailable", "unknown"):
                kinds.pop(name, None)
                if kind not in ("plain", kind_of_id(name)):
                    kinds[name] = kind
            self._learn(state, kind)
        self.kinds = kinds
        self.secrets = dict.fromkeys(list(self.secrets)[-_MOST_REMEMBERED:])

    def _learn(self, state: State, kind: Kind) -> None:
        # A code that a person typed opens something. One that a sensor reports may not.
        is_sure = kind in CREDENTIALS | {"key"} and (kind != "code" or state.domain != "sensor")
        found = [*_secrets_of(kind, state.state)] if is_sure else []
        for name, value in state.attributes.items():
            if (held := kind_of(str(name))) in ("password", "pin"):
                found += _secrets_of(held, value)
        for value in found:
            self.secrets.pop(value, None)
            self.secrets[value] = None
        # Away from a zone a geocoder gives a street, and within one the zone's name.
        if kind in ("street", "address") and is_secret("address", state.state) and re.search(r"[\d,]", state.state):
            self.addresses[state.entity_id] = state.state
