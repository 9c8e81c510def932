"""Where one file holds items, and which files it includes."""

import re
from bisect import bisect_left
from dataclasses import replace
from functools import cached_property
from itertools import groupby
from typing import Any

from ..redaction import REDACTED
from .line_ends import ended_like, with_line_feeds
from .sections import DOMAINS, KINDS, LISTED_KINDS, SHARED, Item, Place, Role, Section, indent_of
from .tree import Node, Reach, Tagged, Tree, UnreadableError

BOM = "\ufeff"

_DASH = re.compile(r"^ *-(?=\s)", re.MULTILINE)
_COMMENTS = re.compile(r"(?:[ \t]*(?:#.*)?\r?\n)*")


class Source:
    """A file's text, given line feeds and a final line break, and relieved of its byte order mark."""

    def __init__(self, file: str, content: str, role: Role) -> None:
        self.file, self.content, self.role = file, content, role
        self.bom = BOM if content.startswith(BOM) else ""
        text = with_line_feeds(content.removeprefix(BOM))
        self.eol = "\r\n" if text.count("\r\n") * 2 > text.count("\n") else "\n"
        self.unterminated = bool(text) and not text.endswith("\n")
        self.text = text + self.eol if self.unterminated else text
        self.sections: list[Section] = []
        self.includes: list[tuple[Tagged, Role]] = []
        # The same within blocks of templates.
        self.inner: list[Section] = []
        self.inner_includes: list[tuple[Tagged, Role]] = []
        self._by_meaning: dict[tuple[str, str, bool], dict[str, list[Place]]] = {}
        self._breaks = [found.start() for found in re.finditer("\n", self.text)]
        tree = Tree(self.text)
        self.reaches = sorted(tree.reaches, key=lambda reach: reach.at)
        self.anchors, self._secrets = tree.anchors, tree.secrets
        # Every value that is not in an item.
        self.rest = self._visit(tree.root or Node(0, 0), role, "", tree.start, -2)

    def rewritten(self, text: str, *, unterminated: bool = False) -> Source:
        """Return the file with another text, saved in the same way."""
        shorter = text.removesuffix(self.eol)
        # A blank last line stays, or the text would seem to have had a final line break.
        if (self.unterminated or unterminated) and shorter and not shorter.endswith("\n"):
            text = shorter
        return Source(self.file, ended_like(self.content, self.bom + text), self.role)

    def reaches_from(self, start: int, end: int) -> list[Reach]:
        """Return the ways in which a stretch takes in values from outside it."""
        first, last = (bisect_left(self.reaches, edge, key=lambda reach: reach.at) for edge in (start, end))
        return [reach for reach in self.reaches[first:last] if reach.source < start]

    @cached_property
    def sections_at(self) -> dict[tuple[str, str], list[Section]]:
        """The sections by path and kind."""
        found: dict[tuple[str, str], list[Section]] = {}
        for section in (*self.sections, *self.inner):
            found.setdefault((section.path, section.role.what), []).append(section)
        return found

    def places(self, path: str, kind: str) -> list[Place]:
        return [
            Place(item, section, block, position)
            for block, section in enumerate(self.sections_at.get((path, kind), ()))
            for position, item in enumerate(section.items)
        ]

    def places_by_meaning(self, path: str, kind: str, *, anonymous: bool) -> dict[str, list[Place]]:
        if (index := self._by_meaning.get((path, kind, anonymous))) is None:
            index = self._by_meaning[path, kind, anonymous] = {}
            for place in self.places(path, kind):
                index.setdefault(place.item.without_random_id[1] if anonymous else place.item.meaning, []).append(place)
        return index

    def line_at(self, offset: int) -> int:
        return bisect_left(self._breaks, offset) + 1

    def line_start(self, offset: int) -> int:
        return self.text.rfind("\n", 0, offset) + 1

    @cached_property
    def items(self) -> list[Item]:
        return [item for section in self.sections for item in section.items]

    def _line_end(self, offset: int) -> int:
        """Return the end of the last line before `offset` that is not blank."""
        while offset and self.text[offset - 1] in " \t\r\n":
            offset -= 1
        return self.text.find("\n", offset) + 1 if offset else 0

    def _visit(self, node: Node, role: Role, path: str, origin: int, outer: int) -> Any:
        if isinstance(node.value, Tagged):
            self._include(node.value, role)
            return node.value
        if role.what in KINDS:
            self.sections += self._section(node, role, path, origin, outer + 2)
            return None
        if not node.pairs():
            return node.value
        rest = dict(node.value)
        # Of two equal keys, Home Assistant takes the last.
        for name, (key, value) in {str(key.value): (key, value) for key, value in node.pairs()}.items():
            if inner := _role_under(role, name):
                known = len(self.sections)
                column = key.start - self.line_start(key.start)
                rest[key.value] = self._visit(value, inner, f"{path}/{name}", key.end, column)
                for section in self.sections[known:]:
                    section.editable &= node.block
        return rest

    def _section(self, node: Node, role: Role, path: str, origin: int, indent: int) -> list[Section]:
        start = self._line_end(origin)
        section = Section(path, role, origin, start, start, indent, growable=role.form in ("any", "merged"))
        many = isinstance(node.value, list if role.what in LISTED_KINDS else dict) and section.growable
        if node.children == []:
            alone = not self.text[self.line_start(node.start) : node.start].strip()
            left = self.line_start(node.start) if alone else len(self.text[: node.start].rstrip(" "))
            bare = alone and not self.text[node.end : self._line_end(node.end)].strip()
            section.placeholder = (left, self._line_end(node.end) if bare else node.end)
        elif many and node.children:
            section.editable = node.block
            self._entries(section, node)
        elif node.pairs() and role.form != "merged":
            section.growable, section.editable = False, node.block
            first = self.line_start(node.pairs()[0][0].start) if node.block else node.start
            section.items.append(self._item(section, first, first, node, role.name))
        elif node.value is not None:
            return []
        last = max(start, self._line_end(node.end) if node.value is not None else 0, *(i.end for i in section.items))
        section.end = comments.end() if (comments := _COMMENTS.match(self.text, last)) else last
        return [section]

    def _entries(self, section: Section, node: Node) -> None:
        entries: list[tuple[Node | None, Node]] = [*node.pairs()] or [(None, child) for child in node.children or []]
        position = section.start
        for key, value in entries:
            name = str(key.value) if key else None
            if not node.block:
                start = mark = value.start
            elif key:
                start, mark = self.line_start(key.start), self.text.index(":", key.end) + 1
            elif dash := _DASH.search(self.text, position):
                start, mark = dash.span()
            else:
                continue
            position = self._line_end(max(mark, value.end))
            section.indent = indent_of(self.text[start:mark])
            if isinstance(value.value, Tagged):
                self._include(value.value, replace(section.role, form="required", name=name))
            elif name != "<<" and (isinstance(value.value, dict) or (key and value.start == value.end)):
                # A helper may be no more than its key.
                value.value = value.value or {}
                section.items.append(self._item(section, start, mark, value, name))

    def _include(self, tag: Tagged, role: Role) -> None:
        (self.inner_includes if role.part else self.includes).append((tag, role))

    def _parts(self, path: str, node: Node) -> list[Section]:
        """Divide a block of templates: a section for each domain, and one for each run of other keys."""
        pairs = node.pairs()
        if not node.block or [key.value for key, _ in pairs] != list(node.value):
            return []
        parts: list[Section] = []
        is_whole = True
        for domain, group in groupby(pairs, lambda pair: pair[0].value if pair[0].value in DOMAINS else None):
            run = list(group)
            key, value = run[0][0], run[-1][1]
            start = self.line_start(key.start)
            if domain is None:
                role = Role("template", "required", part=SHARED, block=node.value)
                section = Section(f"{path}#", role, start, start, start, 0, growable=False)
                children = [child for pair in run for child in pair]
                own = Node(key.start, value.end, {name.value: inner.value for name, inner in run}, children, block=True)
                own.size = sum(child.size for child in children)
                mark = key.start if self.text[start : key.start].strip() else start
                section.items.append(self._item(section, start, mark, own, None))
                section.end = section.items[0].end
                parts.append(section)
                continue
            role = Role("template", part=domain, block=node.value)
            if isinstance(value.value, Tagged):
                self._include(value.value, role)
                continue
            found = self._section(value, role, f"{path}#{domain}", key.end, key.start - start + 2)
            is_whole &= any(section.editable for section in found)
            parts += found
        # What is in brackets, or an alias, can only be edited with its block.
        return parts if is_whole else []

    def _item(self, section: Section, start: int, mark: int, node: Node, name: str | None) -> Item:
        whole_lines = section.editable
        content = node.children[0].start if node.block and node.children else node.start
        end = self._line_end(node.end) if whole_lines else node.end
        depth = indent_of(self.text[start:content] + "x")
        # Comments that are indented into it, such as a step that was switched off, are part of it.
        following = _COMMENTS.match(self.text, end) if whole_lines else None
        position = end
        for line in re.findall(r".*\n", following[0] if following else ""):
            position += len(line)
            if line.strip():
                if indent_of(line) <= depth:
                    break
                end = position

        body = start
        if mark != start:
            body = content if self.line_start(content) == start else self._line_end(mark)
        masked = raw = self.text[start:end]
        for left, right in reversed(
            self._secrets[bisect_left(self._secrets, (start, 0)) : bisect_left(self._secrets, (end, 0))]
        ):
            hidden = re.sub(r"\S[^\r\n]*", REDACTED, self.text[left:right])
            masked = masked[: left - start] + hidden + masked[right - start :]
        reaches = [reach.written for reach in self.reaches_from(start, end)]
        is_block = section.role.what == "template" and not section.role.part and whole_lines
        inner = self._parts(section.path, node) if is_block else []
        self.inner += inner
        column = content - self.line_start(content)
        return Item(
            section.role,
            start,
            end,
            raw,
            masked,
            self.text[start:body],
            column,
            node.value,
            name,
            self.line_at(start),
            reaches,
            node.size,
            inner,
        )


def read_alone(raw: str, role: Role) -> Item | None:
    """Return the item that a text is, unless it needs the rest of its file."""
    try:
        items = Source("", raw, role).items
    except UnreadableError:
        return None
    return items[0] if len(items) == 1 else None


def _role_under(role: Role, key: str) -> Role | None:
    if role.what == "packages":
        return Role("root")
    if role.what == "core":
        return Role("packages") if key == "packages" else None
    if key == "homeassistant":
        return Role("core")
    # `automation kitchen:` is as good as `automation:`.
    domain = key.partition(" ")[0]
    return Role(domain) if domain in KINDS else None
