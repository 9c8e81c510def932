"""The addresses that Home Assistant, or the browser of whoever looks at it, would dial."""

import re
from collections import Counter
from dataclasses import dataclass
from ipaddress import ip_address
from typing import Any, Final

from ..access import HomeRefusalError
from ..hiding.templates import is_template
from ..hiding.usage import listed
from ..redaction import Redactor, with_masks
from .allow_list import BLUEPRINT, DIALS_OUT
from .change import Change
from .drawn import drawn_in, fetched_by, is_drawn
from .units import Unit
from .values import Reference, leaves_of, mapping

ADDRESS_KEYS: Final = ("resource", "resource_template", "state_resource", "url")

_ORIGIN = re.compile(r"(?:https?|tcp|wss?)://([a-z\d_.-]+|\[[\da-f:.]+\])(?::\d+)?(?=[/?#]|\Z)", re.I | re.A)
_LOCAL_PATH = re.compile(r"/\w")
_PICTURES = ("picture", "entity_picture", "entity_picture_template")
_OWN_HOSTS = re.compile(r"(?:.*\.)?localhost|supervisor|hassio|homeassistant(?:\.local)?|172\.30\.3[23]\..*|[\dx.]+")


@dataclass(frozen=True)
class Address:
    text: str

    @property
    def host(self) -> str | None:
        """None if a person could not tell it from the text."""
        return found[1].lower() if (found := _ORIGIN.match(self.text.strip())) else None

    @property
    def is_own_machine(self) -> bool:
        host = (self.host or "").strip("[].")
        try:
            address = ip_address(host)
        except ValueError:
            return bool(_OWN_HOSTS.fullmatch(host))
        return address.is_loopback or address.is_link_local or address.is_unspecified or host.startswith("172.30.3")

    def shown(self, redactor: Redactor) -> str:
        """A host is masked only if it is a known secret, so that none can be dressed up as a password."""
        if isinstance(self.text, Reference):
            return f"the address in {self.text}"
        text = " ".join(self.text.split())
        end = found.end() if (found := _ORIGIN.match(text)) else 0
        spans = [*redactor.known.spans(text), *((max(a, end), b) for a, b in redactor.spans(text) if b > end)]
        text = "".join(each if each.isprintable() else ascii(each)[1:-1] for each in with_masks(text, spans))
        return f"{text} (a template: it is filled in each time)" if is_template(self.text) else text


def _address(value: Any) -> Address:
    return Address(value if isinstance(value, str) else str(value))


def _images_in(block: Any) -> list[Address]:
    return [_address(image["url"]) for image in listed(mapping(block).get("image")) if "url" in mapping(image)]


def _pictures_in(value: Any) -> list[Address]:
    """Return those that may be on another site."""
    keyed = ((keys[-1], leaf) for leaf, keys, _ in leaves_of(value) if leaf and keys)
    # One template for all attributes could give an `entity_picture`.
    pictures = (leaf for key, leaf in keyed if key in _PICTURES or (key == "attributes" and is_template(str(leaf))))
    return [_address(leaf) for leaf in pictures if not _LOCAL_PATH.match(str(leaf))]


def new_address_refusal(old: Any, new: Any) -> HomeRefusalError | None:
    """An image or a picture dials out, also when it is proposed as an item or a helper. Both are template blocks."""
    if Counter(_pictures_in(new)) - Counter(_pictures_in(old)):
        return HomeRefusalError(
            "config_dials_out",
            "A picture that may be on another site dials out. Use a path such as /local/a.png, or propose it under "
            "`template:` with kind file and its host written out, so that the card shows its address. Give "
            "`attributes` one by one, since a single template for all of them could hold a picture.",
        )
    known = _images_in(old)
    hosts = {each.host for each in known} - {None}
    # A template could work out another host, or put a secret in the address.
    if all(each in known or (each.host in hosts and not is_template(each.text)) for each in _images_in(new)):
        return None
    return HomeRefusalError(
        "config_dials_out",
        "A template image dials out. Propose it under `template:` with kind file, so that the card shows its address.",
    )


def addresses_of(unit: Unit) -> list[Address]:
    own = mapping(unit.value)
    found = []
    if unit.rule is DIALS_OUT:
        found += [_address(own[key]) for key in ADDRESS_KEYS if key in own]
        if "host" in own:
            host = own["host"]
            found.append(_address(host if isinstance(host, Reference) else f"tcp://{host}:{own.get('port')}"))
    if unit.domain in ("template", BLUEPRINT):
        found += _images_in(own)
    if unit.domain not in ("automation", "script", "scene") and (unit.section or unit.is_spare) and not is_drawn(unit):
        found += _pictures_in(unit.keyed)
    return [*found, *map(Address, fetched_by(drawn_in(unit)))]


def new_addresses(change: Change, unit: Unit) -> list[Address]:
    """Return those that an added unit has, and what it replaces had not."""
    if not (found := Counter(addresses_of(unit))):
        return []
    old = (other for other in change.removed_from(unit.domain) if other.macros == unit.macros)
    return list(found - Counter(address for other in old for address in addresses_of(other)))
