"""What is in the house, and where."""

from .things import Bins, Contact, Doorbell, Forecast, GarageDoor, Lamp, Lock, Plug, Reading, Shopping

FLOORS = {"Ground floor": ["Hall", "Kitchen", "Living room", "Garage", "Porch"], "Upstairs": ["Bedroom"]}


def _battery(name, level):
    return Reading(f"sensor.{name}_battery", "Battery", level, device_class="battery", native_unit_of_measurement="%")


def _measure(entity_id, kind, value, unit, state_class="measurement"):
    traits = {"device_class": kind, "native_unit_of_measurement": unit, "state_class": state_class}
    return Reading(entity_id, kind.capitalize(), value, **traits)


def devices():
    """Return each device's name, area and entities."""
    return [
        ("Hall light", "hall", [Lamp("light.hall", None, "off")]),
        ("Kitchen light", "kitchen", [Lamp("light.kitchen", None, "on")]),
        ("Living room lamp", "living_room", [Lamp("light.living_room", None, "on")]),
        ("Bedroom light", "bedroom", [Lamp("light.bedroom", None, "off")]),
        ("Porch light", "porch", [Lamp("light.porch", None, "off")]),
        ("Garage light", "garage", [Lamp("light.garage", None, "unavailable")]),
        ("Coffee machine", "kitchen", [Plug("switch.coffee_machine", None, "off")]),
        (
            "Hall sensor",
            "hall",
            [
                Contact("binary_sensor.hall_motion", "Motion", "off", device_class="motion"),
                _measure("sensor.hall_illuminance", "illuminance", 8, "lx"),
                _battery("hall_motion", 81),
            ],
        ),
        (
            "Kitchen sensor",
            "kitchen",
            [
                Contact("binary_sensor.kitchen_motion", "Motion", "off", device_class="motion"),
                _battery("kitchen_motion", 64),
            ],
        ),
        (
            "Front door",
            "hall",
            [Contact("binary_sensor.front_door", None, "off", device_class="door"), _battery("front_door", 7)],
        ),
        ("Front door lock", "hall", [Lock("lock.front_door", None, "locked")]),
        ("Garage door", "garage", [GarageDoor("cover.garage_door", None, "closed", device_class="garage")]),
        ("Living room sensor", "living_room", [_measure("sensor.living_room_temperature", "temperature", 20.5, "°C")]),
        ("Bedroom sensor", "bedroom", [_measure("sensor.bedroom_temperature", "temperature", 18.2, "°C")]),
        (
            "Electricity meter",
            "garage",
            [
                _measure("sensor.electricity_meter", "energy", 168, "kWh", "total_increasing"),
                _measure("sensor.electricity_power", "power", 310, "W"),
            ],
        ),
        ("Porch camera", "porch", [Doorbell("camera.porch", None, "idle")]),
    ]


def services():
    """Return the entities that belong to no device."""
    return [
        Bins("calendar.family", "Family", "off"),
        Shopping("todo.shopping", "Shopping", ""),
        Forecast("weather.home", "Weather", "cloudy"),
    ]
