"""Where each value of a file stands, and what around it decides where that value goes."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import yaml

from .lines import lines_under

_LABELS = ("id", "unique_id", "alias", "name", "title")
_ROUTING = frozenset(
    {
        *("action", "service", "service_template", "perform_action", "event", "trigger", "condition", "platform"),
        *("type", "entity", "entity_id", "device_id", "topic", "path", "method"),
        *("host", "port", "server", "url", "resource", "resource_template", "username"),
    }
)
# Any template beside one of these can read what is in it.
_NAMESPACES = frozenset({"variables", "trigger_variables", "fields", "input"})
_MACRO = re.compile(r"\{%[-+]?\s*macro\b.*?\{%[-+]?\s*endmacro\s*[-+]?%\}", re.DOTALL)


@dataclass(frozen=True, slots=True)
class Place:
    keys: tuple[str, ...] = ()
    # The name of the nearest thing around it that has one.
    label: str = ""
    routing: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Value:
    text: str
    lines: range
    place: Place


def _spelled(node: Any) -> str:
    if isinstance(node, yaml.ScalarNode):
        return repr((node.tag, node.value))
    return repr([[*map(_spelled, each)] if isinstance(each, tuple) else _spelled(each) for each in node.value])


def _scalars(node: Any, place: Place) -> Iterator[tuple[Any, Place]]:
    if isinstance(node, yaml.ScalarNode):
        yield node, place
    elif isinstance(node, yaml.SequenceNode):
        for child in node.value:
            yield from _scalars(child, place)
    elif isinstance(node, yaml.MappingNode):
        pairs = [(str(key.value), value) for key, value in node.value]
        plain = {key: value for key, value in pairs if isinstance(value, yaml.ScalarNode)}
        routing = sorted(
            key + _spelled(value) for key, value in pairs if key in ("target", "<<") or key in _ROUTING & plain.keys()
        )
        label = next((plain[key].value for key in _LABELS if key in plain), place.label)
        for key, value in pairs:
            own = [_spelled(node)] if key in _NAMESPACES else routing
            yield from _scalars(
                value, replace(place, keys=(*place.keys, key), label=label, routing=(*place.routing, *own))
            )


def values_in_yaml(text: str) -> list[Value]:
    """Return a value once for each alias that leads to it. `Tree` must have accepted the text, which bounds that."""
    under = lines_under(text)
    return [
        Value(node.value, under(node.start_mark.index, node.end_mark.index), place)
        for node, place in _scalars(yaml.compose(text, yaml.CSafeLoader), Place())
    ]


def values_in_jinja(text: str) -> list[Value]:
    """A macro is one value. What is outside them all can be read anywhere, so it counts as the whole file."""
    under = lines_under(text)
    macros = [Value(found[0], under(*found.span()), Place(("{% macro %}",))) for found in _MACRO.finditer(text)]
    inside = {at for macro in macros for at in macro.lines[1:-1]}
    outside = (at for at in under(0, len(text)) if at not in inside)
    return [*macros, *(Value(text, range(at, at + 1), Place(("{% file %}",))) for at in outside)]
