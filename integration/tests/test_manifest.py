"""The integration imports only what its manifest makes Home Assistant provide."""

import ast
import json
import re
import sys
from importlib import metadata
from pathlib import Path

from homeassistant import components
from homeassistant.const import Platform
from support import DOMAIN

SOURCE = Path(__file__).parents[1] / DOMAIN
MANIFEST = json.loads((SOURCE / "manifest.json").read_text())
NAMED = {*MANIFEST["dependencies"], *MANIFEST["after_dependencies"]}


def imported():
    for path in SOURCE.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and node.level == 0:
                yield from (f"{node.module}.{alias.name}" for alias in node.names)


def package_names(requirements):
    return {re.sub(r"[_.]", "-", re.match(r"[\w.-]+", requirement)[0]).lower() for requirement in requirements}


def test_each_imported_component_is_named():
    used = {name.split(".")[2] for name in imported() if name.startswith("homeassistant.components.")}
    # As in hassfest: the core's own component, entity domains, and those for which this is a platform.
    free = {"homeassistant", *Platform, *(path.stem for path in SOURCE.glob("*.py"))}
    assert "lovelace" in used
    assert used - NAMED - free == set()


def test_each_imported_package_comes_with_home_assistant_or_a_named_component():
    requirements = ["homeassistant", *metadata.requires("homeassistant")]
    for domain in NAMED:
        manifest = json.loads((Path(components.__file__).parent / domain / "manifest.json").read_text())
        requirements += manifest.get("requirements", [])
    provided = package_names(requirements)
    packages = metadata.packages_distributions()
    used = {name.split(".")[0] for name in imported()} - sys.stdlib_module_names
    assert "probatio" in used
    assert {name for name in used if not provided & package_names(packages.get(name, []))} == set()
    assert MANIFEST["requirements"] == []
