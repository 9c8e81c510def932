"""One twin, as a process."""

import asyncio
import os
from contextlib import suppress
from pathlib import Path
from typing import Any, Final, Self

from homeassistant.core import HomeAssistant
from homeassistant.helpers.json import json_bytes
from homeassistant.util.json import json_loads

from ...twin.messages import COMMAND
from ..access import HomeRefusalError

MIB: Final = 1024 * 1024
# What a twin takes, and as much again for the house.
ROOM: Final = 400 * MIB
MEMINFO: Final = Path("/proc/meminfo")
CGROUP: Final = Path("/sys/fs/cgroup")
# Python cannot find itself or its allocator without these. All else, such as the Supervisor's token, stays behind.
_INHERITED = ("LD_LIBRARY_PATH", "LD_PRELOAD", "PYTHONHOME", "PYTHONPATH")
_LONGEST_LINE = 16 * MIB
_LOWEST_PRIORITY = 19


def not_rehearsed(why: str) -> HomeRefusalError:
    return HomeRefusalError("not_rehearsed", why)


def _figures(path: Path) -> dict[str, int]:
    return {words[0]: int(words[1]) for words in map(str.split, path.read_text().splitlines())}


def free_memory() -> float:
    """Return the bytes that the machine, and Home Assistant's container, can still give. This blocks."""
    free = [float("inf")]
    with suppress(OSError, KeyError):
        free.append(_figures(MEMINFO)["MemAvailable:"] * 1024)
    # A container without a limit says "max".
    with suppress(OSError, KeyError, ValueError):
        limit, used = (int((CGROUP / name).read_text()) for name in ("memory.max", "memory.current"))
        free.append(limit - used + _figures(CGROUP / "memory.stat")["inactive_file"])
    return min(free)


class DiedError(Exception):
    """The twin has gone without a word, and the house did not end it."""


class Twin:
    """It leaves by itself when its input closes, and so when Home Assistant dies."""

    def __init__(self, hass: HomeAssistant, process: asyncio.subprocess.Process) -> None:
        assert process.stdin
        assert process.stdout
        self._hass = hass
        self._process = process
        self._input, self._output = process.stdin, process.stdout
        self._why_ended: str | None = None
        self.has_worked = False

    @classmethod
    async def start(cls, hass: HomeAssistant) -> Self:
        if (free := await hass.async_add_executor_job(free_memory)) < ROOM:
            raise not_rehearsed(f"A rehearsal needs {ROOM // MIB} MB of free memory, and there are {free // MIB:.0f}.")
        try:
            process = await asyncio.create_subprocess_exec(
                *COMMAND,
                stdin=asyncio.subprocess.PIPE,
                stdout=asyncio.subprocess.PIPE,
                stderr=asyncio.subprocess.DEVNULL,
                env={name: os.environ[name] for name in _INHERITED if name in os.environ},
                cwd="/",
                close_fds=True,
                limit=_LONGEST_LINE,
            )
        except OSError as error:
            raise not_rehearsed(f"Home Assistant could not start a second process: {error.strerror}.") from None
        with suppress(OSError):
            os.setpriority(os.PRIO_PROCESS, process.pid, _LOWEST_PRIORITY)
        return cls(hass, process)

    @property
    def is_alive(self) -> bool:
        return self._why_ended is None and self._process.returncode is None

    def memory(self) -> int:
        """Return the bytes that it holds. This blocks."""
        with suppress(OSError):
            return int(Path(f"/proc/{self._process.pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")
        return 0

    async def send(self, message: Any) -> None:
        line = await self._hass.async_add_executor_job(json_bytes, message)
        # If it has gone, what it said last is still there to be read.
        with suppress(ConnectionError):
            self._input.write(line + b"\n")
            await self._input.drain()

    async def receive(self) -> Any:
        try:
            return await self._hass.async_add_executor_job(json_loads, await self._output.readuntil())
        except asyncio.IncompleteReadError:
            raise (not_rehearsed(self._why_ended) if self._why_ended else DiedError()) from None
        except asyncio.LimitOverrunError, ValueError:
            raise not_rehearsed("The rehearsal's result is too large, or cannot be read.") from None

    def end(self, why: str = "The rehearsal was stopped.") -> None:
        """A job that it is busy with fails with this reason."""
        self._why_ended = self._why_ended or why
        # `Process.kill` would leave a pipe open for as long as something in it is unread.
        self._process._transport.close()  # type: ignore[attr-defined]
