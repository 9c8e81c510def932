"""Facts for the Bridge's review of items. Nothing is run or rendered, and no state's value is given."""

import asyncio
from typing import Any

import probatio

from ..access import Level
from ..operations import HomeCall, Operation
from .readings import readings_in
from .uses import KINDS, descriptions_of, facts_of
from .vocabulary import vocabulary_of

_USE = {
    probatio.Required("kind"): probatio.In(KINDS),
    probatio.Required("name"): str,
    probatio.Required("target"): dict,
    probatio.Required("data"): probatio.Any(dict, None),
}


async def _facts(call: HomeCall, args: dict[str, Any]) -> dict[str, Any]:
    hass = call.hass
    readings = await hass.async_add_executor_job(lambda: [readings_in(text) for text in args["templates"]])
    read = {each["subject"].partition(".")[0] for found in readings for each in found}
    domains = sorted((read | set(args["domains"])) & hass.config.top_level_components)
    described = {kind: await descriptions_of(hass, kind) for kind in {use["kind"] for use in args["uses"]}}
    uses = []
    for use in args["uses"]:
        uses.append(facts_of(call, use, described[use["kind"]].get(use["name"]) or {}))
        # Schemas must run in the event loop, and a whole home has thousands of actions.
        await asyncio.sleep(0)
    return {"uses": uses, "templates": readings, "domains": [await vocabulary_of(hass, each) for each in domains]}


_ARGS = {probatio.Required("uses"): [_USE], probatio.Required("templates"): [str], probatio.Required("domains"): [str]}
FACTS = Operation(Level.READ, probatio.Schema(_ARGS), _facts, names_hidden=True)
