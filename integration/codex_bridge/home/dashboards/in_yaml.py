"""The dashboards in YAML that some files would alter, parsed with their includes."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import probatio
from homeassistant.components.lovelace.const import DOMAIN

from ..access import Level
from ..files.whole.operations import would_be
from ..operations import HomeCall, Operation
from ..policy.configuration import Configuration
from ..policy.loader import Loader
from ..policy.values import mapping, plain
from ..screen import Screen
from .shown import shown_of

type _Overlay = Mapping[str, str | None]


def _dashboards(root: Path, overlay: _Overlay) -> dict[str, dict[str, Any]]:
    found = {}
    for unit in Configuration(root, overlay).units:
        if unit.domain == DOMAIN and isinstance(name := mapping(unit.written).get("filename"), str):
            loader = Loader(root, overlay)
            config = loader.load(name)
            found[str(unit.id)] = {
                "title": str(unit.written.get("title", unit.id)),
                "files": list(loader.contents),
                "config": plain(config) if isinstance(config, dict) else None,
            }
    return found


def _altered(root: Path, overlay: _Overlay, screen: Screen) -> list[dict[str, Any]]:
    """This blocks."""
    present, altered = _dashboards(root, {}), []
    for url_path, board in _dashboards(root, overlay).items():
        before, after = present.get(url_path, {}).get("config"), board["config"]
        if before != after:
            shown = {"dashboard": url_path, "title": board["title"], "files": board["files"]}
            sides = {"before": before, "after": after}
            altered.append(screen.clean(shown) | {side: shown_of(screen, each) for side, each in sides.items()})
    return altered


async def _after(call: HomeCall, args: dict[str, Any]) -> Any:
    overlay = dict([await would_be(call.hass, each["sealed"], each["side"]) for each in args["files"]])
    return await call.hass.async_add_executor_job(_altered, Path(call.hass.config.config_dir), overlay, call.screen)


_FILE = {probatio.Required("sealed"): str, probatio.Required("side"): probatio.In(("before", "after"))}
AFTER = Operation(Level.CHANGE, probatio.Schema({probatio.Required("files"): [_FILE]}), _after, screened=False)
