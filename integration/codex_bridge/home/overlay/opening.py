"""Only files that the integration has planned and sealed can be laid over the home."""

from homeassistant.core import HomeAssistant

from ..files.edit import Side
from ..files.whole.operations import would_be
from ..operations import Overlay


async def opened(hass: HomeAssistant, sealed: list[dict[str, Side]]) -> Overlay:
    return Overlay(dict([await would_be(hass, each["sealed"], each["side"]) for each in sealed]))
