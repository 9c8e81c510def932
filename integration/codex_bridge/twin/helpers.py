"""A helper's configuration, read back from its state."""

from typing import Any

from .messages import GivenState, Item, Values

_ANY_NUMBER = 1e12
_FIELDS: dict[str, Values] = {
    "counter": {"initial": 0, "step": 1, "minimum": None, "maximum": None},
    "input_number": {"min": -_ANY_NUMBER, "max": _ANY_NUMBER, "step": 1, "unit_of_measurement": None},
    "input_text": {"min": 0, "max": 255, "pattern": None},
    "timer": {"duration": 0},
}


def helper_item(entity_id: str, known: GivenState, later_states: list[str]) -> Item:
    """One that only a scenario knows has no attributes, and accepts whatever the scenario gives it."""
    domain, _, ref = entity_id.partition(".")
    state, attributes = known["state"], known.get("attributes", {})
    defaults: dict[str, Any] = _FIELDS.get(domain, {})
    if domain == "input_select":
        defaults = {"options": list(dict.fromkeys([state, *later_states]))}
    elif domain == "input_datetime":
        defaults = {"has_date": "-" in state, "has_time": ":" in state or "-" not in state}
    config = {name: attributes.get(name, default) for name, default in defaults.items()}
    config["name"] = attributes.get("friendly_name")
    config = {name: value for name, value in config.items() if value is not None}
    return Item(kind=domain, ref=ref, config=config, entity_id=entity_id)
