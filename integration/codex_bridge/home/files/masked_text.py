"""Masks an item's YAML by what it means, and keeps every line in its place."""

import re
from collections.abc import Iterator
from typing import Any

import yaml

from ..masking import Masker
from ..redaction import REDACTED, Redactor, Span, with_masks

_ANCHOR = re.compile(r"(?:[&!]\S*\s+)*(?:[|>].*\n)?")
_LINE = re.compile(r"\S(?:[^\n]*\S)?")


class _Scalar(str):
    """A value as it is written, which keeps a PIN's leading zero, and where."""

    span: Span


def _read(event: Any, events: Iterator[Any], anchors: dict[str, Any]) -> Any:
    value: Any
    if isinstance(event, yaml.AliasEvent):
        return anchors.get(str(event.anchor))
    if isinstance(event, yaml.ScalarEvent):
        value = _Scalar(f"{event.tag} {event.value}" if re.match(r"!\w", event.tag or "") else event.value)
        value.span = (event.start_mark.index, event.end_mark.index)
        # An anchor's value is masked where it is written, for what it means where it is used.
        anchors[event.anchor] = value
        return value
    value = []
    while not isinstance(child := next(events), yaml.CollectionEndEvent):
        value.append(_read(child, events, anchors))
    if isinstance(event, yaml.SequenceStartEvent):
        return value
    record: dict[str, Any] = {}
    for key, item in zip(value[::2], value[1::2], strict=True):
        name = key if isinstance(key, str) else str(key)
        # Home Assistant takes the last of two equal keys, but both are on show.
        record[name] = [record[name], item] if name in record else item
    return record


def _lines_of(text: str, span: Span) -> Iterator[Span]:
    lead = _ANCHOR.match(text, *span)
    return (line.span() for line in _LINE.finditer(text, lead.end() if lead else span[0], span[1]))


def _spans_in(text: str, scalar: _Scalar, shown: str) -> Iterator[Span]:
    """Mask in the source what was taken out of the value; all of it, if quoting or folding has changed that."""
    kept, start, spans = shown.split(REDACTED), scalar.span[0], []
    at = len(kept[0])
    for index, after in enumerate(kept[1:], 2):
        end = len(scalar) - len(after) if index == len(kept) else scalar.find(after, at + 1)
        secret, at = scalar[at:end], end + len(after)
        places = [found.span() for found in re.finditer(re.escape(secret), text[start : scalar.span[1]])]
        if not secret or "\n" in secret or len(places) < scalar.count(secret) or shown == REDACTED:
            yield from _lines_of(text, scalar.span)
            return
        spans += [(start + left, start + right) for left, right in places]
    yield from spans


def _differences(text: str, real: Any, shown: Any) -> Iterator[Span]:
    if isinstance(real, _Scalar):
        if shown != real:
            yield from _spans_in(text, real, shown)
    elif isinstance(real, list):
        for pair in zip(real, shown, strict=True):
            yield from _differences(text, *pair)
    elif isinstance(real, dict):
        # A key that is itself a secret is masked with the comments.
        for name, item in real.items():
            yield from _differences(text, item, shown[name]) if name in shown else _everything(text, item)


def _everything(text: str, value: Any) -> Iterator[Span]:
    if isinstance(value, _Scalar):
        yield from _lines_of(text, value.span)
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _everything(text, item)


def masked_yaml(text: str, name: str | None, redactor: Redactor, around: Masker | None = None) -> str:
    """Return an item without its secrets. Raises YAMLError.

    `name` is the key that it stands under, and `around` knows the secrets of the block that it is part of.
    """
    events = (
        event
        for event in yaml.parse(text, yaml.CSafeLoader)
        if isinstance(event, yaml.NodeEvent | yaml.CollectionEndEvent)
    )
    first = next(events, None)
    item = {name or "item": first and _read(first, events, {})}
    masker = around or Masker(redactor).for_item(item)
    spans = [*_differences(text, item, masker.mask(item))]
    # Comments and keys.
    for line in re.finditer(r"(?:^|(?<=\s))#.*|^[ -]*\S+(?=:\s)", text, re.MULTILINE):
        if not line[0].lstrip(" -").isalpha():
            spans += [(line.start() + left, line.start() + right) for left, right in masker.spans(line[0])]
    return with_masks(text, spans)
