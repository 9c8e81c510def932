"""Makes a batch of edits in one file, parses the result once, and refuses it if anything else would differ."""

from collections.abc import Iterator

from ..access import HomeRefusalError
from .edit import Edit, Side, opposite
from .fitting import aligned, refitted, self_contained, unshared
from .layout import Entry, Layout
from .sections import Item, Section
from .source import Source
from .tree import UnreadableError

type Move = tuple[Edit, Side]


def rewritten(source: Source, moves: list[Move]) -> tuple[Source, dict[Edit, Item]]:
    """Return the file with each item on its other side, and the items that came with `after`."""
    levels: dict[bool, list[Move]] = {False: [], True: []}
    for edit, to in moves:
        levels[any(each in source.inner for each in edit.sections(source)[:1])].append((edit, to))
    # Parts lie within blocks, so each level has a pass of its own. The way back takes them in the other order.
    if any(to == "before" for _, to in levels[True]):
        source, levels[True] = _one_level(source, levels[True], inner=True)[0], []
    source, written = _one_level(source, levels[False], inner=False)
    result, parts = _one_level(source, levels[True], inner=True)
    now = dict(zip(source.items, result.items, strict=True))
    return result, {edit: now[item] for edit, item in written.items()} | parts


def _one_level(source: Source, moves: list[Move], *, inner: bool) -> tuple[Source, dict[Edit, Item]]:
    if not moves:
        return source, {}
    places = _places(source, moves)
    reformatted = [
        item
        for (edit, to), (_, item) in zip(moves, places, strict=True)
        if item and item.raw != edit.text(opposite(to))
    ]
    if (apart := unshared(source, reformatted)) is not source:
        source, places = apart, _places(apart, moves)

    raws = [_text(source, *move, *place) for move, place in zip(moves, places, strict=True)]
    coming = "".join(filter(None, raws))
    layouts: dict[Section, Layout] = {}
    for (edit, to), (section, item), text in zip(moves, places, raws, strict=True):
        layout = layouts.get(section) or layouts.setdefault(section, Layout(source, section))
        raw = text and self_contained(text, edit, source, coming)
        if item:
            layout.replace(item, raw, edit) if raw else layout.remove(item, edit)
        elif raw:
            layout.add(raw, edit) if to == "after" else layout.restore(raw, edit)
    result = _parsed(source, list(layouts.values()))
    written = _only_changes(source, result, layouts, inner=inner)
    if any(to in edit.meanings and not edit.matches(written[edit], to) for edit, to in moves):
        raise HomeRefusalError("stale", f"An anchor in {source.file} that this item uses has been changed since.")
    return result, written


def _places(source: Source, moves: list[Move]) -> list[tuple[Section, Item | None]]:
    """Find the item that each move replaces or removes, or else the section that it adds to."""
    places: list[tuple[Section, Item | None]] = []
    taken: set[Item] = set()
    for edit, to in moves:
        side = opposite(to)
        old = edit.text(side)
        ranked = [
            ((item.raw != old, abs(block - edit.block), abs(position - edit.index)), (section, item))
            for item, section, block, position in edit.found(source, side)
            if item not in taken
        ]
        if ranked:
            places.append(place := min(ranked, key=lambda pair: pair[0])[1])
            taken.add(place[1])
        elif old is None and (home := edit.home(source)):
            places.append((home, None))
        else:
            raise HomeRefusalError("stale", f"Two edits touch the same {edit.kind} in {source.file}.")
        if not places[-1][0].editable:
            raise HomeRefusalError("stale", f"This {edit.kind} in {source.file} is now inside brackets or braces.")
    return places


def _text(source: Source, edit: Edit, to: Side, section: Section, item: Item | None) -> str | None:
    if (raw := edit.text(to)) is None:
        return None
    if item:
        return refitted(item, edit, to, source.eol)
    return aligned(raw, section.items[0].raw, source.eol) if section.items else raw


def _pieces(source: Source, layouts: list[Layout]) -> Iterator[str | Entry]:
    position = 0
    for layout in sorted(layouts, key=lambda layout: layout.section.origin):
        yield source.text[position : layout.section.origin]
        yield from layout.pieces()
        position = layout.section.end
    yield source.text[position:]


def _parsed(source: Source, layouts: list[Layout]) -> Source:
    pieces = list(_pieces(source, layouts))
    texts = [piece if isinstance(piece, str) else piece.raw for piece in pieces]
    try:
        return source.rewritten("".join(texts), unterminated=any(layout.drops_last_break for layout in layouts))
    except UnreadableError as error:
        line = error.line
        for piece, text in zip(pieces, texts, strict=True):
            if isinstance(piece, Entry) and isinstance(piece.origin, Edit) and 0 < line <= text.count("\n") + 1:
                message = f"That is not valid YAML: {error.problem}, near line {line}."
                raise HomeRefusalError("invalid_yaml", message) from None
            line -= text.count("\n")
        raise _spills(source, f"{error}") from None


def _only_changes(old: Source, new: Source, layouts: dict[Section, Layout], *, inner: bool) -> dict[Edit, Item]:
    """Compare what Home Assistant would read from the two files."""
    before, after = ([*source.sections, *(source.inner if inner else ())] for source in (old, new))
    if inner and len(old.inner) != len(new.inner):
        raise _not_one_item()
    if [each.path for each in before] != [each.path for each in after] or (old.rest, old.includes) != (
        new.rest,
        new.includes,
    ):
        raise _spills(old, "another setting would change")
    written: dict[Edit, Item] = {}
    for was, section in zip(before, after, strict=True):
        entries = layouts[was].entries if was in layouts else [Entry(item.raw, "", item) for item in was.items]
        if len(entries) != len(section.items):
            is_writing = any(isinstance(entry.origin, Edit) for entry in entries)
            raise _not_one_item() if is_writing else _spills(old, "another item would change")
        for entry, item in zip(entries, section.items, strict=True):
            if isinstance(known := entry.origin, Edit):
                if item.raw != entry.raw:
                    raise _not_one_item()
                written[known] = item
            elif not (inner and known.inner) and (known.name, known.value) != (item.name, item.value):
                raise _spills(old, "another item would change")
    return written


def _not_one_item() -> HomeRefusalError:
    return HomeRefusalError("not_one_item", "The text must be exactly one item, written as keys and values.")


def _spills(source: Source, reason: str) -> HomeRefusalError:
    return HomeRefusalError(
        "alters_other_keys",
        f"This would affect more of {source.file} than the one item ({reason}). "
        "If other parts use an anchor in it, keep that anchor as it is.",
    )
