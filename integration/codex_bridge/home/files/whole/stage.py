"""A stand-in for Home Assistant whose configuration folder is as a change would leave it."""

import copy
import os
import re
import shutil
import tempfile
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from homeassistant import loader, requirements
from homeassistant.core import HomeAssistant
from homeassistant.util.hass_dict import HassDict

type Overlay = Mapping[str, str | None]

# These can be large, and no change reaches into them.
_LINKED_WHOLE = frozenset({"backups", "custom_components", "deps", "media", "node_modules", "tts", "www"})
# What a check would otherwise take from the real one's caches, or announce through it.
_OWN_DATA = (
    *("blueprint", "automation_blueprints", "script_blueprints", "template_blueprints"),
    *("persistent_notification", "bootstrap_persistent_errors", "dispatcher"),
)


class _InstallsNothing(requirements.RequirementsManager):
    async def async_get_integration_with_requirements(
        self, domain: str, done: set[str] | None = None
    ) -> loader.Integration:
        return await loader.async_get_integration(self.hass, domain)

    async def async_process_requirements(self, name: str, requirements: list[str], is_built_in: bool = True) -> None:
        """What is missing shows when it is imported."""


def _mirror(root: Path, top: Path, overlay: Overlay) -> Path:
    """Make the folder again under `top`, out of links. Secrets are not copied."""
    stage = top / root.relative_to(root.anchor)
    stage.mkdir(parents=True, exist_ok=True)
    # An include may lead out of the folder.
    for real, mirrored in zip(root.parents, stage.parents, strict=False):
        with suppress(OSError):
            for entry in real.iterdir():
                if not (mirrored / entry.name).exists(follow_symlinks=False):
                    (mirrored / entry.name).symlink_to(entry)
    absolute = re.compile(rf"""(!include\w*\s+["']?){re.escape(str(root))}(?=/)""")

    def write(path: Path, content: str) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        # Writing through a link would reach the real file.
        if not path.parent.resolve().is_relative_to(stage):
            raise PermissionError(path)
        with path.open("xb") as file:
            file.write(absolute.sub(lambda found: f"{found[1]}{stage}", content).encode())

    for parent, folders, names in root.walk():
        here = stage / parent.relative_to(root)
        here.mkdir(exist_ok=True)
        whole = [name for name in folders if name[0] == "." or (parent == root and name in _LINKED_WHOLE)]
        folders[:] = [name for name in folders if name not in whole]
        for name in (*whole, *names):
            entry = parent / name
            if str(entry.relative_to(root)) in overlay:
                continue
            if entry.is_symlink() and (target := Path(os.path.realpath(entry))).is_relative_to(root):
                (here / name).symlink_to(stage / target.relative_to(root))
            elif absolute.search(content := _yaml_in(entry)):
                write(here / name, content)
            else:
                (here / name).symlink_to(entry)
    for file, text in overlay.items():
        if text is not None:
            write(stage / file, text)
    return stage


def _yaml_in(path: Path) -> str:
    with suppress(OSError, UnicodeDecodeError):
        if path.suffix in (".yaml", ".yml") and path.name != "secrets.yaml" and path.is_file():
            return path.read_bytes().decode()
    return ""


def _stand_in(hass: HomeAssistant, folder: Path) -> HomeAssistant:
    # The class's own `__new__` would make it the running Home Assistant.
    other = object.__new__(type(hass))
    vars(other).update(vars(hass))
    other.config = copy.copy(hass.config)
    other.config.config_dir = str(folder)
    other.data = HassDict({key: value for key, value in hass.data.items() if key not in _OWN_DATA})
    other.data[loader.DATA_INTEGRATIONS] = dict(hass.data[loader.DATA_INTEGRATIONS])
    other.data[requirements.DATA_REQUIREMENTS_MANAGER] = _InstallsNothing(hass)
    return other


@asynccontextmanager
async def staged(hass: HomeAssistant, overlay: Overlay) -> AsyncIterator[HomeAssistant]:
    """Home Assistant's own loaders and checks work on what this gives. It installs nothing."""
    run = hass.async_add_executor_job
    top = await run(lambda: Path(tempfile.mkdtemp(prefix="codex_bridge_check_")).resolve())
    try:
        yield _stand_in(hass, await run(lambda: _mirror(Path(hass.config.config_dir).resolve(), top, overlay)))
    finally:
        await run(shutil.rmtree, top, True)
