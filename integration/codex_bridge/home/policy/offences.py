"""Holds what differs against the allow-list."""

from collections.abc import Iterator
from pathlib import PurePosixPath

from .addresses import Address, addresses_of, new_addresses
from .allow_list import ACCESS, ALLOWED, DIALS_OUT, NAMED, RUNS, Class, Rule
from .change import Change
from .drawn import SCRIPTED, UNCLEAR, code_in, drawn_in
from .held_secrets import HeldSecrets
from .units import Unit
from .values import Reference, mapping

_UNCLEAR = Rule(Class.BY_HAND, UNCLEAR)
_SCRIPTED = Rule(Class.NEVER, SCRIPTED)
_FEEDS_PROGRAM = Rule(Class.NEVER, "a command that Home Assistant runs is made from its value")
_FEEDS_ADDRESS = Rule(Class.NEVER, "its value is part of an address to which a secret is sent")
_LOOKS = ("name", "icon")


def dialled(change: Change, unit: Unit) -> list[Address]:
    """Return what an added unit dials. A picture that was there before is not told again."""
    return addresses_of(unit) if unit.rule is DIALS_OUT else new_addresses(change, unit)


def _opens_dashboard(change: Change, unit: Unit) -> bool:
    def file(each: Unit) -> PurePosixPath:
        return PurePosixPath(str(mapping(each.value).get("filename")))

    def is_closed(each: Unit) -> bool:
        return str(mapping(each.value).get("require_admin")).lower() in ("true", "yes", "on", "enable", "1")

    if unit.domain != "lovelace" or is_closed(unit):
        return False
    closed = (other for other in change.before.units if other.domain == "lovelace" and is_closed(other))
    return any(other.names == unit.names or file(other) == file(unit) for other in closed)


def _only_looks_differ(change: Change, unit: Unit) -> bool:
    def rest(each: Unit) -> object:
        return {key: inner for key, inner in mapping(each.whole).items() if key not in _LOOKS}

    old = change.removed_from(unit.domain) if unit.domain in NAMED else []
    return any(other.id == unit.id and rest(other) == rest(unit) for other in old)


def _indirect(change: Change, unit: Unit, secrets: HeldSecrets) -> Rule | None:
    had = (code_in(drawn_in(other)) for other in change.removed_from(unit.domain))
    if (code := code_in(drawn_in(unit))) and code.difference(*had):
        return _SCRIPTED
    if _opens_dashboard(change, unit):
        return ACCESS
    for user in [] if _only_looks_differ(change, unit) else change.users_of(unit):
        if user.rule is RUNS:
            return _FEEDS_PROGRAM
        unclear = [address.text.lower() for address in addresses_of(user) if address.host is None]
        if any(name in text for text in unclear for name in unit.defines) and secrets.are_in(user):
            return _FEEDS_ADDRESS
    return None


def offences_in(change: Change, secrets: HeldSecrets, *, may_dial: bool) -> Iterator[tuple[Unit, Rule]]:
    # To stop dialling needs no leave. To take anything else away may be to take a guard away.
    yield from ((unit, unit.rule) for unit in change.removed if unit.rule not in (ALLOWED, DIALS_OUT))
    for unit in change.added:
        addresses = dialled(change, unit)
        if unit.rule not in (ALLOWED, DIALS_OUT):
            yield unit, unit.rule
        elif rule := _indirect(change, unit, secrets):
            yield unit, rule
        elif not may_dial and (addresses or (unit.rule is DIALS_OUT and unit.written)):
            yield unit, DIALS_OUT
        elif any(each.host is None and not isinstance(each.text, Reference) for each in new_addresses(change, unit)):
            yield unit, _UNCLEAR
