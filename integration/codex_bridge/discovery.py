"""Reads what an App announces through the Supervisor."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from aiohasupervisor import SupervisorError
from aiohasupervisor.models import Discovery
from homeassistant.components.hassio import get_supervisor_client
from homeassistant.const import CONF_TOKEN, CONF_URL
from homeassistant.core import HomeAssistant
from homeassistant.helpers.hassio import is_hassio
from yarl import URL

from .client import BridgeClient
from .const import CONF_SLUG, DOMAIN
from .errors import BridgeError, BridgeUnreachableError

_HOST_ACCESS_SUFFIX = "codex_host_access"


@dataclass(frozen=True)
class Offer:
    """One App's announcement. Any App can make one, so nothing is dialled until its slug is confirmed."""

    slug: str
    uuid: str
    # The name comes first: it outlives a change of address, but does not resolve everywhere.
    urls: list[str]
    token: str = field(repr=False)

    async def async_reach(self, hass: HomeAssistant) -> tuple[dict[str, str], BridgeError | None]:
        """Return an entry's data for the first address at which a Bridge answers, and what is wrong, if anything."""
        choices = [{CONF_URL: url, CONF_TOKEN: self.token, CONF_SLUG: self.slug} for url in self.urls]
        for settings in choices:
            try:
                await BridgeClient(hass, settings).handshake()
            except BridgeUnreachableError:
                continue
            except BridgeError as error:
                return settings, error
            return settings, None
        return choices[0], BridgeUnreachableError()


def is_host_access(slug: str) -> bool:
    """Tell the two Apps apart, since both announce the same service."""
    return slug.endswith(_HOST_ACCESS_SUFFIX)


def read_offer(slug: str, uuid: str, config: Mapping[str, Any]) -> Offer | None:
    """Return None unless a Bridge announced itself. Fields that a later release adds are ignored."""
    if is_host_access(slug):
        return None
    match config:
        case {"hostname": str(name), "ip_address": str(address), "port": int(port), "token": str(token)}:
            try:
                urls = [str(URL.build(scheme="http", host=host, port=port)) for host in (name, address)]
            except TypeError, ValueError:
                return None
            return Offer(slug, uuid, urls, token)
    return None


async def async_announcements(hass: HomeAssistant) -> list[Discovery]:
    """Return what the running Apps have announced for this integration."""
    if not is_hassio(hass):
        return []
    return [each for each in await get_supervisor_client(hass).discovery.list() if each.service == DOMAIN]


async def async_waiting_offers(hass: HomeAssistant) -> list[Offer]:
    """Return what was announced before the integration was installed, which the Supervisor does not repeat."""
    try:
        messages = await async_announcements(hass)
    except SupervisorError:
        return []
    offers = (read_offer(each.addon, each.uuid.hex, each.config) for each in messages)
    return [offer for offer in offers if offer]
