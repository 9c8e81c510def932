"""Masks the secrets in a JSON value, by what each field is called and by what its record is about."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from .redaction import REDACTED, Known, Redactor, Span, with_masks
from .secret_entities import ENTITY_ID, is_distinctive, kind_of_entity, kind_of_id
from .secret_rules import CODES, CREDENTIALS, Kind, is_number, is_secret, kind_of, words_of
from .secret_templates import literals_in


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


# Home Assistant's own words, which a secret such as a user name may equal by chance.
_VOCABULARY = _set("area_id floor_id label_id domain platform time_zone")
# The fields that say which entity a record is about, and those that name its subject in words.
_ENTITY_FIELDS = ("entity_id", "entity", "statistic_id")
_NAME_FIELDS = ("attribute", "property", "property_name", "propertyName", "name", "key", "topic")
# The fields that hold the subject's value, and those that hold more of them.
_VALUE_FIELDS = _set(
    "state s value newValue prevValue initial default option options to from not_to not_from state_not wanted_state "
    "payload old_value new_value last_value previous_value"
)
_WRAPPERS = _set("data data_template service_data attributes a")
_STATISTICS = _set("mean min max sum change state")
# What is left of a geocoded place's attributes.
_NOT_A_PLACE = re.compile(
    r"friendly name|icon|(?:iso )?country(?: code)?|time zone|attribution|.*(?:class|zones?|accuracy)"
)
_PLURAL = re.compile(r"(?:codes|pins|slots|passwords|keys|tokens|credentials|codigos|koder)$")
# A record with one of these is an automation, a script or a run, in which one secret often stands several times.
_ITEM_FIELDS = _set("trigger triggers sequence trace")
_TELLING_FIELDS = frozenset({*_ENTITY_FIELDS, *_NAME_FIELDS, *_WRAPPERS, "target", "mode", "initial"})
_RANKED: tuple[Kind, ...] = ("password", "token", "pin", "street", "code", "coordinate", "address", "measure", "key")
_ERROR_FIELDS = _set("message msg error reason")


def _texts_in(value: Any) -> Iterator[str]:
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts_in(item)
    elif isinstance(value, str):
        yield value


def _strongest(kinds: list[Kind]) -> Kind:
    return next((kind for kind in _RANKED if kind in kinds), "plain")


class Masker:
    """Masks one value. `found` then holds what it took out."""

    def __init__(self, redactor: Redactor, *, learnt: Known | None = None, reads: Kind | None = None) -> None:
        self.found: set[str] = set()
        self._redactor = redactor
        self._learnt = learnt
        # Within an item, the kind of secret entity that it uses.
        self._reads = reads
        self._texts: dict[str, str] = {}

    def for_item(self, item: Any) -> Masker:
        """Return a masker that knows an item's secrets, wherever in the item they stand."""
        kinds = [self._entity(name) for text in _texts_in(item) for name in ENTITY_ID.findall(text)]
        reads = _strongest([kind for kind in kinds if kind in CREDENTIALS])
        trial = Masker(self._redactor, reads=reads)
        trial.mask(item)
        self.found |= trial.found
        trial._learnt, trial._texts = Known(filter(is_distinctive, trial.found)), {}
        return trial

    def mask(self, value: Any, kind: Kind = "plain") -> Any:
        """Return the value in the same shape, without its secrets. `kind` is what it is said to hold."""
        if isinstance(value, dict):
            if self._reads is None and not _ITEM_FIELDS.isdisjoint(value):
                return self.for_item(value).mask(value, kind)
            return self._record(value, kind)
        if isinstance(value, list):
            if kind in ("token", "coordinate") and value and all(isinstance(part, int | float) for part in value):
                return REDACTED
            return [self.mask(item, kind) for item in value]
        if value is None or isinstance(value, bool):
            return value
        text = value if isinstance(value, str) else str(value)
        if (self._is_known(text) and not (kind == "measure" and is_number(text))) or is_secret(kind, value):
            self.found.add(text)
            return REDACTED
        return value if not isinstance(value, str) or is_number(value) else self.text(value, kind)

    def text(self, text: str, kind: Kind = "plain") -> str:
        """Return a text without its secrets."""
        if kind in CODES:
            return with_masks(text, self.spans(text, kind))
        if text not in self._texts:
            self._texts[text] = with_masks(text, self.spans(text))
        return self._texts[text]

    def spans(self, text: str, kind: Kind = "plain") -> list[Span]:
        """Return where a text's secrets stand."""
        spans = self._redactor.spans(text)
        if "{{" in text or "{%" in text:
            spans += literals_in(text, kind, self._reads or "plain", self._entity)
        elif text[:1] in ("{", "["):
            with suppress(ValueError, RecursionError):
                inner = Masker(self._redactor)
                inner.mask(json.loads(text), kind)
                if inner.found:
                    spans += Known(inner.found - {REDACTED}).spans(text)
        self.found.update(text[start:end] for start, end in spans)
        return [*spans, *self._learnt.spans(text)] if self._learnt else spans

    def _is_known(self, text: str) -> bool:
        return text in self._redactor.known.values or bool(self._learnt and text in self._learnt.values)

    def _entity(self, entity_id: str) -> Kind:
        return self._redactor.entities.get(entity_id) or kind_of_id(entity_id)

    def _subject(self, record: dict[str, Any], outer: Kind) -> Kind:
        if _TELLING_FIELDS.isdisjoint(record):
            return outer
        kinds = [outer]
        if "initial" in record:
            kinds.append(kind_of(str(record.get("id"))))
        for holder in (record, record.get("target"), record.get("data"), record.get("service_data")):
            if isinstance(holder, dict):
                for name in _ENTITY_FIELDS:
                    if name in holder:
                        kinds += [
                            self._entity(each) for text in _texts_in(holder[name]) for each in ENTITY_ID.findall(text)
                        ]
        if isinstance(attributes := record.get("attributes"), dict) and isinstance(record.get("entity_id"), str):
            kinds.append(kind_of_entity(record["entity_id"], attributes))
        if record.get("mode") == "password":
            return "password"
        if "measure" not in kinds and "unit_of_measurement" not in record:
            # An entity's own name has been weighed already, with its domain.
            names = _NAME_FIELDS[:1] if "entity_id" in record and "property" not in record else _NAME_FIELDS
            named = [kind_of(record[name]) for name in names if isinstance(record.get(name), str)]
            kinds += [kind for kind in named if kind != "measure"]
        return _strongest(kinds)

    def _record(self, record: dict[str, Any], outer: Kind, *, every: bool = False) -> dict[str, Any]:
        """`every` says that each field holds one of the outer kind, as in a table of codes."""
        subject = self._subject(record, outer)
        if subject in CREDENTIALS | {"coordinate"} and "start" in record and "end" in record:
            record = {name: None if name in _STATISTICS else item for name, item in record.items()}
        shown = {}
        for name, item in record.items():
            kind = self._field(record, name, subject, every=every)
            if name in _VOCABULARY and isinstance(item, str):
                result: Any = item
            elif (
                name.lower() == "location"
                and isinstance(item, list)
                and item
                and all(type(part) is float for part in item)
            ):
                result = REDACTED
            elif isinstance(item, dict) and kind == "street" and name in ("attributes", "a"):
                result = {
                    each: self.mask(part, "plain" if _NOT_A_PLACE.fullmatch(words_of(each)) else kind)
                    for each, part in item.items()
                }
            elif (
                isinstance(item, dict)
                and kind in CREDENTIALS
                and _PLURAL.search(words_of(name))
                and _ITEM_FIELDS.isdisjoint(item)
            ):
                result = self._record(item, kind, every=True)
            else:
                result = self.mask(item, kind)
            # A secret that is a plain word, such as "state", must not rename a field.
            shown[name if name.isalpha() else self.mask(name, subject if every and name.isdigit() else "plain")] = (
                result
            )
        # A trace tells what a condition wanted and what it found, but not of which entity.
        if shown.get("wanted_state") == REDACTED and is_secret("password", shown.get("state")):
            shown["state"] = REDACTED
        return shown

    def _field(self, record: dict[str, Any], name: str, subject: Kind, *, every: bool) -> Kind:
        if name in _VALUE_FIELDS or name in _WRAPPERS:
            return subject
        if name == "context_state":
            return self._entity(str(record.get("context_entity_id")))
        if name == "key" and "ssid" in record:
            return "password"
        kind = self._entity(name) if "." in name and ENTITY_ID.fullmatch(name) else kind_of(name)
        if kind == "code" and isinstance(record[name], int) and not _ERROR_FIELDS.isdisjoint(record):
            return "plain"
        if kind == "plain" and (name.isdigit() or (every and name not in ("name", "description", "type", "username"))):
            return subject
        return kind


def masked(value: Any, redactor: Redactor) -> Any:
    """Return a JSON value in the same shape, without its secrets."""
    return Masker(redactor).mask(value)
