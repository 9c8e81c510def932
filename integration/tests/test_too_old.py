"""On an old Home Assistant, every way in says what is needed."""

import ast
import importlib
import json
import sys
from pathlib import Path
from unittest.mock import patch

import pytest
import yaml
from homeassistant.config_entries import HANDLERS
from homeassistant.exceptions import ConfigEntryError
from homeassistant.helpers import issue_registry as ir
from support import DOMAIN

from codex_bridge.too_old import OLDEST

ROOT = Path(__file__).parents[2]
TEXTS = json.loads((ROOT / "integration" / DOMAIN / "translations/en.json").read_text())
PACKAGE = f"custom_components.{DOMAIN}"
CODE = "home_assistant_outdated"
WORDS = "needs Home Assistant 2026.12 or newer, and this is 2026.11"


def loaded():
    return {name: module for name, module in sys.modules.items() if name.startswith(PACKAGE)}


@pytest.fixture
async def old(hass):
    """The integration as 2026.11 imports it."""
    with (
        patch.dict(sys.modules),
        patch.dict(HANDLERS),
        patch.object(sys.modules["custom_components"], DOMAIN),
        patch.multiple("homeassistant.const", MAJOR_VERSION=2026, MINOR_VERSION=11),
    ):
        for name in loaded():
            del sys.modules[name]
        await hass.async_add_executor_job(importlib.import_module, f"{PACKAGE}.config_flow")
        yield sys.modules[PACKAGE]
    ir.async_delete_issue(hass, DOMAIN, CODE)


def repair_text(hass):
    issue = ir.async_get(hass).async_get_issue(DOMAIN, CODE)
    return TEXTS["issues"][issue.translation_key]["description"].format(**issue.translation_placeholders)


def test_what_loads_there_needs_no_new_python_or_package(old):
    assert set(loaded()) == {PACKAGE, *(f"{PACKAGE}.{name}" for name in ("config_flow", "const", "too_old"))}
    for module in loaded().values():
        nodes = list(ast.walk(ast.parse(Path(module.__file__).read_text(), feature_version=(3, 11))))
        names = [node.module for node in nodes if isinstance(node, ast.ImportFrom) and node.level == 0]
        names += [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
        assert {name.split(".")[0] for name in names} <= {"__future__", "homeassistant", "typing"}


@pytest.mark.parametrize("source", ["user", "hassio"])
async def test_adding_it_ends_with_the_reason(hass, old, source):
    result = await hass.config_entries.flow.async_init(DOMAIN, context={"source": source})
    assert WORDS in TEXTS["config"]["abort"][result["reason"]].format(**result["description_placeholders"])
    assert WORDS in repair_text(hass)


async def test_an_entry_fails_with_the_reason(hass, entry, old):
    assert await old.async_setup(hass, {})
    assert WORDS in repair_text(hass)
    with pytest.raises(ConfigEntryError, match=r"needs Home Assistant 2026\.12 or newer"):
        await old.async_setup_entry(hass, entry)


def test_the_app_names_the_same_version():
    app = yaml.safe_load((ROOT / "codex_bridge_app/config.yaml").read_text())
    assert app["homeassistant"] == "{}.{}.0".format(*OLDEST)
