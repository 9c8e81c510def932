"""Starts the twin as a package of its own, so that nothing else of the integration is imported."""

import gc
import sys
from importlib import import_module
from pathlib import Path
from types import ModuleType

package = sys.modules["codex_twin"] = ModuleType("codex_twin")
package.__path__ = [str(Path(__file__).parent)]

import_module("codex_twin.process").step_back()
# Home Assistant's modules bind the functions that tell the time as they are imported.
import_module("codex_twin.clock").install()
# Imports leave next to no garbage, and looking for it is a fifth of their cost.
gc.disable()
import_module("codex_twin.serve").serve()
