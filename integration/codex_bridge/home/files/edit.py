"""One item's change, in a form that can be applied and reverted whatever else happens to its file."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, Protocol

from .meaning import meaning_of
from .sections import Item, Place, Role, Section
from .source import Source, read_alone

type Side = Literal["before", "after"]
type Standing = Side | Literal["changed"]
type Found = tuple[Source, Section, Item]

SIDES: tuple[Side, Side] = ("before", "after")


@dataclass(eq=False, slots=True)
class Edit:
    """Stored by the Bridge, so a new field needs a default."""

    kind: str
    file: str
    section: str
    before: str | None
    after: str | None
    label: str
    index: int
    # How many other items of the kind had this label, and how many in the section had either side's meaning.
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
    # What each side may read as. Without any, only its text counts.
    meanings: dict[str, list[str]] = field(default_factory=dict)
    # An automation with no id on either side.
    anonymous: bool = False
    # The values of the anchors that it uses from elsewhere.
    borrowed: dict[str, str] = field(default_factory=dict)
    # For a part of a block of templates: which section of this path, and what the block's entities had in common.
    block: int = 0
    shared: str = ""

    def text(self, side: Side) -> str | None:
        return self.before if side == "before" else self.after

    def matches(self, item: Item, side: Side) -> bool:
        if side not in self.meanings:
            return item.raw == self.text(side)
        return (item.without_random_id[1] if self.anonymous else item.meaning) in self.meanings[side]

    def sections(self, source: Source) -> list[Section]:
        """Return where the item may be: one section, or the like section of every block of templates."""
        return source.sections_at.get((self.section, self.kind), [])

    def found(self, source: Source, side: Side) -> list[Place]:
        if self.text(side) is None:
            return []
        if side in self.meanings:
            index = source.places_by_meaning(self.section, self.kind, anonymous=self.anonymous)
            return [place for meaning in dict.fromkeys(self.meanings[side]) for place in index.get(meaning, ())]
        return [place for place in source.places(self.section, self.kind) if self.matches(place.item, side)]

    def count_namesakes(self, sources: list[Source], part: str) -> int:
        return sum(
            (item.without_random_id[0] if self.anonymous else item.label) == self.label
            for source in sources
            for section in (*source.sections, *source.inner)
            if (section.role.what, section.role.part) == (self.kind, part)
            for item in section.items
        )

    def home(self, source: Source) -> Section | None:
        """Return the section into which the item comes. A template entity needs its own block, or one as good."""
        sections = self.sections(source)
        if not self.shared:
            return next(iter(sections), None)
        known = {*self.above, *self.below}
        ranked = [
            (
                known.isdisjoint(landmarks(each.items)),
                meaning_of(each.role.shared) != self.shared,
                abs(at - self.block),
                at,
            )
            for at, each in enumerate(sections)
        ]
        best = min((rank for rank in ranked if not all(rank[:2])), default=None)
        return sections[best[-1]] if best else None


def opposite(side: Side) -> Side:
    return "after" if side == "before" else "before"


def is_anonymous(*items: Item | None) -> bool:
    return all(item.role.what == "automation" and item.id is None for item in items if item)


def with_meanings(edit: Edit, role: Role) -> Edit:
    """Work out what an edit from release 0.1.0 means, unless it may have twins, which it counted by text."""
    if edit.meanings or edit.namesakes:
        return edit
    items = {side: read_alone(text, role) for side in SIDES if (text := edit.text(side))}
    meanings: dict[str, list[str]] = {side: [item.meaning] for side, item in items.items() if item}
    return replace(edit, meanings=meanings, anonymous=all(items.values()) and is_anonymous(*items.values()))


def items_of(sources: list[Source], kind: str) -> list[Found]:
    """Return a kind's items as they are listed. A block of several template entities comes in its parts."""
    found: list[Found] = []
    for source, section, item in blocks_of(sources, kind):
        if len(item.entities) > 1:
            parts = [(source, inner, part) for inner in item.inner for part in inner.items]
            found += [each for each in parts if [*each[2].config] != ["unique_id"]]
        else:
            found.append((source, section, item))
    return found


def blocks_of(sources: list[Source], kind: str) -> list[Found]:
    """Return a kind's items with each block of templates whole."""
    return [
        (source, section, item)
        for source in sources
        for section in source.sections
        if section.role.what == kind
        for item in section.items
    ]


class _Labelled(Protocol):
    @property
    def raw(self) -> str: ...
    @property
    def label(self) -> str: ...


def landmarks(items: Sequence[_Labelled]) -> list[str]:
    """Return what to know each item by. A label outlasts an edit, but may not be unique."""
    labels = Counter(item.label for item in items)
    return [
        item.label if labels[item.label] == 1 else hashlib.sha256(item.raw.encode()).hexdigest()[:12] for item in items
    ]


def state_of(sources: list[Source], source: Source, edit: Edit, expected: Side) -> Standing:
    """Say which side the item is on. Where it could be either, its text decides, and then `expected`."""
    present = [
        (not any(place.item.raw == edit.text(side) for place in places), side != expected, side)
        for side in SIDES
        if len(places := edit.found(source, side)) > edit.twins.get(side, 0)
    ]
    if present:
        return min(present)[-1]
    absent = next((side for side in SIDES if edit.text(side) is None), None)
    if absent and (home := edit.home(source)) and edit.count_namesakes(sources, home.role.part) <= edit.namesakes:
        return absent
    return "changed"
