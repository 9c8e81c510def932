"""One Home Assistant, built for one rehearsal."""

import asyncio
import logging
import re
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

from homeassistant import config_entries
from homeassistant.core import HomeAssistant
from homeassistant.helpers import condition, entity, frame, restore_state, template, translation, trigger
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers.entity_component import DATA_INSTANCES, EntityComponent
from homeassistant.setup import async_setup_component
from homeassistant.util.hass_dict import HassKey
from homeassistant.util.unit_system import get_unit_system

from .actions import Actions, Schemas
from .bounds import Bounds
from .helpers import helper_item
from .items import LOADING, Items
from .journal import Journal
from .library import COMPUTED, DOMAINS, ENTITY_DOMAINS, HELPERS, Library, part
from .messages import Limits, Rehearsal
from .runs import Runs
from .states import States
from .world import Home

_TWIN: HassKey[Twin] = HassKey("twin")
_LOGGER = logging.getLogger(__name__)
_AT_START = frozenset({"group", "template"})
_POSITION = re.compile(r"\b(distance|closest)\s*\(|\|\s*closest\b")
# The start of an id that a template completes.
_STEM = re.compile(rf"\b((?:{'|'.join(sorted(HELPERS))})\.\w*)(?:\{{|['\"]\s*[~+])")
_CLOCK_SENSORS = ("time", "date", "date_time", "date_time_utc", "date_time_iso", "time_date", "time_utc")


def twin_of(hass: HomeAssistant) -> Twin:
    return hass.data[_TWIN]


