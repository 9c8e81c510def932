"""Where a template picks entities by a part of their ids. Each part is given as a pattern, with `*` for any text."""

import re
from collections.abc import Iterator

from jinja2 import nodes

from .found import Reference, words_in
from .values import Values, key_of, pieces_of

_WHOLE = frozenset({"eq", "==", "equalto", "ne", "!=", "in", "notin"})
_PLAIN = {"startswith": "{}*", "endswith": "*{}", "contains": "*{}*"}
_REGULAR = {"match": "{}*", "regex_match": "{}*", "search": "*{}*", "regex_search": "*{}*"}
_GROUP = re.compile(r"\((?:\?:)?([^()]*)\)(\??)")
_VARYING = re.compile(r"(?:\[[^\]]*\]|\\[a-zA-Z]|(?<!\\)\.|\w(?=[*?]))[*+?]*|\{\d*\}?|[*+?()]")
_MOST_BRANCHES = 64


def _sources(node: nodes.Node | None) -> Iterator[nodes.Node]:
    """Yield a value, and each that it was filtered from."""
    while node is not None:
        yield node
        node = node.node if isinstance(node, nodes.Filter) else None


def _field_of(value: nodes.Node) -> str | None:
    """Return which part of an id a value, or each of a list of them, is."""
    for node in _sources(value):
        match node:
            case nodes.Getitem(node=nodes.Call(node=nodes.Getattr(node=whole, attr="split"))) if (
                key_of(whole) == "entity_id"
            ):
                return "object_id" if key_of(node) != 0 else None
            case nodes.Filter(name="map", kwargs=[keyword, *_]) if keyword.key == "attribute":
                return getattr(keyword.value, "value", None)
            case nodes.Call(node=nodes.Name(name=called)) | nodes.Filter(name=called) if called.endswith("_entities"):
                return "entity_id"
    return key_of(node)  # type: ignore[no-any-return]


def _domain_of(value: nodes.Node) -> str:
    *_, root = _sources(value)
    match root:
        case nodes.Getattr(node=nodes.Name(name="states")) | nodes.Getitem(node=nodes.Name(name="states")):
            return str(key_of(root) or "*")
    return "*"


def _test_in(node: nodes.Node) -> tuple[nodes.Node, str | None, str, nodes.Node] | None:
    """Return what is tested, which field of it, by which test, and against what."""
    match node:
        case nodes.Filter(
            node=nodes.Node() as subject,
            name="selectattr" | "rejectattr",
            args=[nodes.Const() as field, nodes.Const() as test, given, *_],
        ):
            return subject, str(field.value), str(test.value), given
        case nodes.Filter(
            node=nodes.Node() as subject, name="select" | "reject", args=[nodes.Const() as test, given, *_]
        ):
            return subject, _field_of(subject), str(test.value), given
        case (
            nodes.Filter(node=nodes.Node() as subject, name=name, args=[given, *_])
            | nodes.Test(node=subject, name=name, args=[given, *_])
            | nodes.Call(node=nodes.Getattr(node=subject, attr=name), args=[given, *_])
        ):
            return subject, _field_of(subject), name, given
        case nodes.Compare(expr=left, ops=[nodes.Operand(op=name, expr=right)]):
            if _field_of(left) in ("entity_id", "object_id"):
                return left, _field_of(left), name, right
            return right, _field_of(right), "contains" if name in ("in", "notin") else name, left
    return None


def _branches(expression: str) -> list[str]:
    """Spell out the choices of a regular expression."""
    branches = [expression]
    while len(branches) < _MOST_BRANCHES and (group := next(filter(None, map(_GROUP.search, branches)), None)):
        branches.remove(text := group.string)
        choices = [*group[1].split("|"), *([""] if group[2] else [])]
        branches += [text[: group.start()] + choice + text[group.end() :] for choice in choices]
    return [each for branch in branches for each in branch.split("|")]


def _patterns(test: str, text: str) -> list[str]:
    if test in _REGULAR:
        loose = (_REGULAR[test].format(_VARYING.sub("*", each)) for each in _branches(text.removeprefix("(?i)")))
        return [re.sub(r"^\*?\^|\$\*$|\\", "", each) for each in loose]
    return [_PLAIN.get(test, "{}").format(text)]


def fragments_in(node: nodes.Node, values: Values) -> Iterator[Reference]:
    """Yield the patterns that one test holds ids against."""
    if (found := _test_in(node)) is None:
        return
    subject, field, test, given = found
    is_partial = test in _PLAIN or test in _REGULAR
    if not (field == "object_id" and test in _WHOLE) and not (field in ("entity_id", "object_id") and is_partial):
        return
    domain = _domain_of(subject)
    for text, _ in pieces_of(values.texts(given)):
        # What has the form of an id is a reference already.
        for pattern in _patterns(test, text) if field == "object_id" or not words_in(text) else ():
            is_in_name = field == "object_id" or (domain != "*" and pattern[:1] == "*" and "." not in pattern)
            if re.search(r"\w", pattern):
                whole = f"{domain}.{pattern}" if is_in_name else pattern
                yield Reference("fragment", re.sub(r"\*+", "*", whole.lower()), "pattern")
