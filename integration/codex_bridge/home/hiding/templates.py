"""Which states a template can read, in any of its branches. Nothing is rendered."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import Final

from jinja2 import Environment, TemplateSyntaxError, nodes

ANY: Final = "*"

_PARSER = Environment(extensions=["jinja2.ext.loopcontrols", "jinja2.ext.do"], autoescape=True)
_READS_ALL_ARGUMENTS = frozenset({"closest", "distance", "expand"})
_READERS = _READS_ALL_ARGUMENTS | {
    *("states", "is_state", "has_value", "state_translated"),
    *("state_attr", "is_state_attr", "state_attr_translated"),
}
# They give some of the list that they are given.
_PICKERS = frozenset({"first", "last", "list", "random", "reject", "select", "sort", "unique"})
_DOMAIN = re.compile(r"(\w+)\.")


@dataclass(frozen=True, slots=True)
class Reads:
    """A domain can be ANY."""

    # Every word that could be an id.
    names: frozenset[str] = frozenset()
    # Domains of which it takes whole states, as in `states.lock`.
    browses: frozenset[str] = frozenset()
    # Domains in which it reads an id that it works out.
    computes: frozenset[str] = frozenset()
    # Variables from outside that hold an id which it reads.
    follows: frozenset[str] = frozenset()


def is_template(text: str) -> bool:
    return "{{" in text or "{%" in text


def ids_in(text: str) -> set[str]:
    """Return what could be an entity's id, or an id in a registry."""
    words = (word.split(".") for word in re.findall(r"[\w.]+", text.lower()))
    return {
        name
        for parts in words
        for name in (*(part for part in parts if len(part) == 32), *map(".".join, pairwise(parts)))
    }


def _step(node: nodes.Node) -> str | None:
    if isinstance(node, nodes.Getattr):
        return node.attr
    return str(node.arg.value) if isinstance(node, nodes.Getitem) and isinstance(node.arg, nodes.Const) else None


def _is_states(node: nodes.Node) -> bool:
    return isinstance(node, nodes.Name) and node.name == "states"


class _Reader:
    def __init__(self, tree: nodes.Template) -> None:
        self.names: set[str] = set()
        self.browses: set[str] = set()
        self.computes: set[str] = set()
        self.follows: set[str] = set()
        self._bound: dict[str, list[nodes.Node]] = {}
        for binding in tree.find_all((nodes.For, nodes.Assign)):
            assert isinstance(binding, nodes.For | nodes.Assign)
            if isinstance(binding.target, nodes.Name):
                value = binding.iter if isinstance(binding, nodes.For) else binding.node
                self._bound.setdefault(binding.target.name, []).append(value)
        stores = [name.name for name in tree.find_all(nodes.Name) if name.ctx != "load"]
        # Such as a macro's parameter, whose value cannot be told.
        self._unknown = {name for name in set(stores) if stores.count(name) > len(self._bound.get(name, ()))}
        self._unknown |= {ref.name for ref in tree.find_all(nodes.NSRef)}
        self._followed: set[str] = set()
        self._visit(tree)

    def _visit(self, node: nodes.Node) -> None:
        for child in self._parts(node):
            self._visit(child)

    def _parts(self, node: nodes.Node) -> Iterator[nodes.Node]:
        """Note what a node reads, and yield its parts that are still to be looked at."""
        skipped = None
        match node:
            case nodes.Const(value=str(text)):
                self.names |= ids_in(text)
            case nodes.Import() | nodes.FromImport() | nodes.Include() | nodes.Extends():
                self.computes.add(ANY)
            case nodes.Call(node=nodes.Name(name=name)) if name in _READERS:
                skipped = node.node
                given = node.args if name in _READS_ALL_ARGUMENTS else node.args[:1]
                for argument in given or [node]:
                    self._read(argument)
            case nodes.Filter(node=nodes.Node() as given) | nodes.Test(node=given):
                named = [each.value for each in node.args if isinstance(each, nodes.Const)]
                if any(name in _READERS for name in (node.name, *named)):
                    self._read(given)
            case nodes.Getattr(node=inner) | nodes.Getitem(node=inner):
                if _is_states(inner):
                    skipped = inner
                    self.browses.add((_step(node) or ANY).lower().partition(".")[0])
                elif (domain := _step(inner)) and (key := _step(node)) and _is_states(next(inner.iter_child_nodes())):
                    skipped = inner
                    self.names |= ids_in(f"{domain}.{key}")
            case nodes.Name(name="states", ctx="load"):
                self.browses.add(ANY)
            # Under another name, a reader could be given anything. `distance` is also a likely variable.
            case nodes.Name(name=name) if name in _READERS and not (name == "distance" and name in self._bound):
                self.computes.add(ANY)
        yield from (child for child in node.iter_child_nodes() if child is not skipped)

    def _read(self, given: nodes.Node) -> None:
        """Note where the id that is given to a reader comes from."""
        match given:
            case nodes.Const():
                pass
            case nodes.List(items=items) | nodes.Tuple(items=items):
                for item in items:
                    self._read(item)
            case nodes.Filter(node=nodes.Node() as inner, name=name) if name in _PICKERS:
                self._read(inner)
            case nodes.Getattr(node=nodes.Name() | nodes.Getattr() as inner):
                self._read(inner)
            case nodes.Name(name=name) if name not in self._unknown:
                self.follows.add(name)
                if name not in self._followed:
                    self._followed.add(name)
                    for value in self._bound.get(name, ()):
                        self._read(value)
            case (
                nodes.Concat(nodes=[nodes.Const(value=str(start)), *_]) | nodes.Add(left=nodes.Const(value=str(start)))
            ):
                self.computes.add(domain[1].lower() if (domain := _DOMAIN.match(start)) else ANY)
            case _:
                self.computes.add(ANY)


@lru_cache(maxsize=4096)
def reads_of(template: str) -> Reads:
    try:
        found = _Reader(_PARSER.parse(template))
    except TemplateSyntaxError:
        # It never runs.
        return Reads(frozenset(ids_in(template)))
    except RecursionError:
        return Reads(browses=frozenset({ANY}))
    return Reads(*map(frozenset, (found.names, found.browses, found.computes, found.follows)))


def takes_variables(template: str) -> bool:
    """Whether a template can be given a value by the item that it stands in, such as its trigger's state."""
    try:
        tree = _PARSER.parse(template)
    except TemplateSyntaxError, RecursionError:
        return True
    called, own = {id(call.node) for call in tree.find_all(nodes.Call)}, set[str]()
    for part in tree.body:
        loaded = (name for name in part.find_all(nodes.Name) if name.ctx == "load" and id(name) not in called)
        if any(name.name not in own for name in loaded):
            return True
        if isinstance(part, nodes.Assign) and isinstance(part.target, nodes.Name):
            own.add(part.target.name)
    return False
