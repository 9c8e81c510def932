"""Fits an edit's text to a file that was reformatted since, and keeps what others have written in the item."""

import re
from difflib import SequenceMatcher

import yaml

from .edit import Edit, Side, opposite
from .meaning import on_one_line
from .sections import Item, indent_of
from .source import Source, read_alone
from .text import lines_in, with_id

_COMMENT = re.compile(r"(?:^|(?<=\s))#.*\S", re.MULTILINE)
# The anchors that Home Assistant's editor makes up, wherever two items have come to share a value.
_MADE_UP = re.compile(r"&id\d+")


def aligned(raw: str, neighbour: str, eol: str) -> str:
    """Give an item the margin of its neighbour, and the file's line ends if it has only others."""
    if shift := indent_of(neighbour) - indent_of(raw):
        raw = "".join(
            " " * max(indent_of(line) + shift, 0) + line.lstrip(" ") if line.strip() else line for line in lines_in(raw)
        )
    ends = set(re.findall(r"\r?\n", raw))
    return raw if ends & {eol, *re.findall(r"\r?\n", neighbour)} else re.sub(r"\r?\n", eol, raw)


def refitted(item: Item, edit: Edit, to: Side, eol: str) -> str:
    """Return what replaces an item that means what the edit expects, but may be written in another way."""
    old, new = edit.text(opposite(to)) or "", edit.text(to) or ""
    if item.raw == old:
        return new
    old, new = aligned(old, item.raw, eol), aligned(new, item.raw, eol)
    # An edit of comments alone cannot be told from one that is in place already, and would be merged in twice.
    if not edit.matches(item, to) and (merged := _merged(old, new, item.raw)):
        result = read_alone(merged, item.role)
        if result and result.raw == merged and edit.matches(result, to):
            return merged
    if edit.anonymous and item.id:
        if braced := re.match(r"[\s-]*(?=\{)", new):
            new = braced[0] + with_id(new[braced.end() :], item.id, replace=False)
        else:
            new = _with_first_line(new, with_id("", item.id, replace=True).replace("\n", eol))
    margin = " " * (item.column + (indent_of(item.raw) == item.column))
    return new + "".join(f"{margin}{comment}{eol}" for comment in _new_comments(item, old + new) if item.head)


def _merged(old: str, new: str, current: str) -> str | None:
    """Make the edit's changes in the current lines, if nobody else has touched the same ones."""
    base, ours, theirs = lines_in(old), lines_in(new), lines_in(current)
    same = SequenceMatcher(None, base, theirs, autojunk=False).get_matching_blocks()
    for tag, start, end, left, right in reversed(SequenceMatcher(None, base, ours, autojunk=False).get_opcodes()):
        if tag != "equal":
            shift = next((at - low for low, at, size in same if size and low <= start and end <= low + size), None)
            if shift is None:
                return None
            theirs[start + shift : end + shift] = ours[left:right]
    return "".join(theirs)


def _with_first_line(raw: str, line: str) -> str:
    """Put a key in front of the first one. Anchors and comments before that keep their place."""
    first = re.search(r"^[ -]*(?=[\w\"'<])", raw, re.MULTILINE)
    return raw[: first.end()] + line + " " * len(first[0]) + raw[first.end() :] if first else raw


def _new_comments(item: Item, known: str) -> list[str]:
    def is_comment(found: re.Match[str]) -> bool:
        without = read_alone(item.raw[: found.start()] + item.raw[found.end() :], item.role)
        return without is not None and without.meaning == item.meaning

    return [found[0] for found in _COMMENT.finditer(item.raw) if found[0] not in known and is_comment(found)]


def self_contained(raw: str, edit: Edit, source: Source, coming: str) -> str:
    """Write out each alias whose anchor has gone or changed, unless that anchor is `coming` too."""

    def is_lost(name: str) -> bool:
        if name not in edit.borrowed or re.search(rf"&{re.escape(name)}\s", coming):
            return False
        anchor = source.anchors.get(name)
        return anchor is None or anchor.guarded or on_one_line(anchor.value) != edit.borrowed[name]

    tokens = yaml.scan(raw, yaml.CSafeLoader) if edit.borrowed else ()
    for token in reversed([token for token in tokens if isinstance(token, yaml.AliasToken) and is_lost(token.value)]):
        raw = raw[: token.start_mark.index] + edit.borrowed[token.value] + raw[token.end_mark.index :]
    return raw


def unshared(source: Source, items: list[Item]) -> Source:
    """Write out other items' aliases to the anchors that the editor has put into these."""
    text, lenders = source.text, [item for item in items if _MADE_UP.search(item.raw)]
    for reach in reversed(source.reaches):
        if any(item.start <= reach.source < item.end <= reach.at for item in lenders):
            alias = f"*{reach.anchor}"
            text = text[: reach.at] + on_one_line(source.anchors[reach.anchor].value) + text[reach.at + len(alias) :]
    return source if text == source.text else source.rewritten(text)