class Twin:
    def __init__(
        self, home: Home, rehearsal: Rehearsal, start: float, limits: Limits, bounds: Bounds, schemas: Schemas
    ) -> None:
        self._home, self._rehearsal, self._bounds = home, rehearsal, bounds
        world = home.world
        self.is_past = bool(rehearsal.get("is_past"))
        self.is_over = False
        self.last_warning = ""
        self.hass = hass = HomeAssistant("/nonexistent")
        hass.data[_TWIN] = self
        self.journal = Journal(start, limits)
        self.runs = Runs(hass, self.journal, limits)
        hass.services = self.actions = Actions(hass, world["actions"], schemas, self.journal, self.runs)
        self.states = States(hass, world, rehearsal, start, self.actions.unseen)
        self.items = Items(hass, rehearsal["items"], world, self.journal)
        self._steps = rehearsal.get("steps") or []
        targets = [str(step.get(field, "")) for step in self._steps for field in ("action", "target", "data")]
        self.mentioned = self.items.mentioned(*world["custom_templates"].values(), *targets)

    def item_at_work(self) -> str | None:
        return LOADING.get() or (run.item if (run := self.runs.current()) else None)

    def item_with(self, text: str, at_work: str | None) -> str | None:
        """A template trigger renders as part of whichever run changed its entity."""
        names = self.items.with_text(text)
        return at_work if at_work in names or not names else names[0]

    def step(self) -> None:
        if self.is_over:
            raise asyncio.CancelledError
        self._bounds.step(self.item_at_work())

    def lacks_position(self, text: str) -> None:
        self._without_position(self.item_with(text, self.item_at_work()))

    def _without_position(self, item: str | None) -> None:
        self.journal.leave_out(item, "location", "distance", "Positions are kept from a rehearsal.")
        self.runs.blind_items.add(item or "")

    async def build(self, library: Library, at_rest: Callable[[], asyncio.Future[None]]) -> None:
        """Real entities come first, and take their ids. Automations come last, to a home that has long started."""
        hass, items = self.hass, self.items
        await self._core(library)
        self._add_helpers()
        items.pin_entity_ids()
        kinds = {item["kind"] for item in items.all.values()}
        for name, text in items.texts.items():
            if _POSITION.search(text):
                self._without_position(name)

        domains = {each.partition(".")[0] for each in self.mentioned}
        offered = {each.partition(".")[0] for each in self._home.world["actions"]}
        # An entity that is given need not exist, and so the house may lack its actions.
        absent = (ENTITY_DOMAINS | HELPERS) & {each.partition(".")[0] for each in self.states.given} - offered
        wanted = (kinds | absent | (domains & {"scene", "group"})) - (COMPUTED - _AT_START)
        await translation.async_load_integrations(hass, {"homeassistant", "automation", "script", *wanted})
        if any("_translated" in text for text in items.texts.values()):
            await translation.async_load_integrations(hass, set(DOMAINS))
        for kind in sorted(wanted - {"automation", "script"}, key=lambda kind: (kind == "template", kind != "group")):
            await items.set_up(kind)
        await items.set_up_entries(_AT_START)
        await self._add_timekeepers()
        await at_rest()

        later = (
            item for item in items.all.values() if item.get("is_entry") or item["kind"] in ("automation", "script")
        )
        self.states.fill(set(filter(None, map(items.entity_id, later))))
        await items.set_up_entries(COMPUTED - _AT_START)
        await items.set_up("script")
        await hass.async_start()
        await at_rest()
        await self.states.align(self.is_past)
        await at_rest()
        await items.set_up("automation")
        self._note_dropped_automations()
        self._note_unknown_entities()

    async def _core(self, library: Library) -> None:
        hass, world = self.hass, self._home.world
        config = hass.config
        config.skip_pip, config.language = True, world["language"]
        config.latitude, config.longitude = world["latitude"], world["longitude"]
        config.elevation, config.units = int(world["elevation"]), get_unit_system(world["unit_system"])
        await config.async_set_time_zone(world["time_zone"])
        http: Any = SimpleNamespace(register_view=lambda _: None)
        hass.http = http
        library.lend(hass)
        entity.async_setup(hass)
        frame.async_setup(hass)
        hass.config_entries = config_entries.ConfigEntries(hass, {})
        await hass.config_entries.async_initialize()
        await self._home.load_registries(hass)
        await condition.async_setup(hass)
        await trigger.async_setup(hass)
        template._get_hass_loader(hass).sources = world["custom_templates"]
        restored: Any = restore_state.async_get(hass)
        restored.async_get_stored_state = self.states.stored
        part("homeassistant.services").async_setup_services(hass)
        config.components.add("homeassistant")
        await async_setup_component(hass, "trace", {})

    def _add_helpers(self) -> None:
        taken = {item.get("entity_id") or self.items.entity_id(item) for item in self.items.all.values()}
        taken |= {name.replace(":", ".", 1) for name in self.items.all}
        stems = tuple({stem for text in self.items.texts.values() for stem in _STEM.findall(text)})
        used = self.mentioned | {each for each in self.states.known if each.startswith(stems)}
        for entity_id in sorted((used | self.states.given) & self.states.known.keys() - taken):
            if entity_id.partition(".")[0] in HELPERS and (entity_id in used or not self.is_past):
                later = [
                    step["state"] for step in self._steps if step.get("entity_id") == entity_id and "state" in step
                ]
                self.items.add(helper_item(entity_id, self.states.known[entity_id], later))

    async def _add_timekeepers(self) -> None:
        """The sun and the sensors that tell the time follow the clock, unless a scenario sets them."""
        hass, registry = self.hass, er.async_get(self.hass)
        scripted = set() if self.is_past else self.states.given | {step.get("entity_id") for step in self._steps}
        is_wanted = any("sun" in text for text in (*self.items.texts.values(), *self.mentioned))
        if is_wanted and "sun.sun" in self.states.known.keys() - scripted:
            await EntityComponent(_LOGGER, "sun", hass).async_add_entities([sun := part("sun.entity").Sun(hass)])
            await self._add_sun_sensors(sun, self.mentioned - scripted)
        for kind in _CLOCK_SENSORS:
            entity_id = f"sensor.{kind}"
            entry = registry.async_get(entity_id)
            is_clock = entry.platform == "time_date" if entry else entity_id in self.states.known
            if is_clock and entity_id in self.mentioned - scripted and not hass.states.get(entity_id):
                await self._add_sensor(entity_id, part("time_date.sensor").TimeDateSensor(kind))

    async def _add_sun_sensors(self, sun: Any, wanted: set[str]) -> None:
        sensors, registry = part("sun.sensor"), er.async_get(self.hass)
        for entity_id in sorted(wanted & self.states.known.keys()):
            entry = registry.async_get(entity_id)
            for kind in sensors.SENSOR_TYPES:
                is_renamed = entry and entry.platform == "sun" and entry.unique_id.endswith(f"-{kind.key}")
                if is_renamed or entity_id == sensors.ENTITY_ID_SENSOR_FORMAT.format(kind.key):
                    sensor = sensors.SunSensor(sun, kind, "")
                    sensor.entity_id, sensor._attr_unique_id = entity_id, None
                    sensor._attr_entity_registry_enabled_default = True
                    await self._add_sensor(entity_id, sensor)

    async def _add_sensor(self, entity_id: str, sensor: Any) -> None:
        await async_setup_component(self.hass, "sensor", {})
        er.async_get(self.hass).entities.pop(entity_id, None)
        await self.hass.data[DATA_INSTANCES]["sensor"].async_add_entities([sensor])

    def _note_dropped_automations(self) -> None:
        """Home Assistant drops one whose condition cannot be set up, with only a warning."""
        loaded = {each.unique_id for each in self.hass.data[DATA_INSTANCES]["automation"].entities}
        told = {item for item, _ in self.journal.errors}
        for name, item in self.items.all.items():
            if item["kind"] == "automation" and item["ref"] not in loaded and name not in told:
                self.journal.error(name, "invalid", f"It does not load. {self.last_warning}")

    def _note_unknown_entities(self) -> None:
        set_later = {step.get("entity_id") for step in self._steps}
        for kind in ("automation", "script"):
            entities: Any = self.hass.data[DATA_INSTANCES][kind].entities
            for each in entities:
                for entity_id in sorted(each.referenced_entities - set_later):
                    if "." in entity_id and not self.hass.states.get(entity_id):
                        self.journal.leave_out(f"{kind}:{each.unique_id}", "entity", entity_id, "It has no state.")
