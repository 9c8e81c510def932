"""Records what crosses the wire, and misbehaves on request, which the real Bridge will not do."""

import asyncio
import json
import secrets
from itertools import count

from aiohttp import web
from support import PATIENCE, until


class StandInBridge:
    def __init__(self):
        self.token = secrets.token_urlsafe()
        self.info = {"instance_id": "first", "version": "1.0.0", "api": {"min": 2, "max": 2}}
        self.encode_info = json.dumps
        self.port = 0
        self.calls = []
        self.answer = self._echo
        self.socket = None
        self._link_requests = asyncio.Queue()
        self.home = None
        self.house_addresses = None
        self.house_hosts = None
        self.answers = {}
        self._ids = count(1)

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    async def start(self, tls=None):
        self._runner = web.ServerRunner(web.Server(self._handle), shutdown_timeout=0.1)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", self.port, ssl_context=tls).start()
        self.port = self._runner.addresses[0][1]

    async def stop(self):
        if self.socket is not None:
            await self.socket.close()
            self.socket = None
        await self._runner.cleanup()

    async def linked(self):
        await until(lambda: self.socket is not None)
        # The pong to this shows that the other side is reading.
        self._pong = False
        await self.socket.ping()
        await until(lambda: self._pong)

    async def link_request(self):
        return await asyncio.wait_for(self._link_requests.get(), PATIENCE)

    async def feed(self, feed_id, frame):
        await self.socket.send_json({"type": "feed", "id": feed_id, "frame": frame})

    async def begin(self, **request):
        request_id = next(self._ids)
        await self.socket.send_json({"type": "home_request", "id": request_id, **request})
        return request_id

    async def ask(self, **request):
        """Return the result of a request about the home, or the code of its refusal."""
        request_id = await self.begin(**request)
        answer = await until(lambda: self.answers.get(request_id))
        return answer["error"]["code"] if "error" in answer else answer["result"]

    async def operate(self, operation, /, **args):
        return await self.ask(operation=operation, args=args)

    async def plan(self, *, validate=False, **request):
        """Return the edit of one YAML item, or the code of its refusal."""
        answers = await self.operate("yaml_plan", requests=[request], validate=validate)
        if isinstance(answers, str):
            return answers
        return answers[0].get("edit") or answers[0]["refused"]["code"]

    async def write(self, edit, to="after"):
        return await self.operate("yaml_write", moves=[{"sealed": edit["sealed"], "to": to}])

    @property
    def last_refusal(self):
        return [answer["error"]["message"] for answer in self.answers.values() if "error" in answer][-1]

    def _sort(self, message):
        if message["type"] == "home_status":
            self.home = message
        elif message["type"] == "house_addresses":
            self.house_addresses = message["addresses"]
            self.house_hosts = message["hosts"]
        elif message["type"].startswith("home_"):
            self.answers[message["id"]] = message
        else:
            self._link_requests.put_nowait(message)

    async def _echo(self, request):
        return web.Response(body=await request.content.read(), content_type="application/octet-stream")

    async def _handle(self, request):
        if request.headers.get("Authorization") != f"Bearer {self.token}":
            return web.json_response({"error": {"code": "unauthorized", "message": "No."}}, status=401)
        if request.path == "/link/info":
            return web.json_response(self.info, dumps=self.encode_info)
        if request.path == "/link/socket":
            return await self._serve_link(request)
        self.calls.append(request)
        return await self.answer(request)

    async def _serve_link(self, request):
        socket = web.WebSocketResponse(autoping=False)
        await socket.prepare(request)
        self.socket = socket
        async for message in socket:
            if message.type is web.WSMsgType.TEXT:
                self._sort(message.json())
            elif message.type is web.WSMsgType.PING:
                await socket.pong()
            else:
                self._pong = True
        return socket
