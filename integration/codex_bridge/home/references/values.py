"""The texts that a template, or a part of one, can come to in any of its branches. Nothing is rendered."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import product
from typing import Any, Final

from homeassistant.helpers.template import is_template_string
from jinja2 import Environment, TemplateSyntaxError, nodes

# They stand in a text for a part that cannot be told, and for the seam between two parts.
_UNKNOWN: Final = "\0"
_SEAM: Final = "\1"
_ANYTHING: Final = nodes.Const(_UNKNOWN)
_MOST_OPTIONS = 256

_PARSER = Environment(extensions=["jinja2.ext.loopcontrols", "jinja2.ext.do"], autoescape=True)
_KEEPS = frozenset({"join", "list", "lower", "reverse", "select", "reject", "sort", "string", "trim", "unique"})
_PICKS = frozenset({"first", "last", "random"})
_SILENT = (nodes.Assign, nodes.AssignBlock, nodes.ExprStmt, nodes.FromImport, nodes.Import, nodes.Macro)

# Gives the value of a variable that a template does not set itself.
type Lookup = Callable[[str], nodes.Node | None]


@lru_cache(maxsize=64)
def parsed(template: str) -> nodes.Template | None:
    try:
        return _PARSER.parse(template)
    except TemplateSyntaxError, ValueError:
        return None


def key_of(node: nodes.Node) -> Any:
    """Return the `b` of `a.b` or `a['b']`."""
    if isinstance(node, nodes.Getattr):
        return node.attr
    return node.arg.value if isinstance(node, nodes.Getitem) and isinstance(node.arg, nodes.Const) else None


def pieces_of(texts: Iterable[str]) -> Iterator[tuple[str, bool]]:
    """Yield each known entry of comma-separated texts, and whether it is written in one piece."""
    for text in texts:
        for entry in text.split(","):
            if (piece := re.sub(rf"^[\s{_SEAM}]+", "", entry).rstrip(f" \t\r\n{_SEAM}")) and _UNKNOWN not in piece:
                yield piece.replace(_SEAM, ""), _SEAM not in piece


def any_of(collection: nodes.Node) -> nodes.Node:
    return nodes.Filter(collection, "random", [], [], None, None)


def node_of(value: Any, outer: Lookup) -> nodes.Node:
    """Return a variable's value as a template would have written it."""
    if isinstance(value, list):
        return nodes.List([node_of(item, outer) for item in value])
    if isinstance(value, dict):
        return nodes.Dict([nodes.Pair(nodes.Const(key), node_of(item, outer)) for key, item in value.items()])
    if not (isinstance(value, str) and is_template_string(value)):
        return nodes.Const(value)
    if (tree := parsed(value)) is None:
        return _ANYTHING
    return any_of(nodes.List([nodes.Const(text.strip()) for text in Values(tree, outer).texts(tree)]))


def _bindings(tree: nodes.Template) -> dict[str, list[nodes.Node]]:
    bound: dict[str, list[nodes.Node]] = {}
    for binding in tree.find_all((nodes.For, nodes.Assign)):
        match binding:
            case nodes.For(target=nodes.Name(name=name), iter=collection):
                bound.setdefault(name, []).append(any_of(collection))
            case nodes.Assign(target=nodes.Name(name=name), node=value):
                is_rebuilt = any(each.name == name for each in value.find_all(nodes.Name))
                bound.setdefault(name, []).extend([] if is_rebuilt else [value])
    # A macro's parameter cannot be told, and nor can a name that is made from its own earlier value.
    stores = Counter(name.name for name in tree.find_all(nodes.Name) if name.ctx != "load")
    return {name: bound[name] if len(bound.get(name, ())) == count else [_ANYTHING] for name, count in stores.items()}


