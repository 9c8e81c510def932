"""Turns requests into edits, and refuses what a proposal may not do."""

import re
from collections import Counter
from dataclasses import dataclass

from homeassistant.util import slugify

from ..access import HomeRefusalError
from ..hiding.items import is_hidden_item, refuse_edit
from ..hiding.scope import Hiding
from ..redaction import REDACTED
from .addresses import Addresses, meant_by, require_block
from .edit import SIDES, Edit, is_anonymous, landmarks
from .meaning import meaning_of, on_one_line
from .rewrite import rewritten
from .sections import NAMED_KINDS, SHARED, Item, Section
from .source import Source
from .text import Masks, in_style_of, rendered, tidied, unredacted, with_id

_NEIGHBOURS = 50
_WITH_ID = ("automation", "scene")
_MAX_EXPANDED_VALUES = 50_000


@dataclass(frozen=True, slots=True)
class Request:
    kind: str
    text: str | None
    new_id: str
    ref: str | None = None
    name: str | None = None
    file: str | None = None


@dataclass(frozen=True, slots=True)
class Plan:
    edit: Edit
    ref: str
    old: Item | None
    new: Item | None
    text: str | None


@dataclass(frozen=True, slots=True, eq=False)
class _Draft:
    """An edit whose result has not been parsed yet."""

    position: int
    edit: Edit
    old: Item | None
    text: str | None


class Planner:
    """Plans one batch of one kind. Each file's result is parsed once, unless an edit has to be singled out."""

    def __init__(self, sources: list[Source], kind: str, masks: Masks, key: bytes, hiding: Hiding) -> None:
        self._sources, self._kind, self._masks, self._key, self._hiding = sources, kind, masks, key, hiding
        self._addresses = Addresses(sources, kind, key, masks.redactor)
        self._names = {item.name for _, _, item in self._addresses.listed.values()}
        self._touched: set[Item] = set()
        self._answers: dict[int, Plan | HomeRefusalError] = {}

    def plan(self, requests: dict[int, Request]) -> dict[int, Plan | HomeRefusalError]:
        drafts: dict[Source, list[_Draft]] = {source: [] for source in self._sources}
        for position, request in requests.items():
            try:
                source, draft = self._draft(position, request)
                drafts[source].append(draft)
            except HomeRefusalError as refusal:
                self._answers[position] = refusal
        results = [self._fit(source, [], self._harmless(source, own)) for source, own in drafts.items()]
        sources = [result for result, _, _ in results]
        addresses = Addresses(sources, self._kind, self._key, self._masks.redactor)
        ids = Counter(item.id for _, _, item in addresses.listed.values())
        for source, (result, accepted, written) in zip(self._sources, results, strict=True):
            for draft in accepted:
                edit, old, new = draft.edit, draft.old, written.get(draft.edit)
                try:
                    if new:
                        _require_allowed(old, new, ids)
                    refuse_edit(self._hiding, self._kind, old, new)
                except HomeRefusalError as refusal:
                    self._answers[draft.position] = refusal
                    continue
                _describe(edit, (source, old), (result, new))
                if item := old if new is None else new if old is None else None:
                    edit.namesakes = edit.count_namesakes(sources if old else self._sources, item.role.part)
                ref = addresses.ref_of(new) if new else self._addresses.ref_of(old) if old else ""
                self._answers[draft.position] = Plan(edit, ref, old, new, draft.text)
        return self._answers

    def _draft(self, position: int, request: Request) -> tuple[Source, _Draft]:
        text = None if request.text is None else tidied(request.text)
        if text is not None and not text.strip():
            raise HomeRefusalError("not_one_item", "The text is empty. To remove an item, delete it instead.")
        if request.ref is None:
            if text is None:
                raise HomeRefusalError("not_found", "Say which item to delete.")
            text = in_style_of(None, text)
            source, section = _place_for_new(self._sources, request)
            edit = _edit(source, section, None, deleted=False)
            edit.after = _addition(source, section, self._names, request, text)
            return source, _Draft(position, edit, None, text)

        found = self._addresses.find(request.ref)
        if is_hidden_item(self._hiding, self._kind, found[2]):
            raise HomeRefusalError("hidden_entity", "That includes something which is hidden from Codex.")
        if text is not None:
            found, text = meant_by(found, in_style_of(found[2], text))
        source, section, old = found
        _require_editable(source, section, deleted=text is None)
        edit = _edit(source, section, old, deleted=text is None)
        edit.after = text and _replacement(source, old, text, self._masks)
        if edit.after == edit.before:
            raise HomeRefusalError("no_change", "That is what the item already says.")
        spanned = {old, *(part for inner in old.inner for part in inner.items)}
        if spanned & self._touched:
            raise HomeRefusalError("invalid_change", "Another change of this batch touches the same item. Merge them.")
        self._touched |= spanned
        return source, _Draft(position, edit, old, text)

    def _harmless(self, source: Source, drafts: list[_Draft]) -> list[_Draft]:
        """Try alone each edit whose anchor another edited item uses. Together, its effect would not show."""
        used = {
            (reach.anchor, draft)
            for draft in drafts
            if draft.old and draft.edit.after
            for reach in source.reaches_from(draft.old.start, draft.old.end)
            if reach.anchor
        }

        def lends(draft: _Draft) -> bool:
            return any(f"&{name}" in (draft.edit.before or "") for name, user in used if user is not draft)

        return [draft for draft in drafts if not lends(draft) or self._fit(source, [], [draft])[1]]

    def _fit(
        self, source: Source, accepted: list[_Draft], drafts: list[_Draft]
    ) -> tuple[Source, list[_Draft], dict[Edit, Item]]:
        """Return the file with all the edits that fit, those edits, and their items. Halving finds the others."""
        try:
            result, written = rewritten(source, [(draft.edit, "after") for draft in (*accepted, *drafts)])
        except HomeRefusalError as refusal:
            if len(drafts) == 1:
                self._answers[drafts[0].position] = refusal
                return self._fit(source, accepted, [])
            half = len(drafts) // 2
            return self._fit(source, self._fit(source, accepted, drafts[:half])[1], drafts[half:])
        return result, [*accepted, *drafts], written


