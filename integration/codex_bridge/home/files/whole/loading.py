"""Makes changed files take effect, as far as Home Assistant can without a restart."""

from collections.abc import Iterable
from contextlib import suppress

from homeassistant.config import async_hass_config_yaml
from homeassistant.const import Platform
from homeassistant.core import HomeAssistant
from homeassistant.core_config import DATA_CUSTOMIZE
from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers.entity_platform import DATA_ENTITY_PLATFORM
from homeassistant.helpers.reload import async_reload_integration_platforms
from homeassistant.setup import async_setup_component

from ...access import HomeRefusalError
from ...operations import HomeCall
from ..edit import Side
from ..sections import KINDS
from .edit import FileEdit
from .entities import settle_entities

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


def _reloaded_by(edits: Iterable[FileEdit]) -> set[str]:
    """The entities of `sensor:` and the like are reloaded by each one's platform."""
    return {name for edit in edits for name in (*(set(edit.domains) - _WITH_PLATFORMS), *edit.platforms)}


def needs_restart(hass: HomeAssistant, edit: FileEdit) -> bool:
    later = _reloaded_by([edit]) - {*_OWN_ACTIONS, "dashboards"} - _STARTABLE - _STARTABLE_PLATFORMS
    is_new = not all(domain in hass.config.components for domain in _WITH_PLATFORMS.intersection(edit.domains))
    return is_new or not all(hass.services.has_service(name, "reload") for name in later)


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
    await settle_entities(hass, moves, loaded if must_work else [])
