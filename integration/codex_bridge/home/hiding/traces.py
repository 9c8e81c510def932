"""The runs of an item that handles something hidden: its course, without the values."""

from typing import Any

from ..screen import HIDDEN
from .items import without_values
from .scope import Hiding
from .templates import ids_in
from .usage import parts_of, usage_of

# They say which way a run went, which its next step shows anyway.
_COURSE = frozenset({"choice", "done", "enabled", "running_script", "timeout"})
_CHANGE = ("entity_id", "from_state", "to_state")


def _config_at(config: Any, path: str) -> Any:
    """Return a step's configuration, or what holds it if the path cannot be followed to its end."""
    for part in path.replace("/if/condition/", "/if/").split("/"):
        if part == "entity_id":
            break
        if isinstance(config, list) and part.isdigit() and int(part) < len(config):
            config = config[int(part)]
        elif isinstance(config, dict) and (key := next((key for key in (f"{part}s", part) if key in config), None)):
            config = config[key]
        elif not (isinstance(config, dict) and part == "0"):
            break
    return config


def _names_hidden(hiding: Hiding, value: Any) -> bool:
    texts = {part for part in parts_of(value) if isinstance(part, str)}
    return any(hiding.ids & ids_in(text) for text in texts)


def _is_plain(hiding: Hiding, config: Any, step: dict[str, Any]) -> bool:
    """Whether a step does just what is written, and to nothing hidden."""
    usage = usage_of(config)
    if config is None or usage.templates or usage.domains or hiding.is_named_by(usage) or usage.names & hiding.carriers:
        return False
    return not _names_hidden(hiding, [step.get("result"), step.get("error")])


def _screened(hiding: Hiding, step: dict[str, Any], is_plain: bool) -> dict[str, Any]:
    kept: dict[str, Any] = {name: step[name] for name in ("path", "timestamp") if name in step}
    if (child := step.get("child_id")) and (child["domain"], child["item_id"]) not in hiding.items:
        kept["child_id"] = child
    trigger = step.get("changed_variables", {}).get("trigger")
    if step["path"].startswith("trigger/") and trigger and not _names_hidden(hiding, trigger):
        # An event's data may have been made from a hidden value.
        kept["changed_variables"] = {"trigger": {name: trigger[name] for name in _CHANGE if name in trigger}}
    if is_plain:
        return kept | {name: step[name] for name in ("result", "error") if name in step}
    if result := step.get("result"):
        kept["result"] = {name: value if name in _COURSE else HIDDEN for name, value in result.items()}
    return kept | ({"error": HIDDEN} if "error" in step else {})


def screen_trace(hiding: Hiding, trace: dict[str, Any]) -> dict[str, Any]:
    """A trace holds the configuration that ran, so it is judged by that as well as by today's."""
    config = trace.get("config")
    if not (
        f"{trace['domain']}.{trace['item_id']}" in hiding.carriers
        or hiding.is_read_by(usage_of(config))
        or _names_hidden(hiding, trace)
    ):
        return trace
    paths = {}
    for path, steps in trace["trace"].items():
        written = _config_at(config, path)
        paths[path] = [_screened(hiding, step, _is_plain(hiding, written, step)) for step in steps]
    trace = trace | {"trace": paths, "config": without_values(hiding, config), "blueprint_inputs": None}
    errors = {step.get("error") for steps in paths.values() for step in steps}
    if "error" in trace and trace["error"] not in errors:
        trace["error"] = HIDDEN
    if _names_hidden(hiding, trace.get("trigger")):
        trace["trigger"] = HIDDEN
    return trace
