"""One view, section, card or badge. It is recognised by its content, so its neighbours may come and go."""

from copy import deepcopy
from typing import Any

from homeassistant.components.lovelace.const import LOVELACE_DATA, ConfigNotFound
from homeassistant.components.lovelace.dashboard import LovelaceConfig

from ..access import HomeRefusalError
from ..screen import texts_in
from .store import Store, TargetGoneError, Value


class DashboardStore(Store):
    """The target names a list by `path`, and counts in `twins` its other items that equal each side."""

    @property
    def _dashboard(self) -> LovelaceConfig:
        dashboards = self.hass.data[LOVELACE_DATA].dashboards
        url_path = self.target["dashboard"]
        dashboard = dashboards.get(url_path) or (dashboards.get(None) if url_path == "lovelace" else None)
        if dashboard is None:
            raise TargetGoneError("dashboard")
        return dashboard

    async def _load(self) -> dict[str, Any]:
        try:
            return await self._dashboard.async_load(False)
        except ConfigNotFound as error:
            raise TargetGoneError("dashboard") from error

    def _owner(self, config: dict[str, Any]) -> dict[str, Any]:
        """Return what holds the list. Views may have been reordered since the proposal."""
        *path, _ = self.target["path"]
        if not path:
            return config
        views = config.get("views", [])
        same = [at for at, view in enumerate(views) if [view.get("path"), view.get("title")] == self.target["view"]]
        try:
            (at,) = [path[1]] if path[1] in same else same
            owner: dict[str, Any] = views[at]
            for key in path[2:]:
                owner = owner[key]
        except (LookupError, TypeError, ValueError) as error:
            raise TargetGoneError("part of the dashboard") from error
        return owner

    async def read(self) -> Value:
        if any(map(self.call.screen.hiding.has_id_in, texts_in([self.before, self.after]))):
            raise HomeRefusalError("hidden_entity", "That includes something which is hidden from Codex.")
        items = self._owner(await self._load()).get(self.target["path"][-1], [])
        for side, value in (("after", self.after), ("before", self.before)):
            if value is not None and items.count(value) > self.target["twins"][side]:
                return value
        return None

    async def write(self, current: Value, value: Value) -> None:
        config = deepcopy(await self._load())
        owner, key = self._owner(config), self.target["path"][-1]
        items = owner.setdefault(key, [])
        at = len(items) if self.target["index"] is None else self.target["index"]
        if current is not None:
            found = min((n for n, item in enumerate(items) if item == current), key=lambda n: abs(n - at))
            del items[found]
            at = found
        if value is not None:
            items.insert(at, value)
        if not items and self.target.get("is_new_list"):
            del owner[key]
        await self._dashboard.async_save(config)
