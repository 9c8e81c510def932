"""What a template names, from Jinja's syntax tree."""

from collections.abc import Iterable, Iterator

from jinja2 import nodes

from .found import Kind, Reference, Role, is_id, is_registry_id, is_usual_id, words_in
from .fragments import fragments_in
from .values import Lookup, Values, key_of, parsed, pieces_of

_READ_ATTRIBUTE = frozenset({"state_attr", "is_state_attr", "state_attr_translated"})
_READ_ALL = frozenset({"closest", "distance", "expand"})
_READ = _READ_ATTRIBUTE | _READ_ALL | {"states", "is_state", "has_value", "state_translated", "is_hidden_entity"}
# These take a name or another kind of id too.
_DESCRIBE = frozenset(
    {
        *("area_id", "area_name", "floor_id", "floor_name", "labels", "config_entry_id", "entity_name"),
        *("device_id", "device_name", "device_attr", "is_device_attr", "device_entities"),
    }
)
_LIST_MEMBERS: dict[str, Kind] = {
    **dict.fromkeys(("area_entities", "area_devices"), "area"),
    **dict.fromkeys(("floor_areas", "floor_entities"), "floor"),
    **dict.fromkeys(("label_areas", "label_devices", "label_entities"), "label"),
}
_MATCH = frozenset(
    {
        *("startswith", "endswith", "match", "search", "contains", "replace", "removeprefix"),
        *("regex_match", "regex_search", "regex_replace", "regex_findall"),
    }
)
_EQUAL = frozenset({"eq", "==", "equalto", "in"})


def named_by(texts: Iterable[str], kind: Kind, role: Role) -> Iterator[Reference]:
    """Yield the ids in texts that are known to hold that kind of id."""
    for piece, is_written in pieces_of(texts):
        name = piece.lower() if kind in ("entity", "action") else piece
        fits = {"entity": is_id(name), "action": is_id(name), "device": is_registry_id(name) or is_usual_id(name)}
        if fits.get(kind, name.lower() not in ("none", "unknown") and name[0] not in "[{"):
            yield Reference(kind, name, role if is_written or role == "made" else "computed")


def _as_call(node: nodes.Node) -> tuple[str, list[nodes.Node]]:
    """Return a function, filter, test or method by its name, with all that it is given."""
    match node:
        case nodes.Filter(
            node=nodes.Node() as first, name="map" | "select" | "reject", args=[nodes.Const() as name, *rest]
        ):
            return str(name.value), [first, *rest]
        case nodes.Filter(node=nodes.Node() as first, name=called) | nodes.Test(node=first, name=called):
            return called, [first, *node.args]
        case nodes.Call(node=nodes.Name(name=called)):
            return called, [*node.args, *filter(None, [node.dyn_args]), *(each.value for each in node.kwargs)]
        case nodes.Call(node=nodes.Getattr(node=first, attr=called)) if called in _MATCH:
            return called, [first, *node.args]
    return "", []


def _is_states(node: nodes.Node) -> bool:
    return isinstance(node, nodes.Name) and node.name == "states"


