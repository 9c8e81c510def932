"""Ways to use Home Assistant as a browser does."""

import asyncio
from itertools import count

from aiohttp import web
from homeassistant.helpers import entity_registry as er
from yarl import URL

DOMAIN = "codex_bridge"
API = "/api/codex_bridge/v1"
BUNDLE = "panel-A1B2C3.js"
PATIENCE = 60
HIDDEN_LABEL = "off_limits"


async def until(condition):
    async with asyncio.timeout(PATIENCE):
        while not (result := condition()):  # noqa: ASYNC110
            await asyncio.sleep(0.01)
    return result


async def add_entry(hass, url, token, options=None, **more):
    result = await hass.config_entries.flow.async_init(
        DOMAIN, context={"source": "user"}, data={"url": url, "token": token, **more}
    )
    assert result["step_id"] == "home", result.get("errors")
    result = await hass.config_entries.flow.async_configure(result["flow_id"], options or {"access": "off"})
    return result["result"]


def answering(body, status=200):
    async def answer(request):
        return web.json_response(body, status=status)

    return answer


def action(name, **fields):
    domain, service = name.split(".")
    return {"type": "call_service", "domain": domain, "service": service, **fields}


def hide(hass, entity_id):
    """Give an entity the label that the `home` fixture hides."""
    er.async_get(hass).async_update_entity(entity_id, labels={HIDDEN_LABEL})


def open_flows(hass):
    return hass.config_entries.flow.async_progress_by_handler(DOMAIN)


class Browser:
    def __init__(self, hass, session, user, token):
        self._base = f"http://127.0.0.1:{hass.http.server_port}"
        self._session = session
        self.user = user
        self.token = token

    async def request(self, method, path, headers=None, **options):
        """Send the path exactly as written."""
        login = {"Authorization": f"Bearer {self.token}"} if self.token else {}
        url = URL(self._base + path, encoded=True)
        return await self._session.request(method, url, headers=login | (headers or {}), **options)

    async def json(self, method, path, body=None):
        return await (await self.request(method, path, json=body)).json()

    async def socket(self):
        socket = Socket(await self._session.ws_connect(f"{self._base}/api/websocket"))
        assert (await socket.receive())["type"] == "auth_required"
        if self.token:
            await socket.raw.send_json({"type": "auth", "access_token": self.token})
            assert (await socket.receive())["type"] == "auth_ok"
        return socket

    async def subscribe(self, **options):
        socket = await self.socket()
        assert (await socket.command("codex_bridge/subscribe", **options))["success"]
        return socket

    async def start_flow(self, entry=None):
        body = {"handler": DOMAIN} | ({"entry_id": entry.entry_id} if entry else {})
        return await self.json("POST", "/api/config/config_entries/flow", body)

    async def finish(self, form, **fields):
        """Submit the last form about the connection, then answer the question about the home."""
        return await self.submit(await self.submit(form, **fields), access="off")

    async def submit(self, form, **fields):
        return await self.json("POST", f"/api/config/config_entries/flow/{form['flow_id']}", fields)


class Socket:
    def __init__(self, raw):
        self.raw = raw
        self._ids = count(1)

    async def receive(self):
        return await self.raw.receive_json(timeout=PATIENCE)

    async def command(self, kind, **fields):
        await self.raw.send_json({"id": next(self._ids), "type": kind, **fields})
        return await self.receive()

    async def event(self):
        return (await self.receive())["event"]

    async def is_quiet(self):
        """Messages keep their order, so anything already sent comes before the pong."""
        return (await self.command("ping"))["type"] == "pong"
