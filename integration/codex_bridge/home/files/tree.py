"""YAML read by Home Assistant's own parser, keeping where each value stands and resolving no tag."""

import math
from dataclasses import dataclass, field
from datetime import date
from typing import Any

import yaml

from ..redaction import REDACTED, is_private_field

_STANDARD = "tag:yaml.org,2002:"
_TYPED = {f"{_STANDARD}{name}" for name in ("null", "bool", "int", "float", "timestamp")}
_MAX_VALUES = 2_000_000
_MAX_DEPTH = 100


class UnreadableError(Exception):
    """Says what is wrong and where, and never quotes the file."""

    def __init__(self, problem: str, line: int) -> None:
        super().__init__(f"{problem} at line {line}")
        self.problem = problem
        self.line = line


class Tagged(str):
    """A value such as `!secret wifi`, as it is written."""


class Spelled(str):
    """A date or a number that JSON cannot hold, as it is written."""

    meant: Any


@dataclass(frozen=True, slots=True)
class Secret:
    """A password or coordinate in plain text."""

    value: Any = field(repr=False)


@dataclass(slots=True)
class Node:
    start: int
    end: int
    value: Any = None
    # A mapping's keys and values alternate. A scalar and an alias have none.
    children: list[Node] | None = None
    block: bool = False
    # Whether a tag or a password is in it.
    guarded: bool = False
    size: int = 1

    def pairs(self) -> list[tuple[Node, Node]]:
        children = self.children if self.children and isinstance(self.value, dict) else []
        return list(zip(children[::2], children[1::2], strict=True))


@dataclass(frozen=True, slots=True)
class Reach:
    """A tag or an alias: the two ways in which an item can take in a value from elsewhere."""

    at: int
    written: str
    # Where a harmless anchor stands, or -1.
    source: int
    anchor: str = ""


class Tree:
    """One document. Raises UnreadableError."""

    def __init__(self, text: str) -> None:
        self.root: Node | None = None
        self.start = 0
        self.reaches: list[Reach] = []
        self.secrets: list[tuple[int, int]] = []
        self.anchors: dict[str, Node] = {}
        self._parser: Any = yaml.CSafeLoader(text)
        try:
            self._document()
        except yaml.MarkedYAMLError as error:
            raise UnreadableError(
                str(error.problem), error.problem_mark.line + 1 if error.problem_mark else 1
            ) from None
        except yaml.YAMLError, ValueError:
            raise UnreadableError("found a character or number that YAML does not allow, starting", 1) from None

    def _document(self) -> None:
        self._parser.get_event()
        event = self._parser.get_event()
        if isinstance(event, yaml.DocumentStartEvent):
            self.start = event.end_mark.index if event.explicit else 0
            self.root = self._node(self._parser.get_event(), "", 0)
            self._parser.get_event()
            event = self._parser.get_event()
        if not isinstance(event, yaml.StreamEndEvent):
            raise UnreadableError("found a second document", event.start_mark.line + 1)

    def _node(self, event: Any, key: str, depth: int) -> Node:
        node = Node(event.start_mark.index, event.end_mark.index)
        line = event.start_mark.line + 1
        if isinstance(event, yaml.AliasEvent):
            if (source := self.anchors.get(str(event.anchor))) is None:
                raise UnreadableError(f"found *{event.anchor} with no &{event.anchor} before it", line)
            node.value, node.guarded, node.size = source.value, source.guarded, source.size
            origin = -1 if source.guarded else source.start
            self.reaches.append(Reach(node.start, f"{key}: *{event.anchor}", origin, str(event.anchor)))
            return node
        if depth > _MAX_DEPTH:
            raise UnreadableError("found too many levels of nesting", line)

        if isinstance(event, yaml.ScalarEvent):
            self._scalar(node, event, key)
        else:
            self._collection(node, event, key, depth)
        if event.tag not in (None, "!", f"{_STANDARD}str", *_TYPED):
            written = f"{event.tag} {getattr(event, 'value', '')}"
            node.guarded = True
            self.reaches.append(Reach(node.start, f"{key}: {written}", -1))
            if node.children is None:
                node.value = Tagged(written)
        if node.size > _MAX_VALUES:
            raise UnreadableError("found too many values", line)
        if event.anchor in self.anchors:
            raise UnreadableError(f"found &{event.anchor} a second time", line)
        if event.anchor:
            self.anchors[event.anchor] = node
        return node

    def _scalar(self, node: Node, event: Any, key: str) -> None:
        node.value = event.value
        tag = event.tag or self._parser.resolve(yaml.ScalarNode, event.value, event.implicit)
        if tag in _TYPED:
            try:
                value = self._parser.yaml_constructors[tag](self._parser, yaml.ScalarNode(tag, event.value))
            except KeyError, IndexError, AttributeError:
                raise UnreadableError("found a value that does not fit its tag", event.start_mark.line + 1) from None
            node.value = value
            if isinstance(value, date) or (isinstance(value, float) and not math.isfinite(value)):
                node.value = Spelled(event.value)
                node.value.meant = value
        if tag.startswith(_STANDARD) and is_private_field(key, event.value if type(node.value) is int else node.value):
            node.value, node.guarded = Secret(node.value), True
            self.secrets.append((node.start, node.end))

    def _collection(self, node: Node, event: Any, key: str, depth: int) -> None:
        mapping = isinstance(event, yaml.MappingStartEvent)
        children: list[Node] = []
        node.children, node.block = children, not event.flow_style
        while not isinstance(event := self._parser.get_event(), yaml.CollectionEndEvent):
            if mapping:
                key = _key(children[-1]) if len(children) % 2 else ""
            child = self._node(event, key, depth + 1)
            children.append(child)
            node.size += child.size
            node.guarded |= child.guarded
        # A block's own end mark lies beyond the comments that follow it.
        node.end = children[-1].end if node.block else event.end_mark.index
        node.value = _mapping(children) if mapping else [child.value for child in children]


def _key(node: Node) -> str:
    return str(node.value) if node.children is None else ""


def _mapping(children: list[Node]) -> dict[Any, Any]:
    merged: dict[Any, Any] = {}
    own: dict[Any, Any] = {}
    for key, node in zip(children[::2], children[1::2], strict=True):
        sources = node.value if isinstance(node.value, list) else [node.value]
        if key.value == "<<" and all(isinstance(source, dict) for source in sources):
            for source in reversed(sources):
                merged |= source
        else:
            own[repr(key.value) if isinstance(key.value, dict | list) else key.value] = node.value
    return merged | own


def without_secrets(value: Any) -> Any:
    """Return a value as it may cross the link."""
    if isinstance(value, dict):
        return {str(key): without_secrets(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [without_secrets(inner) for inner in value]
    return REDACTED if isinstance(value, Secret) else value


def with_secrets(value: Any) -> Any:
    """Return a value as it is written, for a masker to learn from."""
    if isinstance(value, dict):
        return {str(key): with_secrets(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [with_secrets(inner) for inner in value]
    return value.value if isinstance(value, Secret) else value
