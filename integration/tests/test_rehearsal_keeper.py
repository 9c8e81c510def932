"""The twin's life: it starts bare, stays warm, and never outlives its use."""

import asyncio
import os
import signal
import sys
from importlib import import_module
from pathlib import Path

import pytest
from rehearsing import ONCE, REHEARSAL, draft, play, rehearse, said, say
from support import DOMAIN, add_entry, until

pytestmark = pytest.mark.usefixtures("notifying")

HELLO = draft(say("Hello"))
# It reads its job and then does as its argument says, where the real twin cannot be made to.
STAND_IN = "import sys, time; sys.stdin.readline(); print(sys.argv[1], flush=True); time.sleep(600)"


@pytest.fixture
async def reading(hass, bridge, monkeypatch):
    entry = await add_entry(hass, bridge.url, bridge.token, {"access": "read"})
    await until(lambda: bridge.home)
    monkeypatch.setattr(f"{REHEARSAL}.keeper.LOOK_EVERY_SECONDS", 0.02)
    return entry


def twin_id(hass):
    return hass.data[f"{DOMAIN}_keeper"]._twin._process.pid


def is_gone(process_id):
    return not Path(f"/proc/{process_id}").exists()


def started_with(process_id):
    folder = Path(f"/proc/{process_id}")
    names = {entry.partition("=")[0] for entry in (folder / "environ").read_text().split("\0") if entry}
    return names, {str(link.readlink()) for link in (folder / "fd").iterdir()}


async def refusal(bridge):
    assert await rehearse(bridge, [HELLO], scenarios=[ONCE]) == "not_rehearsed"
    return bridge.last_refusal


async def test_it_starts_bare_stays_warm_and_ends_with_the_entry(hass, bridge, reading, monkeypatch, tmp_path):
    monkeypatch.setenv("SUPERVISOR_TOKEN", "not for the twin")
    os.set_inheritable(held := os.open(tmp_path, os.O_RDONLY), True)
    assert await rehearse(bridge) == []
    os.close(held)
    first = twin_id(hass)
    names, descriptors = started_with(first)
    assert names <= {"LD_LIBRARY_PATH", "LD_PRELOAD", "PYTHONHOME", "PYTHONPATH"}
    assert str(tmp_path) not in descriptors
    assert os.getpriority(os.PRIO_PROCESS, first) == 19

    both = await asyncio.gather(play(bridge, HELLO), play(bridge, draft(say("Again"))))
    assert list(map(said, both)) == [["Hello"], ["Again"]]
    assert twin_id(hass) == first

    # It dies before the house can know.
    twin = hass.data[f"{DOMAIN}_keeper"]._twin
    send = twin.send
    monkeypatch.setattr(twin, "send", lambda job: os.kill(first, signal.SIGKILL) or send(job))
    assert said(await play(bridge, HELLO)) == ["Hello"]
    assert twin_id(hass) != first
    await hass.config_entries.async_unload(reading.entry_id)
    await until(lambda: is_gone(twin_id(hass)))


async def test_it_leaves_when_the_house_dies(hass, bridge, reading):
    await play(bridge, HELLO)
    # All that it sees of a death is the end of its input.
    hass.data[f"{DOMAIN}_keeper"]._twin._input.close()
    await until(lambda: is_gone(twin_id(hass)))


@pytest.mark.parametrize(("limit", "value"), [("IDLE_SECONDS", 0), ("MOST_IDLE_MEMORY", 1), ("LEAST_FREE", 2**60)])
async def test_an_idle_one_is_ended(hass, bridge, reading, monkeypatch, limit, value):
    await rehearse(bridge)
    assert not is_gone(twin_id(hass))
    monkeypatch.setattr(f"{REHEARSAL}.keeper.{limit}", value)
    await until(lambda: is_gone(twin_id(hass)))


@pytest.mark.parametrize(
    ("limit", "value", "why"), [("JOB_SECONDS", 1, "took more than"), ("MOST_MEMORY", 1, "memory than")]
)
async def test_a_hung_or_swollen_one_is_ended(hass, bridge, reading, monkeypatch, limit, value, why):
    await rehearse(bridge)
    os.kill(twin_id(hass), signal.SIGSTOP)
    job = asyncio.create_task(refusal(bridge))
    monkeypatch.setattr(f"{REHEARSAL}.keeper.{limit}", value)
    assert why in await job
    await until(lambda: is_gone(twin_id(hass)))


async def test_the_queue_is_bounded_and_a_dropped_job_ends_its_twin(hass, bridge, reading, monkeypatch):
    monkeypatch.setattr(f"{REHEARSAL}.keeper.MOST_JOBS", 1)
    sent, twin = asyncio.Event(), import_module(f"{REHEARSAL}.process").Twin
    receive = twin.receive
    monkeypatch.setattr(twin, "receive", lambda self: sent.set() or receive(self))
    await rehearse(bridge)
    os.kill(twin_id(hass), signal.SIGSTOP)
    args = {"items": [], "versions": [{"items": [HELLO]}], "scenarios": [ONCE], "past": None}
    waiting = await bridge.begin(operation="rehearse", args=args)
    await sent.wait()
    assert "Too many" in await refusal(bridge)
    await bridge.socket.send_json({"type": "home_cancel", "id": waiting})
    await until(lambda: is_gone(twin_id(hass)))


@pytest.mark.parametrize(
    "files",
    [
        {"meminfo": "MemAvailable: 102400 kB"},
        {
            "memory.max": str(1000 * 2**20),
            "memory.current": str(950 * 2**20),
            "memory.stat": f"inactive_file {50 * 2**20}",
        },
    ],
)
async def test_it_starts_only_when_there_is_room(bridge, reading, monkeypatch, tmp_path, files):
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    monkeypatch.setattr(f"{REHEARSAL}.process.MEMINFO", tmp_path / "meminfo")
    monkeypatch.setattr(f"{REHEARSAL}.process.CGROUP", tmp_path)
    assert await refusal(bridge) == "A rehearsal needs 400 MB of free memory, and there are 100."


@pytest.mark.parametrize(
    ("command", "why"),
    [
        (["/missing/python"], "could not start a second process: No such file"),
        ([sys.executable, "-c", ""], "ended without a result"),
        ([sys.executable, "-c", STAND_IN, "nonsense"], "cannot be read"),
        ([sys.executable, "-c", STAND_IN, '{"type": "failed", "code": "no_lock", "message": "No lock."}'], "No lock."),
        ([sys.executable, "-c", STAND_IN, '{"type": "lacks", "modules": []}'], "could not load"),
    ],
)
async def test_a_twin_that_cannot_work_says_why(hass, bridge, reading, monkeypatch, command, why):
    monkeypatch.setattr(f"{REHEARSAL}.process.COMMAND", command)
    assert why in await refusal(bridge)
    twin = hass.data[f"{DOMAIN}_keeper"]._twin
    await until(lambda: twin is None or is_gone(twin_id(hass)))
