"""The only module that knows the Bridge's address and token."""

from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass
from http import HTTPStatus
from typing import Any
from urllib.parse import quote

import aiohttp
from aiohttp import hdrs
from homeassistant.const import CONF_TOKEN, CONF_URL
from homeassistant.core import HomeAssistant
from homeassistant.helpers.aiohttp_client import async_get_clientsession
from yarl import URL

from .const import API_VERSION, CONF_FINGERPRINT
from .errors import (
    BridgeOutdatedError,
    BridgeUnreachableError,
    DataDamagedError,
    DataTooNewError,
    DiskFullError,
    IntegrationOutdatedError,
    TokenRefusedError,
    UntrustedCertificateError,
)

_INFO_TIMEOUT = aiohttp.ClientTimeout(total=10)
# No total, because a download takes as long as it takes.
_STREAM_TIMEOUT = aiohttp.ClientTimeout(connect=10, sock_read=120)
_HEARTBEAT_SECONDS = 30
_MAX_LINK_MESSAGE_BYTES = 16 * 1024 * 1024
_STANDBY_ERRORS = {error.code: error for error in (DataDamagedError, DataTooNewError, DiskFullError)}


@dataclass(frozen=True)
class BridgeInfo:
    """Who answered."""

    instance_id: str
    version: str


@contextmanager
def _translated_errors() -> Iterator[None]:
    """Drop aiohttp's errors, cause included: they name the address, and administrators' browsers read the log."""
    try:
        yield
    except aiohttp.ClientConnectorCertificateError, aiohttp.ServerFingerprintMismatch:
        raise UntrustedCertificateError from None
    except aiohttp.ClientError, TimeoutError:
        raise BridgeUnreachableError from None


class BridgeClient:
    """Makes authenticated calls to one Bridge."""

    def __init__(self, hass: HomeAssistant, settings: Mapping[str, Any]) -> None:
        self._session = async_get_clientsession(hass)
        self._base = str(URL(settings[CONF_URL])).rstrip("/")
        self._headers = {
            "Authorization": f"Bearer {settings[CONF_TOKEN]}",
            "Accept-Encoding": "identity",
            "x-codex-bridge-api": str(API_VERSION),
        }
        fingerprint = settings.get(CONF_FINGERPRINT)
        self._ssl: aiohttp.Fingerprint | bool = aiohttp.Fingerprint(bytes.fromhex(fingerprint)) if fingerprint else True

    def _url(self, segments: Sequence[str]) -> URL:
        return URL("/".join([self._base, *(quote(segment, safe="") for segment in segments)]), encoded=True)

    @asynccontextmanager
    async def request(
        self,
        method: str,
        segments: Sequence[str],
        *,
        query: Sequence[tuple[str, str]] = (),
        headers: Mapping[str, str] | None = None,
        body: aiohttp.StreamReader | bytes | None = None,
        limits: aiohttp.ClientTimeout = _STREAM_TIMEOUT,
    ) -> AsyncIterator[aiohttp.ClientResponse]:
        """Yield the Bridge's answer with its body unread."""
        with _translated_errors():
            async with self._session.request(
                method,
                self._url(segments).with_query(query),
                headers={**(headers or {}), **self._headers},
                skip_auto_headers=[hdrs.CONTENT_TYPE],
                data=body,
                allow_redirects=False,
                auto_decompress=False,
                ssl=self._ssl,
                timeout=limits,
            ) as response:
                if response.status == HTTPStatus.UNAUTHORIZED:
                    raise TokenRefusedError
                yield response

    async def handshake(self) -> BridgeInfo:
        """Check the address, the token and the API version."""
        async with self.request(hdrs.METH_GET, ["link", "info"], limits=_INFO_TIMEOUT) as response:
            try:
                answer = await response.json()
            except ValueError:
                raise BridgeUnreachableError from None
        match answer:
            case {"instance_id": str(instance_id), "version": str(version), "api": {"min": int(low), "max": int(high)}}:
                if high < API_VERSION:
                    raise BridgeOutdatedError
                if low > API_VERSION:
                    raise IntegrationOutdatedError
                return BridgeInfo(instance_id, version)
            case {"error": {"code": str(code)}} if code in _STANDBY_ERRORS:
                raise _STANDBY_ERRORS[code]
        raise BridgeUnreachableError

    @asynccontextmanager
    async def socket(self, name: str = "socket") -> AsyncIterator[aiohttp.ClientWebSocketResponse]:
        """Yield an open WebSocket, by default the link's."""
        with _translated_errors():
            async with self._session.ws_connect(
                self._url(["link", name]),
                headers=self._headers,
                ssl=self._ssl,
                heartbeat=_HEARTBEAT_SECONDS,
                max_msg_size=_MAX_LINK_MESSAGE_BYTES,
            ) as socket:
                yield socket