def _require_editable(source: Source, section: Section, *, deleted: bool) -> None:
    if deleted and section.role.part == SHARED:
        raise HomeRefusalError("not_editable", "Several entities share this. Edit it, or delete those entities.")
    if not section.editable or (deleted and section.role.form == "required"):
        reason = "is included as a file of its own" if section.editable else "is inside brackets or braces"
        raise HomeRefusalError("not_editable", f"This item {reason}. Make this change by hand in {source.file}.")


def _describe(edit: Edit, before: tuple[Source, Item | None], after: tuple[Source, Item | None]) -> None:
    """Note what the item will be known by on either side."""
    edit.anonymous = is_anonymous(before[1], after[1])
    for side, (source, item) in zip(SIDES, (before, after), strict=True):
        if item:
            edit.label = edit.label or item.label
            edit.meanings[side] = [item.meaning]
            edit.twins[side] = len(edit.found(source, side)) - 1
            aliases = [reach.anchor for reach in source.reaches_from(item.start, item.end) if reach.source >= 0]
            edit.borrowed |= {name: on_one_line(source.anchors[name].value) for name in aliases}


def _place_for_new(sources: list[Source], request: Request) -> tuple[Source, Section]:
    places = [
        (source, section)
        for source in sources
        for section in source.sections
        if section.role.what == request.kind and not section.role.part and section.growable and section.editable
        if request.file in (None, source.file)
    ]
    usual = f"{request.kind}s.yaml"
    if not places:
        raise HomeRefusalError(
            "no_place",
            f"{request.file or 'The configuration'} has no place for a new {request.kind}. Create an empty {usual} "
            f"and add “{request.kind} extra: !include {usual}” to configuration.yaml.",
        )
    return next((place for place in places if place[0].file == usual), places[0])


