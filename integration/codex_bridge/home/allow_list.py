"""The only WebSocket commands that the Bridge may run, each with the level that it needs."""

from .access import Level

_HELPERS = (
    "counter",
    "input_boolean",
    "input_button",
    "input_datetime",
    "input_number",
    "input_select",
    "input_text",
    "schedule",
    "timer",
)

_READ = (
    "automation/config",
    "blueprint/list",
    # Only for READ_ACTIONS. Every other action needs the level CHANGE.
    "call_service",
    "config_entries/get",
    "energy/get_prefs",
    "energy/info",
    "extract_from_target",
    "frontend/get_translations",
    "get_services",
    "get_states",
    "logbook/get_events",
    "lovelace/config",
    "lovelace/dashboards/list",
    "recorder/get_statistics_metadata",
    "recorder/statistics_during_period",
    "repairs/list_issues",
    "script/config",
    "search/related",
    "system_log/list",
    "trace/get",
    "trace/list",
    "update/release_notes",
    *(f"{helper}/list" for helper in _HELPERS),
)

# Configuration is changed only by operations, which compare before they write.
COMMANDS = dict.fromkeys(_READ, Level.READ)

# Actions that only answer.
READ_ACTIONS = frozenset({"calendar.get_events", "todo.get_items", "weather.get_forecasts"})
