"""Turns a request into an edit, and refuses what a proposal may not do."""

import re
from collections import Counter
from dataclasses import dataclass

from homeassistant.util import slugify

from ..access import HomeRefusalError
from ..hiding.items import is_hidden_item, refuse_edit
from ..hiding.scope import Hiding
from ..redaction import REDACTED
from .edit import NEIGHBOURS, Edit, Found, gaps, items_of, landmarks, moved
from .source import NAMED_KINDS, Item, Section, Source
from .text import Masks, rendered, tidied, unredacted, with_id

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


def refs_of(found: list[Found], key: bytes) -> list[str]:
    ids = Counter(item.id for _, _, item in found)
    return [
        item.id if item.id and ids[item.id] == 1 else f"@{position}-{item.fingerprint(key)}"
        for position, (_, _, item) in enumerate(found, 1)
    ]


def plan(sources: list[Source], request: Request, masks: Masks, key: bytes, hiding: Hiding) -> Plan:
    found = items_of(sources, request.kind)
    old = None
    if request.ref is not None:
        source, section, old = _addressed(found, request.kind, request.ref, key)
        if is_hidden_item(hiding, request.kind, old):
            raise HomeRefusalError("hidden_entity", "That includes something which is hidden from Codex.")
        if not section.editable or (request.text is None and section.role.form == "required"):
            reason = "is included as a file of its own" if section.editable else "is inside brackets or braces"
            raise HomeRefusalError("not_editable", f"This item {reason}. Make this change by hand in {source.file}.")
    elif request.text is None:
        raise HomeRefusalError("not_found", "Say which item to delete.")
    else:
        source, section = _place_for_new(sources, request)

    edit = _edit(source, section, request.kind, old)
    if request.text is not None:
        text = tidied(request.text)
        if not text.strip():
            raise HomeRefusalError("not_one_item", "The text is empty. To remove an item, delete it instead.")
        edit.after = _replacement(source, old, text, masks) if old else _addition(source, section, found, request, text)
    if edit.after == edit.before:
        raise HomeRefusalError("no_change", "That is what the item already says.")
    result, new = moved(source, section, edit, "after")
    others = [item for _, _, item in found if item is not old]
    if new:
        _require_allowed(old, new, others)
    refuse_edit(hiding, request.kind, old, new)

    edit.label = old.label if old else new.label if new else ""
    edit.namesakes = sum(item.label == edit.label for item in others)
    raws = [item.raw for item in section.items if item is not old]
    edit.twins = {side: raws.count(raw) for side, raw in (("before", edit.before), ("after", edit.after)) if raw}
    found = items_of([result if known is source else known for known in sources], request.kind) if new else found
    ref = next(ref for ref, (_, _, item) in zip(refs_of(found, key), found, strict=True) if item is (new or old))
    return Plan(edit, ref, old, new, request.text)


def _addressed(found: list[Found], kind: str, ref: str, key: bytes) -> Found:
    matches = [entry for entry, known in zip(found, refs_of(found, key), strict=True) if known == ref]
    if not matches and (by_position := re.fullmatch(r"@\d+-(\w+)", ref)):
        matches = [entry for entry in found if entry[2].fingerprint(key) == by_position[1]]
        if len(matches) != 1:
            raise HomeRefusalError("stale", f"That {kind} has changed since it was read. Read it again.")
    if not matches:
        raise HomeRefusalError("not_found", f"No YAML file holds exactly one {kind} with the id {ref}.")
    return matches[0]


def _place_for_new(sources: list[Source], request: Request) -> tuple[Source, Section]:
    places = [
        (source, section)
        for source in sources
        for section in source.sections
        if section.role.what == request.kind and section.growable and section.editable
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


def _edit(source: Source, section: Section, kind: str, old: Item | None) -> Edit:
    items = section.items
    index = next((index for index, item in enumerate(items) if item is old), len(items))
    edit = Edit(kind, source.file, section.path, old.raw if old else None, None, "", index)
    edit.unterminated = source.unterminated
    stretches = gaps(section)
    if old:
        marks = landmarks(section)
        edit.above, edit.below = marks[:index][::-1][:NEIGHBOURS], marks[index + 1 :][:NEIGHBOURS]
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
    if old.name is not None and head and not head.endswith("\n"):
        # `name: {…}` becomes a block.
        head, column = head.rstrip() + source.eol, len(head) - len(head.lstrip()) + 2
    return rendered(text, head, column, source.eol, old)


def _addition(source: Source, section: Section, found: list[Found], request: Request, text: str) -> str:
    if REDACTED in text:
        raise HomeRefusalError("redacted_value", "A new item cannot hold a redacted value. Add that part by hand.")
    margin = " " * section.indent
    if request.kind in _WITH_ID:
        text = with_id(text, request.new_id, replace=True)
    if request.kind not in NAMED_KINDS:
        return rendered(text, f"{margin}- ", section.indent + 2, source.eol)
    title = re.search(r"^(?:alias|name): *(.+)", text, re.MULTILINE)
    name = stem = slugify(request.name or (title[1] if title else "")) or f"codex_{request.new_id[:8]}"
    taken = {item.name for _, _, item in found}
    number = 1
    while name in taken and not request.name:
        name = f"{stem}_{(number := number + 1)}"
    # Unquoted, `on` or `1_000` would not be read as a name.
    key = name if name[0].isalpha() and name not in ("on", "off", "yes", "no", "true", "false", "null") else f"'{name}'"
    return rendered(text, f"{margin}{key}:{source.eol}", section.indent + 2, source.eol)


def _require_allowed(old: Item | None, new: Item, others: list[Item]) -> None:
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
    if new.id != was and any(other.id == new.id for other in others):
        raise HomeRefusalError("id_taken", f"Another item already has the id {new.id}.")
