"""JSON calls to the Bridge, failing with errors that Home Assistant can show."""

from collections.abc import Sequence
from http import HTTPStatus
from typing import Any
from urllib.parse import quote

from aiohttp import hdrs
from homeassistant.auth.models import User
from homeassistant.exceptions import HomeAssistantError, ServiceValidationError
from homeassistant.helpers.json import json_bytes

from .client import BridgeClient
from .const import DOMAIN
from .errors import BridgeError, BridgeUnreachableError


def acting_as(user: User) -> dict[str, str]:
    """Return the headers that tell the Bridge who asks."""
    return {"x-codex-bridge-user": user.id, "x-codex-bridge-user-name": quote(user.name or "", safe="")}


async def async_call(
    client: BridgeClient,
    method: str,
    segments: Sequence[str],
    *,
    query: Sequence[tuple[str, str]] = (),
    body: object = None,
    user: User | None = None,
) -> Any:
    """Return the Bridge's answer, or raise its refusal."""
    content_type = "application/octet-stream" if isinstance(body, bytes) else "application/json"
    headers = {hdrs.CONTENT_TYPE: content_type, **(acting_as(user) if user else {})}
    content = body if body is None or isinstance(body, bytes) else json_bytes(body)
    try:
        async with client.request(method, segments, query=query, headers=headers, body=content) as response:
            answer = await response.json()
    except BridgeError as error:
        raise HomeAssistantError(translation_domain=DOMAIN, translation_key=error.code) from None
    except ValueError:
        raise HomeAssistantError(translation_domain=DOMAIN, translation_key=BridgeUnreachableError.code) from None
    if response.status < HTTPStatus.MULTIPLE_CHOICES:
        return answer
    match answer:
        case {"error": {"code": str(code), "message": str(message)}}:
            kind = ServiceValidationError if response.status < HTTPStatus.INTERNAL_SERVER_ERROR else HomeAssistantError
            words = {"code": code, "message": message}
            raise kind(translation_domain=DOMAIN, translation_key="refused", translation_placeholders=words)
    raise HomeAssistantError(translation_domain=DOMAIN, translation_key=BridgeUnreachableError.code)
