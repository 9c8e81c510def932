"""The home's YAML items as the Bridge sees them."""

import base64
import hashlib
import json
import threading
from dataclasses import asdict
from typing import Any

from cryptography.fernet import Fernet, InvalidToken

from ..access import HomeRefusalError
from ..hiding.items import is_hidden_item, masker, without_values
from ..masking import masked
from ..screen import Screen
from .edit import Edit, Side, items_of, moved, section_of, state_of
from .includes import Folder
from .plan import Plan, Request, plan, refs_of
from .source import KINDS, Item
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
        self._fernet = Fernet(base64.urlsafe_b64encode(hashlib.sha256(b"seal" + key).digest()))
        self._key = key
        self._lock = threading.Lock()

    def page(self, screen: Screen, kind: str, offset: int = 0, known: str | None = None) -> dict[str, Any]:
        """Return one page of a kind's items, or none if the caller knows this version."""
        with self._lock:
            sources, problems = self._folder.read(kind)
        every = items_of(sources, kind)
        found = [
            (ref, source, item)
            for ref, (source, _, item) in zip(refs_of(every, self._key), every, strict=True)
            if not is_hidden_item(screen.hiding, kind, item)
        ]
        # Whole files count, because an alias may take a value from outside its item.
        contents = [(source.file, source.content) for source in sources]
        hidden = (sorted(screen.hidden), len(found), sorted(screen.redactor.secrets), screen.redactor.entities)
        version = hashlib.sha256(self._key + repr((contents, problems, hidden)).encode()).hexdigest()
        wanted = slice(0) if version == known else slice(offset, offset + _PAGE_ITEMS)
        items = [
            {
                "kind": kind,
                "ref": ref,
                "file": source.file,
                "line": item.line,
                "text": shown(item, _masks(screen)),
                "hash": item.fingerprint(self._key),
                "config": _config(screen, item),
            }
            for ref, source, item in found[wanted]
        ]
        return {"version": version, "total": len(found), "items": items, "problems": screen.clean(problems)}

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
        drafts: list[Plan | HomeRefusalError] = []
        with self._lock:
            for request in requests:
                try:
                    screen.refuse_hidden(asdict(request))
                    sources = self._folder.read(request.kind)[0]
                    drafts.append(plan(sources, request, _masks(screen), self._key, screen.hiding))
                except HomeRefusalError as refusal:
                    drafts.append(refusal)
        return drafts

    def answers(self, screen: Screen, drafts: list[Plan | HomeRefusalError]) -> list[dict[str, Any]]:
        """Return each edit as the Bridge keeps it, or why it is refused."""

        def answer(draft: Plan | HomeRefusalError) -> dict[str, Any]:
            if isinstance(draft, HomeRefusalError):
                return {"refused": {"code": draft.code, "message": screen.redactor.redact(draft.message)}}
            try:
                return {"edit": self._kept(screen, draft)}
            except HomeRefusalError as refusal:
                return answer(refusal)

        return [answer(draft) for draft in drafts]

    def states(self, sealed: list[str], expected: Side = "before") -> list[str]:
        """Say whether each item is as it was `before` its edit, as it is `after`, or has `changed`."""
        with self._lock:
            return [state_of(self._folder.read(edit.kind)[0], edit) for edit in map(self._opened, sealed)]

    def write(self, moves: list[tuple[str, Side]]) -> None:
        """Bring each item to one side of its edit, provided that all are on either."""
        with self._lock:
            for sealed, to in moves:
                edit = self._opened(sealed)
                sources, problems = self._folder.read(edit.kind)
                if (state := state_of(sources, edit)) == to:
                    continue
                if state == "changed" or not (place := section_of(sources, edit)):
                    cause = f"This {edit.kind} has been changed in {edit.file} since."
                    cause = next((problem for problem in problems if problem.startswith(edit.file)), cause)
                    raise HomeRefusalError("stale", f"{cause} Nothing was written.")
                self._folder.swap(place[0], moved(*place, edit, to)[0])

    def _kept(self, screen: Screen, draft: Plan) -> dict[str, Any]:
        old, new = draft.old, draft.new
        return {
            "kind": draft.edit.kind,
            "ref": draft.ref,
            "file": draft.edit.file,
            "line": next(item.line for item in (old, new) if item),
            "before": old and shown(old, _masks(screen)),
            "after": new and as_proposed(new, draft.text or "", _masks(screen)),
            "beforeConfig": old and _config(screen, old),
            "afterConfig": new and _config(screen, new),
            "sealed": self._fernet.encrypt(json.dumps(asdict(draft.edit)).encode()).decode(),
        }

    def _opened(self, sealed: str) -> Edit:
        try:
            return Edit(**json.loads(self._fernet.decrypt(sealed.encode())))
        except InvalidToken:
            raise HomeRefusalError("stale", "This change was not prepared by this Home Assistant.") from None


def _masks(screen: Screen) -> Masks:
    return Masks(screen.redactor, masker(screen.hiding, screen.redactor.redact))


def _config(screen: Screen, item: Item) -> Any:
    config = screen.clean(without_values(screen.hiding, without_secrets(item.value)), keep_shape=True)
    # The key that a helper stands under can say that it holds a PIN.
    return masked({item.name: config}, screen.redactor).popitem()[1] if item.name else config
