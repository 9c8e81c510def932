"""What a file may set up. Whatever is not named here is left to a person."""

from dataclasses import dataclass
from enum import IntEnum
from fnmatch import fnmatchcase
from typing import Final

from homeassistant.const import Platform

from ...const import DOMAIN
from .values import Trail


class Class(IntEnum):
    """In rising order of strictness."""

    ALLOWED = 0
    DIALS_OUT = 1
    BY_HAND = 2
    NEVER = 3


@dataclass(frozen=True)
class Rule:
    kind: Class
    why: str = ""


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


ALLOWED: Final = Rule(Class.ALLOWED)
DIALS_OUT: Final = Rule(Class.DIALS_OUT)
BY_HAND: Final = Rule(Class.BY_HAND, "it is not known only to compute, name or arrange")
RUNS: Final = Rule(Class.NEVER, "it runs a program or loads code")
ACCESS: Final = Rule(Class.NEVER, "it decides who can reach Home Assistant, or what Home Assistant can reach")
_EXPOSES = Rule(Class.NEVER, "it decides what is shown to, or controlled from, outside Home Assistant")
_OWN = Rule(Class.NEVER, "it is a setting of Codex Bridge itself")

# What is not a section of configuration.yaml. No key can have these names, since a space ends its domain.
DASHBOARD: Final = "a dashboard"
BLUEPRINT: Final = "a blueprint"
MACRO: Final = "a macro"

# Sections that are a list of things, a mapping of things by name, or settings.
PLATFORM_DOMAINS: Final = frozenset(map(str, Platform))
LISTED: Final = PLATFORM_DOMAINS | _set("automation generic_hygrostat person rest scrape template zone")
NAMED: Final = _set(
    "alert compensation counter group input_boolean input_button input_datetime input_number input_select input_text "
    "intent_script plant rest_command schedule script timer utility_meter"
)
_SETTINGS = {
    "homeassistant": {
        **dict.fromkeys(_set("country currency elevation language name radius time_zone unit_system"), ALLOWED),
        **dict.fromkeys(_set("auth_providers auth_mfa_modules external_url internal_url media_dirs webrtc"), ACCESS),
        **dict.fromkeys(_set("allowlist_external_dirs allowlist_external_urls whitelist_external_dirs"), ACCESS),
    },
    "frontend": {
        "themes": ALLOWED,
        **dict.fromkeys(_set("extra_module_url extra_js_url_es5 extra_html_url extra_html_url_es5"), RUNS),
        **dict.fromkeys(_set("development_repo development_pr github_token"), RUNS),
    },
    "lovelace": {"dashboards": ALLOWED, "resources": RUNS, "resource_mode": RUNS},
    "recorder": {
        **dict.fromkeys(_set("include exclude auto_purge auto_repack purge_keep_days purge_interval"), ALLOWED),
        **dict.fromkeys(_set("commit_interval db_max_retries db_retry_wait"), ALLOWED),
        "db_url": Rule(Class.NEVER, "it decides where the home's whole history is sent"),
    },
    "logger": dict.fromkeys(_set("default logs filters"), ALLOWED),
    "logbook": dict.fromkeys(_set("include exclude"), ALLOWED),
    "history": dict.fromkeys(_set("include exclude use_include_order"), ALLOWED),
    "system_log": dict.fromkeys(_set("max_entries fire_event"), ALLOWED),
    "conversation": {"intents": ALLOWED},
}
SETTINGS: Final = frozenset(_SETTINGS)

_SECTIONS = {
    **dict.fromkeys((LISTED | NAMED) - PLATFORM_DOMAINS, ALLOWED),
    **dict.fromkeys(_set("device_sun_light_trigger energy intent sun system_health"), ALLOWED),
    **dict.fromkeys((DASHBOARD, BLUEPRINT, MACRO), ALLOWED),
    **dict.fromkeys(_set("rest rest_command scrape"), DIALS_OUT),
    **dict.fromkeys(_set("browser command_line debug_console debugpy ffmpeg go2rtc hassio panel_custom"), RUNS),
    **dict.fromkeys(_set("profiler pyscript python_script shell_command"), RUNS),
    **dict.fromkeys(_set("api auth downloader folder_watcher http mobile_app panel_iframe web_rtc webhook"), ACCESS),
    "websocket_api": ACCESS,
    **dict.fromkeys(_set("alexa cloud emulated_hue emulated_kasa emulated_roku google_assistant homekit"), _EXPOSES),
    **dict.fromkeys(_set("mqtt_eventstream mqtt_statestream prometheus rss_feed_template spaceapi"), _EXPOSES),
    DOMAIN: _OWN,
}
PLATFORMS: Final = {
    **dict.fromkeys(_set("bayesian compensation derivative filter group history_stats integration min_max"), ALLOWED),
    **dict.fromkeys(_set("mold_indicator random statistics template threshold time_date tod trend"), ALLOWED),
    **dict.fromkeys(_set("flux generic_hygrostat generic_thermostat homeassistant switch universal"), ALLOWED),
    **dict.fromkeys(_set("rest scrape tcp"), DIALS_OUT),
    **dict.fromkeys(_set("command_line ffmpeg ffmpeg_motion ffmpeg_noise picotts seven_segments"), RUNS),
    **dict.fromkeys(_set("file filesize folder local_file"), ACCESS),
    DOMAIN: _OWN,
}
# They act on other entities, and no review of automations sees it.
ACTING: Final = _set(
    "alert device_sun_light_trigger flux generic_hygrostat generic_thermostat intent_script switch universal"
)
CUSTOMIZE: Final = _set("customize customize_domain customize_glob")
_LOOKS = _set("assumed_state entity_picture icon")
# These say whether an entity holds a secret or is a door, so each entity must be named.
_MEANINGS = _set("device_class friendly_name state_class unit_of_measurement")
_WATCHFUL_LOGS = ("homeassistant.auth*", "homeassistant.components.auth*", "homeassistant.components.http*")


def _customizing(keys: Trail) -> Rule:
    how, entity, attribute = (*keys, None, None)[:3]
    if attribute == "device_class" and str(entity).lower().startswith("cover."):
        return Rule(Class.BY_HAND, "a cover's class decides whether Codex must ask before moving it")
    return ALLOWED if attribute in _LOOKS or (how == "customize" and attribute in _MEANINGS) else BY_HAND


def rule_for(domain: str, keys: Trail, platform: str | None) -> Rule:
    """Judge one thing in a section. `keys` lead from the section to it."""
    if platform is not None:
        return PLATFORMS.get(platform, BY_HAND)
    if domain not in SETTINGS:
        return ALLOWED if domain in PLATFORM_DOMAINS else _SECTIONS.get(domain, BY_HAND)
    if not keys:
        return ALLOWED
    if domain == "homeassistant" and keys[0] in CUSTOMIZE:
        return _customizing(keys)
    if domain == "logger" and len(keys) > 1:
        if DOMAIN in str(keys[1]):
            return _OWN
        if any(fnmatchcase(str(keys[1]), pattern) for pattern in _WATCHFUL_LOGS):
            return Rule(Class.BY_HAND, "it decides what is logged about signing in")
    return _SETTINGS[domain].get(keys[0], BY_HAND)
