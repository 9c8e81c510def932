"""Adds 5,000 entities to the house, and times how long the event loop is held."""

import gc
import time

from homeassistant.const import EVENT_CALL_SERVICE
from homeassistant.core import SupportsResponse, callback
from homeassistant.helpers import area_registry as ar
from homeassistant.helpers import config_validation as cv
from homeassistant.helpers import device_registry as dr
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers.recorder import get_instance

CONFIG_SCHEMA = cv.empty_config_schema("crowd")


def _fill(hass):
    [entry] = hass.config_entries.async_entries("house")
    for number in range(5000):
        if number % 5 == 0:
            area = ar.async_get(hass).async_get_or_create(f"Room {number % 400}")
            device = dr.async_get(hass).async_get_or_create(
                config_entry_id=entry.entry_id, identifiers={("crowd", str(number))}, name=f"Multisensor {number}"
            )
            dr.async_get(hass).async_update_device(device.id, area_id=area.id)
        entity = er.async_get(hass).async_get_or_create(
            "sensor", "crowd", str(number), suggested_object_id=f"probe_{number}", device_id=device.id
        )
        attributes = {"friendly_name": f"Gauge {number}", "unit_of_measurement": "°C", "device_class": "temperature"}
        hass.states.async_set(entity.entity_id, "20.5", attributes)


class _Stalls:
    """Times the gaps between the loop's turns, so that a thread which holds the interpreter's lock counts too."""

    def __init__(self, hass):
        self._loop = hass.loop
        self._longest = self._last = self._longest_collection = 0.0
        self._collecting = (None, 0.0)
        self._reloading = False
        hass.bus.async_listen(EVENT_CALL_SERVICE, self._called)
        hass.bus.async_listen("automation_reloaded", self._reloaded)
        gc.callbacks.append(self._collected)

    def _collected(self, phase, info):
        # Python walks all of Home Assistant's objects, whoever allocated last, so this is reported by itself.
        now, (since, total) = time.process_time(), self._collecting
        if phase == "start":
            self._collecting = (now, total)
        elif since:
            self._collecting = (None, total + now - since)
            self._longest_collection = max(self._longest_collection, now - since)

    def _clock(self):
        """Processor time, which other work on the machine disturbs less. It stands still during a collection."""
        now, (since, total) = time.process_time(), self._collecting
        return (since or now) - total

    @callback
    def _called(self, event):
        # Reloading automations is Home Assistant's own work, and the same after a save in its editor.
        self._reloading |= event.data["service"] == "reload"

    @callback
    def _reloaded(self, event):
        self._reloading, self._last = False, self._clock()

    def tick(self):
        now = self._clock()
        if not self._reloading:
            self._longest = max(self._longest, now - self._last)
        self._last = now
        self._loop.call_later(0.002, self.tick)

    def take(self):
        longest = {"stall": self._longest * 1000, "collection": self._longest_collection * 1000}
        self._longest = self._longest_collection = 0.0
        return longest


async def async_setup(hass, config):
    """`crowd.fill` adds the entities. `crowd.longest` gives the loop's longest stall since it was last called."""
    stalls = _Stalls(hass)

    async def fill(call):
        _fill(hass)
        # Recording all these takes many seconds, and would be timed as if the Bridge had caused it.
        await get_instance(hass).async_block_till_done()
        stalls.tick()

    async def report(call):
        return stalls.take()

    hass.services.async_register("crowd", "fill", fill)
    hass.services.async_register("crowd", "longest", report, supports_response=SupportsResponse.ONLY)
    return True
