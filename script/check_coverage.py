"""Holds each module of the integration to the coverage that Home Assistant's quality scale asks for."""

import sys
from pathlib import Path

from coverage import Coverage

INTEGRATION = Path(__file__).resolve().parents[1] / "integration/codex_bridge"
FLOWS = {
    "bridge_flow.py",
    "config_flow.py",
    "connection_form.py",
    "discovery.py",
    "home/options_form.py",
    "assist/subentries.py",
}
FLOOR_PERCENT = 95

coverage = Coverage()
coverage.load()
modules = FLOWS | {str(path.relative_to(INTEGRATION)) for path in INTEGRATION.rglob("*.py")}
shortfalls = []
for name in sorted(modules):
    statements, _, missed, lines = coverage.analysis2(str(INTEGRATION / name))[1:]
    percent = 100 * (len(statements) - len(missed)) / len(statements) if missed else 100
    if missed and (name in FLOWS or percent <= FLOOR_PERCENT):
        needed = "100%" if name in FLOWS else f"over {FLOOR_PERCENT}%"
        shortfalls.append(f"{name} has {percent:.1f}% coverage and needs {needed}. Lines that no test runs: {lines}")
if shortfalls:
    sys.exit("\n".join(shortfalls))
print(f"Coverage: the flows are at 100%, and all {len(modules)} modules are over {FLOOR_PERCENT}%")
