"""What a template does with the states that it names, by Jinja's syntax tree."""

from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from jinja2 import Environment, TemplateSyntaxError, nodes

type Reading = dict[str, Any]
# An entity's id or "trigger", and the attribute if it is not the state.
type _Subject = tuple[str, str | None]

_PARSER = Environment(extensions=["jinja2.ext.loopcontrols", "jinja2.ext.do"], autoescape=True)
_NUMBERS = frozenset({"float", "int", "round", "multiply", "add"})
_ORDERS = frozenset({"gt", "gteq", "lt", "lteq"})
_PLACES = {
    **dict.fromkeys(("area_entities", "area_devices"), "area"),
    **dict.fromkeys(("floor_areas", "floor_entities"), "floor"),
    **dict.fromkeys(("label_areas", "label_devices", "label_entities"), "label"),
}
# Under these, the author allows for an attribute that is not there.
_GUARDS = (nodes.Test, nodes.If, nodes.CondExpr, nodes.Or, nodes.And, nodes.Not, nodes.Assign)


def _reading(use: str, subject: _Subject, values: list[Any] | None = None) -> Reading:
    return {"use": use, "subject": subject[0], "attribute": subject[1], "values": values or []}


def _call(node: nodes.Node) -> tuple[str, list[nodes.Expr]]:
    """A function can also be written as a filter or a test."""
    match node:
        case nodes.Call(node=nodes.Name(name=name)):
            return name, [*node.args, *(each.value for each in node.kwargs)]
        case nodes.Filter(node=nodes.Expr() as first) | nodes.Test(node=first):
            return node.name, [first, *node.args, *(each.value for each in node.kwargs)]
    return "", []


def _path(node: nodes.Node) -> list[str]:
    match node:
        case nodes.Name(name=name):
            return [name]
        case nodes.Getattr(attr=step) | nodes.Getitem(arg=nodes.Const(value=str(step))) if start := _path(node.node):
            return [*start, *(step.split(".") if start == ["states"] else [step])]
    return []


class _Reader:
    def __init__(self, tree: nodes.Template) -> None:
        stores = Counter(name.name for name in tree.find_all(nodes.Name) if name.ctx != "load")
        self._own = set(stores)
        self._bound = {
            each.target.name: each.node
            for each in tree.find_all(nodes.Assign)
            if isinstance(each.target, nodes.Name) and stores[each.target.name] == 1
        }

    def _meant(self, node: nodes.Node) -> nodes.Node:
        return self._bound.get(node.name, node) if isinstance(node, nodes.Name) and node.ctx == "load" else node

    def _constants(self, node: nodes.Node) -> list[Any]:
        """Return nothing unless all are constant."""
        node = self._meant(node)
        items = node.items if isinstance(node, nodes.List | nodes.Tuple) else [node]
        values = [item.value for item in items if isinstance(item, nodes.Const)]
        return values if len(values) == len(items) else []

    def _named(self, *given: nodes.Node) -> _Subject | None:
        match [self._meant(each) for each in given]:
            case [nodes.Const(value=str(entity))] if "." in entity:
                return entity.lower(), None
            case [nodes.Const(value=str(entity)), nodes.Const(value=str(attribute))] if "." in entity:
                return entity.lower(), attribute
        return None

    def _subject(self, node: nodes.Node) -> _Subject | None:
        node = self._meant(node)
        match _call(node):
            case ("states", [_] as given) | ("state_attr", [_, _] as given):
                return self._named(*given)
        match _path(node):
            case [first, *_] if first in self._own:
                return None
            case ["states", domain, name, "state"]:
                return f"{domain}.{name}".lower(), None
            case ["states", domain, name, "attributes", attribute] if not hasattr(dict, attribute):
                return f"{domain}.{name}".lower(), attribute
            case ["trigger", "to_state" | "from_state", "state"]:
                return "trigger", None
            case ["trigger", "id"]:
                return "trigger", "id"
        return None

    def _compared(self, node: nodes.Compare) -> Iterator[Reading]:
        left = node.expr
        for operand in node.ops:
            right, is_among = operand.expr, operand.op in ("in", "notin")
            for one, other in [(left, right)] if is_among else [(left, right), (right, left)]:
                # `in` a text looks for a part of it.
                is_list = isinstance(self._meant(other), nodes.List | nodes.Tuple)
                if is_list == is_among and (subject := self._subject(one)) and (values := self._constants(other)):
                    yield _reading("order" if operand.op in _ORDERS else "equal", subject, values)
            left = right

    def _called(self, node: nodes.Node) -> Iterator[Reading]:
        match _call(node):
            case ("is_state" | "is_state_attr", [*named, value]) if subject := self._named(*named):
                yield _reading("equal", subject, self._constants(value))
                if subject[1]:
                    yield _reading("read", subject)
            case (name, [value, *_]) if name in _NUMBERS and (subject := self._subject(value)):
                yield _reading("number", subject)
            case (name, [place]) if name in _PLACES and (values := self._constants(place)):
                yield _reading("place", (_PLACES[name], None), values)

    def read(self, node: nodes.Node, is_guarded: bool = False) -> Iterator[Reading]:
        if isinstance(node, nodes.Compare):
            yield from self._compared(node)
        yield from self._called(node)
        if not isinstance(node, nodes.Name) and (subject := self._subject(node)) and subject[1]:
            yield _reading("probe" if is_guarded else "read", subject)
        name, given = _call(node)
        guards = isinstance(node, _GUARDS) or name in ("default", "d", "is_number", "iif")
        guards |= name in ("float", "int") and len(given) > 1
        guards |= isinstance(node, nodes.Compare) and any(self._constants(each.expr) == [None] for each in node.ops)
        for child in node.iter_child_nodes():
            yield from self.read(child, guards)


@lru_cache(maxsize=4096)
def readings_in(template: str) -> list[Reading]:
    """This blocks."""
    try:
        tree = _PARSER.parse(template)
        return list(_Reader(tree).read(tree))
    except TemplateSyntaxError, RecursionError:
        return []
