"""Home Assistant's own blueprints, read from the files as they would be."""

import os
import secrets
from asyncio import Lock
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from copy import copy
from io import StringIO
from typing import Any, Final

from homeassistant.components.blueprint import Blueprint, BlueprintInputs
from homeassistant.components.blueprint.errors import FailedToLoad
from homeassistant.core import HomeAssistant
from homeassistant.exceptions import HomeAssistantError
from homeassistant.loader import async_get_integration
from homeassistant.util.yaml import parse_yaml

from ..operations import HomeCall

DOMAINS: Final = ("automation", "script", "template")


def _file(kind: str, path: str) -> str:
    return os.path.normpath(f"blueprints/{kind}/{path}")


def file_used_by(kind: str, config: Any) -> str | None:
    """Return the file of an item's blueprint, in the configuration folder."""
    used = config.get("use_blueprint") if isinstance(config, dict) and kind in DOMAINS else None
    return _file(kind, str(used.get("path"))) if isinstance(used, dict) else None


async def _live_store(hass: HomeAssistant, kind: str) -> Any:
    """The template integration has none until it is first asked."""
    if store := hass.data.get("blueprint", {}).get(kind):
        return store
    return (await (await async_get_integration(hass, kind)).async_get_platform("helpers")).async_get_blueprints(hass)


def _laid_over(live: Any, files: Mapping[str, str | None]) -> Any:
    def load(path: str) -> Any:
        if (file := _file(live.domain, path)) not in files:
            return live._load_blueprint(path)
        if (text := files[file]) is None:
            raise FailedToLoad(live.domain, path, FileNotFoundError(f"Unable to find {path}"))
        stream = StringIO(text)
        stream.name = live.hass.config.path(file)
        try:
            data: Any = parse_yaml(stream)
        except HomeAssistantError as error:
            raise FailedToLoad(live.domain, path, error) from error
        return Blueprint(data, expected_domain=live.domain, path=path, schema=live._blueprint_schema)

    store = copy(live)
    store._blueprints, store._load_lock, store._load_blueprint = {}, Lock(), load
    return store


async def store_of(call: HomeCall, kind: str) -> Any:
    live, overlay = await _live_store(call.hass, kind), call.overlay
    if not overlay.files:
        return live
    if kind not in overlay.stores:
        overlay.stores[kind] = _laid_over(live, overlay.files)
    return overlay.stores[kind]


async def inputs_of(call: HomeCall, kind: str, config: Any) -> BlueprintInputs | None:
    """Return None for an item without a blueprint. Raises HomeAssistantError if its blueprint does not take it."""
    if kind not in DOMAINS or not isinstance(config, dict) or "use_blueprint" not in config:
        return None
    inputs: BlueprintInputs = await (await store_of(call, kind)).async_inputs_from_config(config)
    return inputs


async def filled(call: HomeCall, kind: str, config: Any) -> Any:
    """Return an item with its blueprint filled in, or as it is if that cannot be done."""
    try:
        inputs = await inputs_of(call, kind, config)
        return inputs.async_substitute() if inputs else config
    except HomeAssistantError:
        return config


@asynccontextmanager
async def lent(call: HomeCall, kind: str, config: Any) -> AsyncIterator[Any]:
    """Yield an item in a form in which Home Assistant's validators find its would-be blueprint.

    They look only in the live cache. The blueprint stands there meanwhile, under a name that nothing else asks for.
    """
    if file_used_by(kind, config) not in call.overlay.files or not (inputs := await inputs_of(call, kind, config)):
        yield config
        return
    live, name = await _live_store(call.hass, kind), f"{secrets.token_hex(16)}.yaml"
    live._blueprints[name] = inputs.blueprint
    try:
        yield config | {"use_blueprint": config["use_blueprint"] | {"path": name}}
    finally:
        live._blueprints.pop(name, None)
