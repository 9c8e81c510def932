"""Keeps each secret where it is: under the same key, in the same step, and bound for the same address."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import Any

from ..files.meaning import meaning_of
from ..hiding.usage import usage_of
from ..masking import Masker
from ..redaction import REDACTED, SHORTEST_SECRET, Known, Redactor
from ..secret_entities import is_distinctive, kind_of_id
from ..secret_rules import is_number
from .addresses import ADDRESS_KEYS, new_addresses
from .allow_list import CUSTOMIZE, DIALS_OUT
from .change import Change
from .units import Unit
from .values import Reference, Trail, Unreadable, leaves_of, mapping, plain, texts_of

_CONNECTION = (*ADDRESS_KEYS, "host", "port", "headers", "authentication", "verify_ssl", "insecure_cipher")
_SENT = (*_CONNECTION, "params", "payload", "payload_template", "body_on", "body_off", "data", "data_template")
_ACTION_KEYS = ("action", "service", "service_template", "perform_action", "event")
_VARIABLES = frozenset({"variables", "trigger_variables", "fields", "use_blueprint"})
_WORDING = ("alias", "description")
# Their states are plain, but their attributes are masked.
_WITH_PLACE_OR_TOKEN = ("zone.", "person.", "device_tracker.", "camera.", "image.", "media_player.")
_BEYOND_STATE = re.compile(r"attr|\bstates\s*[.\[]|expand|closest|distance")


def _found_in(value: Any, redactor: Redactor) -> set[str]:
    masker = Masker(redactor)
    masker.mask(plain(value))
    return masker.found


def _connection(unit: Unit) -> Any:
    return [{key: inner for key, inner in mapping(unit.value).items() if key in _CONNECTION}, unit.macros]


def _sent(unit: Unit) -> set[str]:
    return set(texts_of([inner for key, inner in mapping(unit.whole).items() if key in _SENT]))


def _surroundings(unit: Unit, keys: Trail, holders: Trail) -> Any:
    """Return all that decides where a value goes."""
    if unit.rule is DIALS_OUT:
        return [list(keys), _connection(unit)]
    if not _VARIABLES.isdisjoint(keys):
        # Any template in the item can read it.
        return [{key: inner for key, inner in holders[len(unit.names)].items() if key not in _WORDING}, unit.macros]
    for depth in reversed(range(len(holders))):
        if any(isinstance(holders[depth].get(key), str) for key in _ACTION_KEYS):
            return [list(keys[depth:]), {key: inner for key, inner in holders[depth].items() if key not in _WORDING}]
    return list(keys)


class HeldSecrets:
    """The tags, and the values that Codex sees masked. One that Codex writes by itself is no secret from it."""

    def __init__(self, change: Change, redactor: Redactor) -> None:
        self._change, self._redactor = change, redactor

    @cached_property
    def _values(self) -> frozenset[str]:
        before, after = self._change.before, self._change.after
        sources = [unit.keyed for unit in before.units] + [after.loader.contents.get(p) for p in self._change.adopted]
        for path in before.loader.problems.keys() & self._change.overlay.keys():
            with suppress(OSError, UnicodeDecodeError):
                sources += before.loader.text(path).splitlines()
        found = {value for source in sources for value in _found_in(source, self._redactor)} - {"", REDACTED}
        return frozenset(value for value in found if len(value) >= SHORTEST_SECRET or not is_number(value))

    @cached_property
    def _known(self) -> Known:
        return Known(filter(is_distinctive, self._values))

    @cached_property
    def redactor(self) -> Redactor:
        """It masks them wherever a proposal has put them."""
        return Redactor(self._redactor.secrets | self._values, self._redactor.tokens, self._redactor.entities)

    def _within(self, leaf: Any) -> set[str]:
        if leaf is None or isinstance(leaf, bool | Reference):
            return set()
        text = str(leaf)
        return {text} if text in self._values else {text[start:end] for start, end in self._known.spans(text)}

    def _holdings(self, unit: Unit) -> Iterator[tuple[Any, ...]]:
        for leaf, keys, holders in leaves_of(unit.keyed):
            is_tag = isinstance(leaf, Reference) and not isinstance(leaf, Unreadable)
            # A password that is a plain word can equal a key by chance.
            if is_tag or (self._within(leaf) and not (keys[-1:] == (None,) and str(leaf).isalpha())):
                place = meaning_of([leaf, _surroundings(unit, keys, holders)])
                yield unit.domain, unit.platform, unit.is_spare, place, getattr(leaf, "scope", ())
        if unit.expanded is not None:
            # An input that the blueprint does not use goes nowhere, but Home Assistant may quote it.
            tags = (leaf for leaf, _, _ in leaves_of(unit.written) if isinstance(leaf, Reference))
            yield from ((unit.domain, tag) for tag in tags)

    def are_in(self, unit: Unit) -> bool:
        return any(self._holdings(unit))

    def _is_unmasked(self, unit: Unit) -> bool:
        """A value is often masked only for what stands beside it."""
        shown = Masker(self._redactor).mask(plain(unit.keyed))
        return any(self._within(leaf) for leaf, keys, _ in leaves_of(shown) if keys[-1:] != (None,))

    def moved(self) -> Iterator[Unit]:
        """Yield each unit that would hold a secret in a new way."""
        if not self._change.added:
            return
        free = Counter(holding for unit in self._change.removed for holding in self._holdings(unit))
        for unit in self._change.added:
            held = Counter(self._holdings(unit))
            was_shown = held and any(map(self._is_unmasked, self._change.removed_from(unit.domain)))
            if held - free or (held and not was_shown and self._is_unmasked(unit)):
                yield unit
            free -= held

    def _is_secret_entity(self, name: str) -> bool:
        return (self._redactor.entities.get(name) or kind_of_id(name)) not in ("plain", "measure")

    def _reads_secret(self, texts: set[str]) -> bool:
        """A template that works out which entities to read could read any."""
        usage = usage_of(list(texts))
        is_close = any(map(_BEYOND_STATE.search, usage.templates))
        reads_place = is_close and any(name.startswith(_WITH_PLACE_OR_TOKEN) for name in usage.names)
        return bool(usage.domains) or reads_place or any(map(self._is_secret_entity, usage.names))

    def redirected(self) -> Iterator[Unit]:
        """Yield each unit that would send out a secret which an entity holds, or which another unit hands it."""
        for unit in self._change.added:
            old = self._change.removed_from(unit.domain)
            if unit.rule is not DIALS_OUT:
                if self._reads_secret({address.text for address in new_addresses(self._change, unit)}):
                    yield unit
                continue
            twins = [
                other for other in old if other.defines == unit.defines and _connection(other) == _connection(unit)
            ]
            is_handed = not twins and any(map(self.are_in, self._change.users_of(unit)))
            if is_handed or self._reads_secret(_sent(unit).difference(*map(_sent, twins))):
                yield unit

    def relabelled(self) -> Iterator[Unit]:
        """Yield each customization of an entity that is masked for its name or for having no unit."""
        for unit in (*self._change.added, *self._change.removed):
            if unit.domain == "homeassistant" and len(unit.names) > 2 and unit.names[0] in CUSTOMIZE:
                _, entity, attribute = unit.names[:3]
                if attribute != "icon" and self._is_secret_entity(str(entity).lower()):
                    yield unit
