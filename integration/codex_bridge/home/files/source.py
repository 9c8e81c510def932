"""Where one file holds items, and which files it includes."""

import hashlib
import hmac
import re
from bisect import bisect_left
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

from ..redaction import REDACTED
from .tree import Node, Tagged, Tree

LISTED_KINDS = ("automation", "scene", "template")
NAMED_KINDS = (
    "script",
    *(f"input_{name}" for name in ("boolean", "button", "datetime", "number", "select", "text")),
    "counter",
    "timer",
    "schedule",
)
KINDS = (*LISTED_KINDS, *NAMED_KINDS)
BOM = "\ufeff"

_DASH = re.compile(r"^ *-(?=\s)", re.MULTILINE)
_COMMENTS = re.compile(r"(?:[ \t]*(?:#.*)?\r?\n)*")


@dataclass(frozen=True, slots=True)
class Role:
    """What Home Assistant takes a value for."""

    # A kind, or `root` (the configuration or one package), `core` or `packages`.
    what: str
    # `merged` ignores anything but a list; `one` is one item or nothing; `required` is exactly one.
    form: Literal["any", "merged", "one", "required"] = "any"
    name: str | None = None


@dataclass(slots=True)
class Item:
    """Whole lines of a file. `raw` starts with `head`: a dash or a key, and what else is on a line of its own."""

    start: int
    end: int
    raw: str
    masked: str
    head: str
    column: int
    value: Any
    name: str | None
    line: int
    reaches: list[str]
    size: int

    @property
    def hash(self) -> str:
        return hashlib.sha256(self.raw.encode()).hexdigest()[:12]

    def fingerprint(self, key: bytes) -> str:
        """Return a hash that may cross the link. From a plain one, a short secret could be guessed."""
        return hmac.new(key, self.raw.encode(), "sha256").hexdigest()[:12]

    @property
    def id(self) -> str | None:
        if self.name is not None:
            return self.name
        found = self.value.get("id") if isinstance(self.value, dict) else None
        return None if found is None else str(found)

    @property
    def label(self) -> str:
        """What it is still known by after someone has edited it."""
        return f"id {self.id}" if self.id is not None else f"name {_first_name(self.value)}"


@dataclass(slots=True)
class Section:
    """The value of one key such as `automation:`, or a whole included file. Between its items are only comments."""

    path: str
    role: Role
    # Just after the key, then the first and last line break of its lines.
    origin: int
    start: int
    end: int
    indent: int
    items: list[Item] = field(default_factory=list)
    growable: bool = True
    editable: bool = True
    # The `[]` or `{}` of a section without items.
    placeholder: tuple[int, int] | None = None


class Source:
    """A file's text, given a final line break and relieved of its byte order mark."""

    def __init__(self, file: str, content: str, role: Role) -> None:
        self.file, self.content, self.role = file, content, role
        self.bom = BOM if content.startswith(BOM) else ""
        text = content.removeprefix(BOM)
        self.eol = "\r\n" if text.count("\r\n") * 2 > text.count("\n") else "\n"
        self.unterminated = bool(text) and not text.endswith("\n")
        self.text = text + self.eol if self.unterminated else text
        self.sections: list[Section] = []
        self.includes: list[tuple[Tagged, Role]] = []
        self._breaks = [found.start() for found in re.finditer("\n", self.text)]
        tree = Tree(self.text)
        self._reaches, self._secrets = tree.reaches, tree.secrets
        # Every value that is not in an item.
        self.rest = self._visit(tree.root or Node(0, 0), role, "", tree.start, -2)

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
            self.includes.append((node.value, role))
            return node.value
        if role.what in KINDS:
            self._section(node, role, path, origin, outer + 2)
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

    def _section(self, node: Node, role: Role, path: str, origin: int, indent: int) -> None:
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
            section.items.append(self._item(first, first, node, role.name, node.block))
        elif node.value is not None:
            return
        last = max(start, self._line_end(node.end) if node.value is not None else 0, *(i.end for i in section.items))
        section.end = comments.end() if (comments := _COMMENTS.match(self.text, last)) else last
        self.sections.append(section)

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
            section.indent = _indent(self.text[start:mark])
            if isinstance(value.value, Tagged):
                self.includes.append((value.value, Role(section.role.what, "required", name)))
            elif name != "<<" and (isinstance(value.value, dict) or (key and value.start == value.end)):
                # A helper may be no more than its key.
                value.value = value.value or {}
                section.items.append(self._item(start, mark, value, name, node.block))

    def _item(self, start: int, mark: int, node: Node, name: str | None, whole_lines: bool) -> Item:
        content = node.children[0].start if node.block and node.children else node.start
        end = self._line_end(node.end) if whole_lines else node.end
        depth = _indent(self.text[start:content] + "x")
        # Comments that are indented into it, such as a step that was switched off, are part of it.
        following = _COMMENTS.match(self.text, end) if whole_lines else None
        position = end
        for line in re.findall(r".*\n", following[0] if following else ""):
            position += len(line)
            if line.strip():
                if _indent(line) <= depth:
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
        reaches = [reach.written for reach in self._reaches if start <= reach.at < end and reach.source < start]
        column = content - self.line_start(content)
        return Item(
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
        )


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip(" "))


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


def _first_name(value: Any) -> str | None:
    """Return an item's alias or name, or that of the first entity in a block of templates."""
    if isinstance(value, dict):
        if name := value.get("unique_id") or value.get("alias") or value.get("name"):
            return str(name)
        value = list(value.values())
    return next(filter(None, map(_first_name, value)), None) if isinstance(value, list) else None
