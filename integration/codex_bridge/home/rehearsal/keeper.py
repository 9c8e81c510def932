"""Keeps one twin warm, and gives it one job at a time."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from typing import Any, Final

from homeassistant.core import HomeAssistant
from homeassistant.helpers.singleton import singleton

from ...const import DOMAIN
from ...twin.messages import Job, Played
from .process import MIB, DiedError, Twin, free_memory, not_rehearsed

# The one that runs, and those that wait. Each holds one of the link's turns.
MOST_JOBS: Final = 6
JOB_SECONDS: Final = 140
IDLE_SECONDS: Final = 600
LOOK_EVERY_SECONDS: Final = 1
MOST_MEMORY: Final = 768 * MIB
# Python seldom gives memory back, so a twin that a large job has swollen is not kept.
MOST_IDLE_MEMORY: Final = 384 * MIB
LEAST_FREE: Final = 100 * MIB
_MOST_STARTS = 4

# Given the twin's question, `Fits` or `More`.
type Answerer = Callable[[Any], Awaitable[Any]]


class Keeper:
    def __init__(self, hass: HomeAssistant) -> None:
        self._hass = hass
        self._twin: Twin | None = None
        self._turn = asyncio.Lock()
        self._jobs = 0
        self._last_used = 0.0
        # What earlier twins lacked once they were locked.
        self._modules: list[str] = []

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        """Wait for the twin. It starts while the caller gathers the job."""
        if self._jobs >= MOST_JOBS:
            raise not_rehearsed("Too many rehearsals are waiting. Try again shortly.")
        self._jobs += 1
        try:
            async with asyncio.timeout(JOB_SECONDS), self._turn:
                await self._warm_twin()
                yield
        except TimeoutError:
            raise not_rehearsed(f"The rehearsal took more than {JOB_SECONDS} seconds, and was stopped.") from None
        finally:
            self._jobs -= 1
            self._last_used = time.monotonic()

    async def play(self, job: Job, answer: Answerer) -> list[Played]:
        """Call it within a `turn`."""
        for _ in range(_MOST_STARTS):
            twin, played = await self._warm_twin(), []
            message: Any = None
            try:
                await twin.send(job | {"modules": self._modules})
                while (message := await twin.receive())["type"] in ("played", "fits", "more"):
                    if message["type"] == "played":
                        played.append(message["played"])
                    else:
                        await twin.send(await answer(message))
            except DiedError:
                # A warm one is the first to go when the machine runs short, and may have gone just before the job.
                if twin.has_worked and message is None:
                    continue
                why = "The rehearsal ended without a result. It may have needed too much time or memory."
                raise not_rehearsed(why) from None
            finally:
                # In the middle of a job it is of no use to the next.
                if message is None or message["type"] != "done":
                    twin.end()
            if message["type"] == "done":
                twin.has_worked = True
                return played
            if message["type"] == "failed":
                raise not_rehearsed(message["message"])
            self._modules = sorted({*self._modules, *message["modules"]})
        raise not_rehearsed("The rehearsal needs a part of Home Assistant that it could not load.")

    async def _warm_twin(self) -> Twin:
        if not (self._twin and self._twin.is_alive):
            self._twin = twin = await Twin.start(self._hass)
            entry = self._hass.config_entries.async_entries(DOMAIN, False, False)[0]
            # Home Assistant cancels such a task when the entry unloads, and when it stops.
            entry.async_create_background_task(self._hass, self._watch(twin), "codex_bridge twin")
        return self._twin

    async def _watch(self, twin: Twin) -> None:
        try:
            while twin.is_alive:
                await asyncio.sleep(LOOK_EVERY_SECONDS)
                held, free = await self._hass.async_add_executor_job(lambda: (twin.memory(), free_memory()))
                is_stale = held > MOST_IDLE_MEMORY or time.monotonic() - self._last_used > IDLE_SECONDS
                if held > MOST_MEMORY or free < LEAST_FREE:
                    twin.end("The rehearsal needed more memory than Home Assistant can spare, and was stopped.")
                elif is_stale and not self._jobs:
                    twin.end()
        except BaseException:
            twin.end()
            raise


@singleton(f"{DOMAIN}_keeper")
def keeper_of(hass: HomeAssistant) -> Keeper:
    return Keeper(hass)
