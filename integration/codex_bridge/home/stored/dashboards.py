"""One view, section, card or badge. It is recognised by its content, so its neighbours may come and go."""

import hashlib
from contextlib import suppress
from copy import deepcopy
from typing import Any

from cryptography.fernet import InvalidToken
from homeassistant.components.lovelace.const import LOVELACE_DATA, ConfigNotFound
from homeassistant.components.lovelace.dashboard import LovelaceConfig
from homeassistant.helpers.json import json_bytes_sorted

from ..access import HomeRefusalError
from ..dashboards.guard import is_plain, refuse_gains
from ..identity.record import seal_of
from ..screen import texts_in
from .store import Store, TargetGoneError, Value


def _digest(value: Value) -> bytes:
    return hashlib.sha256(json_bytes_sorted(value)).hexdigest().encode()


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

    async def _judge(self, value: Value) -> None:
        may_dial = self.call.options.dial_out
        await self.hass.async_add_executor_job(refuse_gains, await self._load(), value, may_dial)

    async def vouch(self) -> str | None:
        """Judge a step. A side that is not plain gets a voucher, with which Undo and redo can write it unjudged."""
        if await self.hass.async_add_executor_job(is_plain, [self.before, self.after]):
            return None
        await self._judge(self.after)
        # A side that the dashboard really has gains it nothing.
        if self.before not in (None, *self._owner(await self._load()).get(self.target["path"][-1], [])):
            await self._judge(self.before)
        return (await seal_of(self.hass)).encrypt(b" ".join(map(_digest, (self.before, self.after)))).decode()

    async def _is_vouched_for(self, value: Value) -> bool:
        with suppress(InvalidToken):
            if voucher := self.target.get("voucher"):
                return _digest(value) in (await seal_of(self.hass)).decrypt(str(voucher)).split()
        return False

    async def write(self, current: Value, value: Value) -> None:
        if not await self._is_vouched_for(value):
            await self._judge(value)
        # Judging gave others the time to save.
        if await self.read() != current:
            raise HomeRefusalError("stale", "That dashboard has been changed meanwhile.")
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
