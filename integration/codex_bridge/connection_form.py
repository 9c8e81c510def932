"""The fields that say how to reach a Bridge, and how to read what people paste into them."""

import re
from collections.abc import Mapping
from typing import Any

import probatio
from homeassistant.const import CONF_TOKEN, CONF_URL
from homeassistant.helpers.selector import TextSelector, TextSelectorConfig, TextSelectorType
from yarl import URL

from .const import CONF_FINGERPRINT

_TOKEN: dict[Any, Any] = {
    probatio.Required(CONF_TOKEN): TextSelector(TextSelectorConfig(type=TextSelectorType.PASSWORD))
}
_FINGERPRINT: dict[Any, Any] = {probatio.Optional(CONF_FINGERPRINT): str}

USER_SCHEMA = probatio.Schema({probatio.Required(CONF_URL): str, **_TOKEN, **_FINGERPRINT})
REAUTH_SCHEMA = probatio.Schema(_TOKEN)
# The token is always asked for again, or changing the address would send the stored one anywhere.
RECONFIGURE_SCHEMA = probatio.Schema({probatio.Optional(CONF_URL): str, **_TOKEN, **_FINGERPRINT})


class InvalidFieldError(Exception):
    """A field cannot be what it should."""

    def __init__(self, field: str) -> None:
        self.field = field


def read_settings(typed: Mapping[str, str], stored: Mapping[str, str]) -> dict[str, str]:
    """Return an entry's data. With the address left empty, the stored address and its fingerprint stay."""
    fields = {name: text for name, value in typed.items() if (text := value.strip("\ufeff \t\r\n"))}
    if CONF_URL not in fields:
        fields = {name: value for name, value in stored.items() if name != CONF_TOKEN} | fields
    settings = {CONF_URL: _read_url(fields.get(CONF_URL, "")), CONF_TOKEN: _read_token(fields.get(CONF_TOKEN, ""))}
    if CONF_FINGERPRINT in fields:
        settings[CONF_FINGERPRINT] = _read_fingerprint(fields[CONF_FINGERPRINT], settings[CONF_URL])
    return settings


def _read_url(text: str) -> str:
    try:
        url = URL(text if "://" in text else f"http://{text}")
    except ValueError:
        raise InvalidFieldError(CONF_URL) from None
    has_extras = url.user or url.password or url.query_string or url.fragment or re.search(r"\s", text)
    if url.scheme not in ("http", "https") or not url.host or has_extras:
        raise InvalidFieldError(CONF_URL)
    return str(url).rstrip("/")


def _read_token(text: str) -> str:
    if not re.fullmatch(r"[!-~]{1,512}", text):
        raise InvalidFieldError(CONF_TOKEN)
    return text


def _read_fingerprint(text: str, url: str) -> str:
    # OpenSSL prints "sha256 Fingerprint=AB:CD:...".
    digits = re.sub(r"^.*=|[:\s]", "", text).lower()
    if not re.fullmatch(r"[0-9a-f]{64}", digits) or not url.startswith("https:"):
        raise InvalidFieldError(CONF_FINGERPRINT)
    return digits
