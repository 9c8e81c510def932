"""Makes changed files take effect, as far as Home Assistant can without a restart."""

import asyncio
from collections.abc import Iterable
from contextlib import suppress

from homeassistant.config import async_hass_config_yaml
from homeassistant.const import Platform
from homeassistant.core import HomeAssistant
from homeassistant.core_config import DATA_CUSTOMIZE
from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers.entity_platform import DATA_ENTITY_PLATFORM, async_get_platforms
from homeassistant.helpers.reload import async_reload_integration_platforms
from homeassistant.setup import async_setup_component

from ...access import HomeRefusalError
from ...hiding.usage import parts_of
from ...operations import HomeCall
from ...reload import LOOKS, PAUSE, forget
from ..edit import Side, opposite
from ..sections import KINDS
from ..tree import Tree, UnreadableError
from .edit import FileEdit
from .lines import joined, lines_of
from .shown import is_yaml

# In the order in which they are needed.
_OWN_ACTIONS = {
    "custom_templates": ("homeassistant", "reload_custom_templates"),
    "homeassistant": ("homeassistant", "reload_core_config"),
    "frontend": ("frontend", "reload_themes"),
}
# These can also start for the first time while Home Assistant runs. Counters could not be taken back.
_STARTABLE = frozenset({*KINDS, "group"}) - {"counter"}
# These offer their reload only once they have an entity.
_STARTABLE_PLATFORMS = frozenset(
    {"bayesian", "derivative", "filter", "group", "history_stats", "min_max", "statistics", "trend", "universal"}
)
_WITH_PLATFORMS = frozenset(Platform) - {"scene", "conversation"}

type _Entity = tuple[str, str | None, str | None]


def _reloaded_by(edits: Iterable[FileEdit]) -> set[str]:
    """The entities of `sensor:` and the like are reloaded by each one's platform."""
    return {name for edit in edits for name in (*(set(edit.domains) - _WITH_PLATFORMS), *edit.platforms)}


def needs_restart(hass: HomeAssistant, edit: FileEdit) -> bool:
    later = _reloaded_by([edit]) - {*_OWN_ACTIONS, "dashboards"} - _STARTABLE - _STARTABLE_PLATFORMS
    is_new = not all(domain in hass.config.components for domain in _WITH_PLATFORMS.intersection(edit.domains))
    return is_new or not all(hass.services.has_service(name, "reload") for name in later)


def _entities(edits: list[tuple[FileEdit, Side]]) -> set[_Entity]:
    """Return the platform, unique id and name of what the files give to platforms that the change touches."""
    found: set[_Entity] = set()
    for edit, side in edits:
        if not (edit.platforms and is_yaml(edit.path)):
            continue
        with suppress(UnreadableError):
            root = Tree(joined(lines_of((edit.side(side).content or "").lstrip("\ufeff")))).root
            for part in parts_of(root and root.value):
                if isinstance(part, dict) and part.get("platform") in edit.platforms:
                    own, name = (
                        str(part[k]) if type(part.get(k)) in (str, int) else None for k in ("unique_id", "name")
                    )
                    if own or (name and "{" not in name):
                        found.add((part["platform"], own, name))
    return found


def _has_loaded(hass: HomeAssistant, platform: str, unique_id: str | None, name: str | None) -> bool:
    live = (entity for each in async_get_platforms(hass, platform) for entity in each.entities.values())
    off = (entry for entry in er.async_get(hass).entities.values() if entry.disabled and entry.platform == platform)
    # Some platforms make several entities, and add to the name or the id.
    return any(
        unique_id in (entity.unique_id or "") if unique_id else str(name) in str(entity.name) for entity in live
    ) or any(entry.unique_id == unique_id for entry in off)


async def _start(hass: HomeAssistant, name: str, edits: list[FileEdit]) -> None:
    if name in _STARTABLE and not await async_setup_component(hass, name, await async_hass_config_yaml(hass)):
        raise HomeAssistantError(f"{name} did not start")
    if name in _STARTABLE_PLATFORMS:
        domains = {domain for edit in edits if name in edit.platforms for domain in edit.domains}
        await async_reload_integration_platforms(hass, name, map(Platform, domains & _WITH_PLATFORMS))


async def _reload(call: HomeCall, name: str, edits: list[FileEdit]) -> None:
    hass, customized = call.hass, call.hass.data.get(DATA_CUSTOMIZE)
    domain, action = _OWN_ACTIONS.get(name, (name, "reload"))
    if name == "dashboards":
        # A dashboard notices when its own file changes, but not one that it includes.
        for dashboard in list(hass.data["lovelace"].dashboards.values()) if "lovelace" in hass.data else ():
            if dashboard.mode == "yaml":
                with suppress(HomeAssistantError):
                    await dashboard.async_load(True)
    elif hass.services.has_service(domain, action):
        await hass.services.async_call(domain, action, blocking=True, context=call.context)
    else:
        await _start(hass, name, edits)
    if name == "homeassistant":
        # An entity takes up its customisation only when it next writes its state.
        for platform in (each for own in hass.data.get(DATA_ENTITY_PLATFORM, {}).values() for each in own):
            for entity_id, entity in list(platform.entities.items()):
                if hass.data[DATA_CUSTOMIZE].get(entity_id) != (customized.get(entity_id) if customized else {}):
                    entity.async_write_ha_state()


async def load(call: HomeCall, moves: list[tuple[FileEdit, Side]], skipped: list[str], *, must_work: bool) -> None:
    """Reload what the files configure, apart from the kinds that are `skipped`."""
    hass, edits = call.hass, [edit for edit, _ in moves]
    for blueprints in hass.data.get("blueprint", {}).values():
        if any(edit.path.startswith(f"blueprints/{blueprints.domain}/") for edit in edits):
            await blueprints.async_reset_cache()
    names = _reloaded_by(edits)
    # A template entity would use an edited macro only once something else makes it render.
    if "custom_templates" in names and "template" in hass.config.components:
        names.add("template")
    try:
        for name in [*(own for own in _OWN_ACTIONS if own in names), *sorted(names - {*_OWN_ACTIONS, *skipped})]:
            await _reload(call, name, edits)
    except HomeAssistantError as error:
        raise HomeRefusalError("not_loaded", f"Home Assistant could not reload: {error}.") from error

    loaded = [(edit, to) for edit, to in moves if not needs_restart(hass, edit)]
    now = await hass.async_add_executor_job(_entities, loaded)
    was = await hass.async_add_executor_job(_entities, [(edit, opposite(to)) for edit, to in moves])
    looks = LOOKS
    for entity in now - was if must_work else ():
        while not _has_loaded(hass, *entity):
            if not (looks := looks - 1):
                message = f"Home Assistant did not load “{entity[2] or entity[1]}”. Its log may say why."
                raise HomeRefusalError("not_loaded", message)
            await asyncio.sleep(PAUSE)
    kept = {entity[:2] for entity in await hass.async_add_executor_job(_entities, moves)}
    for platform, unique_id, _ in was:
        if unique_id and (platform, unique_id) not in kept:
            forget(hass, platform, {unique_id})
