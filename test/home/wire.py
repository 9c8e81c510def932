"""Prints what the integration takes from the Bridge: its commands, and each operation's arguments."""

import json
import sys

import probatio

from codex_bridge.home.allow_list import COMMANDS
from codex_bridge.home.operations import load_operations


def _arguments(schema: probatio.Schema) -> dict[str, bool]:
    """Say of each argument whether it is required."""
    return {str(key): isinstance(key, probatio.Required) for key in schema.schema}


operations, _ = load_operations()
json.dump(
    {"commands": list(COMMANDS), "operations": {name: _arguments(each.schema) for name, each in operations.items()}},
    sys.stdout,
)
