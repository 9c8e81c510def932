"""Has Home Assistant judge a proposed item as it would stand in its file."""

from contextlib import suppress
from io import StringIO
from pathlib import Path
from typing import Any

import probatio
from homeassistant.core import HomeAssistant
from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers import config_validation as cv
from homeassistant.loader import async_get_integration
from homeassistant.util.yaml import Secrets, parse_yaml

from ..access import HomeRefusalError
from ..hiding.items import refuse_altered_use
from ..operations import HomeCall
from ..overlay.blueprints import file_used_by, filled, lent
from ..policy.addresses import new_address_refusal
from ..redaction import Redactor
from .plan import Plan
from .sections import Item
from .tree import Secret, Tagged, with_secrets, without_secrets


def _spellings(value: Any) -> list[str]:
    if isinstance(value, dict):
        return [*map(str, value), *_spellings(list(value.values()))]
    if isinstance(value, list):
        return [text for inner in value for text in _spellings(inner)]
    # A schema that wants a number quotes 1234 as 1234.0.
    with suppress(TypeError, ValueError, OverflowError):
        return [str(value), str(float(value))]
    return [str(value)]


def _resolved(value: Any, root: Path, file: str, private: set[str]) -> Any:
    """Fill in tags and passwords, and note them in `private`. This blocks."""
    if isinstance(value, dict):
        return {key: _resolved(inner, root, file, private) for key, inner in value.items()}
    if isinstance(value, list):
        return [_resolved(inner, root, file, private) for inner in value]
    if isinstance(value, Secret):
        private.update(_spellings(value.value))
        return value.value
    if not isinstance(value, Tagged):
        return value
    stream = StringIO(value)
    # Includes and secrets are looked up from the file's own folder.
    stream.name = str(root / file)
    found = parse_yaml(stream, Secrets(root))
    private.update(_spellings(found))
    return found


async def _judge(hass: HomeAssistant, kind: str, item_id: str, config: dict[str, Any]) -> None:
    integration = await async_get_integration(hass, kind)
    if kind in ("automation", "script"):
        await (await integration.async_get_platform("config")).async_validate_config_item(hass, item_id, config)
    elif kind == "template":
        await (await integration.async_get_platform("config")).async_validate_config_section(hass, config)
    elif kind == "scene":
        component: Any = await integration.async_get_component()
        await cv.async_validate(hass, component.PLATFORM_SCHEMA, config)
    else:
        await cv.async_validate(
            hass, (await integration.async_get_component()).CONFIG_SCHEMA, {kind: {item_id: config}}
        )


async def objection_to(call: HomeCall, kind: str, item: Item, file: str) -> str | None:
    """Return what Home Assistant holds against an item."""
    hass, private = call.hass, set[str]()
    try:
        config = await hass.async_add_executor_job(_resolved, item.whole, Path(hass.config.config_dir), file, private)
        async with lent(call, kind, config) as judged:
            await _judge(hass, kind, item.id or "", judged)
    except (probatio.Invalid, HomeAssistantError) as error:
        causes = error.errors if isinstance(error, probatio.MultipleInvalid) else [error]
        reason = Redactor(private - {""}).redact("; ".join(map(str, causes)))
        return f"Home Assistant does not accept this: {reason}"
    return None


async def judge(call: HomeCall, draft: Plan) -> HomeRefusalError | None:
    """Return Home Assistant's objection, if it has one, or that the item dials out or leads to something hidden."""
    kind, old, new = draft.edit.kind, draft.old, draft.new
    if new is None:
        return None
    if kind == "template":
        before = await filled(call.without_overlay, kind, old and with_secrets(old.whole))
        if dialling := new_address_refusal(before, await filled(call, kind, with_secrets(new.whole))):
            return dialling
    if objection := await objection_to(call, kind, new, draft.edit.file):
        return HomeRefusalError("invalid_config", objection)
    if file_used_by(kind, new.whole):
        was = await filled(call.without_overlay, kind, old and without_secrets(old.whole))
        will = await filled(call, kind, without_secrets(new.whole))
        try:
            refuse_altered_use(call.screen.hiding, kind, old.id if old else None, was, will)
        except HomeRefusalError as refusal:
            return refusal
    return None
