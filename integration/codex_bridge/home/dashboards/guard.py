"""A stored dashboard gains no code, and no outside address without leave, just as one in YAML."""

from typing import Any

from ..access import HomeRefusalError
from ..policy.addresses import Address
from ..policy.drawn import SCRIPTED, UNCLEAR, code_in, fetched_by, nameless
from ..policy.refusals import OPTION


def is_plain(config: Any) -> bool:
    """Whether any dashboard may be given this. This blocks."""
    return not (code_in(config) or fetched_by(config))


def refuse_gains(old: Any, new: Any, may_dial: bool) -> None:
    """What the dashboard has already may stay, move or be copied. No text is quoted, as it may be real. This blocks."""
    if (code := code_in(new)) and (keys := sorted({key for key, _ in code - code_in(old)})):
        raise HomeRefusalError(
            "config_never",
            f"Codex may never add or alter this card's `{keys[0]}`: {SCRIPTED}. It would run as whoever opens the "
            "dashboard. Use a built-in card, or give the person the card's YAML to paste in the dashboard's editor.",
        )
    known = {*map(nameless, fetched_by(old))}
    addresses = [Address(each) for each in fetched_by(new) if nameless(each) not in known]
    if addresses and not may_dial:
        raise HomeRefusalError(
            "config_dials_out",
            f"A card with an address outside Home Assistant dials out, which is switched off. {OPTION} Or use a file "
            "under /local/, or give the person the card's YAML to paste in the dashboard's editor.",
        )
    if any(each.host is None for each in addresses):
        raise HomeRefusalError("config_by_hand", f"Codex may not add that address: {UNCLEAR}.")
