"""All that is kept from Codex at one moment."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Final

from .templates import ANY, ids_in
from .usage import Note, Usage

_SHORTEST_NAME = 4
_WORD = re.compile(r"\w+|\S")
_END = ""

# Each word leads to those that can follow it, so a search costs the same however much is hidden.
type _Phrases = dict[str, _Phrases]


@dataclass(frozen=True)
class Hiding:
    """It never changes, so any thread may use it."""

    # Entity ids, and the registry ids of those entities and of hidden devices.
    ids: frozenset[str] = frozenset()
    # What people call them.
    names: frozenset[str] = frozenset()
    # The areas, devices, floors and labels that hold one, each with its domain and with ANY.
    places: frozenset[tuple[str, str]] = frozenset()
    # The domains that have entities. An action of any other may reach every kind.
    entity_domains: frozenset[str] = frozenset()
    # Whether a person has hidden something, beyond the password fields that always are.
    is_chosen: bool = False
    # The kind and id of each automation, script, scene, helper and template entity that is hidden itself.
    items: frozenset[tuple[str, str]] = frozenset()
    # The automations and scripts that are hidden, or do more with what is than check it: by entity id or action.
    users: frozenset[str] = frozenset()
    # Those that are hidden, name what is, or are handed its values: by entity id, and as the `DOMAIN.ID` of traces.
    carriers: frozenset[str] = frozenset()
    # The scripts, and as `event TYPE` the events, whose data may be made from hidden values.
    handed: frozenset[str] = frozenset()
    # What the carriers write in the logs, and the templates of the carriers and of hidden entities.
    notes: frozenset[Note] = frozenset()
    templates: frozenset[str] = frozenset()

    @cached_property
    def domains(self) -> frozenset[str]:
        return frozenset(each.partition(".")[0] for each in self.ids if "." in each)

    def covers(self, domains: frozenset[str] | set[str]) -> bool:
        """Whether something that reads all over these domains can read what is hidden."""
        return bool(self.domains) if ANY in domains else not self.domains.isdisjoint(domains)

    def is_named_by(self, usage: Usage) -> bool:
        places = ((place, domain if domain in self.entity_domains else ANY) for place, domain in usage.places)
        return not (self.ids.isdisjoint(usage.names) and self.places.isdisjoint(places))

    def is_read_by(self, usage: Usage) -> bool:
        """A password field alone does not hide every sensor that looks over the whole home."""
        return self.is_named_by(usage) or self.covers(usage.domains if self.is_chosen else usage.domains - {ANY})

    @cached_property
    def _phrases(self) -> _Phrases:
        root: _Phrases = {}
        for phrase in self.names | self.templates:
            if len(phrase.strip()) >= _SHORTEST_NAME:
                node = root
                for word in (*_WORD.findall(phrase), _END):
                    node = node.setdefault(word, {})
        return root

    def has_id_in(self, text: Any) -> bool:
        return isinstance(text, str) and not self.ids.isdisjoint(ids_in(text))

    def is_spoken_of(self, text: Any) -> bool:
        """Whether a text speaks of something hidden, or quotes a template that does."""
        begun: list[_Phrases] = []
        for word in _WORD.findall(text) if isinstance(text, str) else ():
            begun = [node[word] for node in (*begun, self._phrases) if word in node]
            if any(_END in node for node in begun):
                return True
        return self.has_id_in(text)

    def has_written(self, action: str, name: Any, message: Any) -> bool:
        """Whether a carrier can have written this. An entry does not always say what caused it."""
        return any(note.action == action and note.name.fits(name) and note.message.fits(message) for note in self.notes)


NOTHING: Final = Hiding()
