"""An item as it is shown and proposed (unindented, with plain line breaks), and as its file holds it."""

import re
import textwrap
from collections import defaultdict
from collections.abc import Callable

import yaml

from ..access import HomeRefusalError
from ..redaction import REDACTED
from .source import BOM, Item

_ID = re.compile(r"""^(?:id|"id"|'id') *:.*\n""", re.MULTILINE)


def _lines(text: str) -> list[str]:
    """Split at line feeds only; `splitlines` knows more breaks than an editor does."""
    return re.findall(r".*\n|.+", text)


def _unindented(item: Item, raw: str) -> list[str]:
    return [re.sub(rf"^ {{0,{item.column}}}", "", line).rstrip("\r\n") + "\n" for line in _lines(raw[len(item.head) :])]


def shown(item: Item, redact: Callable[[str], str]) -> str:
    """Return the item without its secrets, line for line."""
    lines = _unindented(item, item.masked)
    whole = _lines(redact("".join(lines)))
    if len(whole) == len(lines):
        return "".join(whole)
    # A secret of several lines, such as a private key, was masked as one.
    return "".join(line if line in whole else re.sub(r"\S.*", REDACTED, line) for line in map(redact, lines))


def tidied(text: str) -> str:
    """Accept an item as it would be pasted: indented, after `---`, as a list of one, or as JSON."""
    if re.search(r"[\x85\u2028\u2029]", text):
        # YAML would start a new line where the diff shows none.
        raise HomeRefusalError("invalid_yaml", "The text holds an invisible line separator. Use plain line breaks.")
    text = re.sub(r"\r\n?", "\n", text.removeprefix(BOM))
    text = re.sub(r"\A((?:\s*#.*\n)*)\s*---[ \t]*\n", r"\1", text)
    text = re.sub(r"\A((?:\s*#.*\n)*\s*)-(?=\s)", r"\1 ", text)
    lines = _lines(text.rstrip() + "\n")
    first = next((line for line in lines if line.strip() and not line.lstrip().startswith("#")), "")
    margin = len(first) - len(first.lstrip(" "))
    text = re.sub(r"\A\s*\n", "", "".join(re.sub(rf"^ {{0,{margin}}}", "", line) for line in lines))
    if text.startswith("{") and not re.search(r"[*&!]\w", text):
        try:
            return str(yaml.safe_dump(yaml.safe_load(text), sort_keys=False, allow_unicode=True))
        except yaml.YAMLError, RecursionError:
            return text
    return text


def with_id(text: str, item_id: str, *, replace: bool) -> str:
    if _ID.search(text) and not replace:
        return text
    return str(yaml.safe_dump({"id": item_id}, allow_unicode=True)) + _ID.sub("", text)


def unredacted(text: str, item: Item, redact: Callable[[str], str]) -> str:
    """Give each line that was shown redacted its real value again."""
    real: defaultdict[str, list[str]] = defaultdict(list)
    for line, masked in zip(_unindented(item, item.raw), _lines(shown(item, redact)), strict=True):
        real[masked.strip()].append(line.strip())
    lines = _lines(text)
    kept = [line.strip() for line in lines]
    for key in {line for line in kept if REDACTED in line}:
        values, places = real[key], [index for index, line in enumerate(kept) if line == key]
        if len(places) > len(values) or (len(places) < len(values) and len(set(values)) > 1):
            raise HomeRefusalError(
                "redacted_value",
                f"Line {places[0] + 1} holds a redacted value. Keep each such line exactly as it was shown, "
                "or edit this item by hand.",
            )
        for index, value in zip(places, values, strict=False):
            lines[index] = lines[index].replace(key, value)
    return "".join(lines)


def rendered(text: str, head: str, column: int, eol: str, old: Item | None = None) -> str:
    """Indent a proposal. Lines that an old item already had keep their bytes."""
    kept: dict[str, str] = {}
    inline = bool(head) and not head.endswith("\n")
    if old:
        pairs = zip(_unindented(old, old.raw), _lines(old.raw[len(old.head) :]), strict=True)
        kept = dict(list(pairs)[1 if inline else 0 :]) if old.column == column else {}
    lines = [kept.get(line) or textwrap.indent(line[:-1], " " * column) + eol for line in _lines(text)]
    if not inline:
        return head + "".join(lines)
    if text.startswith(("#", "&")):
        return head.rstrip() + eol + "".join(lines)
    return head + "".join(lines).lstrip(" ")
