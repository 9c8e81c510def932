"""Which types of card are installed. Of the scripts that dashboards load, only files in `www` are read."""

import posixpath
import re
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import probatio
from homeassistant.components.frontend import DATA_EXTRA_MODULE_URL
from homeassistant.components.lovelace.const import DOMAIN, LOVELACE_DATA

from ..access import Level
from ..operations import HomeCall, Operation
from .built_in import built_in_types

_FOLDERS = {"/local/": "www", "/hacsfiles/": "www/community"}
_MOST_BYTES = 20 * 1024 * 1024
_DEFINED = re.compile(
    r"""(?:customElements\.define\(|customElement\(|custom(?:Cards|Badges|CardFeatures)\.push\(\{\s*type:)"""
    r"""\s*["'`]([a-z]\w*(?:-\w+)+)["'`]"""
)
_LITERAL = re.compile(r"""["'`}](-?[a-z][\w-]{1,80})(?=["'`$])""")


@dataclass(frozen=True)
class _Script:
    defines: list[str]
    literals: frozenset[str]

    def spells(self, name: str) -> bool:
        """A minified script hides its definitions, and may join a name from a prefix and a rest."""
        cuts = (at + more for at, letter in enumerate(name) if letter == "-" for more in (0, 1))
        return name in self.literals or any({name[:at], name[at:]} <= self.literals for at in cuts)


@lru_cache(maxsize=128)
def _parsed(path: Path, _version: tuple[int, int]) -> _Script:
    text = path.read_text(encoding="latin-1")
    return _Script(sorted(set(_DEFINED.findall(text))), frozenset(_LITERAL.findall(text)))


def _resource(root: Path, url: str, names: list[str]) -> dict[str, Any]:
    address = re.split(r"[?#]", url)[0]
    served = posixpath.normpath(unquote(address))
    status, script = "unread", _Script([], frozenset())
    for prefix, folder in _FOLDERS.items():
        if served.startswith(prefix):
            path = root / folder / served.removeprefix(prefix)
            with suppress(OSError, ValueError):
                if not path.is_file():
                    status = "missing"
                elif (stat := path.stat()).st_size <= _MOST_BYTES and path.resolve().is_relative_to(
                    (root / "www").resolve()
                ):
                    status, script = "read", _parsed(path, (stat.st_mtime_ns, stat.st_size))
    return {"url": address, "status": status, "defines": script.defines, "spells": list(filter(script.spells, names))}


async def _card_types(call: HomeCall, args: dict[str, Any]) -> Any:
    hass = call.hass
    resources = hass.data[LOVELACE_DATA].resources
    # This loads them.
    await resources.async_get_info()
    urls = [each["url"] for each in resources.async_items() if "url" in each and each.get("type") != "css"]
    urls += sorted(modules.urls) if (modules := hass.data.get(DATA_EXTRA_MODULE_URL)) else []
    root = Path(hass.config.config_dir)

    def gather() -> Any:
        found = [_resource(root, url, args["names"]) for url in urls]
        # A type is no secret, though a password may be the same word.
        return {
            "built_in": built_in_types(),
            "resources": [each | call.screen.clean({"url": each["url"]}) for each in found],
        }

    return await hass.async_add_executor_job(gather)


CARD_TYPES = Operation(
    Level.READ, probatio.Schema({probatio.Required("names"): [str]}), _card_types, screened=False, needs=(DOMAIN,)
)
