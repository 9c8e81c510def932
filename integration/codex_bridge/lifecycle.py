"""Sets the integration and its entry up, and takes them down."""

from homeassistant.components import websocket_api
from homeassistant.const import Platform
from homeassistant.core import HomeAssistant
from homeassistant.helpers.start import async_at_started
from homeassistant.helpers.typing import ConfigType

from .actions.blueprints import async_offer_blueprints
from .actions.services import async_setup_services
from .assist import async_setup_assist
from .checkup_repairs import CheckupRepairs
from .client import BridgeClient
from .clock import Clock
from .const import CONF_SLUG
from .coordinator import BridgeCoordinator
from .errors import BridgeError, TokenRefusedError
from .feeds import DATA_FEEDS, Feeds
from .home.requests import HomeRequests
from .home.user import async_remove_user
from .host_offers import HostOffers
from .house_addresses import HouseAddresses
from .lineage import Lineage
from .link import Link, LinkListener
from .link_repair import async_update_link_repair
from .loop_repair import async_clear_loops
from .phones import Phones
from .proxy import ProxyView
from .runtime import BridgeConfigEntry, BridgeRuntime
from .sidebar import async_add_panel, async_remove_panel
from .websocket import websocket_subscribe

_PLATFORMS = [
    Platform.BINARY_SENSOR,
    Platform.CALENDAR,
    Platform.EVENT,
    Platform.SENSOR,
    Platform.SWITCH,
]


async def async_setup(hass: HomeAssistant, config: ConfigType) -> bool:
    """Register what outlives a reload of the entry."""
    hass.data[DATA_FEEDS] = Feeds()
    hass.http.register_view(ProxyView())
    websocket_api.async_register_command(hass, websocket_subscribe)
    async_setup_services(hass)
    async_at_started(hass, async_offer_blueprints)
    return True


async def async_setup_entry(hass: HomeAssistant, entry: BridgeConfigEntry) -> bool:
    """Load even while the Bridge is down, so that the panel is there to say so."""

    def on_problem(problem: BridgeError | None) -> None:
        async_update_link_repair(hass, problem)
        # An App announces its new token by itself.
        if isinstance(problem, TokenRefusedError) and CONF_SLUG not in entry.data:
            entry.async_start_reauth(hass)

    entry.async_on_unload(lambda: on_problem(None))
    client = BridgeClient(hass, entry.data)
    repairs = CheckupRepairs(hass)
    entry.async_on_unload(lambda: repairs.show([]))
    lineage = Lineage(hass, entry)
    home = HomeRequests(hass, entry, lineage)
    await home.async_start()
    coordinator = BridgeCoordinator(hass, entry)
    listeners: list[LinkListener] = [
        hass.data[DATA_FEEDS],
        repairs,
        home,
        HouseAddresses(hass),
        HostOffers(hass, client),
        Clock(hass),
        coordinator,
        Phones(hass, entry, client),
    ]
    link = Link(client, listeners, on_problem)
    entry.runtime_data = BridgeRuntime(client, link, coordinator, lineage)
    await hass.config_entries.async_forward_entry_setups(entry, _PLATFORMS)
    entry.async_create_background_task(hass, link.run(), "codex_bridge link")
    await async_add_panel(hass)
    await async_setup_assist(hass, entry)
    return True


async def async_unload_entry(hass: HomeAssistant, entry: BridgeConfigEntry) -> bool:
    """Unload the entry, which owns the link's task. The panel outlives a reload, since someone may have it open."""
    if entry.disabled_by:
        async_remove_panel(hass)
    return await hass.config_entries.async_unload_platforms(entry, _PLATFORMS)


async def async_remove_entry(hass: HomeAssistant, entry: BridgeConfigEntry) -> None:
    """Leave no panel, user or repair behind."""
    async_remove_panel(hass)
    async_clear_loops(hass)
    await async_remove_user(hass)
