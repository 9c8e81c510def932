"""Housekeeping never changes what Codex may see or do."""

from collections.abc import Collection

from homeassistant.helpers import entity_registry as er

from ...const import DOMAIN
from ..access import HomeRefusalError
from ..operations import HomeCall
from .places import Areas, Places


def _only_a_person(what: str) -> HomeRefusalError:
    return HomeRefusalError("hidden_label", f"Only a person can {what}.")


def guard_label(call: HomeCall, places: Places, place_id: str | None) -> None:
    """Refuse any step on the label that hides."""
    if places.word == "label" and place_id and place_id == call.options.hidden_label:
        raise _only_a_person("change the label that hides things from Codex")


def guard_members(call: HomeCall, places: Places, place_id: str | None) -> None:
    """Refuse to move anything into or out of the label that hides, or an area that has it."""
    guard_label(call, places, place_id)
    area = places.entries.get(place_id or "") if isinstance(places, Areas) else None
    if area and call.options.hidden_label in area.labels:
        raise _only_a_person("move things into or out of an area that is hidden from Codex")


def guard_labels(call: HomeCall, now: Collection[str], wanted: Collection[str]) -> None:
    """Refuse to give the label that hides, or take it away."""
    if (call.options.hidden_label in now) != (call.options.hidden_label in wanted):
        raise _only_a_person("hide something from Codex, or show it again")


def guard_own(call: HomeCall, entity_id: str) -> None:
    """Its own switches rule Codex, and its Assist agent can work whatever is exposed."""
    if (entry := er.async_get(call.hass).async_get(entity_id)) and entry.platform == DOMAIN:
        raise HomeRefusalError("own_action", "Only a person can expose, enable or disable Codex Bridge's own entities.")


def guard_assist(call: HomeCall, entity_id: str) -> None:
    """Through Assist, Codex could run a script or a scene that it is refused here."""
    state = call.hass.states.get(entity_id)
    members = state.attributes.get("entity_id") if state else None
    hiding = call.screen.hiding
    is_holder = isinstance(members, list | tuple | set) and not call.screen.hidden.isdisjoint(members)
    if is_holder or entity_id in hiding.users or entity_id in hiding.carriers:
        message = (
            f"{entity_id} uses something that is hidden from Codex, so a person has to set its exposure to Assist."
        )
        raise HomeRefusalError("hidden_entity", message)
