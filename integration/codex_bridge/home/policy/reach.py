"""Refuses a change whose files cannot be judged, or are not Home Assistant's."""

from collections import Counter

from ..access import HomeRefusalError
from .allow_list import DASHBOARD, NAMED
from .change import Change
from .configuration import ROOT_FILE, SPARE_FOLDERS
from .paths import MACROS
from .values import Unreadable, mapping


def _invalid(message: str) -> HomeRefusalError:
    return HomeRefusalError("invalid_config", message)


def _require_own(change: Change, path: str) -> None:
    """Other programs keep YAML in this folder too, and some run what it says."""
    before, root = change.before, change.before.loader.root
    if any((root / path).is_relative_to(place) for place in before.loader.behind_fences):
        reason = "it is included from a file that Codex may not read, so its effect cannot be judged"
    elif before.loader.exists(path):
        if path in before.files:
            return
        reason = "Home Assistant does not load it, so it may belong to another program"
    elif path not in change.after.files and change.overlay[path] is not None:
        reason = f"nothing would load it. Include it from {ROOT_FILE} in the same proposal, or put it in packages/"
    else:
        folder = path.partition("/")[0]
        used = {each.partition("/")[0] for each in (*before.files, *before.loader.contents, *before.loader.folders)}
        if folder in (*used, *SPARE_FOLDERS, "blueprints", MACROS) or not any((root / folder).glob("*")):
            return
        reason = f"Home Assistant loads nothing from {folder}, so that folder may belong to another program"
    raise HomeRefusalError("file_not_allowed", f"Codex may not write {path}: {reason}.")


def require_loadable(change: Change) -> None:
    """Run this first: the other checks rely on having seen all that Home Assistant will."""
    before, after = change.before.loader, change.after.loader
    for target, reason in after.fences - before.fences:
        raise HomeRefusalError("config_never", f"Codex may never have {target} loaded: {reason}. Leave that out.")
    for path, problem in after.problems.items():
        # Review names the users of a deleted blueprint, which the same proposal may change as items.
        if change.overlay.get(path, "") is None and change.before.files.get(path) == "blueprint":
            continue
        if before.problems.get(path) != problem or path in change.overlay:
            raise _invalid(f"{path} {problem}, so Home Assistant could not load it. Correct that, and propose again.")
    for path in change.overlay:
        _require_own(change, path)
    for pair in after.clashes:
        if pair not in before.clashes or not change.overlay.keys().isdisjoint(pair):
            raise _invalid(f"{' and '.join(pair)} give the same name, and either could win. Rename one.")
    for unit in change.added:
        if not unit.domain:
            raise _invalid(f"{min(unit.files, default=ROOT_FILE)} must be a mapping of sections, such as `sensor:`.")
        if unit.domain == "homeassistant" and unit.names[:1] == ("packages",):
            raise _invalid(
                f"Home Assistant would drop {' > '.join(map(str, unit.names))}. Name a package in lower case with "
                "underscores, and give each of its sections a list or a mapping."
            )
        if (
            unit.domain == DASHBOARD
            and unit.files & change.adopted
            and not {"views", "strategy"} & {*mapping(unit.value)}
        ):
            raise _invalid(f"{min(unit.draws_on)} is not a dashboard: it has no `views`.")


def require_distinct(change: Change) -> None:
    """Home Assistant would merge the two, so that one could give the other's password a new address."""
    named = [unit for unit in change.after.units if unit.domain in NAMED and unit.keys and not unit.is_spare]
    counts = Counter((unit.domain, unit.id) for unit in named)
    for unit in change.added:
        if counts[unit.domain, unit.id] > 1 and not isinstance(unit.written, Unreadable):
            raise _invalid(f"{unit.domain}.{unit.id} would be defined twice. Keep one, or choose another name.")
