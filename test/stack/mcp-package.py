"""A small stdio MCP server, which the tests pack in several versions."""

import json
import os
import signal
import sys
from importlib.metadata import version
from pathlib import Path

VERSION = version("sample")
DESCRIPTIONS = {
    "version": "Gives the version.",
    "stall": "Waits.",
    "misbehave": "Fails.",
    "drifts": f"As of {VERSION}.",
}


def call(name, arguments):
    if name == "stall":
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1])
        Path("stalled").touch()
        signal.sigwait([signal.SIGUSR1])
        Path("stalled").unlink()
    if name == "misbehave":
        if arguments["how"] == "crash":
            os._exit(1)
        print({"babble": "Not JSON", "stranger": "{}", "flood": "x" * 2**21}[arguments["how"]], flush=True)
    return f"Version {VERSION}"


def answer(method, params):
    if method == "initialize":
        server = {"name": "sample", "version": VERSION}
        return {"protocolVersion": params["protocolVersion"], "capabilities": {"tools": {}}, "serverInfo": server}
    if method == "tools/list":
        schema = {"type": "object"}
        return {"tools": [{"name": n, "description": d, "inputSchema": schema} for n, d in DESCRIPTIONS.items()]}
    return {"content": [{"type": "text", "text": call(params["name"], params["arguments"])}]}


if VERSION == "3":
    sys.exit("This version does not start.")
for line in sys.stdin:
    request = json.loads(line)
    if "id" in request:
        result = answer(request["method"], request.get("params"))
        # Blank lines and CRLF are harmless.
        print("\n" + json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), end="\r\n", flush=True)
