"""Says whether a schedule's condition holds."""

from collections.abc import Iterator
from typing import Any

import probatio
from homeassistant.helpers import config_validation as cv
from homeassistant.helpers.condition import async_from_config, async_validate_condition_config
from homeassistant.helpers.template import Template

from .access import Level
from .operations import HomeCall, Operation
from .template import RENDER_TEMPLATE


def _templates_in(config: Any) -> Iterator[Template]:
    if isinstance(config, Template):
        yield config
    elif isinstance(config, dict | list):
        for item in config.values() if isinstance(config, dict) else config:
            yield from _templates_in(item)


async def _test(call: HomeCall, args: dict[str, Any]) -> bool:
    config = await async_validate_condition_config(call.hass, {"condition": "and", "conditions": args["condition"]})
    # A trial within the time limit, which also refuses one that reads something hidden.
    for template in _templates_in(config):
        await RENDER_TEMPLATE.handler(call, {"template": template.template, "variables": {}})
    checker = await async_from_config(call.hass, config)
    try:
        return checker.async_check() is not False
    finally:
        checker.async_unload()


TEST_CONDITION = Operation(Level.READ, probatio.Schema({probatio.Required("condition"): cv.CONDITIONS_SCHEMA}), _test)
