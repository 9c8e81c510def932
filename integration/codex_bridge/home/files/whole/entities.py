"""The entities that files give to platforms such as `min_max`: new ones must load, and old ones leave no trace."""

import asyncio
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from homeassistant.core import HomeAssistant
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers.entity_platform import async_get_platforms
from homeassistant.util import slugify

from ...access import HomeRefusalError
from ...hiding.usage import parts_of
from ...reload import LOOKS, PAUSE, forget
from ..edit import Side, opposite
from ..tree import Tree, UnreadableError
from .edit import FileEdit
from .lines import joined, lines_of
from .shown import is_yaml

type _Entity = tuple[str, str | None, str | None]
type _Moves = list[tuple[FileEdit, Side]]


def _made_by(entry: dict[str, Any]) -> Iterator[_Entity]:
    """A trend lists its entities under `sensors`, and a Bayesian sensor is registered with a prefix."""
    platform, inner = entry["platform"], entry.get("sensors")
    for part in parts_of(inner) if platform == "trend" else [entry]:
        if isinstance(part, dict):
            own, name = (str(part[k]) if type(part.get(k)) in (str, int) else None for k in ("unique_id", "name"))
            if own or (name and "{" not in name):
                yield platform, f"bayesian-{own}" if own and platform == "bayesian" else own, name


def _entities(moves: _Moves) -> set[_Entity]:
    """Return the platform, unique id and name of what the files give to platforms that the change touches."""
    found: set[_Entity] = set()
    for edit, side in moves:
        if not (edit.platforms and is_yaml(edit.path)):
            continue
        with suppress(UnreadableError):
            root = Tree(joined(lines_of((edit.side(side).content or "").lstrip("\ufeff")))).root
            for part in parts_of(root and root.value):
                if isinstance(part, dict) and part.get("platform") in edit.platforms:
                    found.update(_made_by(part))
    return found


def _has_loaded(hass: HomeAssistant, platform: str, unique_id: str | None, name: str | None) -> bool:
    # What stands under `notify:` is an action.
    if name and f"{platform}.notify" in hass.config.components and hass.services.has_service("notify", slugify(name)):
        return True
    live = (entity for each in async_get_platforms(hass, platform) for entity in each.entities.values())
    off = (entry for entry in er.async_get(hass).entities.values() if entry.disabled and entry.platform == platform)
    # Some platforms make several entities, and add to the name or the id.
    return any(
        unique_id in (entity.unique_id or "") if unique_id else str(name) in str(entity.name) for entity in live
    ) or any(entry.unique_id == unique_id for entry in off)


async def settle_entities(hass: HomeAssistant, moves: _Moves, must_load: _Moves) -> None:
    """Wait for the entities that `must_load` brings, and drop the placeholders of those that `moves` take away."""
    run, looks = hass.async_add_executor_job, LOOKS
    was = await run(_entities, [(edit, opposite(to)) for edit, to in moves])
    for entity in await run(_entities, must_load) - was:
        while not _has_loaded(hass, *entity):
            if not (looks := looks - 1):
                message = f"Home Assistant did not load “{entity[2] or entity[1]}”. Its log may say why."
                raise HomeRefusalError("not_loaded", message)
            await asyncio.sleep(PAUSE)
    kept = {entity[:2] for entity in await run(_entities, moves)}
    for platform, unique_id, _ in was:
        if unique_id and (platform, unique_id) not in kept:
            forget(hass, platform, {unique_id})
