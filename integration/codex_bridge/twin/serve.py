"""Takes the lock, and then plays one job after another."""

import gc
import logging
import os
import sys
import time
import traceback
from zoneinfo import ZoneInfo

from homeassistant.exceptions import HomeAssistantError

from . import lock, process, seams
from .actions import Schemas
from .bounds import DEFAULT_LIMITS
from .library import Library
from .messages import FromTwin, Job, World
from .pipe import brief, receive, send
from .play import Stage, play
from .world import Home


def _locale(world: World) -> tuple[str, str]:
    return world["time_zone"], world["language"]


def _lock(library: Library, world: World, modules: list[str]) -> ZoneInfo:
    """Of a job, only these names are looked at before the lock. The zone stays cached while it is held."""
    zone = ZoneInfo(world["time_zone"])
    os.environ["TZ"] = zone.key
    time.tzset()
    library.close(world["language"], modules)
    gc.freeze()
    gc.enable()
    process.limit_memory()
    lock.lock(os.uname().machine)
    lock.prove()
    return zone


def _jobs(library: Library) -> FromTwin:
    """Return the twin's last word."""
    job: Job = receive()
    if (first := job["world"]) is None:
        raise ValueError("the first job has no world")
    modules = job.get("modules", [])
    _zone = _lock(library, first, modules)
    locale, home = _locale(first), Home(first)
    while True:
        stage = Stage(library, home, DEFAULT_LIMITS | job.get("limits", {}), Schemas())
        for place, rehearsal in enumerate(job["rehearsals"]):
            played = play(stage, rehearsal, place)
            if library.lacking:
                return {"type": "lacks", "modules": sorted({*modules, *library.lacking})}
            send({"type": "played", "played": played})
            # A Home Assistant is one large cycle, and Python would let dozens pile up.
            gc.collect()
        send({"type": "done"})
        job = receive()
        if world := job["world"]:
            if _locale(world) != locale:
                return {"type": "lacks", "modules": modules}
            home = Home(world)


def serve() -> None:
    # A log's last resort would look for source files, and nobody reads it.
    logging.root.addHandler(logging.NullHandler())
    try:
        library = Library()
        seams.install(library)
        send(_jobs(library))
    except lock.NoLockError as error:
        send({"type": "failed", "code": "no_lock", "message": str(error)})
    except Exception as error:  # noqa: BLE001
        traceback.print_exc(file=sys.stderr)
        is_input = isinstance(error, ValueError | LookupError | HomeAssistantError)
        message = brief(f"{type(error).__name__}: {error}")
        send({"type": "failed", "code": "bad_job" if is_input else "crashed", "message": message})
