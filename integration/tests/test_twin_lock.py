"""What the twin cannot do, and what ends it."""

import errno
import json
import re
import struct
from pathlib import Path

import pytest
from twin_process import TwinProcess, automation, said, say, world

from codex_bridge.twin import lock

GO = {"trigger": "event", "event_type": "go"}
START = [{"after_seconds": 1, "event": "go"}]
ALLOW, REFUSE, KILL = 0x7FFF0000, 0x50000 | errno.EPERM, 0x80000000
ARCHES = {"x86_64": 0xC000003E, "aarch64": 0xC00000B7, "i386": 0x40000003, "arm": 0x40000028}
HEADERS = {
    "x86_64": Path("/usr/include/x86_64-linux-gnu/asm/unistd_64.h"),
    "aarch64": Path("/usr/include/asm-generic/unistd.h"),
}
ENDLESS = "{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}"
TIGHT = {"stall_seconds": 0.5, "steps_at_once": 300}
# Stands for a hole in Jinja's sandbox.
HOLE = """
import jinja2.defaults
def read(path):
    with open(path) as file:
        return file.read()
jinja2.defaults.DEFAULT_NAMESPACE.update(read=read)
"""


@pytest.fixture(scope="module")
def twin():
    with TwinProcess(HOLE) as twin:
        yield twin


def verdict(program, arch, number):
    """Run classic BPF over a `seccomp_data`, as the kernel does."""
    data, steps, place, value = struct.pack("II", number, arch), list(struct.iter_unpack("HBBI", program)), 0, 0
    while (step := steps[place])[0] != 0x06:
        code, if_so, if_not, constant = step
        assert code in (0x20, 0x15)
        value = struct.unpack_from("I", data, constant)[0] if code == 0x20 else value
        place += 1 + (0 if code == 0x20 else if_so if value == constant else if_not)
    return step[3]


@pytest.mark.parametrize("machine", lock.MACHINES)
def test_the_filter_allows_its_list_on_its_own_architecture(machine):
    program, column = lock.program(lock.MACHINES[machine]), lock.MACHINES[machine].column
    allowed = {numbers[column] for numbers in lock.ALLOWED.values()}
    for number in (*range(600), *range(0x40000000, 0x40000000 + 600), 0xFFFFFFFF):
        assert verdict(program, ARCHES[machine], number) == (ALLOW if number in allowed else REFUSE)
    assert {verdict(program, ARCHES[other], number) for other in ARCHES.keys() - {machine} for number in allowed} == {
        KILL
    }


@pytest.mark.parametrize("machine", lock.MACHINES)
def test_the_numbers_are_the_kernels(machine):
    if not HEADERS[machine].exists():
        pytest.skip("The kernel's headers are not on this machine.")
    defined = re.findall(r"#define __NR(?:3264)?_(\w+)\s+(\d+)", HEADERS[machine].read_text())
    numbers, described = {name: int(number) for name, number in defined}, lock.MACHINES[machine]
    assert {name: each[described.column] for name, each in lock.ALLOWED.items()} == {
        name: numbers[name] for name in lock.ALLOWED
    }
    assert described.seccomp == numbers["seccomp"]


def test_no_lock_is_taken_on_another_processor():
    with pytest.raises(lock.NoLockError, match="riscv64"):
        lock.lock("riscv64")


def test_the_kernel_shows_the_lock_on_every_thread_and_no_open_file():
    with TwinProcess("import threading; threading.Thread(target=threading.Event().wait, daemon=True).start()") as twin:
        assert twin.job(world(), []) == ([], {"type": "done"})
        process = Path(f"/proc/{twin.process.pid}")
        statuses = [(thread / "status").read_text() for thread in (process / "task").iterdir()]
        assert len(statuses) > 1
        assert all("Seccomp:\t2" in status and "NoNewPrivs:\t1" in status for status in statuses)
        assert sorted(each.name for each in (process / "fd").iterdir()) == ["0", "1", "2"]
        assert (process / "stat").read_text().split()[18] == "19"