class Values:
    """Follows the names of one template."""

    def __init__(self, tree: nodes.Template, outer: Lookup) -> None:
        self._outer = outer
        self._bound = _bindings(tree)
        # With its node, so that no other can get its `id`.
        self._options: dict[int, tuple[nodes.Node, list[nodes.Node]]] = {}
        self._texts: dict[int, tuple[nodes.Node, list[str]]] = {}

    def texts(self, node: nodes.Node) -> list[str]:
        if id(node) not in self._texts:
            self._texts[id(node)] = node, [_UNKNOWN]
            found = dict.fromkeys(text for option in self.options(node) for text in self._spell(option))
            self._texts[id(node)] = node, [text if len(text) < 10_000 else _UNKNOWN for text in found]
        return self._texts[id(node)][1]

    def options(self, node: nodes.Node) -> list[nodes.Node]:
        """Return what a node can stand for, once names, choices and look-ups are followed."""
        if id(node) not in self._options:
            self._options[id(node)] = node, [_ANYTHING]
            if (choices := self._choices(node)) is None:
                found = [node]
            else:
                found = list({id(each): each for choice in choices for each in self.options(choice)}.values())
            self._options[id(node)] = node, found or [_ANYTHING]
        return self._options[id(node)][1]

    def _choices(self, node: nodes.Node) -> list[nodes.Node] | None:
        choices: list[nodes.Node] | None = None
        match node:
            case nodes.Name(name=name):
                choices = self._bound.get(name) or [self._outer(name) or _ANYTHING]
            case nodes.CondExpr(expr1=one, expr2=other) | nodes.Or(left=one, right=other):
                choices = [one, other or nodes.Const("")]
            case nodes.Filter(name="iif", args=given) | nodes.Call(node=nodes.Name(name="iif"), args=[_, *given]):
                choices = [*given]
            case nodes.Filter(node=nodes.Node() as inner, name="default" | "d", args=given):
                choices = [inner, *given[:1]]
            case nodes.Filter(node=nodes.Node() as inner, name=name) if name in _KEEPS:
                choices = [inner]
            case nodes.Filter(node=nodes.Node() as inner, name=name) if name in _PICKS:
                choices = self._entries(inner)
            case nodes.Call(node=nodes.Getattr(node=inner, attr="get"), args=[key, *fallback]):
                choices = [*self._members(inner, key.value if isinstance(key, nodes.Const) else None), *fallback]
            case nodes.Getattr(node=inner) | nodes.Getitem(node=inner):
                choices = self._members(inner, key_of(node))
        return choices

    def _entries(self, collection: nodes.Node) -> list[nodes.Node]:
        found: list[nodes.Node] = []
        for option in self.options(collection):
            match option:
                case nodes.List(items=items) | nodes.Tuple(items=items):
                    found += items
                case nodes.Dict(items=pairs):
                    found += [pair.key for pair in pairs]
                case _:
                    listed = [text for text in self.texts(option) if text.startswith(",")]
                    found += [nodes.Const(entry) for text in listed for entry in text.split(",") if entry.strip(_SEAM)]
        return found

    def _members(self, collection: nodes.Node, key: Any) -> list[nodes.Node]:
        found: list[nodes.Node] = []
        for option in self.options(collection):
            match option:
                case nodes.Dict(items=pairs):
                    found += [pair.value for pair in pairs if key is None or getattr(pair.key, "value", key) == key]
                case nodes.List(items=items) | nodes.Tuple(items=items):
                    found += items[key : key + 1] if isinstance(key, int) and key >= 0 else items
        return found

    def _spell(self, node: nodes.Node) -> list[str]:
        texts = [""] if isinstance(node, _SILENT) else [_UNKNOWN]
        match node:
            case nodes.Const(value=text) | nodes.TemplateData(data=text):
                texts = [str(text)]
            case nodes.List(items=items) | nodes.Tuple(items=items):
                texts = [f",{text}," for item in items for text in self.texts(item)] or [","]
            case nodes.Template() | nodes.Output() | nodes.Concat() | nodes.Add():
                texts = self._joined(node.iter_child_nodes())
            case nodes.If(body=body, elif_=others, else_=last):
                branches = (body, *(other.body for other in others), last)
                texts = [text for branch in branches for text in self._joined(branch)]
            case nodes.For(body=body, else_=last):
                texts = [*self._joined(body), *self._joined(last)]
        return texts

    def _joined(self, parts: Iterable[nodes.Node]) -> list[str]:
        texts = [""]
        for part in parts:
            ends = self.texts(part)
            if min(len(texts), len(ends)) > 1 and len(texts) * len(ends) > _MOST_OPTIONS:
                ends = [_UNKNOWN]
            texts = list(dict.fromkeys(_SEAM.join(filter(None, pair)) for pair in product(texts, ends)))
        return texts
