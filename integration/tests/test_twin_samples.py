"""Model-written automations, and the verdicts of the tests that they were written for."""

import json
from pathlib import Path

import pytest
from twin_process import TwinProcess, world

SAMPLES = Path(__file__).parents[3] / "shared/samples/rehearsal"
LOGS = {name: {"response": "none"} for name in ("logbook.log", "system_log.write", "persistent_notification.create")}


def works(twin, row, scenarios):
    rehearsals = [
        {
            "items": [{"kind": "automation", "ref": "sample", "config": row["automation"]}],
            "states": each["states"],
            "steps": each["steps"],
            "probes": each["expect"],
            "seconds": each["expect"][-1]["after_seconds"],
        }
        for each in scenarios
    ]
    played, last = twin.job(world(actions=LOGS), rehearsals)
    assert last == {"type": "done"}
    found = [[probe["state"] for probe in each["probes"]] for each in played]
    return found == [[wanted["state"] for wanted in each["expect"]] for each in scenarios]


@pytest.mark.skipif(not SAMPLES.exists(), reason="The samples are not on this machine.")
def test_every_verdict_agrees():
    scenarios = json.loads((SAMPLES / "scenarios.json").read_text())
    rows = [json.loads(line) for line in (SAMPLES / "automations.jsonl").read_text().splitlines()]
    assert {row["works"] for row in rows} == {True, False}
    with TwinProcess() as twin:
        assert [row["id"] for row in rows if works(twin, row, scenarios[row["task"]]) != row["works"]] == []