@pytest.mark.parametrize(("answer", "message"), [(-1, "refused the lock"), (0, "does not hold")])
def test_nothing_runs_without_the_lock(answer, message):
    kernel = f"""
import ctypes
class Kernel(ctypes.CDLL):
    def syscall(self, *_):
        return {answer}
ctypes.CDLL = Kernel"""
    with TwinProcess(kernel) as twin:
        played, last = twin.job(world(), [{"items": [], "seconds": 1}])
    assert (played, last["code"]) == ([], "no_lock")
    assert message in last["message"]


@pytest.mark.parametrize(
    "subject",
    [
        automation(triggers=[GO], actions=[say("{{ read('FILE') }}")]),
        automation(trigger_variables={"a": "{{ read('FILE') }}"}, triggers=[GO], actions=[say("{{ a }}")]),
        automation(triggers=[GO | {"enabled": "{{ read('FILE') }}"}], actions=[say("x")]),
        automation(
            triggers=[GO],
            conditions=[{"condition": "trigger", "id": "0", "enabled": "{{ read('FILE') }}"}],
            actions=[say("x")],
        ),
        {"kind": "template", "ref": "a", "config": {"sensor": [{"name": "A", "state": "{{ read('FILE') }}"}]}},
        automation(use_blueprint={"path": "include.yaml"}),
    ],
)
def test_a_template_that_escapes_its_sandbox_cannot_read_a_file(twin, tmp_path, subject):
    (file := tmp_path / "secret.yaml").write_text("swordfish")
    home = world(blueprints={"automation/include.yaml": f"blueprint: !include {file}"})
    played = twin.play(json.loads(json.dumps(subject).replace("FILE", str(file))), home=home, steps=START)
    assert re.search("Operation not permitted|Unable to read", played["errors"][0]["message"])
    assert played["calls"] == []
    assert "swordfish" not in json.dumps(played)


@pytest.mark.parametrize(
    "reading", ["distance(0, 0)", "closest(states.sensor)", "states.sensor | closest", "[closest][0](states)"]
)
def test_a_template_cannot_measure_from_the_home(twin, reading):
    played = twin.play(automation(triggers=[GO], actions=[say(f"{{{{ {reading} }}}}")]), steps=START)
    assert (played["calls"], played["errors"]) == ([], [])
    assert [(each["item"], each["kind"]) for each in played["left_out"]] == [("automation:test", "location")]
    assert not re.search(r"52\.52|13\.40", json.dumps(played))


def flip(name, to):
    trigger = {"trigger": "state", "entity_id": "switch.a", "to": to}
    return automation(
        name, mode="queued", triggers=[trigger, GO], actions=[{"action": "switch.toggle", "entity_id": "switch.a"}]
    )


@pytest.mark.parametrize(
    "culprits",
    [
        [
            automation(
                "loop",
                triggers=[GO],
                actions=[{"repeat": {"while": "{{ true }}", "sequence": [{"variables": {"a": 1}}]}}],
            )
        ],
        [automation("loop", triggers=[GO], actions=[{"repeat": {"count": 10**12, "sequence": [{"delay": 0}]}}])],
        [automation("loop", triggers=[GO], actions=[{"repeat": {"count": 10**12, "sequence": []}}])],
        [automation("loop", mode="restart", triggers=[GO], actions=[{"event": "go"}])],
        [flip("ping", "on"), flip("pong", "off")],
        [automation("loop", triggers=[GO], actions=[say(ENDLESS)])],
        [automation("loop", triggers=[{"trigger": "template", "value_template": ENDLESS}], actions=[])],
        [automation("loop", trigger_variables={"a": ENDLESS}, triggers=[GO], actions=[])],
        [automation("loop", triggers=[GO], actions=[say("{{ 9 ** (9 ** 9) }}")])],
        [automation("loop", triggers=[GO], actions=[say("{{ ('a' * 50 ~ '!') is match('(a+)+$') }}")])],
        [{"kind": "template", "ref": "loop", "config": {"sensor": [{"name": "A", "state": ENDLESS}]}}],
    ],
)
def test_an_endless_loop_ends_with_its_name(twin, culprits):
    bystander = automation(triggers=[{"trigger": "event", "event_type": "first"}], actions=[say("x")])
    played = twin.play(
        bystander, *culprits, states={"switch.a": "off"}, steps=[{"event": "first"}, *START], limits=TIGHT
    )
    named = {each["item"]: each["message"].lower() for each in played["errors"] if each["code"] == "endless"}
    assert named.keys() == {f"{each['kind']}:{each['ref']}" for each in culprits}
    assert all(f"'{name.partition(':')[2]}'" in message for name, message in named.items())
    assert played["seconds"] <= 1
    assert said(twin.play(bystander, steps=[{"event": "first"}])) == [(0, "x")]


