"""JSON lines to and from the house."""

import sys
from typing import Any

import orjson
from homeassistant.helpers.json import ExtendedJSONEncoder

from .messages import FromTwin

_ENCODER = ExtendedJSONEncoder()


def _simplify(value: Any) -> Any:
    return list(value) if isinstance(value, tuple) else _ENCODER.default(value)


def encode(value: Any) -> bytes:
    return orjson.dumps(value, _simplify, orjson.OPT_NON_STR_KEYS | orjson.OPT_PASSTHROUGH_DATETIME)


def plain(value: Any, most_bytes: int) -> Any:
    """Return a copy made of JSON's types, or None if there is no such copy within the size."""
    try:
        encoded = encode(value)
    except TypeError:
        return None
    return orjson.loads(encoded) if len(encoded) <= most_bytes else None


def brief(text: object) -> str:
    return str(text)[:1000].encode(errors="replace").decode()


def send(message: FromTwin) -> None:
    sys.stdout.buffer.write(encode(message) + b"\n")
    sys.stdout.buffer.flush()


def receive() -> Any:
    """The twin leaves when the house closes the pipe."""
    if not (line := sys.stdin.buffer.readline()):
        raise SystemExit
    return orjson.loads(line)


def ask(question: FromTwin) -> Any:
    send(question)
    return receive()
