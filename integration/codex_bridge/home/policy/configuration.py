"""All that Home Assistant would load from its folder: configuration, dashboards, blueprints and macros."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any, Final, Literal

from jinja2 import Environment, TemplateSyntaxError, nodes

from ..access import HomeRefusalError
from ..hiding.templates import is_template
from .allow_list import BLUEPRINT, DASHBOARD, MACRO
from .loader import Loader
from .paths import MACROS, readable
from .units import Unit, units_in, units_of
from .values import Input, Reference, mapping, texts_of

type Use = Literal["configuration", "dashboard", "blueprint", "macro", "spare"]

ROOT_FILE: Final = "configuration.yaml"
BLUEPRINT_DOMAINS: Final = ("automation", "script", "template")
# A file in one of these that nothing loads yet is judged as what the folder is for.
SPARE_FOLDERS: Final = ("packages", "themes", "dashboards")

_PARSER = Environment(extensions=["jinja2.ext.loopcontrols", "jinja2.ext.do"], autoescape=True)
_IMPORTS = (nodes.Import, nodes.FromImport, nodes.Include, nodes.Extends)


def _imported_by(text: str) -> Iterator[str | None]:
    """Yield the macro files that a template names, or None for a name that it works out."""
    if not (is_template(text) and any(word in text for word in ("import", "include", "extends"))):
        return
    try:
        found: list[Any] = list(_PARSER.parse(text).find_all(_IMPORTS))
    except TemplateSyntaxError, RecursionError:
        yield None
        return
    yield from (str(each.template.value) if isinstance(each.template, nodes.Const) else None for each in found)


def _defaults(inputs: Any) -> dict[Any, Any]:
    found: dict[Any, Any] = {}
    for name, given in mapping(inputs).items():
        is_section = "input" in mapping(given)
        found |= _defaults(given["input"]) if is_section else {name: mapping(given).get("default")}
    return found


def _filled(value: Any, inputs: dict[Any, Any]) -> Any:
    if isinstance(value, Input):
        return inputs.get(value.removeprefix("!input "))
    if isinstance(value, dict):
        return {key: _filled(inner, inputs) for key, inner in value.items()}
    return [_filled(inner, inputs) for inner in value] if isinstance(value, list) else value


class Configuration:
    """The folder as it would be with `overlay`. `about` are files to take in even if nothing uses them. This blocks."""

    def __init__(self, root: Path, overlay: Mapping[str, str | None] | None = None, about: Iterable[str] = ()) -> None:
        self.loader = Loader(root, overlay or {})
        self._uses: dict[str, Use] = {}
        self._blueprints: dict[str, Any] = {}
        config = self._load(ROOT_FILE, "configuration")
        self.units = list(units_of(config)) if isinstance(config, dict) else [Unit("", (), (), config)]
        self.units += [dashboard for unit in self.units for dashboard in self._dashboard(unit)]
        for unit in self.units:
            self._expand(unit)
        self.units += [unit for path in about if self.loader.exists(path) for unit in self._standing_alone(path)]
        for unit in self.units:
            self._import_macros(unit)

    @cached_property
    def files(self) -> dict[str, Use]:
        """Each file that Codex may read, and what it is for."""
        found: dict[str, Use] = dict.fromkeys(self._macros, "macro")
        for folder in SPARE_FOLDERS:
            found |= dict.fromkeys(self._listed(folder, ".yaml"), "spare")
        for domain in BLUEPRINT_DOMAINS:
            found |= dict.fromkeys(self._listed(f"blueprints/{domain}", ".yaml"), "blueprint")
        return found | {path: use for path, use in self._uses.items() if self.loader.exists(path)}

    def _listed(self, folder: str, ending: str) -> Iterator[str]:
        root = self.loader.root
        for name in self.loader.names_in((root / folder).resolve(), ending):
            with suppress(HomeRefusalError):
                readable(root, path := f"{folder}/{name}")
                yield path

    @cached_property
    def _macros(self) -> dict[str, str]:
        found = {}
        for path in self._listed(MACROS, ".jinja"):
            with suppress(OSError, UnicodeDecodeError):
                found[path] = self.loader.text(str(readable(self.loader.root, path).relative_to(self.loader.root)))
        return found

    def _load(self, path: str, use: Use) -> Any:
        value = self.loader.load(path)
        self._uses |= {file: use for file in self.loader.contents if file not in self._uses}
        return {} if value is None else value

    def _dashboard(self, unit: Unit) -> Iterator[Unit]:
        name = mapping(unit.written).get("filename")
        if unit.domain == "lovelace" and isinstance(name, str) and not isinstance(name, Reference):
            yield Unit(DASHBOARD, (), (), self._load(name, "dashboard"), draws_on={name})

    def _blueprint(self, path: str) -> Any:
        if path not in self._blueprints:
            self._blueprints[path] = self._load(path, "blueprint")
        return self._blueprints[path]

    def _expand(self, unit: Unit) -> None:
        """An item is judged by what its blueprint does with its inputs."""
        use = mapping(mapping(unit.written).get("use_blueprint"))
        if unit.domain not in BLUEPRINT_DOMAINS or not isinstance(use.get("path"), str):
            return
        path = str(Path("blueprints", unit.domain, use["path"]))
        unit.draws_on.add(path)
        if blueprint := mapping(self._blueprint(path)):
            inputs = _defaults(mapping(blueprint.get("blueprint")).get("input")) | mapping(use.get("input"))
            both = _filled(blueprint, inputs) | unit.written
            unit.expanded = {key: inner for key, inner in both.items() if key not in ("blueprint", "use_blueprint")}
            self.loader.require_small(unit.expanded)

    def _standing_alone(self, path: str) -> list[Unit]:
        folder, _, rest = path.partition("/")
        if folder == MACROS:
            return [Unit(MACRO, (), (), self.loader.text(path) if path in self._macros else None, draws_on={path})]
        if folder == "blueprints" and rest.partition("/")[0] in BLUEPRINT_DOMAINS and path.endswith(".yaml"):
            return [Unit(BLUEPRINT, (), (), self._blueprint(path), draws_on={path})]
        if path in self._uses or folder not in SPARE_FOLDERS:
            return []
        value = self._load(path, "spare")
        if folder == "packages":
            found = list(units_of(value, ("",))) if isinstance(value, dict) else [Unit("", (), (), value)]
        elif folder == "themes":
            found = units_in("frontend", ("frontend",), {"themes": value})
        else:
            found = [Unit(DASHBOARD, (), (), value)]
        for unit in found:
            unit.is_spare = True
            unit.draws_on.add(path)
        return found

    def _import_macros(self, unit: Unit) -> None:
        waiting = list(texts_of(unit.value)) if self._macros else []
        while waiting:
            for name in _imported_by(waiting.pop()):
                for path in self._macros if name is None else self._macros.keys() & {f"{MACROS}/{name}"}:
                    if path not in unit.macros:
                        unit.macros[path] = self._macros[path]
                        waiting.append(self._macros[path])
        unit.draws_on |= unit.macros.keys()
