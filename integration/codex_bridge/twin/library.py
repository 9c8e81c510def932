"""The part of Home Assistant that the twin runs, read from disk before the lock."""

import sys
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any, cast

from homeassistant import components, config_entries, loader
from homeassistant.core import HomeAssistant
from homeassistant.util.json import json_loads_object

HELPERS = frozenset(
    {"counter", "timer"} | {f"input_{kind}" for kind in ("boolean", "button", "datetime", "number", "select", "text")}
)
ENTITY_DOMAINS = frozenset(
    """alarm_control_panel binary_sensor button climate cover device_tracker event fan humidifier image lawn_mower light
    lock media_player notify number remote select sensor siren switch text update vacuum valve water_heater
    weather""".split()  # noqa: SIM905
)
# Their entities follow from other entities and the time.
COMPUTED = frozenset({"derivative", "group", "integration", "min_max", "template", "threshold", "tod"})
# Their triggers and conditions need only states, events and the time.
_WATCHERS = frozenset(
    """air_quality battery door doorbell garage_door gate humidity illuminance moisture moon motion occupancy power sun
    tag temperature vibration window zone""".split()  # noqa: SIM905
)
ITEM_KINDS = HELPERS | ENTITY_DOMAINS | COMPUTED | {"automation", "scene", "schedule", "script"}
DOMAINS = ITEM_KINDS | _WATCHERS | {"blueprint", "device_automation", "homeassistant", "time_date", "trace"}

_PLATFORMS = {"condition", "config", "reproduce_state", "trigger"}
_PLATFORMS |= {"device_action", "device_condition", "device_trigger"}
_ENTITY_PLATFORMS = dict.fromkeys(COMPUTED, ENTITY_DOMAINS) | {
    "homeassistant": frozenset({"scene"}),
    "sun": frozenset({"sensor"}),
    "time_date": frozenset({"sensor"}),
}
# What Home Assistant and Python import only at the first use.
_LATE = (
    *(
        f"homeassistant.components.homeassistant.triggers.{name}"
        for name in ("event", "homeassistant", "numeric_state", "state", "time", "time_pattern")
    ),
    *(f"encodings.{name}" for name in ("ascii", "latin_1", "unicode_escape", "utf_16", "utf_8")),
    "_strptime",
    "astral.location",
    "astral.sun",
    "homeassistant.core_config",
    "jinja2.debug",
    "jinja2.ext",
    "text_unidecode",
    "unidecode",
)


def part(name: str) -> Any:
    """These are no dependencies of the integration: the house itself never imports them for it."""
    return import_module(f"{components.__name__}.{name}")


class Library:
    def __init__(self) -> None:
        self._known = {domain: self._load(domain) for domain in DOMAINS}
        for name in _LATE:
            with suppress(ImportError):
                import_module(name)
        self._tried = set(_LATE)
        self._translations: dict[Path, bytes] = {}
        self.lacking: set[str] = set()

    @staticmethod
    def _load(domain: str) -> tuple[Path, loader.Manifest, set[str]]:
        folder = Path(part(domain).__file__).parent
        wanted = _PLATFORMS | _ENTITY_PLATFORMS.get(domain, frozenset())
        platforms = {name for name in wanted if (folder / f"{name}.py").exists()}
        for name in platforms:
            part(f"{domain}.{name}")
        manifest = cast(loader.Manifest, json_loads_object((folder / "manifest.json").read_bytes()))
        manifest["dependencies"] = [each for each in manifest.get("dependencies", []) if each in DOMAINS]
        manifest["after_dependencies"] = []
        return folder, manifest, {"translations", *(f"{name}.py" for name in platforms)}

    def close(self, language: str, modules: list[str]) -> None:
        """Read the last things, and from then on note each module that is missed."""
        self._tried.update(modules)
        for name in modules:
            with suppress(ImportError):
                import_module(name)
        for folder, _, _ in self._known.values():
            for path in {folder / "translations" / f"{name}.json" for name in ("en", language)}:
                with suppress(OSError):
                    self._translations[path] = path.read_bytes()
        sys.meta_path.append(self)

    def find_spec(self, name: str, *_: Any) -> None:
        if name not in self._tried and not name.startswith(f"{components.__name__}."):
            self.lacking.add(name)

    def translations(self, path: Path) -> Any:
        return json_loads_object(self._translations.get(path, b"{}"))

    def lend(self, hass: HomeAssistant) -> None:
        """Stand in for `loader.async_setup`, which looks at the disk."""
        data: Any = hass.data
        # An entry is not set up without its forms, which would import the whole frontend.
        data[loader.DATA_COMPONENTS] = {f"{domain}.config_flow": config_entries for domain in COMPUTED}
        data[loader.DATA_MISSING_PLATFORMS] = {}
        data[loader.DATA_PRELOAD_PLATFORMS] = []
        data[loader.DATA_CUSTOM_COMPONENTS] = {}
        data[loader.DATA_INTEGRATIONS] = {
            domain: loader.Integration(hass, f"{components.__name__}.{domain}", folder, manifest.copy(), files)
            for domain, (folder, manifest, files) in self._known.items()
        }