def test_template_entities_that_feed_each_other_are_stopped(twin):
    items = [
        {
            "kind": "template",
            "ref": one,
            "config": {
                "triggers": [GO, {"trigger": "state", "entity_id": f"sensor.{other}"}],
                "sensor": [{"name": one, "state": "{{ this.state | int(0) + 1 }}"}],
            },
        }
        for one, other in ("ab", "ba")
    ]
    played = twin.play(*items, steps=START, limits=TIGHT)
    assert {each["code"] for each in played["errors"]} == {"endless"}


@pytest.mark.parametrize("limits", [{"steps": 200}, {"cpu_seconds": 0.5}])
def test_a_loop_with_pauses_meets_a_limit(twin, limits):
    subject = automation(triggers=[GO], actions=[{"repeat": {"count": 10**12, "sequence": [{"delay": 1}]}}])
    played = twin.play(subject, steps=START, seconds=10**9, limits=limits)
    assert [(each["item"], each["code"]) for each in played["errors"]] == [("automation:test", "limit")]
    assert [run["ended"] for run in played["runs"]] == ["running"]


def test_memory_is_bounded(twin):
    played = twin.play(
        automation(triggers=[GO], actions=[say("{{ ('x' * now().year * 10**6) | length }}")]), steps=START
    )
    assert [each["item"] for each in played["errors"]] == ["automation:test"]
    assert "MemoryError" in played["errors"][0]["message"]


def test_a_warm_twin_does_not_grow(twin):
    def megabytes():
        twin.job(home, [rehearsal] * 10)
        return int(Path(f"/proc/{twin.process.pid}/statm").read_text().split()[1]) / 256

    home = world(states={f"sensor.s{number}": {"state": "1"} for number in range(3000)})
    rehearsal = {
        "items": [automation(triggers=[GO], actions=[say("{{ states.sensor.s1 }}")])],
        "steps": START,
        "seconds": 1,
    }
    before = megabytes()
    assert megabytes() - before < 8


def test_a_module_that_was_missed_is_imported_by_the_next_twin():
    rehearsal = {
        "items": [automation(triggers=[GO], actions=[say("{{ 'é'.encode('cp437') | list }}")])],
        "steps": START,
        "seconds": 1,
    }
    with TwinProcess() as twin:
        assert twin.job(world(), [rehearsal]) == ([], {"type": "lacks", "modules": ["encodings.cp437"]})
    with TwinProcess() as twin:
        played, _ = twin.job(world(language="de"), [rehearsal], modules=["encodings.cp437", "encodings.none"])
        assert said(played[0]) == [(1, [130])]
        assert twin.job(world(time_zone="Asia/Tokyo"), [])[1]["type"] == "lacks"


def test_a_job_without_a_world_is_refused():
    with TwinProcess() as twin:
        assert twin.job(None, [])[1]["code"] == "bad_job"
