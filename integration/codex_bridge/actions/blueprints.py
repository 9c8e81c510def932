"""Offers the integration's blueprints beside Home Assistant's own."""

import logging
import shutil
from hashlib import sha256
from pathlib import Path
from typing import Final

from homeassistant.const import SERVICE_RELOAD
from homeassistant.core import HomeAssistant
from homeassistant.exceptions import HomeAssistantError
from homeassistant.util.file import write_utf8_file

from ..const import DOMAIN

_LOGGER = logging.getLogger(__name__)

_SHIPPED: Final = Path(__file__).parents[1] / "blueprints"
# The SHA-256 of each as earlier releases had it. Add to these when a released blueprint changes.
_SUPERSEDED: Final = {
    "describe_camera_event.yaml": {"30ba975f7a046c3843e7edeb8926e59cac5463a47a2140fe4e04ffdbef738405"},
    "explain_error.yaml": {"0f712c3a57691285fe9d86d9106ee09fb3a8c1e91e00526476f36f5e0e61d417"},
    "morning_briefing.yaml": {"e4bed5ace284de2cdabf5c51dfa640da2bbe2dab51d97b0aa348d635c91de5f2"},
}


def _install(folder: Path) -> bool:
    """Return whether a blueprint was replaced."""
    # Home Assistant makes the folder above, and would leave its own examples out if it found one.
    if folder.parent.is_dir() and not folder.exists():
        shutil.copytree(_SHIPPED, folder, copy_function=shutil.copyfile)
    replaced = False
    for name, digests in _SUPERSEDED.items():
        copy = folder / name
        if copy.is_file() and sha256(copy.read_bytes()).hexdigest() in digests:
            write_utf8_file(str(copy), (_SHIPPED / name).read_text(encoding="utf-8"))
            replaced = True
    return replaced


async def async_offer_blueprints(hass: HomeAssistant) -> None:
    """Copy them once, and keep the copies up to date. One that was edited or deleted stays so."""
    folder = Path(hass.config.path("blueprints", "automation", DOMAIN))
    try:
        replaced = await hass.async_add_executor_job(_install, folder)
        if replaced and hass.services.has_service("automation", SERVICE_RELOAD):
            await hass.services.async_call("automation", SERVICE_RELOAD, blocking=True)
    except (OSError, HomeAssistantError) as error:
        _LOGGER.warning("The blueprints could not be added: %s", error)
