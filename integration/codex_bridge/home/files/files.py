"""The home's YAML items as the Bridge sees them."""

import base64
import hashlib
import json
import threading
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import asdict, replace
from functools import cache
from typing import Any

from cryptography.fernet import Fernet, InvalidToken
from homeassistant.exceptions import HomeAssistantError

from ..access import HomeRefusalError
from ..hiding.items import is_hidden_item, masker, without_values
from ..masking import masked
from ..screen import Screen
from .addresses import Addresses
from .edit import SIDES, Edit, Found, Side, Standing, items_of, opposite, state_of, with_meanings
from .includes import Folder
from .meaning import meaning_of
from .plan import Plan, Planner, Request
from .rewrite import Move, rewritten
from .sections import KINDS, Item
from .source import Source
from .swapping import swap_all
from .text import Masks, as_proposed, shown
from .tree import without_secrets

_PAGE_ITEMS = 250


class Files:
    """Everything here blocks.

    An edit leaves sealed. So the Bridge can keep exact bytes without reading the secrets in them, and can ask for no
    write other than one that `plan` allowed, or its reverse.
    """

    def __init__(self, folder: str, key: bytes) -> None:
        self._folder = Folder(folder)
        self.seal = Fernet(base64.urlsafe_b64encode(hashlib.sha256(b"seal" + key).digest()))
        self._key = key
        self._lock = threading.Lock()

    def page(self, screen: Screen, kind: str, offset: int = 0, known: str | None = None) -> dict[str, Any]:
        """Return one page of a kind's items, or none if the caller knows this version."""
        with self._lock:
            sources, problems = self._folder.read(kind)
        total = sum(not is_hidden_item(screen.hiding, kind, item) for _, _, item in items_of(sources, kind))
        # Whole files count, because an alias may take a value from outside its item.
        contents = [(source.file, source.content) for source in sources]
        hidden = (sorted(screen.hidden), total, sorted(screen.redactor.secrets), screen.redactor.entities)
        version = hashlib.sha256(self._key + repr((contents, problems, hidden)).encode()).hexdigest()
        listed = {} if version == known else Addresses(sources, kind, self._key, screen.redactor).listed
        found = [
            (ref, source, item)
            for ref, (source, _, item) in listed.items()
            if not is_hidden_item(screen.hiding, kind, item)
        ]
        masks = masks_of(screen)
        items = [
            {
                "kind": kind,
                "ref": ref,
                "file": source.file,
                "line": item.line,
                "text": shown(item, masks),
                "hash": item.fingerprint(self._key),
                "config": config_shown(screen, masks, item),
            }
            for ref, source, item in found[offset : offset + _PAGE_ITEMS]
        ]
        return {"version": version, "total": total, "items": items, "problems": screen.clean(problems)}

    def hidden_lines(self, screen: Screen) -> list[tuple[str, range]]:
        """Return the file and the lines of each item that is hidden."""
        with self._lock:
            return [
                (source.file, range(item.line, item.line + item.raw.count("\n") + (not item.raw.endswith("\n"))))
                for kind in {kind for kind, _ in screen.hiding.items}.intersection(KINDS)
                for source, _, item in items_of(self._folder.read(kind)[0], kind)
                if is_hidden_item(screen.hiding, kind, item)
            ]

    def draft(self, screen: Screen, requests: list[Request]) -> list[Plan | HomeRefusalError]:
        """Work out the edits, and write nothing."""
        drafts: dict[int, Plan | HomeRefusalError] = {}
        by_kind: dict[str, dict[int, Request]] = {}
        for position, request in enumerate(requests):
            try:
                screen.refuse_hidden(asdict(request))
                by_kind.setdefault(request.kind, {})[position] = request
            except HomeRefusalError as refusal:
                drafts[position] = refusal
        with self._lock:
            for kind, own in by_kind.items():
                drafts |= Planner(self._folder.read(kind)[0], kind, masks_of(screen), self._key, screen.hiding).plan(
                    own
                )
        return [drafts[position] for position in range(len(requests))]

    def answers(self, screen: Screen, drafts: list[Plan | HomeRefusalError]) -> list[dict[str, Any]]:
        """Return each edit as the Bridge keeps it, or why it is refused."""
        masks = masks_of(screen)

        def answer(draft: Plan | HomeRefusalError) -> dict[str, Any]:
            if isinstance(draft, HomeRefusalError):
                return {"refused": {"code": draft.code, "message": screen.redactor.redact(draft.message)}}
            try:
                return {"edit": self._kept(screen, masks, draft)}
            except HomeRefusalError as refusal:
                return answer(refusal)

        return [answer(draft) for draft in drafts]

    def states(self, sealed: list[str], expected: Side = "before") -> list[Standing]:
        """Say whether each item is as it was `before` its edit, as it is `after`, or has `changed`."""
        with self._lock:
            return [state for _, _, state, _ in self._standing([(each, expected) for each in sealed])]

    def revived(self, sealed: str, side: Side) -> str | None:
        """Return an edit that adds one side of this one, if its item has been deleted since and its place is there."""
        with self._lock:
            ((edit, source, state, _),) = self._standing([(sealed, side)])
            if source is None or state != "changed" or (text := edit.text(side)) is None:
                return None
            meanings = {"after": edit.meanings[side]} if side in edit.meanings else {}
            addition = replace(edit, before=None, after=text, meanings=meanings, twins={}, namesakes=0)
            if state_of(self._folder.read(edit.kind)[0], source, addition, "before") != "before":
                return None
            rewritten(source, [(addition, "after")])
            return self._sealed(addition)

    def write(self, moves: list[tuple[str, Side]]) -> None:
        """Bring each item to one side of its edit, provided that all are on either."""
        with self._lock:
            swap_all(self._rewritten(moves), self._folder.swap)

    def written_by(self, moves: list[tuple[str, Side]]) -> dict[str, str]:
        """Return what `write` would leave in each file."""
        with self._lock:
            return {new.file: new.content for _, new in self._rewritten(moves)}

    def under(self, overlay: Mapping[str, str | None], kind: str) -> list[Found]:
        """Return a kind's items as they would be with these files."""
        with self._lock:
            return items_of((self._folder.under(overlay) if overlay else self._folder).read(kind)[0], kind)

    def _rewritten(self, moves: list[tuple[str, Side]]) -> list[tuple[Source, Source]]:
        files: dict[str, tuple[Source, list[Move]]] = {}
        standing = self._standing([(sealed, opposite(to)) for sealed, to in moves])
        try:
            for (_, to), (edit, source, state, problems) in zip(moves, standing, strict=True):
                if source is None or state == "changed":
                    cause = f"This {edit.kind} has been changed in {edit.file} since."
                    raise HomeRefusalError("stale", next((p for p in problems if p.startswith(edit.file)), cause))
                if state != to:
                    files.setdefault(edit.file, (source, []))[1].append((edit, to))
            return [(source, rewritten(source, own)[0]) for source, own in files.values()]
        except HomeRefusalError as refusal:
            raise HomeRefusalError(refusal.code, f"{refusal.message} Nothing was written.") from None

    def _standing(self, edits: list[tuple[str, Side]]) -> Iterator[tuple[Edit, Source | None, Standing, list[str]]]:
        """Yield each edit with its file, its state, and why files of its kind were left out."""
        read = cache(self._folder.read)
        for sealed, expected in edits:
            edit = self._opened(sealed)
            sources, problems = read(edit.kind)
            source = next((source for source in sources if source.file == edit.file), None)
            if source is None or not (sections := edit.sections(source)):
                yield edit, None, "changed", problems
            else:
                edit = with_meanings(edit, sections[0].role)
                yield edit, source, state_of(sources, source, edit, expected), problems

    def _kept(self, screen: Screen, masks: Masks, draft: Plan) -> dict[str, Any]:
        old, new = draft.old, draft.new
        for side, item in zip(SIDES, (old, new), strict=True):
            # Home Assistant's editor saves what an include stands for.
            with suppress(HomeAssistantError):
                if item and item.reaches:
                    filled = self._folder.filled_in(item.value, draft.edit.file)
                    draft.edit.meanings[side].append(meaning_of([item.name, filled]))
        return {
            "kind": draft.edit.kind,
            "ref": draft.ref,
            "file": draft.edit.file,
            "line": next(item.line for item in (old, new) if item),
            "before": old and shown(old, masks),
            "after": new and as_proposed(new, draft.text or "", masks),
            "beforeConfig": old and config_shown(screen, masks, old),
            "afterConfig": new and config_shown(screen, masks, new),
            "sealed": self._sealed(draft.edit),
        }

    def _sealed(self, edit: Edit) -> str:
        return self.seal.encrypt(json.dumps(asdict(edit)).encode()).decode()

    def _opened(self, sealed: str) -> Edit:
        try:
            return Edit(**json.loads(self.seal.decrypt(sealed.encode())))
        except InvalidToken:
            raise HomeRefusalError("stale", "This change was not prepared by this Home Assistant.") from None


def masks_of(screen: Screen) -> Masks:
    return Masks(screen.redactor, masker(screen.hiding, screen.redactor.redact))


def config_shown(screen: Screen, masks: Masks, item: Item) -> Any:
    config = screen.clean(without_values(screen.hiding, without_secrets(item.config)), keep_shape=True)
    if around := masks.around(item):
        return around.mask(config)
    # The key that a helper stands under can say that it holds a PIN.
    return masked({item.name: config}, screen.redactor).popitem()[1] if item.name else config
