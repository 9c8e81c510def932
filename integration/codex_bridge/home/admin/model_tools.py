"""Runs a few of Home Assistant's own tools for models. By themselves they mask nothing and ask nobody."""

from typing import Any

import probatio
from homeassistant.helpers import llm

from ...const import DOMAIN
from ..access import HomeRefusalError, Level
from ..operations import HomeCall, Operation
from ..screen import texts_in

# Each tool that may run, and the field that holds its rows. Any other is off, and so is any other field: a total
# would count what is hidden.
TOOLS = {
    "config__get_flows_in_progress": "result",
    "config__search_integrations": "result",
    "hassio__get_apps": "apps",
    "history__search_statistics": "statistics",
    "system_health__get_system_info": "result",
}
_MOST_PAGES = 10


def _is_trusted(tool: llm.Tool) -> bool:
    """A custom integration can take a name, and an update can make a tool write."""
    return type(tool).__module__.startswith("homeassistant.components.") and tool.annotations.read_only


async def _run(call: HomeCall, args: dict[str, Any]) -> dict[str, Any]:
    hass, name = call.hass, args["name"]
    if name not in TOOLS:
        raise HomeRefusalError("not_allowed", "The integration does not let Codex do that.")
    context = llm.LLMContext(DOMAIN, call.context, "en", DOMAIN, None)
    api = await llm.async_get_api(hass, llm.LLM_API_HOME_ASSISTANT, context)
    if (tool := next((each for each in api.tools if each.name == name and _is_trusted(each)), None)) is None:
        raise HomeRefusalError("operation_broken", f"That needs the {name.partition('__')[0]} integration.")

    rows: list[Any] = []
    page: dict[str, Any] | None = {}
    for _ in range(_MOST_PAGES):
        if page is None:
            break
        answer: Any = await tool.async_call(hass, llm.ToolInput(name, args["args"] | page), context)
        found = answer.data[TOOLS[name]]
        rows += found if isinstance(found, list) else [found]
        page = {"offset": answer.data["next_offset"]} if "next_offset" in answer.data else None
    speaks = call.screen.hiding.is_spoken_of
    return {"rows": [row for row in rows if not any(map(speaks, texts_in(row)))], "more": page is not None}


_ARGUMENTS = probatio.Schema({probatio.Required("name"): str, probatio.Required("args"): dict})
RUN = Operation(Level.READ, _ARGUMENTS, _run, needs=("llm",))
