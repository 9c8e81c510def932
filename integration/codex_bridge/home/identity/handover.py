"""Hands an identity to the entity that an item is about to make, and confirms that it arrived."""

from collections.abc import Container
from dataclasses import dataclass
from typing import Any, Self

import probatio
from homeassistant.components.homeassistant.exposed_entities import async_set_assistant_option
from homeassistant.core import split_entity_id
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers.entity import async_generate_entity_id

from ..operations import HomeCall
from .lookup import ITEM, Item, Lookup
from .record import Identity, seal_of

HEIR = {
    probatio.Required("item"): ITEM,
    # Of the entity that it replaces, and of the one that it made when it last existed.
    probatio.Required("identities"): [str],
    probatio.Required("replaces_unregistered"): bool,
    # The one of them that says whether an automation is on.
    probatio.Required("switch_of"): probatio.Any(None, str),
}


@dataclass(frozen=True)
class _Heir:
    item: Item
    identities: list[Identity]
    replaces_unregistered: bool
    switch: str | None

    @property
    def latest(self) -> Identity:
        return self.identities[0]

    @property
    def registered(self) -> Identity:
        """Only an entity with a registry entry has settings, and an id that somebody chose."""
        return next((each for each in self.identities if each.entry), self.latest)

    @property
    def entity_ids(self) -> list[str]:
        return [each.entity_id for each in self.identities]


@dataclass(frozen=True)
class Handover:
    """For the items of one integration."""

    call: HomeCall
    platform: str
    heirs: list[_Heir]

    @classmethod
    async def of(cls, call: HomeCall, platform: str, asked: list[dict[str, Any]]) -> Self:
        """Open the identities. One that was not recorded here, or for this integration, is left out."""
        heirs = []
        for heir in asked:
            seal = await seal_of(call.hass)
            opened = {sealed: Identity.opened(seal, sealed) for sealed in heir["identities"]}
            if ours := {sealed: each for sealed, each in opened.items() if each and each.platform == platform}:
                switch = ours[heir["switch_of"]].state if heir["switch_of"] in ours else None
                heirs.append(_Heir(heir["item"], list(ours.values()), heir["replaces_unregistered"], switch))
        return cls(call, platform, heirs)

    async def prepare(self, gone: Container[str]) -> None:
        """Call before the items load. Afterwards an automation that was off would be on for a moment, and might run."""
        lookup = Lookup(self.call, self.platform, gone)
        present = [lookup.find(heir.item, heir.entity_ids, exactly=True) for heir in self.heirs]
        for heir, own in zip(self.heirs, present, strict=True):
            others = [each for each in heir.entity_ids if each not in present]
            freed = [await self._vacate(lookup, each, heir, gone) for each in others]
            # It has loaded already, under a spare id.
            if any(freed) and own and (entity := lookup.live[own] if heir.item["id"] is None else None):
                await entity.async_remove()
        taken: set[str] = set()
        for heir, own in zip(self.heirs, present, strict=True):
            if heir.item["id"] is not None:
                heir.latest.save_state(self.call.hass, self._register(heir, own))
            elif heir.item["name"] and not (own and self.call.hass.states.get(own)):
                self._await_unregistered(heir, taken)

    async def _vacate(self, lookup: Lookup, entity_id: str, heir: _Heir, gone: Container[str]) -> bool:
        """Free an entity id, if what holds it is on its way out."""
        registry, entity = er.async_get(self.call.hass), lookup.live.get(entity_id)
        if entry := registry.async_get(entity_id):
            leaves = entry.platform == self.platform and entry.unique_id in gone
        else:
            leaves = entity is not None and heir.replaces_unregistered and heir.item["id"] is not None
        if not leaves or entity_id in self.call.screen.hidden:
            return False
        if entity:
            await lookup.live.pop(entity_id).async_remove(force_remove=True)
        registry.async_remove(entity_id)
        self.call.hass.states.async_remove(entity_id)
        return True

    def _register(self, heir: _Heir, own: str | None) -> str:
        registry, wanted = er.async_get(self.call.hass), heir.registered.entity_id
        domain, object_id = split_entity_id(wanted)
        entry = (own and registry.async_get(own)) or registry.async_get_or_create(
            domain, self.platform, heir.item["id"], suggested_object_id=object_id
        )
        self.call.screen.refuse_hidden(entry.entity_id)
        heir.registered.give_settings(self.call.hass, entry)
        if registry.async_is_registered(wanted) or not self.call.hass.states.async_available(wanted):
            return entry.entity_id
        return registry.async_update_entity(entry.entity_id, new_entity_id=wanted).entity_id

    def _await_unregistered(self, heir: _Heir, taken: set[str]) -> None:
        """Without an id an entity is called after its name, so that is where it will look for its state."""
        hass, domain = self.call.hass, split_entity_id(heir.latest.entity_id)[0]
        used = {*hass.states.async_entity_ids(domain), *taken} - {heir.latest.entity_id} | taken
        entity_id = async_generate_entity_id(f"{domain}.{{}}", heir.item["name"], current_ids=used)
        if not er.async_get(hass).async_is_registered(entity_id):
            taken.add(entity_id)
            heir.latest.save_state(hass, entity_id)

    def found(self) -> list[str | None]:
        """Return the entity of each heir, or None while it has not loaded."""
        lookup, registry = Lookup(self.call, self.platform), er.async_get(self.call.hass)
        ids = [lookup.find(heir.item, heir.entity_ids) for heir in self.heirs]
        off = {each for each in ids if each and (entry := registry.async_get(each)) and entry.disabled}
        return [each if each in lookup.live or each in off else None for each in ids]

    async def confirm(self) -> list[dict[str, str | None]]:
        """Call once the items have loaded. Put right what can be, and return the entity ids that were not kept."""
        lost: list[dict[str, str | None]] = []
        for heir, entity_id in zip(self.heirs, self.found(), strict=True):
            if entity_id not in heir.entity_ids:
                lost.append({"was": heir.registered.entity_id, "now": entity_id})
            if entity_id:
                await self._settle(heir, entity_id)
        return lost

    async def _settle(self, heir: _Heir, entity_id: str) -> None:
        hass, wanted = self.call.hass, heir.switch
        for assistant, settings in heir.latest.exposure.items():
            for name, value in settings.items():
                async_set_assistant_option(hass, assistant, entity_id, name, value)
        is_switch = self.platform == "automation" and wanted in ("on", "off")
        if is_switch and hass.states.is_state(entity_id, "off" if wanted == "on" else "on"):
            data = {"entity_id": entity_id}
            await hass.services.async_call("automation", f"turn_{wanted}", data, True, self.call.context)