class _Reader:
    def __init__(self, values: Values) -> None:
        self._values = values
        # Texts that are spoken for, by the `id` of their nodes.
        self._taken: set[int] = set()

    def read(self, node: nodes.Node) -> Iterator[Reference]:
        yield from self._in_call(*_as_call(node))
        yield from self._in_path(node)
        yield from self._in_comparison(node)
        yield from fragments_in(node, self._values)
        match node:
            case nodes.Import(template=file) | nodes.FromImport(template=file) | nodes.Include(template=file):
                self._taken.add(id(file))
                yield from named_by(self._values.texts(file), "macros", "template")
            case nodes.Concat(nodes=[*starts, _]):
                yield from self._starts(starts)
            case nodes.Add(left=start):
                yield from self._starts([start])
            case nodes.Const(value=str(text)) | nodes.TemplateData(data=text) if id(node) not in self._taken:
                yield from words_in(text)
        for child in node.iter_child_nodes():
            yield from self.read(child)

    def _entities(self, node: nodes.Node) -> Iterator[Reference]:
        return named_by(self._values.texts(node), "entity", "template")

    def _patterns(self, given: Iterable[nodes.Node]) -> Iterator[Reference]:
        for node in given:
            self._taken.add(id(node))
            for text in self._values.texts(node):
                yield from words_in(text.replace("\\.", "."), "pattern")

    def _starts(self, given: Iterable[nodes.Node]) -> Iterator[Reference]:
        """What is followed by more may be only the start of an id."""
        texts = (node for node in given if isinstance(node, nodes.Const))
        return self._patterns(node for node in texts if is_id(str(node.value)))

    def _in_call(self, name: str, given: list[nodes.Node]) -> Iterator[Reference]:
        first = [text for node in given[:1] for text in self._values.texts(node)] if name else []
        if name in _READ:
            for node in given if name in _READ_ALL else given[:1]:
                yield from self._entities(node)
            for node in given[1:2] if name in _READ_ATTRIBUTE else ():
                yield from (Reference("name", each.id, "mention") for each in self._patterns([node]))
        elif name in _DESCRIBE:
            yield from (each for each in named_by(first, "entity", "template") if is_usual_id(each.id))
            if name.startswith(("device", "is_device")):
                yield from (each for each in named_by(first, "device", "template") if is_registry_id(each.id))
        elif name in _LIST_MEMBERS:
            yield from named_by(first, _LIST_MEMBERS[name], "template")
        elif name in _MATCH:
            yield from self._patterns(given[1:2])

    def _in_path(self, node: nodes.Node) -> Iterator[Reference]:
        """`states.light.hall`, with any of its steps in brackets."""
        if not isinstance(node, nodes.Getattr | nodes.Getitem):
            return
        inner = node.node
        if _is_states(inner) and isinstance(node, nodes.Getitem):
            yield from self._entities(node.arg)
        elif isinstance(inner, nodes.Getattr | nodes.Getitem) and _is_states(inner.node):
            if (key := key_of(node)) is not None:
                yield from named_by([f"{key_of(inner)}.{key}"] if key_of(inner) else [], "entity", "template")
            elif isinstance(node, nodes.Getitem) and key_of(inner):
                yield from self._entities(nodes.Concat([nodes.Const(f"{key_of(inner)}."), node.arg]))

    def _in_comparison(self, node: nodes.Node) -> Iterator[Reference]:
        match node:
            case nodes.Compare(expr=left, ops=[nodes.Operand(op="eq" | "in", expr=right)]) if (
                key_of(left) == "entity_id"
            ):
                if isinstance(right, nodes.Const | nodes.List | nodes.Tuple):
                    yield from self._entities(right)
            case nodes.Compare(expr=left, ops=[nodes.Operand(op="in" | "notin", expr=right)]):
                # `entity_id` is a list only among a group's attributes.
                if (
                    isinstance(right, nodes.Getattr)
                    and right.attr == "entity_id"
                    and key_of(right.node) != "attributes"
                ):
                    yield from self._patterns([left])
            case nodes.Filter(
                name="selectattr" | "rejectattr", args=[nodes.Const() as field, nodes.Const() as test, given]
            ):
                if test.value in _MATCH:
                    yield from self._patterns([given])
                elif (node.name, field.value) == ("selectattr", "entity_id") and test.value in _EQUAL:
                    yield from self._entities(given)


def in_template(template: str, outer: Lookup, gives: tuple[Kind, Role] | None = None) -> list[Reference]:
    """Return what a template names. `gives` says what its result is taken for."""
    if (tree := parsed(template)) is None:
        # It never runs, or is in a card's own language.
        return words_in(template)
    values = Values(tree, outer)
    return [*_Reader(values).read(tree), *(named_by(values.texts(tree), *gives) if gives else ())]
