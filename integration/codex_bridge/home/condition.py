"""Says whether a schedule's condition holds."""

from collections.abc import Iterator
from typing import Any

import probatio
from homeassistant.helpers import config_validation as cv
from homeassistant.helpers.condition import async_from_config, async_validate_condition_config
from homeassistant.helpers.template import Template

from .access import Level
from .actions import refuse_hidden_targets
from .operations import HomeCall, Operation
from .template import render


def _parts_of(config: Any) -> Iterator[Any]:
    yield config
    if isinstance(config, dict | list):
        for item in config.values() if isinstance(config, dict) else config:
            yield from _parts_of(item)


async def _test(call: HomeCall, args: dict[str, Any]) -> bool:
    config = await async_validate_condition_config(call.hass, {"condition": "and", "conditions": args["condition"]})
    for part in _parts_of(config):
        match part:
            case Template():
                # A trial within the time limit, which also refuses one that reads something hidden.
                await render(call, {"template": part.template, "variables": {}}, masked=False)
            case {"condition": str(kind), "target": dict(target)}:
                refuse_hidden_targets(call, kind.partition(".")[0], target)
    checker = await async_from_config(call.hass, config)
    try:
        return checker.async_check() is not False
    finally:
        checker.async_unload()


TEST_CONDITION = Operation(Level.READ, probatio.Schema({probatio.Required("condition"): cv.CONDITIONS_SCHEMA}), _test)
