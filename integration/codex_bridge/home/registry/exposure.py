"""Which voice assistants know an entity."""

from typing import Final

from homeassistant.components.homeassistant.const import DATA_EXPOSED_ENTITIES
from homeassistant.components.homeassistant.exposed_entities import async_expose_entity
from homeassistant.core import HomeAssistant

ASSISTANTS: Final = {
    "exposed_to_assist": "conversation",
    "exposed_to_alexa": "cloud.alexa",
    "exposed_to_google": "cloud.google_assistant",
}


def exposure(hass: HomeAssistant, entity_id: str) -> dict[str, bool]:
    """Return what holds, be it chosen or the default. Home Assistant stores a default whenever it first looks."""
    is_exposed = hass.data[DATA_EXPOSED_ENTITIES].async_get_should_expose
    return {field: is_exposed(assistant, entity_id) for field, assistant in ASSISTANTS.items()}


def expose(hass: HomeAssistant, entity_id: str, wanted: dict[str, bool]) -> None:
    """Store only what differs."""
    for field, now in exposure(hass, entity_id).items():
        if wanted[field] != now:
            async_expose_entity(hass, ASSISTANTS[field], entity_id, wanted[field])
