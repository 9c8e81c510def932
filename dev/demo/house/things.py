"""The kinds of simulated device."""

from datetime import timedelta
from io import BytesIO

from homeassistant.components.binary_sensor import BinarySensorEntity
from homeassistant.components.calendar import CalendarEntity, CalendarEvent
from homeassistant.components.camera import Camera
from homeassistant.components.cover import CoverEntity
from homeassistant.components.light import ColorMode, LightEntity
from homeassistant.components.lock import LockEntity
from homeassistant.components.sensor import SensorEntity
from homeassistant.components.switch import SwitchEntity
from homeassistant.components.todo import TodoItem, TodoItemStatus, TodoListEntity
from homeassistant.components.weather import WeatherEntity, WeatherEntityFeature
from homeassistant.util import dt as dt_util
from PIL import Image


class Thing:
    _attr_should_poll = False
    _attr_has_entity_name = True

    def __init__(self, entity_id, name, value, **traits):
        super().__init__()
        self.entity_id = self._attr_unique_id = entity_id
        self._attr_name = name
        self._value = value
        for trait, setting in traits.items():
            setattr(self, f"_attr_{trait}", setting)

    available = property(lambda self: self._value != "unavailable")

    def report(self, value):
        self._value = value
        self.async_write_ha_state()


class _OnOff(Thing):
    is_on = property(lambda self: self._value == "on")

    async def async_turn_on(self, **options):
        self._attr_brightness = options.get("brightness", 255)
        self.report("on")

    async def async_turn_off(self, **options):
        self.report("off")


class Lamp(_OnOff, LightEntity):
    _attr_color_mode = ColorMode.BRIGHTNESS
    _attr_supported_color_modes = frozenset({ColorMode.BRIGHTNESS})
    _attr_brightness = 255


class Plug(_OnOff, SwitchEntity):
    pass


class Contact(_OnOff, BinarySensorEntity):
    pass


class Reading(Thing, SensorEntity):
    native_value = property(lambda self: self._value)


class Lock(Thing, LockEntity):
    is_locked = property(lambda self: self._value == "locked")

    async def async_lock(self, **options):
        self.report("locked")

    async def async_unlock(self, **options):
        self.report("unlocked")


class GarageDoor(Thing, CoverEntity):
    is_closed = property(lambda self: self._value == "closed")

    async def async_open_cover(self, **options):
        self.report("open")

    async def async_close_cover(self, **options):
        self.report("closed")


class Doorbell(Thing, Camera):
    def camera_image(self, width=None, height=None):
        still = BytesIO()
        Image.linear_gradient("L").resize((320, 180)).save(still, "JPEG")
        return still.getvalue()


class Bins(Thing, CalendarEntity):
    @property
    def event(self):
        start = dt_util.start_of_local_day() + timedelta(days=1, hours=7)
        return CalendarEvent(start, start + timedelta(hours=1), "Bin collection")

    async def async_get_events(self, hass, start_date, end_date):
        return [self.event] if start_date < self.event.end and self.event.start < end_date else []


class Shopping(Thing, TodoListEntity):
    todo_items = property(
        lambda _: [TodoItem(name, name, TodoItemStatus.NEEDS_ACTION) for name in ("Milk", "CR2032 batteries")]
    )


class Forecast(Thing, WeatherEntity):
    _attr_native_temperature = 9
    _attr_native_temperature_unit = "°C"
    _attr_supported_features = WeatherEntityFeature.FORECAST_DAILY
    condition = property(lambda self: self._value)

    async def async_forecast_daily(self):
        today = dt_util.start_of_local_day()
        return [
            {"datetime": (today + timedelta(days=day)).isoformat(), "condition": sky, "native_temperature": 9 + day}
            for day, sky in enumerate(("cloudy", "rainy", "sunny"))
        ]
