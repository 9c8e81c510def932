"""Offers the integration's blueprints beside Home Assistant's own."""

import logging
import shutil
from pathlib import Path

from homeassistant.core import HomeAssistant

from ..const import DOMAIN

_LOGGER = logging.getLogger(__name__)


def _copy(folder: Path) -> None:
    # Home Assistant makes the folder above, and would leave its own examples out if it found one.
    if folder.parent.is_dir() and not folder.exists():
        shutil.copytree(Path(__file__).parents[1] / "blueprints", folder, copy_function=shutil.copyfile)


async def async_offer_blueprints(hass: HomeAssistant) -> None:
    """Copy them once, so that one which was edited or deleted stays so."""
    try:
        await hass.async_add_executor_job(_copy, Path(hass.config.path("blueprints", "automation", DOMAIN)))
    except OSError as error:
        _LOGGER.warning("The blueprints could not be added: %s", error)
