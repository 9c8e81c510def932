"""The types that the installed frontend can draw. It publishes no list, so they are read from its own tables."""

import re
from functools import cache

import hass_frontend

_PARTS = ("card", "badge", "card-feature", "heading-badge", "row", "header-footer", "element", "section", "view")
_STRATEGIES = ("dashboard", "view", "section")
_NAME = r"void 0|[\w$]+"
# Each part is made by a call with its name, a config, the types that are always loaded, and those that load later.
_MAKER = re.compile(rf'\)\("({"|".join(_PARTS)})",[\w$]+,({_NAME})(?:,({_NAME}))?[,)]')
_STRATEGY_TABLE = re.compile(r"\{" + ",".join(rf"{part}:\{{([^{{}}]+)\}}" for part in _STRATEGIES))
_LOADER = re.compile(r'([\w-]+)"?:\(\)=>')
_TEXT = re.compile(r'"([\w-]+)"')


def _table(script: str, name: str | None, shape: str, entry: re.Pattern[str]) -> list[str] | None:
    """Return the types in the table that was last given a name, or None if it has another shape."""
    if name in (None, "void 0"):
        return []
    tables = re.findall(rf"[ ,]{re.escape(str(name))}={shape}", script)
    if not tables:
        return None
    types = entry.findall(tables[-1])
    return types if types or not tables[-1] else None


def types_in(script: str) -> dict[str, list[str]]:
    """Return the types of each part that one script makes."""
    found = {}
    for call in _MAKER.finditer(script):
        earlier = script[: call.start()]
        always = _table(earlier, call[2], r"new Set\(\[([^\]]*)\]", _TEXT)
        later = _table(earlier, call[3], r"\{([^{}]*)\}", _LOADER)
        # Half a list would have good cards refused.
        if always is not None and later is not None and always + later:
            found[call[1]] = sorted({*always, *later})
    if table := _STRATEGY_TABLE.search(script):
        for part, loaders in zip(_STRATEGIES, table.groups(), strict=True):
            found[f"{part}-strategy"] = sorted(_LOADER.findall(loaders))
    return {part: types for part, types in found.items() if types}


@cache
def built_in_types() -> dict[str, list[str]]:
    """Return the types of each part whose table is recognised. This blocks."""
    found: dict[str, list[str]] = {}
    for path in (hass_frontend.where() / "frontend_latest").glob("*.js"):
        found = types_in(path.read_text(encoding="latin-1")) | found
        if len(found) == len(_PARTS) + len(_STRATEGIES):
            break
    return found
