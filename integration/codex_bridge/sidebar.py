"""Puts the panel in administrators' sidebars."""

import logging
from pathlib import Path

from homeassistant.components import frontend, panel_custom
from homeassistant.components.http import StaticPathConfig
from homeassistant.core import HomeAssistant, callback
from homeassistant.helpers.singleton import singleton
from homeassistant.util.hass_dict import HassKey

from .const import DOMAIN

_LOGGER = logging.getLogger(__name__)

BUNDLE_FOLDER = Path(__file__).parent / "panel"
_BUNDLE_URL = "/codex_bridge_panel"
_PANEL_PATH = "codex"


def _find_bundle() -> Path | None:
    """Return the newest entry file; an update copied over the old one leaves both."""
    return max(BUNDLE_FOLDER.glob("panel-*.js"), key=lambda file: file.stat().st_mtime, default=None)


@singleton(HassKey[str](f"{DOMAIN}_bundle"), async_=True)
async def _async_serve_bundle(hass: HomeAssistant) -> str:
    """Serve the folder, once. It holds only code, named by its content, so anyone may fetch and cache it."""
    await hass.http.async_register_static_paths([StaticPathConfig(_BUNDLE_URL, str(BUNDLE_FOLDER))])
    return _BUNDLE_URL


@callback
def async_remove_panel(hass: HomeAssistant) -> None:
    """Take the panel away, and with it whoever has it open."""
    frontend.async_remove_panel(hass, _PANEL_PATH, warn_if_unknown=False)


async def async_add_panel(hass: HomeAssistant) -> None:
    """Show the panel. One from before a reload is replaced in a single step, so no browser finds it missing."""
    if (bundle := await hass.async_add_executor_job(_find_bundle)) is None:
        _LOGGER.error("This copy of Codex Bridge has no panel. Install a release, or run `npm run build`")
        return
    module_url = f"{await _async_serve_bundle(hass)}/{bundle.name}"
    async_remove_panel(hass)
    await panel_custom.async_register_panel(
        hass,
        _PANEL_PATH,
        "codex-bridge-panel",
        sidebar_title="Codex",
        sidebar_icon="mdi:console",
        module_url=module_url,
        require_admin=True,
    )
