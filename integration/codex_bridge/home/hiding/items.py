"""Hidden things in YAML: items that are hidden themselves, and the values that other items give to hidden entities."""

import re
from collections.abc import Callable, Iterator
from typing import Any, Protocol

from ..access import HomeRefusalError
from ..files.tree import Node, Tree, UnreadableError
from ..redaction import REDACTED
from .scope import Hiding
from .templates import ids_in, takes_variables
from .usage import action_of, parts_of, targets_of, usage_of

_ALIAS = re.compile(r"(?<=[\s\[,])\*(?=\w)")


class Item(Protocol):
    @property
    def id(self) -> str | None: ...

    @property
    def whole(self) -> Any: ...


def is_hidden_item(hiding: Hiding, kind: str, item: Item) -> bool:
    """A block of templates, and what its entities share, is hidden with any entity in it."""
    if kind != "template":
        return (kind, item.id) in hiding.items
    ids = [str(part["unique_id"]) for part in parts_of(item.whole) if isinstance(part, dict) and "unique_id" in part]
    return any((kind, name) in hiding.items for own in ids for name in (own, f"{ids[0]}-{own}"))


def _holds_value(hiding: Hiding, owner: dict[Any, Any], key: Any) -> bool:
    """Whether a field is a hidden entity's state in a scene, or the data of an action on one."""
    if key in ("data", "data_template", "service_data"):
        return bool(action_of(owner) and hiding.ids & targets_of(owner))
    return isinstance(key, str) and key.lower() in hiding.ids


def _masked_data(value: Any) -> Any:
    if not isinstance(value, dict):
        return REDACTED
    return {key: inner if key == "entity_id" else REDACTED for key, inner in value.items()}


def without_values(hiding: Hiding, config: Any) -> Any:
    if isinstance(config, list):
        return [without_values(hiding, inner) for inner in config]
    if not isinstance(config, dict):
        return config
    return {
        key: _masked_data(inner) if _holds_value(hiding, config, key) else without_values(hiding, inner)
        for key, inner in config.items()
    }


def _values_in(hiding: Hiding, node: Node) -> Iterator[Node]:
    for key, value in node.pairs():
        if not _holds_value(hiding, node.value, key.value):
            yield from _values_in(hiding, value)
        elif value.pairs():
            yield from (inner for name, inner in value.pairs() if name.value != "entity_id")
        else:
            yield value
    for child in (node.children or []) if isinstance(node.value, list) else []:
        yield from _values_in(hiding, child)


def masker(hiding: Hiding, redact: Callable[[str], str]) -> Callable[[str], str]:
    """Return `redact`, extended to the values that an item's YAML gives to hidden entities."""

    def masked(text: str) -> str:
        if not hiding.ids or hiding.ids.isdisjoint(ids_in(text)):
            return redact(text)
        try:
            # An alias may stand for something outside the item.
            root = Tree(_ALIAS.sub("_", text)).root or Node(0, 0)
            spans = [(node.start, node.end) for node in _values_in(hiding, root)]
        except UnreadableError:
            spans = [(0, len(text))]
        for start, end in reversed(spans):
            text = text[:start] + re.sub(r"\S.*", REDACTED, text[start:end]) + text[end:]
        return redact(text)

    return masked


def _uses(hiding: Hiding, config: Any) -> bool:
    usage = usage_of(config)
    return hiding.is_read_by(usage) or bool(hiding.users & usage.names)


def _new_use() -> HomeRefusalError:
    return HomeRefusalError(
        "hidden_entity",
        "That uses something which is hidden from Codex, or works out ids and so could. Name each other entity.",
    )


def refuse_use(hiding: Hiding, config: Any) -> None:
    """Refuse settings or data that could read something hidden, or act on it."""
    if hiding.ids and (_uses(hiding, config) or hiding.covers(usage_of(config).domains)):
        raise _new_use()


def _handles(hiding: Hiding, part: Any) -> bool:
    return _uses(hiding, part) or any(map(takes_variables, usage_of(part).templates))


def _handling(hiding: Hiding, config: Any) -> list[str]:
    """Return all that decides which hidden values an item gets, and where they go."""
    found = []
    for part in parts_of(config):
        if isinstance(part, dict):
            own = {key: inner for key, inner in part.items() if key not in ("alias", "description")}
            is_step = any(isinstance(part.get(key), str) for key in ("action", "service", "trigger", "condition"))
            is_step |= any(key in part for key in ("event", "platform", "device_id", "path"))
            if is_step and _handles(hiding, own):
                found.append(repr(own))
            found += [repr(pair) for pair in part.items() if _holds_value(hiding, part, pair[0])]
        elif isinstance(part, str) and _handles(hiding, part):
            found.append(part)
    return sorted(found)


def _is_user(hiding: Hiding, kind: str, item_id: str | None, config: Any) -> bool:
    return config is not None and (f"{kind}.{item_id}" in hiding.carriers or _uses(hiding, config))


def is_use_altered(hiding: Hiding, kind: str, item_id: str | None, old: Any, new: Any) -> bool:
    """An item that handles something hidden may change, but not in how it does so. No other item may start to."""
    if not hiding.ids:
        return False
    if not _is_user(hiding, kind, item_id, old):
        return new is not None and _uses(hiding, new)
    # A template entity that lost its id, or its source, would no longer be hidden, and nor would its history.
    return kind == "template" or _handling(hiding, old) != _handling(hiding, new)


def refuse_altered_use(hiding: Hiding, kind: str, item_id: str | None, old: Any, new: Any) -> None:
    if not is_use_altered(hiding, kind, item_id, old, new):
        return
    if not _is_user(hiding, kind, item_id, old):
        raise _new_use()
    raise HomeRefusalError(
        "hidden_entity",
        "This item uses something which is hidden from Codex. Only a person can delete it, or change those parts "
        "or a template in it that takes a variable.",
    )


def refuse_edit(hiding: Hiding, kind: str, old: Item | None, new: Item | None) -> None:
    refuse_altered_use(hiding, kind, old.id if old else None, old and old.whole, new and new.whole)
