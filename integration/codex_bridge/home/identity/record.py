"""What an entity has that its item does not say. It leaves sealed, so the Bridge can neither read nor forge it."""

import hashlib
import secrets
from base64 import urlsafe_b64encode
from dataclasses import dataclass
from typing import Any

from cryptography.fernet import Fernet, InvalidToken
from homeassistant.components.homeassistant.exposed_entities import async_get_entity_settings
from homeassistant.core import HomeAssistant
from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers import area_registry as ar
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers import label_registry as lr
from homeassistant.helpers import restore_state
from homeassistant.helpers.json import json_bytes
from homeassistant.helpers.singleton import singleton
from homeassistant.helpers.storage import Store
from homeassistant.util import dt as dt_util
from homeassistant.util.hass_dict import HassKey
from homeassistant.util.json import json_loads_object

from ...const import DOMAIN

_STORE = f"{DOMAIN}.identity_key"
_SEAL = HassKey[Fernet](_STORE)
_PLAIN_SETTINGS = ("name", "icon", "device_class", "categories")


@singleton(_SEAL, async_=True)
async def seal_of(hass: HomeAssistant) -> Fernet:
    """Return the seal. Its key is stored, so that Undo outlives a restart."""
    store = Store[dict[str, str]](hass, 1, _STORE, private=True, atomic_writes=True)
    if (stored := await store.async_load()) is None:
        await store.async_save(stored := {"key": secrets.token_hex(32)})
    return Fernet(urlsafe_b64encode(hashlib.sha256(stored["key"].encode()).digest()))


def exposure_of(hass: HomeAssistant, entity_id: str) -> dict[str, Any]:
    """Return each assistant's settings for an entity."""
    try:
        return async_get_entity_settings(hass, entity_id)
    except HomeAssistantError:
        return {}


@dataclass(frozen=True)
class Identity:
    """One entity at one moment."""

    platform: str
    entity_id: str
    exposure: dict[str, Any]
    # Its registry entry and its state, each as Home Assistant stores it.
    entry: dict[str, Any] | None
    saved: dict[str, Any] | None

    @staticmethod
    def sealed(hass: HomeAssistant, seal: Fernet, platform: str, entity_id: str) -> str:
        """Record an entity as it is now."""
        entry, state = er.async_get(hass).async_get(entity_id), hass.states.get(entity_id)
        saved = None
        if state and (entity := restore_state.async_get(hass).entities.get(entity_id)):
            saved = restore_state.StoredState(state, entity.extra_restore_state_data, dt_util.utcnow()).as_dict()
        fields = [platform, entity_id, exposure_of(hass, entity_id), entry and entry.as_storage_fragment, saved]
        return seal.encrypt(json_bytes({"fields": fields})).decode()

    @staticmethod
    def opened(seal: Fernet, sealed: str) -> Identity | None:
        """Return None if another Home Assistant sealed it."""
        try:
            fields: Any = json_loads_object(seal.decrypt(sealed.encode()))["fields"]
        except InvalidToken:
            return None
        return Identity(*fields)

    @property
    def state(self) -> str | None:
        """Its state, if it is of a kind that outlasts a restart."""
        return self.saved["state"]["state"] if self.saved else None

    def save_state(self, hass: HomeAssistant, entity_id: str) -> None:
        """Leave its state where the entity with this id will look as it loads."""
        if not self.saved:
            return
        entry, data = er.async_get(hass).async_get(entity_id), restore_state.async_get(hass)
        state = self.saved["state"] | {"entity_id": entity_id}
        saved = restore_state.StoredState.from_dict(self.saved | {"state": state, "last_seen": dt_util.utcnow()})
        if entry:
            saved.entity_registry_id = entry.id
            data.last_states_by_entity_registry_id[entry.id] = saved
        else:
            data.last_states_by_entity_id[entity_id] = saved

    def give_settings(self, hass: HomeAssistant, entry: er.RegistryEntry) -> None:
        """Copy what a person chose to another entry. Areas and labels that are gone by now are left out."""
        old, registry = self.entry, er.async_get(hass)
        if old is None or old["id"] == entry.id:
            return
        for domain, options in old["options"].items():
            registry.async_update_entity_options(entry.entity_id, domain, options)
        registry.async_update_entity(
            entry.entity_id,
            aliases=[er.COMPUTED_NAME if alias is None else alias for alias in old["aliases_v2"]],
            area_id=old["area_id"] if old["area_id"] in ar.async_get(hass).areas else None,
            labels={label for label in old["labels"] if label in lr.async_get(hass).labels},
            disabled_by=er.RegistryEntryDisabler.USER if old["disabled_by"] == "user" else None,
            hidden_by=er.RegistryEntryHider.USER if old["hidden_by"] == "user" else None,
            **{name: old[name] for name in _PLAIN_SETTINGS},
        )


async def unique_ids_of(hass: HomeAssistant, sealed: list[str]) -> list[str]:
    """Return the ids under which these identities were registered."""
    opened = [Identity.opened(await seal_of(hass), each) for each in sealed]
    return [each.entry["unique_id"] for each in opened if each and each.entry]
