"""Takes out of Home Assistant's answers what speaks of something hidden without being filed under its id."""

from collections.abc import Callable
from typing import Any

from ..screen import HIDDEN, texts_in
from .cards import screen_cards
from .items import without_values
from .scope import Hiding
from .traces import screen_trace
from .usage import LOGBOOK, SYSTEM_LOG

type Rows = list[dict[str, Any]]

_WITHHELD = f"{HIDDEN} This is about something that is hidden from Codex."


def screen_text(hiding: Hiding, text: str) -> str:
    """Return an error's message, unless it may quote a hidden value."""
    return _WITHHELD if hiding.is_spoken_of(text) else text


def screen_lines(hiding: Hiding, text: str) -> str:
    speaks = hiding.is_spoken_of
    return "\n".join(HIDDEN if speaks(line) else line for line in text.split("\n")) if hiding.ids else text


def _logbook(hiding: Hiding, rows: Rows) -> Rows:
    speaks, kept = hiding.is_spoken_of, []
    for row in rows:
        action = f"{row.get('context_domain')}.{row.get('context_service')}"
        is_script = ("script", row.get("context_service")) in hiding.items and row.get("context_domain") == "script"
        if "context_id" in row and row.get("domain") in ("automation", "script"):
            if speaks(row.get("source")):
                row |= {"message": "triggered", "source": None}
        elif "message" in row and (
            {row.get("context_entity_id"), action} & hiding.carriers
            or hiding.has_written(LOGBOOK, row.get("name"), row["message"])
            or any(speaks(row.get(name)) for name in ("name", "message"))
        ):
            continue
        if any(speaks(row.get(name)) for name in ("context_source", "context_message")):
            row |= {"context_source": None, "context_message": None}
        is_cause_hidden = is_script or ("context_entity_id" not in row and speaks(row.get("context_name")))
        kept.append({name: value for name, value in row.items() if not (is_cause_hidden and name[:8] == "context_")})
    return kept


def _system_log(hiding: Hiding, entries: Rows) -> Rows:
    speaks, kept = hiding.is_spoken_of, []
    for entry in entries:
        # Each automation and script has a logger of its own.
        item = entry["name"].removeprefix("homeassistant.components.")
        if item in hiding.ids or tuple(item.split(".", 1)) in hiding.items:
            continue
        is_private = item in hiding.carriers or speaks(entry["exception"])
        messages = [
            _WITHHELD if is_private or speaks(text) or hiding.has_written(SYSTEM_LOG, entry["name"], text) else text
            for text in entry["message"]
        ]
        # The exception is that of the first message, which may no longer be kept.
        kept.append(entry | {"message": messages, "exception": "" if _WITHHELD in messages else entry["exception"]})
    return kept


def _runs(hiding: Hiding, runs: Rows) -> Rows:
    kept = []
    for run in runs:
        is_private = hiding.has_id_in(run.get("trigger"))
        is_carrier = f"{run['domain']}.{run['item_id']}" in hiding.carriers
        if (run["domain"], run["item_id"]) not in hiding.items and not (is_carrier and run.get("not_triggered")):
            kept.append(run | ({"trigger": HIDDEN} if is_private else {}))
    return kept


def _actions(hiding: Hiding, domains: dict[str, Any]) -> dict[str, Any]:
    scripts = {name: each for name, each in domains.get("script", {}).items() if ("script", name) not in hiding.items}
    return domains | ({"script": scripts} if "script" in domains else {})


def _issues(hiding: Hiding, answer: dict[str, Rows]) -> dict[str, Rows]:
    speaks = hiding.is_spoken_of
    return {"issues": [issue for issue in answer["issues"] if not any(map(speaks, texts_in(issue)))]}


def _entries(hiding: Hiding, entries: Rows) -> Rows:
    speaks = hiding.is_spoken_of
    return [entry | {name: HIDDEN for name in ("title", "reason") if speaks(entry.get(name))} for entry in entries]


_SCREENS: dict[str, Callable[[Hiding, Any], Any]] = {
    "automation/config": without_values,
    "config_entries/get": _entries,
    "get_services": _actions,
    "logbook/get_events": _logbook,
    "lovelace/config": screen_cards,
    "repairs/list_issues": _issues,
    "script/config": without_values,
    "system_log/list": _system_log,
    "trace/get": screen_trace,
    "trace/list": _runs,
}


def screen_answer(hiding: Hiding, command: str, answer: Any) -> Any:
    """This blocks."""
    if not hiding.ids:
        return answer
    if command in _SCREENS:
        return _SCREENS[command](hiding, answer)
    domain, _, verb = command.partition("/")
    if verb == "list" and isinstance(answer, list):
        return [helper for helper in answer if (domain, helper.get("id")) not in hiding.items]
    return answer
