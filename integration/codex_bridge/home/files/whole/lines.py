"""A file as lines that keep their own ends, and where two such lists differ."""

import re
from bisect import bisect_left
from collections.abc import Callable
from difflib import SequenceMatcher
from typing import NamedTuple

_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")


class Hunk(NamedTuple):
    """The old lines from `start` to `end` became the new ones from `first` to `last`."""

    start: int
    end: int
    first: int
    last: int


def lines_of(content: str) -> list[str]:
    return _LINE.findall(content)


def bare(line: str) -> str:
    return line.rstrip("\r\n")


def joined(lines: list[str]) -> str:
    """Return the lines with a line feed after each."""
    return "".join(f"{bare(line)}\n" for line in lines)


def lines_under(text: str) -> Callable[[int, int], range]:
    """Return what tells the lines on which a stretch of this text has more than blanks."""
    breaks = [found.start() for found in re.finditer("\n", text)]

    def under(start: int, end: int) -> range:
        last = start + max(len(text[start:end].rstrip()) - 1, 0)
        return range(bisect_left(breaks, start), min(bisect_left(breaks, last) + 1, len(breaks)))

    return under


def hunks(old: list[str], new: list[str]) -> list[Hunk]:
    # Most edits leave both ends of a file alone, and comparing those would be most of the work.
    shorter = min(len(old), len(new))
    head = next((at for at in range(shorter) if old[at] != new[at]), shorter)
    tail = next((at for at in range(shorter - head) if old[-1 - at] != new[-1 - at]), shorter - head)
    matcher = SequenceMatcher(None, old[head : len(old) - tail], new[head : len(new) - tail])
    found = [Hunk(*(head + edge for edge in op[1:])) for op in matcher.get_opcodes() if op[0] != "equal"]
    for at, hunk in enumerate(found):
        found[at] = _lowest(hunk, old, new, found[at + 1].start if at + 1 < len(found) else len(old))
    return found


def _lowest(hunk: Hunk, old: list[str], new: list[str], limit: int) -> Hunk:
    """An item that ends as its neighbour does could be added or removed in several places. Take the last."""
    start, end, first, last = hunk
    while (start == end or first == last) and end < limit and old[start] == new[first]:
        start, end, first, last = start + 1, end + 1, first + 1, last + 1
    return Hunk(start, end, first, last)
