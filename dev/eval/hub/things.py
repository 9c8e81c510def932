"""The demo's kinds of device, and a thermostat."""

from custom_components.house.things import Contact, GarageDoor, Lamp, Lock, Plug, Reading, Thing
from homeassistant.components.climate import ClimateEntity, ClimateEntityFeature, HVACMode


class Thermostat(Thing, ClimateEntity):
    _attr_supported_features = (
        ClimateEntityFeature.TARGET_TEMPERATURE | ClimateEntityFeature.TURN_ON | ClimateEntityFeature.TURN_OFF
    )
    hvac_mode = property(lambda self: HVACMode(self._value))

    async def async_set_hvac_mode(self, hvac_mode):
        self.report(hvac_mode)

    async def async_set_temperature(self, **options):
        self._attr_target_temperature = options["temperature"]
        self.report(options.get("hvac_mode", self._value))


THINGS = {
    "binary_sensor": Contact,
    "climate": Thermostat,
    "cover": GarageDoor,
    "light": Lamp,
    "lock": Lock,
    "sensor": Reading,
    "switch": Plug,
}
