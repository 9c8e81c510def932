"""One section while a batch is at work on it: its items and the gaps between them, with nothing parsed."""

from collections.abc import Iterator
from dataclasses import dataclass

from .edit import Edit, landmarks
from .sections import Item, Section
from .source import Source


@dataclass(eq=False, slots=True)
class Entry:
    raw: str
    label: str
    # The item that it still is, or the edit that wrote it.
    origin: Item | Edit


class Layout:
    def __init__(self, source: Source, section: Section) -> None:
        self.section = section
        self.entries = [Entry(item.raw, item.label, item) for item in section.items]
        # Whether the file's last line break came with a line that has moved.
        self.drops_last_break = False
        self._ends_file = section.end >= len(source.text)
        self._key_line = source.text[section.origin : section.start]
        self._gaps = [source.text[start:end] for start, end in section.gaps()]
        self._placeholder = section.placeholder and (
            section.placeholder[0] - section.origin,
            section.placeholder[1] - section.origin,
        )

    def pieces(self) -> Iterator[str | Entry]:
        """Yield what takes the place of the section, from its origin."""
        yield self._key_line + self._gaps[0]
        for pair in zip(self.entries, self._gaps[1:], strict=True):
            yield from pair

    def replace(self, item: Item, raw: str, edit: Edit) -> None:
        index = self._index_of(item, edit)
        self.entries[index] = Entry(raw, item.label, edit)

    def remove(self, item: Item, edit: Edit) -> None:
        index = self._index_of(item, edit)
        del self.entries[index]
        above = self._gaps.pop(index)
        if f"\n{above}".endswith(f"\n{edit.spacer}"):
            above = above.removesuffix(edit.spacer)
        self._gaps[index] = above + self._gaps[index]
        whole = self._key_line + self._gaps[0]
        if not self.entries and edit.placeholder and whole.startswith(edit.lead_in):
            at = len(edit.lead_in)
            self._placeholder = (at, at + len(edit.placeholder))
            self._splice(at, at, edit.placeholder)

    def add(self, raw: str, edit: Edit) -> None:
        index = len(self.entries)
        self._insert(index, 0 if index or self.section.path else len(self._gaps[0]), raw, edit)

    def restore(self, raw: str, edit: Edit) -> None:
        marks = landmarks(self.entries)
        places = {mark: index for index, mark in reversed([*enumerate(marks)])}
        low = next((places[known] + 1 for known in edit.above if known in places), 0)
        high = next((marks.index(known, low) for known in edit.below if known in marks[low:]), len(marks))
        # No edit of an item moves a comment, so the count of their characters still holds after other edits.
        ranked: list[tuple[int, int, int, int]] = []
        passed = 0
        for index, gap in enumerate(self._gaps):
            into = min(max(edit.gap - passed, 0), len(gap))
            if low <= index <= high:
                ranked.append((abs(passed + into - edit.gap), abs(index - edit.index), index, into))
            passed += len(gap)
        _, _, index, into = min(ranked)
        self._insert(index, self._gaps[index].rfind("\n", 0, into) + 1, raw, edit)

    def _index_of(self, item: Item, edit: Edit) -> int:
        index = next(index for index, entry in enumerate(self.entries) if entry.origin is item)
        self._note_end(index, edit)
        return index

    def _note_end(self, index: int, edit: Edit) -> None:
        is_last = index == len(self.entries) - 1 and not self._gaps[-1]
        self.drops_last_break |= edit.unterminated and self._ends_file and is_last

    def _insert(self, index: int, offset: int, raw: str, edit: Edit) -> None:
        if self._placeholder:
            left, right = self._placeholder
            whole = self._key_line + self._gaps[0]
            start = left if whole.endswith("\n", 0, right) else whole.index("\n", right) + 1 - (right - left)
            self._splice(left, right, "")
            offset, self._placeholder = start - len(self._key_line), None
        gap = self._gaps[index]
        self._gaps[index : index + 1] = gap[:offset] + edit.spacer, gap[offset:]
        self.entries.insert(index, Entry(raw, edit.label, edit))
        self._note_end(index, edit)

    def _splice(self, left: int, right: int, text: str) -> None:
        """Alter a section that has no items."""
        whole = self._key_line + self._gaps[0]
        cut = len(self._key_line) + (len(text) - (right - left) if left < len(self._key_line) else 0)
        whole = whole[:left] + text + whole[right:]
        self._key_line, self._gaps[0] = whole[:cut], whole[cut:]
