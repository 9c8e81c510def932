"""One stored dashboard as a whole: its entry in the list, its content, and whether it is the default."""

import inspect
from dataclasses import dataclass
from typing import Any

from homeassistant.components import frontend
from homeassistant.components.frontend.storage import async_system_store
from homeassistant.components.lovelace.const import DOMAIN, LOVELACE_DATA, MODE_STORAGE, ConfigNotFound
from homeassistant.components.lovelace.dashboard import DashboardsCollection
from homeassistant.core import HomeAssistant

from ..access import HomeRefusalError

SETTINGS = ("title", "icon", "show_in_sidebar", "require_admin")


@dataclass(frozen=True)
class Board:
    """What is at one URL path, which may be nothing."""

    url_path: str
    # None without an entry. Only the old default dashboard can have content all the same.
    settings: dict[str, Any] | None
    config: dict[str, Any] | None
    # What the home opens with, be it this or another.
    default_panel: str | None

    @property
    def is_default(self) -> bool:
        """Whether the home opens with it."""
        return self.default_panel == self.url_path

    def is_like(self, other: Board) -> bool:
        """Which other panel is the default makes no difference."""
        return (self.settings, self.config, self.is_default) == (other.settings, other.config, other.is_default)


def collection_of(hass: HomeAssistant) -> DashboardsCollection:
    """Return the list of stored dashboards. Only its WebSocket commands keep hold of it."""
    handler, _ = hass.data["websocket_api"]["lovelace/dashboards/list"]
    collection: DashboardsCollection = inspect.unwrap(handler).__self__.storage_collection
    return collection


def _entry_of(hass: HomeAssistant, url_path: str) -> dict[str, Any] | None:
    return next((item for item in collection_of(hass).async_items() if item["url_path"] == url_path), None)


async def read(hass: HomeAssistant, url_path: str) -> Board:
    """Return what is there now."""
    dashboards = hass.data[LOVELACE_DATA].dashboards
    dashboard = dashboards.get(url_path) or (dashboards[None] if url_path == DOMAIN else None)
    if dashboard and dashboard.mode != MODE_STORAGE:
        raise HomeRefusalError("stale", f"The dashboard {url_path} is written in YAML now.")
    try:
        config = await dashboard.async_load(False) if dashboard else None
    except ConfigNotFound:
        config = None
    entry = _entry_of(hass, url_path)
    settings = {name: entry[name] for name in SETTINGS if name in entry} if entry else None
    core = (await async_system_store(hass)).data.get("core") or {}
    return Board(url_path, settings, config, core.get("default_panel"))


async def _write_entry(hass: HomeAssistant, board: Board) -> None:
    collection, entry = collection_of(hass), _entry_of(hass, board.url_path)
    if entry and board.settings is None:
        await collection.async_delete_item(entry["id"])
    elif entry and board.settings:
        await collection.async_update_item(entry["id"], {"icon": None} | board.settings)
    elif board.settings:
        if board.url_path == DOMAIN:
            # Until the default has an entry, an empty panel holds its place.
            frontend.async_remove_panel(hass, DOMAIN, warn_if_unknown=False)
        await collection.async_create_item(board.settings | {"url_path": board.url_path, "allow_single_word": True})
        if board.url_path == DOMAIN:
            await hass.data[LOVELACE_DATA].dashboards[None].async_delete()
    # By itself it would save the list ten seconds after the content, and a power cut would part them.
    await collection.store.async_save(collection._data_to_save())


async def write(hass: HomeAssistant, current: Board, board: Board) -> None:
    """Replace what `read` found."""
    if board.settings != current.settings:
        await _write_entry(hass, board)
    dashboards = hass.data[LOVELACE_DATA].dashboards
    if dashboard := dashboards.get(board.url_path) or (dashboards[None] if board.url_path == DOMAIN else None):
        await (dashboard.async_delete() if board.config is None else dashboard.async_save(board.config))
    if board.is_default != current.is_default:
        store = await async_system_store(hass)
        core = {name: value for name, value in (store.data.get("core") or {}).items() if name != "default_panel"}
        await store.async_set_item(
            "core", core | ({"default_panel": board.default_panel} if board.default_panel else {})
        )
