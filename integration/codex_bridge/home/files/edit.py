"""One item's change, in a form that can be applied and reverted whatever else happens to its file."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Literal

from ..access import HomeRefusalError
from .source import Item, Section, Source
from .tree import UnreadableError

type Side = Literal["before", "after"]
type Found = tuple[Source, Section, Item]

NEIGHBOURS = 50


@dataclass(slots=True)
class Edit:
    kind: str
    file: str
    section: str
    before: str | None
    after: str | None
    label: str
    index: int
    # How many other items of the kind had this label, and how many in the section had either text.
    namesakes: int = 0
    twins: dict[str, int] = field(default_factory=dict)
    # Where a deleted item stood: among which neighbours, nearest first, and after how many characters of comments.
    above: list[str] = field(default_factory=list)
    below: list[str] = field(default_factory=list)
    gap: int = 0
    # A blank line that comes and goes with a new item.
    spacer: str = ""
    # The `[]` that a first item displaces, and what stood between the key and it.
    placeholder: str = ""
    lead_in: str = ""
    unterminated: bool = False

    def text(self, side: Side) -> str | None:
        return self.before if side == "before" else self.after


def items_of(sources: list[Source], kind: str) -> list[Found]:
    return [
        (source, section, item)
        for source in sources
        for section in source.sections
        if section.role.what == kind
        for item in section.items
    ]


def section_of(sources: list[Source], edit: Edit) -> tuple[Source, Section] | None:
    sections = ((source, section) for source in sources if source.file == edit.file for section in source.sections)
    return next((found for found in sections if (found[1].path, found[1].role.what) == (edit.section, edit.kind)), None)


def gaps(section: Section) -> list[tuple[int, int]]:
    """Return the stretches before, between and after the items."""
    edges = [section.start, *(edge for item in section.items for edge in (item.start, item.end)), section.end]
    return list(zip(edges[::2], edges[1::2], strict=True))


def landmarks(section: Section) -> list[str]:
    """Return what to know each item by. A label outlasts an edit, but may not be unique."""
    labels = Counter(item.label for item in section.items)
    return [item.label if labels[item.label] == 1 else item.hash for item in section.items]


def state_of(sources: list[Source], edit: Edit) -> Side | Literal["changed"]:
    if (found := section_of(sources, edit)) is None:
        return "changed"
    raws = [item.raw for item in found[1].items]
    sides: tuple[Side, Side] = ("after", "before")
    for side in sides:
        if (text := edit.text(side)) is not None and raws.count(text) > edit.twins.get(side, 0):
            return side
    if sum(item.label == edit.label for _, _, item in items_of(sources, edit.kind)) <= edit.namesakes:
        return next((side for side in sides if edit.text(side) is None), "changed")
    return "changed"


def moved(source: Source, section: Section, edit: Edit, to: Side) -> tuple[Source, Item | None]:
    """Return the file with the item in its other state, and that item. Refuses if anything else would differ."""
    old, new = edit.text("after" if to == "before" else "before"), edit.text(to)
    text = source.text
    if old is not None:
        matches = (index for index, item in enumerate(section.items) if item.raw == old)
        index = min(matches, key=lambda index: abs(index - edit.index))
        start, end = section.items[index].start, section.items[index].end
        if new is None and edit.spacer and text.endswith("\n" + edit.spacer, 0, start):
            start -= len(edit.spacer)
    else:
        if to == "after":
            index = len(section.items)
            start = section.items[-1].end if index else section.start if section.path else section.end
        else:
            index, start = _former_place(source, section, edit)
        if section.placeholder:
            left, right = section.placeholder
            text = text[:left] + text[right:]
            start = left if source.text.endswith("\n", 0, right) else text.index("\n", left) + 1
        end = start

    text = text[:start] + (edit.spacer + new if new and old is None else new or "") + text[end:]
    if new is None and len(section.items) == 1 and edit.placeholder and text.startswith(edit.lead_in, section.origin):
        at = section.origin + len(edit.lead_in)
        text = text[:at] + edit.placeholder + text[at:]
    # A blank last line stays, or the text would seem to have had a final line break.
    was_last = edit.unterminated and end >= len(source.text)
    if (source.unterminated or was_last) and text.endswith(source.eol):
        shorter = text.removesuffix(source.eol)
        text = text if shorter.endswith("\n") or not shorter else shorter
    try:
        result = Source(source.file, source.bom + text, source.role)
    except UnreadableError as error:
        line = error.line - source.line_at(start) + 1 - (edit.spacer != "")
        if new is None or not 0 < line <= new.count("\n") + 1:
            raise _spills(source, f"{error}") from None
        raise HomeRefusalError("invalid_yaml", f"That is not valid YAML: {error.problem}, near line {line}.") from None
    return result, _only_change(source, section, result, index, old is not None, new)


def _former_place(source: Source, section: Section, edit: Edit) -> tuple[int, int]:
    marks = landmarks(section)
    low = next((marks.index(known) + 1 for known in edit.above if known in marks), 0)
    high = next((marks.index(known, low) for known in edit.below if known in marks[low:]), len(marks))
    # No edit of an item moves a comment, so the count of their characters still holds after other edits.
    places: list[tuple[int, int, int, int]] = []
    passed = 0
    for index, (start, end) in enumerate(gaps(section)):
        into = min(max(edit.gap - passed, 0), end - start)
        if low <= index <= high:
            places.append((abs(passed + into - edit.gap), abs(index - edit.index), index, start + into))
        passed += end - start
    _, _, index, offset = min(places)
    return index, source.line_start(offset)


def _only_change(old: Source, section: Section, new: Source, index: int, removed: bool, raw: str | None) -> Item | None:
    """Compare what Home Assistant would read from the two files."""
    paths = [known.path for known in old.sections]
    if paths != [known.path for known in new.sections] or (old.rest, old.includes) != (new.rest, new.includes):
        raise _spills(old, "another setting would change")
    at = paths.index(section.path)
    first = sum(len(known.items) for known in old.sections[:at]) + index
    before, after = list(old.items), list(new.items)
    if removed:
        del before[first]
    item = None
    if raw is not None:
        if index >= len(new.sections[at].items) or after[first].raw != raw:
            raise HomeRefusalError("not_one_item", "The text must be exactly one item, written as keys and values.")
        item = after.pop(first)
    if [(other.name, other.value) for other in before] != [(other.name, other.value) for other in after]:
        raise _spills(old, "another item would change")
    return item


def _spills(source: Source, reason: str) -> HomeRefusalError:
    return HomeRefusalError(
        "alters_other_keys",
        f"This would affect more of {source.file} than the one item ({reason}). "
        "If other parts use an anchor in it, keep that anchor as it is.",
    )
