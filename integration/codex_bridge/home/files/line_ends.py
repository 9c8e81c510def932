"""Home Assistant takes a lone carriage return for a line break. The editor works on line feeds, and puts them back."""

import re
from difflib import SequenceMatcher

_LONE_CR = re.compile(r"\r(?!\n)")
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")


def with_line_feeds(text: str) -> str:
    return _LONE_CR.sub("\n", text)


def ended_like(original: str, text: str) -> str:
    """Give the lines of an edited text the ends that they had."""
    if not _LONE_CR.search(original):
        return text
    if "\n" not in original:
        return text.replace("\n", "\r")
    kept, lines = _LINE.findall(original), _LINE.findall(text)
    for old, new, size in SequenceMatcher(None, [*map(with_line_feeds, kept)], lines).get_matching_blocks():
        lines[new : new + size] = kept[old : old + size]
    # A carriage return and a blank line after it must not fuse into one break.
    return mixed if with_line_feeds(mixed := "".join(lines)) == text else text
