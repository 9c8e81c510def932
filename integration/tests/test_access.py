"""Only administrators get anything, and not even they learn the Bridge's address or token."""

import json
import logging

import pytest
from aiohttp import web
from homeassistant.auth.const import GROUP_ID_USER
from support import API, DOMAIN, open_flows, until


@pytest.mark.parametrize("who", ["member", "anonymous"])
async def test_no_route_serves_others(hass, entry, bridge, member, anonymous, who):
    browser = {"member": member, "anonymous": anonymous}[who]
    routes = [
        route
        for route in hass.http.app.router.routes()
        if route.resource.canonical.startswith(f"/api/{DOMAIN}") and route.method != "OPTIONS"
    ]
    assert {route.method for route in routes} == {"GET", "POST", "PUT", "PATCH", "DELETE"}
    for route in routes:
        response = await browser.request(route.method, route.resource.canonical.format(path="chats"))
        assert response.status == 401
    assert (await browser.request("OPTIONS", f"{API}/chats")).status == 403
    assert (await browser.request("POST", "/api/config/config_entries/flow", json={"handler": DOMAIN})).status == 401
    assert bridge.calls == []


async def test_no_command_serves_a_member(hass, entry, member):
    commands = [name for name in hass.data["websocket_api"] if name.startswith(DOMAIN)]
    assert commands
    socket = await member.socket()
    for command in commands:
        assert (await socket.command(command))["error"]["code"] == "unauthorized"
    assert await socket.is_quiet()


async def test_no_command_serves_an_anonymous_socket(entry, anonymous):
    socket = await anonymous.socket()
    assert (await socket.command("codex_bridge/subscribe"))["type"] == "auth_invalid"


async def test_a_members_signed_path_is_refused(entry, bridge, member, anonymous):
    signed = await (await member.socket()).command("auth/sign_path", path=f"{API}/chats")
    assert (await anonymous.request("GET", signed["result"]["path"])).status == 401
    assert bridge.calls == []


async def test_a_demoted_administrator_hears_no_more(hass, entry, bridge, admin):
    socket = await admin.subscribe()
    feed = await bridge.link_request()
    await hass.auth.async_update_user(admin.user, group_ids=[GROUP_ID_USER])
    await bridge.feed(feed["id"], {"type": "account.changed", "seq": 1})
    await bridge.linked()
    assert await socket.is_quiet()


async def test_nothing_a_browser_can_read_names_the_bridge(hass, entry, bridge, admin, caplog):
    caplog.set_level(logging.DEBUG, f"custom_components.{DOMAIN}")
    secrets = [f":{bridge.port}", bridge.token]
    seen = []

    async def look(path):
        response = await admin.request("GET", path, allow_redirects=False)
        seen.append([await response.text(), list(response.headers.items())])

    async def redirect(request):
        return web.Response(status=302, text=bridge.url, headers={"Location": f"{bridge.url}/elsewhere"})

    bridge.answer = redirect
    await look(f"{API}/health")
    bridge.token = "changed"
    await look(f"{API}/health")
    (reauth,) = await until(lambda: open_flows(hass))
    await look(f"/api/config/config_entries/flow/{reauth['flow_id']}")
    await bridge.stop()
    await until(lambda: "cannot reach" in caplog.text)
    await look(f"{API}/health")
    form = await admin.start_flow(entry)
    seen += [form, await admin.submit(form, token="guess")]
    socket = await admin.socket()
    for command in ("get_panels", "get_states", "config_entries/get", "config_entries/flow/progress"):
        seen.append((await socket.command(command))["result"])

    text = json.dumps(seen) + caplog.text
    assert "bridge_unreachable" in text
    assert [secret for secret in secrets if secret in text] == []
