"""The integration and the real Bridge agree on the wire."""

import asyncio
import io
import json
from pathlib import Path

import pytest
from homeassistant.helpers import issue_registry as ir
from support import API, DOMAIN, PATIENCE, add_entry, until
from yarl import URL

COMMAND = Path(__file__).parents[2] / "script/codex-bridge"


class RealBridge:
    def __init__(self, folder):
        self._data = folder / "data"
        self._port = 0

    async def start(self):
        self._process = await asyncio.create_subprocess_exec(
            COMMAND, "serve", "--data", self._data, "--port", str(self._port), stdout=asyncio.subprocess.PIPE
        )
        ready = json.loads(await asyncio.wait_for(self._process.stdout.readline(), PATIENCE))
        self.url = ready["url"]
        self.token = await asyncio.to_thread(Path(ready["token_file"]).read_text)
        self._port = URL(self.url).port

    async def stop(self):
        self._process.terminate()
        await self._process.wait()


@pytest.fixture(scope="module")
async def bridge(tmp_path_factory):
    bridge = RealBridge(tmp_path_factory.mktemp("bridge"))
    await bridge.start()
    yield bridge
    await bridge.stop()


@pytest.fixture
async def entry(hass, bridge):
    return await add_entry(hass, bridge.url, bridge.token)


async def next_of(socket, kind):
    while (event := await socket.event())["type"] != kind:
        pass
    return event


async def test_a_wrong_token_is_refused(bridge, admin):
    form = await admin.submit(await admin.start_flow(), url=bridge.url, token="wrong")
    assert form["errors"] == {"base": "bridge_token_refused"}


async def test_the_first_releases_integration_is_told_to_update(hass, entry, monkeypatch):
    monkeypatch.setattr(f"custom_components.{DOMAIN}.client.API_VERSION", 1)
    await hass.config_entries.async_reload(entry.entry_id)
    repair = await until(lambda: ir.async_get(hass).async_get_issue(DOMAIN, "incompatible_versions"))
    assert repair.translation_key == entry.runtime_data.link.problem == "integration_outdated"


async def test_a_browsers_call_makes_a_chat_and_its_event_comes_back(entry, admin):
    socket = await admin.subscribe()
    start = await next_of(socket, "hello")
    response = await admin.request("POST", f"{API}/chats", {"Origin": "http://127.0.0.1"}, json={})
    chat = await response.json()
    assert (await next_of(socket, "chat.updated"))["chat"]["id"] == chat["id"]

    late = await admin.subscribe(after=start["seq"])
    assert (await late.event())["resumed"] is True
    assert (await next_of(late, "chat.updated"))["chat"]["id"] == chat["id"]


@pytest.mark.parametrize(
    ("path", "body", "status"),
    [("chats", {"unknown": 1}, 400), ("/link/info", {}, 404)],
    ids=["invalid", "unknown"],
)
async def test_the_bridges_own_errors_pass_through(entry, admin, path, body, status):
    response = await admin.request("POST", f"{API}/{path}", json=body)
    assert response.status == status
    assert set((await response.json())["error"]) == {"code", "message"}


@pytest.mark.parametrize(("excess", "status"), [(0, 400), (1, 413), (20_000_000, 413)])
async def test_the_body_limit_is_the_bridges(entry, admin, excess, status):
    body = io.BytesIO(b'{"unknown":1}'.ljust(4 * 1024 * 1024 + excess))
    response = await admin.request("POST", f"{API}/chats", {"Content-Type": "application/json"}, data=body)
    assert response.status == status


async def test_one_subscriber_too_many_does_not_cost_the_others_their_feed(entry, admin):
    sockets = []
    while (result := await (socket := await admin.socket()).command("codex_bridge/subscribe"))["success"]:
        await next_of(socket, "hello")
        sockets.append(socket)
    assert result["error"]["code"] == "too_many_subscriptions"
    chat = await admin.json("POST", f"{API}/chats", {})
    for socket in sockets:
        assert (await next_of(socket, "chat.updated"))["chat"]["id"] == chat["id"]


async def test_a_feed_carries_on_after_the_bridge_restarts(entry, bridge, admin):
    socket = await admin.subscribe()
    await next_of(socket, "hello")
    await bridge.stop()
    await next_of(socket, "offline")
    await bridge.start()
    await next_of(socket, "hello")
    chat = await admin.json("POST", f"{API}/chats", {})
    assert (await next_of(socket, "chat.updated"))["chat"]["id"] == chat["id"]
