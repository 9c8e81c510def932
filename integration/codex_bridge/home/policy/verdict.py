"""What the card must say of a change that is allowed, and what must be reloaded."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from ..hiding.usage import action_of, parts_of
from ..redaction import Redactor
from .allow_list import ACTING, BLUEPRINT, DASHBOARD, MACRO
from .change import Change
from .configuration import Configuration
from .offences import dialled
from .paths import MACROS
from .units import Unit
from .values import mapping

_USUAL_DAYS = 10
_NOT_RECORDED = "Undo cannot bring back the history that is not recorded while this applies."


@dataclass(frozen=True)
class Verdict:
    # The integrations whose configuration differs, and `custom_templates` and `dashboards`.
    domains: tuple[str, ...] = ()
    # Those that differ within `sensor:` and the like.
    platforms: tuple[str, ...] = ()
    addresses: tuple[str, ...] = ()
    irreversible: tuple[str, ...] = ()
    sensitive: tuple[str, ...] = ()
    # Written files that nothing loads.
    unused: tuple[str, ...] = ()
    by_file: Mapping[str, Verdict] = field(default_factory=dict)


def _days_kept(configuration: Configuration) -> float:
    units = (unit for unit in configuration.units if unit.section[-1:] == ("recorder",) and not unit.is_spare)
    settings: dict[Any, Any] = {}
    for unit in sorted(units, key=lambda unit: len(unit.section)):
        settings.setdefault(unit.names, unit.written)
    if str(settings.get(("auto_purge",))).lower() in ("false", "no", "off", "disable", "0"):
        return float("inf")
    try:
        return int(settings.get(("purge_keep_days",), _USUAL_DAYS))
    except TypeError, ValueError, OverflowError:
        # A secret may stand for any number.
        return float("nan")


def _losses(change: Change, unit: Unit, *, is_added: bool) -> Iterator[str]:
    if unit.domain != "recorder" or not unit.names:
        return
    if unit.names[0] == "include" or (unit.names[0] == "exclude" and is_added):
        yield _NOT_RECORDED
    days = _days_kept(change.after)
    if unit.names[0] in ("auto_purge", "purge_keep_days") and not days >= _days_kept(change.before):
        age = f"History older than {days} days" if isinstance(days, int) else "Older history"
        yield f"{age} is deleted at the next nightly purge. Undo cannot bring it back."


def _stakes(change: Change, unit: Unit) -> Iterator[str]:
    if (unit.platform or unit.domain) in ACTING and unit.written:
        actions = sorted({action for part in parts_of(unit.whole) if (action := action_of(mapping(part)))})
        doing = f"runs {', '.join(actions)}" if actions else "switches or notifies by itself"
        yield f"Its {unit.platform or unit.domain} {doing}, without asking."
    if unit.domain == "logger" and str(unit.written).lower() in ("debug", "notset"):
        yield "Debug logging can write passwords and private data to the log."
    for address in dialled(change, unit):
        if address.is_own_machine:
            yield f"It dials {address.host}, which may be Home Assistant's own machine, from the inside."
    for file in sorted(unit.files & change.adopted):
        yield f"It starts to load {file}, whose content is not shown here."


def _domain_of(unit: Unit) -> str:
    if unit.domain == BLUEPRINT:
        return next(path for path in unit.draws_on if path.startswith("blueprints/")).split("/")[1]
    return {DASHBOARD: "dashboards", MACRO: MACROS}.get(unit.domain, unit.domain)


def _distinct(texts: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(texts))


def _of_units(change: Change, units: list[Unit], paths: Iterable[str], redactor: Redactor) -> Verdict:
    new = set(change.added)
    live, added = [unit for unit in units if not unit.is_spare], [unit for unit in units if unit in new]
    return Verdict(
        domains=_distinct(sorted(map(_domain_of, live))),
        platforms=_distinct(sorted(unit.platform for unit in live if unit.platform and unit.domain != "scene")),
        addresses=_distinct(address.shown(redactor) for unit in added for address in dialled(change, unit)),
        irreversible=_distinct(text for unit in live for text in _losses(change, unit, is_added=unit in new)),
        sensitive=_distinct(redactor.redact(text) for unit in added for text in _stakes(change, unit)),
        unused=tuple(path for path in paths if change.after.files.get(path) == "spare"),
    )


def verdict_on(change: Change, redactor: Redactor) -> Verdict:
    """What no written file holds by itself, as when an include is added, is told of each."""
    units, paths = [*change.removed, *change.added], change.overlay.keys()
    by_file = {
        path: _of_units(change, [u for u in units if path in u.files or paths.isdisjoint(u.files)], [path], redactor)
        for path in paths
    }
    return replace(_of_units(change, units, paths, redactor), by_file=by_file)
