"""Divides a parsed configuration into the things that are compared and judged one by one."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from homeassistant.util import slugify

from ..files.meaning import meaning_of
from ..hiding.usage import listed, parts_of
from .allow_list import ALLOWED, BY_HAND, CUSTOMIZE, LISTED, NAMED, PLATFORM_DOMAINS, SETTINGS, Rule, rule_for
from .values import Reference, Trail, Unreadable, file_of, leaves_of, mapping, plain, texts_of

# In a trail, the step into a list.
ENTRY = object()


@dataclass(eq=False)
class Unit:
    """An automation, a sensor, a single setting, or a whole section that has no parts that we know."""

    domain: str
    # The keys that lead to its section, and those that lead on to it.
    section: Trail
    keys: Trail
    written: Any
    # What its blueprint makes of it.
    expanded: Any = None
    # The text of each macro file that it can import.
    macros: dict[str, str] = field(default_factory=dict)
    # The files that it takes from, other than those that its values name.
    draws_on: set[str] = field(default_factory=set)
    # Whether it is in a file that nothing loads.
    is_spare: bool = False

    @property
    def value(self) -> Any:
        return self.written if self.expanded is None else self.expanded

    @property
    def trail(self) -> Trail:
        return (*self.section, *self.keys)

    @property
    def names(self) -> Trail:
        return tuple(key for key in self.keys if key is not ENTRY)

    @cached_property
    def whole(self) -> Any:
        return plain(self.value)

    @cached_property
    def keyed(self) -> Any:
        """The value below its keys, which can name an entity or say that it is a secret."""
        value = self.value
        for key in reversed(self.names):
            value = {key: value}
        return value

    @property
    def id(self) -> str | None:
        own = self.names[-1] if self.names else mapping(self.written).get("id")
        return None if own is None else str(own)

    @property
    def platform(self) -> str | None:
        if self.domain not in PLATFORM_DOMAINS or not self.keys or isinstance(self.written, Unreadable):
            return None
        return str(mapping(self.written).get("platform", "homeassistant" if self.domain == "scene" else ""))

    @cached_property
    def rule(self) -> Rule:
        if self.domain in SETTINGS and not self.names and self.written:
            return BY_HAND
        return rule_for(self.domain, self.names, self.platform)

    @cached_property
    def fingerprint(self) -> Any:
        """What is allowed may move. Anything else could be switched on or off by where it stands."""
        is_labelled = self.domain not in LISTED and self.section[-1:] != (self.domain,)
        place = is_labelled if self.rule is ALLOWED else meaning_of(list(self.section))
        scopes = tuple(sorted(text.scope for text in texts_of(self.keyed) if isinstance(text, Reference)))
        meaning = meaning_of([self.keyed, self.expanded and self.written, self.macros])
        return self.domain, place, self.is_spare, meaning, scopes

    @cached_property
    def files(self) -> set[str]:
        parts = (
            *self.trail[-max(1, len(self.keys)) :],
            self.written,
            *(leaf for leaf, _, _ in leaves_of(self.written)),
        )
        return {file for part in parts if (file := file_of(part))} | self.draws_on

    @cached_property
    def defines(self) -> set[str]:
        """The entities and actions that it sets up, by the ids that they would first be given."""
        if self.domain in NAMED:
            return {f"{'sensor' if self.domain == 'utility_meter' else self.domain}.{self.id}".lower()}
        owners = {self.domain: self.whole} | (mapping(self.whole) if self.domain in LISTED else {})
        found = set()
        for domain, owned in owners.items():
            for entity in map(mapping, listed(owned)):
                names = [*mapping(entity.get("sensors")), *filter(None, map(entity.get, ("name", "alias")))]
                found |= {f"{domain}.{slugify(str(name))}" for name in names}
                found |= {str(own) for own in listed(entity.get("default_entity_id"))}
        return found

    @cached_property
    def unique_ids(self) -> set[str]:
        return {str(part["unique_id"]) for part in parts_of(self.whole) if "unique_id" in mapping(part)}


def _settings(domain: str, section: Trail, keys: Trail, value: Any) -> Iterator[Unit]:
    is_dashboard = domain == "lovelace" and len(keys) == 2
    if isinstance(value, dict) and not is_dashboard and (value or rule_for(domain, keys, None) is ALLOWED):
        for key, inner in value.items():
            yield from _settings(domain, section, (*keys, key), inner)
    elif keys and isinstance(value, list) and rule_for(domain, keys, None) is ALLOWED:
        yield from (Unit(domain, section, (*keys, ENTRY), inner) for inner in value)
    elif value or not (0 < len(keys) < 3 and keys[0] in CUSTOMIZE):
        yield Unit(domain, section, keys, value)


def units_in(domain: str, section: Trail, value: Any) -> list[Unit]:
    """An empty section still sets its integration up."""
    if not value:
        found = []
    elif domain in SETTINGS:
        found = list(_settings(domain, section, (), value))
    elif domain in LISTED:
        found = [Unit(domain, section, (ENTRY,), inner) for inner in listed(value)]
    elif domain in NAMED and isinstance(value, dict):
        found = [Unit(domain, section, (key,), inner) for key, inner in value.items()]
    else:
        found = [Unit(domain, section, (), value)]
    return found or [Unit(domain, section, (), None)]


def is_package(name: Any, value: Any) -> bool:
    """Whether Home Assistant would take it in. It drops all of a package that has one fault."""
    is_named = isinstance(name, str) and not isinstance(name, Reference) and slugify(name) == name
    return (
        is_named
        and isinstance(value, dict)
        and all(
            isinstance(key, str) and isinstance(inner, dict | list | Reference | None) for key, inner in value.items()
        )
    )


def domain_of(key: Any) -> str:
    """`sensor 2` is as good as `sensor`. A key that Home Assistant rejects is no domain that we know."""
    domain, _, label = str(key).partition(" ")
    return domain if label.strip(" ") or domain == key else f"'{key}'"


def units_of(config: Any, within: Trail = ()) -> Iterator[Unit]:
    """Yield all that is in configuration.yaml, or in one package."""
    for key, value in config.items():
        if key == "homeassistant" and not within and "packages" in mapping(value):
            at = (key, next(name for name in value if name == "packages"))
            packages, value = value["packages"], {name: inner for name, inner in value.items() if name != "packages"}
            if packages and not isinstance(packages, dict):
                yield Unit(key, at[:1], at[1:], packages)
            for name, package in mapping(packages).items():
                if is_package(name, package):
                    yield from units_of(package, (*at, name))
                else:
                    yield Unit(key, at[:1], (at[1], name), package)
        yield from units_in(domain_of(key), (*within, key), value)
