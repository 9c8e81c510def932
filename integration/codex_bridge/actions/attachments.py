"""Reads what an action attaches, from the places that Home Assistant allows, and uploads it."""

import mimetypes
from pathlib import Path
from typing import Final

from aiohttp import hdrs
from homeassistant.components import media_source
from homeassistant.core import HomeAssistant
from homeassistant.exceptions import HomeAssistantError, ServiceValidationError

from ..calls import async_call
from ..client import BridgeClient
from ..const import DOMAIN
from ..home.access import HomeOptions
from ..home.hidden import hidden_ids
from ..runtime import BridgeConfigEntry

MAX_ATTACHMENTS: Final = 10
_MAX_BYTES: Final = 20 * 1024 * 1024
_CHUNK_BYTES: Final = 1024 * 1024


def _refusal(key: str, source: str) -> ServiceValidationError:
    return ServiceValidationError(
        translation_domain=DOMAIN, translation_key=key, translation_placeholders={"source": source}
    )


def _read(path: Path, source: str) -> tuple[str, bytes]:
    # Opening a pipe would hold a thread for good.
    if not path.is_file():
        raise _refusal("attachment_unreadable", source)
    with path.open("rb") as file:
        return path.name, file.read(_MAX_BYTES + 1)


def _read_if_allowed(hass: HomeAssistant, source: str) -> tuple[str, bytes]:
    path = Path(hass.config.path(source)).resolve()
    if not hass.config.is_allowed_path(str(path)):
        raise _refusal("attachment_not_allowed", source)
    return _read(path, source)


async def _fetch(hass: HomeAssistant, entry: BridgeConfigEntry, source: str) -> tuple[str, bytes]:
    if "://" not in source:
        return await hass.async_add_executor_job(_read_if_allowed, hass, source)
    if not media_source.is_media_source_id(source):
        raise _refusal("attachment_not_allowed", source)
    name = media_source.MediaSourceItem.from_uri(hass, source, None).identifier
    if name.lower() in hidden_ids(hass, HomeOptions.read(entry.options).hidden_label):
        raise _refusal("attachment_hidden", source)
    try:
        if image := await media_source.async_get_media_image(hass, source):
            return Path(name).name + (mimetypes.guess_extension(image.mime_type) or ""), image.content
        media = await media_source.async_resolve_media(hass, source, None)
    except HomeAssistantError:
        # The error can hold a camera's address, and with it a password.
        raise _refusal("attachment_unreadable", source) from None
    if media.path is None:
        raise _refusal("attachment_not_allowed", source)
    return await hass.async_add_executor_job(_read, media.path, source)


async def _upload(client: BridgeClient, name: str, content: bytes) -> str:
    upload = await async_call(client, hdrs.METH_POST, ["v1", "uploads"], body={"name": name, "size": len(content)})
    for offset in range(0, len(content), _CHUNK_BYTES):
        chunk = content[offset : offset + _CHUNK_BYTES]
        await async_call(
            client, hdrs.METH_PUT, ["v1", "uploads", upload["id"]], query=[("offset", str(offset))], body=chunk
        )
    return str(upload["id"])


async def async_upload(hass: HomeAssistant, entry: BridgeConfigEntry, source: str) -> str:
    """Send a media source or a file to the Bridge, and return the upload's id."""
    try:
        name, content = await _fetch(hass, entry, source)
    except OSError, ValueError:
        raise _refusal("attachment_unreadable", source) from None
    if len(content) > _MAX_BYTES:
        raise _refusal("attachment_too_large", source)
    return await _upload(entry.runtime_data.client, name, content)
