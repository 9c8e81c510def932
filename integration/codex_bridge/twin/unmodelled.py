"""Triggers, conditions, device actions and template functions that need more than states, events and the time."""

import re
from collections.abc import Iterator
from typing import Any

from homeassistant.helpers import condition, trigger

from .library import DOMAINS, ENTITY_DOMAINS, part
from .messages import Values

_SHARED = ("id", "alias", "enabled")
_NO_INTEGRATION = "It needs its integration, which the twin does not have."
# Each would give an empty or masked answer, as if that were the home's.
_UNANSWERED = {
    "config_entry_attr": (r"\bconfig_entry_attr\b", "The twin has none of the integrations' entries."),
    "integration_entities": (
        r"""\bintegration_entities\b(?!\(\s*['"][a-z\d_]+['"]\s*\))""",
        "The twin knows an integration by its domain, and not by the title of an entry.",
    ),
    "issues": (r"""\bissues\(\s*\)|\bissue\(\s*['"]""", "The twin has none of the home's repairs."),
    "coordinates": (
        r"(?:state_attr\([^()]*|\battributes\W+(?:get\W+)?)\b(?:latitude|longitude)\b",
        "Positions are kept from a rehearsal.",
    ),
}

type Gap = tuple[str, str]


def device_gap(config: Values) -> Gap | None:
    """Those of an entity's own domain work on its state."""
    if config.get("domain") in ENTITY_DOMAINS:
        return None
    return f"device ({config.get('domain')} {config.get('type', '')})".replace(" )", ")"), _NO_INTEGRATION


def _gap(key: str, config: Values, built_in: Any) -> Gap | None:
    if key == "device":
        return device_gap(config)
    return None if key in built_in or key.partition(".")[0] in DOMAINS else (key, _NO_INTEGRATION)


def trigger_gap(config: Values) -> Gap | None:
    return _gap(config["platform"], config, trigger._PLATFORM_ALIASES)


def past_gap(config: Values) -> Gap | None:
    is_lost = config["platform"] == "homeassistant"
    return ("homeassistant", "Starts and stops are not played from the recorder.") if is_lost else None


def condition_gap(config: Values | str) -> Gap | None:
    gap = None if isinstance(config, str) else _gap(config["condition"], config, condition._PLATFORM_ALIASES)
    return gap and (gap[0], f"{gap[1]} It was taken to hold.")


def _with_imports(text: str, macros: dict[str, str]) -> str:
    name = next((name for name in macros if name in text), None)
    return (
        text
        if name is None
        else _with_imports(f"{text} {macros[name]}", {n: m for n, m in macros.items() if n != name})
    )


def template_gaps(own: str, macros: dict[str, str]) -> Iterator[Gap]:
    text = _with_imports(own, macros)
    return ((what, why) for what, (pattern, why) in _UNANSWERED.items() if re.search(pattern, text))


def silent_trigger(config: Values) -> Values:
    """It keeps its place, so that the others keep their numbers."""
    shared = {name: config[name] for name in _SHARED if name in config}
    silent = part("homeassistant.triggers.event").TRIGGER_SCHEMA({"platform": "event", "event_type": "left_out"})
    return {**silent, **shared}


def true_condition(config: Any) -> Values:
    shared = {name: config[name] for name in _SHARED if name in config}
    return {"condition": "and", "conditions": [], **shared}
