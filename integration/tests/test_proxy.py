import asyncio
import gzip
import os
from urllib.parse import unquote

import aiohttp
import pytest
from aiohttp import web
from support import API, open_flows, until


async def error_of(response):
    assert response.headers["Cache-Control"] == "no-store"
    return response.status, (await response.json())["error"]["code"]


@pytest.mark.parametrize("method", ["POST", "PUT", "PATCH", "DELETE"])
async def test_a_call_arrives_as_sent(entry, bridge, admin, method):
    body = os.urandom(500_000)
    response = await admin.request(method, f"{API}/files/a%2Fb%20%25%3F.txt?q=a%26b%2B%C3%A9&q=2", data=body)
    assert await response.read() == body
    (call,) = bridge.calls
    assert (call.method, call.rel_url.raw_path) == (method, "/v1/files/a%2Fb%20%25%3F.txt")
    assert call.query.getall("q") == ["a&b+é", "2"]


async def test_only_listed_headers_reach_the_bridge(entry, bridge, admin):
    sent = {
        "Origin": "http://127.0.0.1",
        "Referer": "http://127.0.0.1/codex",
        "Cookie": "a=b",
        "Range": "bytes=0-1",
        "x-codex-bridge-user": "someone-else",
        "x-codex-bridge-api": "7",
    }
    await admin.request("GET", f"{API}/health", headers=sent)
    headers = bridge.calls[0].headers
    assert sorted(name.lower() for name in headers) == [
        *("accept", "accept-encoding", "authorization", "host", "range", "user-agent"),
        *("x-codex-bridge-api", "x-codex-bridge-user", "x-codex-bridge-user-name"),
    ]
    assert headers["Authorization"] == f"Bearer {bridge.token}"
    assert headers["x-codex-bridge-api"] == "2"
    assert headers["x-codex-bridge-user"] == admin.user.id
    assert unquote(headers["x-codex-bridge-user-name"]) == admin.user.name


async def test_only_listed_headers_reach_the_browser(entry, bridge, admin):
    async def page(request):
        headers = {"Set-Cookie": "a=b", "Cache-Control": "public", "Content-Disposition": "attachment"}
        return web.Response(text="<script></script>", content_type="text/html", status=201, headers=headers)

    bridge.answer = page
    response = await admin.request("GET", f"{API}/page")
    assert response.status == 201
    assert "Set-Cookie" not in response.headers
    assert response.headers["Content-Disposition"] == "attachment"
    assert response.headers["Cache-Control"] == "no-store"
    assert response.headers["Content-Security-Policy"] == "default-src 'none'; sandbox"
    assert response.headers["X-Content-Type-Options"] == "nosniff"


async def test_a_signed_path_acts_as_its_signer_and_keeps_the_signature(entry, bridge, admin, anonymous):
    signed = await (await admin.socket()).command("auth/sign_path", path=f"{API}/file?name=a")
    assert (await anonymous.request("GET", signed["result"]["path"])).status == 200
    (call,) = bridge.calls
    assert (call.raw_path, call.headers["x-codex-bridge-user"]) == ("/v1/file?name=a", admin.user.id)


@pytest.mark.parametrize(
    "path",
    ["../link/info", "%2e%2e/link/info", "..%2Flink/info", "%252e%252e/link", "..%5Clink", "..;/link", "..", "."],
)
async def test_a_path_cannot_leave_v1(entry, bridge, admin, path):
    assert (await admin.request("GET", f"{API}/{path}")).status == 400
    assert bridge.calls == []


async def test_a_compressed_body_is_refused(entry, bridge, admin):
    response = await admin.request("POST", f"{API}/x", {"Content-Encoding": "gzip"}, data=gzip.compress(b"a" * 999))
    assert await error_of(response) == (415, "compressed_body")
    assert bridge.calls == []


async def test_both_directions_stream(entry, bridge, admin):
    uploading, downloading = asyncio.Event(), asyncio.Event()

    async def upload():
        yield b"first"
        await uploading.wait()
        yield b"second"

    async def answer(request):
        assert await request.content.readexactly(5) == b"first"
        uploading.set()
        rest = await request.content.read()
        response = web.StreamResponse()
        await response.prepare(request)
        await response.write(rest)
        await downloading.wait()
        await response.write(b"end")
        return response

    bridge.answer = answer
    response = await admin.request("POST", f"{API}/upload", data=upload())
    assert await response.content.readexactly(6) == b"second"
    downloading.set()
    assert await response.read() == b"end"


async def test_a_download_cut_short_does_not_look_complete(entry, bridge, admin):
    async def half(request):
        response = web.StreamResponse()
        await response.prepare(request)
        await response.write(b"half")
        return await asyncio.Event().wait()

    bridge.answer = half
    response = await admin.request("GET", f"{API}/file")
    bridge.calls[0].transport.abort()
    with pytest.raises(aiohttp.ClientPayloadError):
        await response.read()


async def test_an_upload_cut_short_is_not_sent_again_without_its_start(entry, bridge, admin):
    cut = asyncio.Event()

    async def upload():
        yield b"first"
        await cut.wait()
        yield b"second"

    async def hang_up_once(request):
        await request.content.readany()
        if not cut.is_set():
            request.transport.abort()
            asyncio.get_running_loop().call_later(0.1, cut.set)
        return web.Response()

    bridge.answer = hang_up_once
    assert await error_of(await admin.request("PUT", f"{API}/file", data=upload())) == (502, "bridge_unreachable")
    assert len(bridge.calls) == 1


async def test_a_refused_token_asks_for_reauth_and_is_no_401(hass, entry, bridge, admin):
    bridge.token = "changed"
    assert await error_of(await admin.request("GET", f"{API}/health")) == (502, "bridge_token_refused")
    (flow,) = await until(lambda: open_flows(hass))
    assert flow["context"]["source"] == "reauth"


async def test_a_stopped_bridge_is_unreachable(entry, bridge, admin):
    await bridge.stop()
    assert await error_of(await admin.request("GET", f"{API}/health")) == (502, "bridge_unreachable")


async def test_without_an_entry_the_bridge_is_unreachable(admin):
    assert await error_of(await admin.request("GET", f"{API}/health")) == (503, "bridge_unreachable")
