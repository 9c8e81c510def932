"""How the Bridge names an item, and which item a request means."""

import re
from collections import Counter

from ..access import HomeRefusalError
from ..redaction import Redactor
from .edit import Found, blocks_of, items_of
from .sections import DOMAINS, SHARED, Item
from .source import Source
from .text import tidied

_KEY = re.compile(r"""^["']?(\w+)["']? *:""", re.MULTILINE)


class Addresses:
    """The items of one kind."""

    def __init__(self, sources: list[Source], kind: str, key: bytes, redactor: Redactor) -> None:
        self.sources, self._kind, self._key = sources, kind, key
        found = items_of(sources, kind)
        ids = Counter(item.unique_id for _, _, item in found)
        self.listed: dict[str, Found] = {}
        self._refs: dict[Item, str] = {}
        for position, entry in enumerate(found, 1):
            item = entry[2]
            own = item.unique_id
            if own and kind == "template" and redactor.redact(own) != own:
                own = None
            ref = own if own and ids[own] == 1 else f"@{position}-{item.fingerprint(key)}"
            self.listed[ref] = entry
            self._refs |= dict.fromkeys((item, *item.entities), ref)

    def ref_of(self, item: Item) -> str:
        return self._refs.get(item) or f"@0-{item.fingerprint(self._key)}"

    def find(self, ref: str) -> Found:
        if ref in self.listed:
            return self.listed[ref]
        if not (by_position := re.fullmatch(r"@\d+-(\w+)", ref)):
            raise HomeRefusalError("not_found", f"No YAML file holds exactly one {self._kind} with the id {ref}.")
        every = {*self.listed.values(), *blocks_of(self.sources, self._kind)}
        matches = [entry for entry in every if entry[2].fingerprint(self._key) == by_position[1]]
        if len(matches) != 1:
            raise HomeRefusalError("stale", f"That {self._kind} has changed since it was read. Read it again.")
        return matches[0]


def _is_block(text: str) -> bool:
    keys = set(_KEY.findall(text))
    # A lock has an action called `lock`.
    return bool(keys & {*DOMAINS, "sensors", "binary_sensors", "use_blueprint"}) and "unlock" not in keys


def meant_by(found: Found, text: str) -> tuple[Found, str]:
    """Accept a template entity with or without its block around it, whichever way it was shown."""
    source, _, item = found
    if item.role.part not in ("", SHARED) and _is_block(text):
        if _KEY.findall(text) != [item.role.part]:
            message = f"This item is one {item.role.part} of a block. Give only its own keys, such as name and state."
            raise HomeRefusalError("not_one_item", message)
        return found, tidied(re.sub(r"^\S+ *:", "", text, count=1, flags=re.MULTILINE))
    if len(item.entities) == 1 and _KEY.search(text) and not _is_block(text):
        (entity,) = item.entities
        return (source, next(section for section in item.inner if entity in section.items), entity), text
    return found, text


def require_block(text: str) -> None:
    if not _is_block(text):
        raise HomeRefusalError("not_one_item", "Put a new template entity under its domain, such as “sensor:”.")
