"""Streams an administrator's calls to the Bridge's `/v1` routes."""

import re
from collections.abc import Iterable, Mapping
from http import HTTPStatus

import aiohttp
from aiohttp import hdrs, web
from homeassistant.components.http.auth import SIGN_QUERY_PARAM
from homeassistant.components.http.const import KEY_HASS_USER
from homeassistant.components.http.decorators import require_admin
from homeassistant.helpers.http import KEY_HASS, HomeAssistantView

from .calls import acting_as
from .errors import BridgeError, BridgeUnreachableError, TokenRefusedError
from .home.user import is_codex
from .runtime import loaded_entry

_REQUEST_HEADERS = (hdrs.ACCEPT, hdrs.CONTENT_LENGTH, hdrs.CONTENT_TYPE, hdrs.IF_MATCH, hdrs.IF_RANGE, hdrs.RANGE)
_RESPONSE_HEADERS = (
    hdrs.ACCEPT_RANGES,
    hdrs.CONTENT_DISPOSITION,
    hdrs.CONTENT_LENGTH,
    hdrs.CONTENT_RANGE,
    hdrs.CONTENT_TYPE,
    hdrs.ETAG,
    hdrs.RETRY_AFTER,
)
# Answers share Home Assistant's origin, where a script could read the administrator's tokens.
_PROTECTIVE_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'none'; sandbox",
    "X-Content-Type-Options": "nosniff",
}
# The Bridge's own limit. Past it the Bridge hangs up mid-upload, which can look as if it were down.
_MAX_BODY_BYTES = 4 * 1024 * 1024
_DOT_SEGMENT = re.compile(r"(^|[/\\])\.\.?($|[/\\;])")


class ProxyView(HomeAssistantView):
    """One view for every route, since the Bridge validates each call itself."""

    url = "/api/codex_bridge/v1/{path:.*}"
    name = "api:codex_bridge"

    @require_admin
    async def _forward(self, request: web.Request, path: str) -> web.StreamResponse:
        if is_codex(request[KEY_HASS_USER]):
            return self._refuse(HTTPStatus.FORBIDDEN, "own_user", "Codex cannot act as its own administrator.")
        if _DOT_SEGMENT.search(path):
            return self._refuse(HTTPStatus.BAD_REQUEST, "invalid_path", "A path cannot contain . or .. as a part.")
        # aiohttp would unpack the body, which then no longer has its stated length.
        if hdrs.CONTENT_ENCODING in request.headers:
            return self._refuse(HTTPStatus.UNSUPPORTED_MEDIA_TYPE, "compressed_body", "Send the body uncompressed.")
        if (request.content_length or 0) > _MAX_BODY_BYTES:
            return self._refuse(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, "too_large", "A request can be 4 MiB at most.")
        hass = request.app[KEY_HASS]
        if (entry := loaded_entry(hass)) is None:
            message = "The Codex Bridge integration is not running. Check it under Settings > Devices & services."
            return self._refuse(HTTPStatus.SERVICE_UNAVAILABLE, BridgeUnreachableError.code, message)
        try:
            async with entry.runtime_data.client.request(
                request.method,
                # From "v1" on, split before decoding so that an encoded slash stays inside its segment.
                request.rel_url.parts[3:],
                query=[pair for pair in request.query.items() if pair[0] != SIGN_QUERY_PARAM],
                headers=_pick(request.headers, _REQUEST_HEADERS) | acting_as(request[KEY_HASS_USER]),
                body=request.content if request.body_exists else None,
            ) as answer:
                return await _relay(request, answer)
        except BridgeError as error:
            if isinstance(error, TokenRefusedError):
                entry.async_start_reauth(hass)
            # Never 401, which Home Assistant and its frontend take for a failed login.
            return self._refuse(HTTPStatus.BAD_GATEWAY, error.code, error.message)

    get = post = put = patch = delete = _forward

    def _refuse(self, status: HTTPStatus, code: str, message: str) -> web.Response:
        return self.json({"error": {"code": code, "message": message}}, status, _PROTECTIVE_HEADERS)


def _pick(headers: Mapping[str, str], names: Iterable[str]) -> dict[str, str]:
    return {name: headers[name] for name in names if name in headers}


async def _relay(request: web.Request, answer: aiohttp.ClientResponse) -> web.StreamResponse:
    # The Bridge's errors are JSON. Any other comes from something in between, and may name the address.
    if answer.status >= HTTPStatus.MULTIPLE_CHOICES and answer.content_type != "application/json":
        raise BridgeUnreachableError
    response = web.StreamResponse(
        status=answer.status, headers=_pick(answer.headers, _RESPONSE_HEADERS) | _PROTECTIVE_HEADERS
    )
    try:
        await response.prepare(request)
        async for chunk in answer.content.iter_any():
            await response.write(chunk)
    except aiohttp.ClientError, ConnectionError, TimeoutError:
        # The status has gone out. Only a broken connection can now say that the body is incomplete.
        if request.transport:
            request.transport.abort()
    return response