def _edit(source: Source, section: Section, old: Item | None, *, deleted: bool) -> Edit:
    items, kind = section.items, section.role.what
    index = items.index(old) if old else len(items)
    edit = Edit(kind, source.file, section.path, old.raw if old else None, None, "", index)
    edit.unterminated = source.unterminated
    edit.meanings = {"before": [old.meaning]} if old else {}
    if section in source.inner:
        edit.block, edit.shared = edit.sections(source).index(section), meaning_of(section.role.shared)
    if old and not deleted:
        return edit
    stretches = section.gaps()
    if old:
        marks = landmarks(items)
        edit.above, edit.below = marks[:index][::-1][:_NEIGHBOURS], marks[index + 1 :][:_NEIGHBOURS]
        edit.gap = sum(end - start for start, end in stretches[: index + 1])
    elif len(items) > 1 and source.text.startswith(source.eol, stretches[-2][0]):
        edit.spacer = source.eol
    elif section.placeholder:
        left, right = section.placeholder
        edit.lead_in, edit.placeholder = source.text[section.origin : left], source.text[left:right]
    return edit


def _replacement(source: Source, old: Item, text: str, masks: Masks) -> str:
    text = unredacted(text, old, masks)
    if old.id is not None and old.name is None:
        text = with_id(text, old.id, replace=False)
    head, column = old.head, old.column
    if old.name is not None and head and not head.endswith("\n") and not text.startswith("{"):
        # `name: {…}` becomes a block.
        head, column = head.rstrip() + source.eol, len(head) - len(head.lstrip()) + 2
    return rendered(text, head, column, source.eol, old)


def _addition(source: Source, section: Section, taken: set[str | None], request: Request, text: str) -> str:
    if REDACTED in text:
        raise HomeRefusalError("redacted_value", "A new item cannot hold a redacted value. Add that part by hand.")
    if request.kind == "template":
        require_block(text)
    margin = " " * section.indent
    if request.kind in _WITH_ID:
        text = with_id(text, request.new_id, replace=True)
    if request.kind not in NAMED_KINDS:
        return rendered(text, f"{margin}- ", section.indent + 2, source.eol)
    title = re.search(r"^(?:alias|name): *(.+)", text, re.MULTILINE)
    name = stem = slugify(request.name or (title[1] if title else "")) or f"codex_{request.new_id[:8]}"
    number = 1
    while name in taken and not request.name:
        name = f"{stem}_{(number := number + 1)}"
    taken.add(name)
    # Unquoted, `on` or `1_000` would not be read as a name.
    key = name if name[0].isalpha() and name not in ("on", "off", "yes", "no", "true", "false", "null") else f"'{name}'"
    return rendered(text, f"{margin}{key}:{source.eol}", section.indent + 2, source.eol)


def _require_allowed(old: Item | None, new: Item, ids: Counter[str | None]) -> None:
    if added := Counter(new.reaches) - Counter(old.reaches if old else []):
        raise HomeRefusalError(
            "tag_not_allowed",
            f"A proposal may not add or move !secret, !include, !env_var or an alias to elsewhere, as in "
            f"“{next(iter(added))}”. Add that part by hand.",
        )
    if new.size > max(_MAX_EXPANDED_VALUES, old.size if old else 0):
        raise HomeRefusalError("too_large", "That item is too large once its aliases are filled in.")
    was = old.id if old else None
    if new.id != was and was is not None:
        raise HomeRefusalError("id_changed", f"An edit must keep the item's id, {was}.")
    if new.id != was and ids[new.id] > 1:
        raise HomeRefusalError("id_taken", f"Another item already has the id {new.id}.")
