"""Tells the Bridge which global addresses lead into the house, so that it does not take them for public ones."""

import asyncio
from ipaddress import ip_interface

import ifaddr
from homeassistant.core import HomeAssistant
from yarl import URL

from .client import BridgeInfo
from .link import Message, Send

_CHECK_SECONDS = 60
_MAX_ADDRESSES = 256


def _read() -> list[str]:
    # Home Assistant's own list of adapters is cached, and a provider can change the prefix on any night.
    found = {
        ip_interface((ip.ip[0] if isinstance(ip.ip, tuple) else ip.ip, ip.network_prefix))
        for adapter in ifaddr.get_adapters()
        for ip in adapter.ips
    }
    return sorted(str(interface) for interface in found if interface.ip.is_global)[:_MAX_ADDRESSES]


def _hosts(hass: HomeAssistant) -> list[str]:
    """Leave out Home Assistant Cloud, whose names the Bridge knows by their ending."""
    urls = (hass.config.internal_url, hass.config.external_url)
    return sorted({host.rstrip(".") for url in urls if url and (host := URL(url).raw_host)})


class HouseAddresses:
    """Reports them on each new link and at each change, whatever access to the home is allowed."""

    def __init__(self, hass: HomeAssistant) -> None:
        self._hass = hass
        self._task: asyncio.Task[None] | None = None

    def link_up(self, bridge: BridgeInfo, send: Send) -> None:
        """Start reporting."""
        self._task = self._hass.async_create_background_task(self._report(send), "codex_bridge addresses")

    def link_message(self, message: Message) -> None:
        """Take none: the Bridge never asks."""

    def link_down(self) -> None:
        """Stop reporting."""
        if self._task:
            self._task.cancel()

    async def _report(self, send: Send) -> None:
        reported = None
        while True:
            current = {"addresses": await self._hass.async_add_executor_job(_read), "hosts": _hosts(self._hass)}
            if current != reported:
                reported = current
                send({"type": "house_addresses", **current})
            await asyncio.sleep(_CHECK_SECONDS)
