"""The real twin process, with a house that answers its questions."""

import json
import subprocess
import sys
import tempfile
from datetime import datetime
from pathlib import Path

from coverage import Coverage

from codex_bridge.twin.messages import COMMAND

FOLDER = Path(COMMAND[-1]).parent
NOW = datetime.fromisoformat("2026-06-10T12:00:00+02:00").timestamp()
# A locked process cannot write a file, so it tells the lines that it ran on its way out.
MEASURED = f"""
import atexit, json, runpy, sys
lines = {{}}
def note(code, line):
    if code.co_filename.startswith({str(FOLDER)!r}):
        lines.setdefault(code.co_filename, []).append(line)
    return sys.monitoring.DISABLE
sys.monitoring.use_tool_id(1, "lines")
sys.monitoring.register_callback(1, sys.monitoring.events.LINE, note)
sys.monitoring.set_events(1, sys.monitoring.events.LINE)
atexit.register(lambda: print("\\nLINES", json.dumps(lines), file=sys.stderr, flush=True))
"""


def world(**changes):
    return {
        "now": NOW,
        "time_zone": "Europe/Berlin",
        "latitude": 52.520817,
        "longitude": 13.409419,
        "elevation": 0,
        "unit_system": "metric",
        "language": "en",
        "actions": {"notify.phone": {"response": "none"}},
        **{name: [] for name in ("entities", "devices", "areas", "floors", "labels")},
        **{name: {} for name in ("states", "blueprints", "custom_templates")},
        **changes,
    }


def automation(ref="test", **config):
    return {"kind": "automation", "ref": ref, "config": {"alias": ref.title(), **config}}


def say(message):
    return {"action": "notify.phone", "data": {"message": message}}


def said(played):
    return [(call["after_seconds"], call["data"]["message"]) for call in played["calls"] if "message" in call["data"]]


class TwinProcess:
    def __init__(self, prelude=""):
        prelude = (MEASURED if Coverage.current() else "") + prelude
        launcher = ("-c", f"{prelude}\nimport runpy\nrunpy.run_path({COMMAND[-1]!r})") if prelude else COMMAND[-1:]
        self._command = [*COMMAND[:-1], *launcher]
        self._start()

    def _start(self):
        self._errors = tempfile.TemporaryFile("w+")  # noqa: SIM115
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": self._errors}
        self.process = subprocess.Popen(self._command, env={}, cwd="/", **pipes)
        self.questions = []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.communicate(timeout=60)
        self._errors.seek(0)
        errors, _, lines = self._errors.read().partition("\nLINES ")
        self._errors.close()
        print(errors, file=sys.stderr)
        if lines:
            Coverage.current().get_data().add_lines(json.loads(lines.splitlines()[0]))

    def _send(self, message):
        self.process.stdin.write(json.dumps(message).encode() + b"\n")
        self.process.stdin.flush()

    def job(self, home, rehearsals, refusal=lambda action, data: None, past=(), **fields):
        """Return what was played, and the last message."""
        self._send({"type": "job", "world": home, "rehearsals": rehearsals, **fields})
        played, self.questions = [], []
        for line in self.process.stdout:
            match message := json.loads(line):
                case {"type": "fits", "action": action, "data": data}:
                    self.questions.append(message)
                    self._send({"error": refusal(action, data)})
                case {"type": "more", "offset": offset}:
                    self._send({"changes": past[offset : offset + 2000]})
                case {"type": "played"}:
                    played.append(message["played"])
                case _:
                    return played, message
        return played, None

    def play(self, *items, home=None, seconds=60, limits=None, refusal=lambda action, data: None, past=None, **rest):
        rehearsal = {"items": items, "seconds": seconds, "is_past": past is not None, **rest}
        played, last = self.job(home or world(), [rehearsal], refusal, past, limits=limits or {})
        if last != {"type": "done"}:
            # The tests that share it get a new one.
            self.__exit__()
            self._start()
            raise AssertionError(last)
        print(*played[0]["errors"], *played[0]["left_out"], sep="\n")
        return played[0]
