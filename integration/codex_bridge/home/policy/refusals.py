"""Words a refusal so that a person can make the change by hand."""

from typing import Any

import yaml

from ..access import HomeRefusalError
from ..files.tree import Tagged
from ..masking import masked
from ..redaction import REDACTED, Redactor
from .allow_list import Class, Rule
from .change import Change
from .configuration import ROOT_FILE
from .units import ENTRY, Unit
from .values import file_of, plain

_MOST_SHOWN = 5
_LONGEST_TEXT = 6000
OPTION = (
    "An administrator can tick “Let Codex set up what dials out” under Settings > Devices & services > Codex Bridge > "
    "Configure."
)


class _Dumper(yaml.SafeDumper):  # type: ignore[misc]
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> Any:
        return super().increase_indent(flow, False)

    def choose_scalar_style(self) -> Any:
        return "" if self.event.tag.startswith("!") and self.analysis_allows_plain() else super().choose_scalar_style()

    def analysis_allows_plain(self) -> bool:
        return bool(self.analyze_scalar(self.event.value).allow_block_plain)


_Dumper.add_representer(Tagged, lambda dumper, tag: dumper.represent_scalar(*str(tag).split(" ", 1)))
_Dumper.add_representer(type(None), lambda dumper, _: dumper.represent_scalar("tag:yaml.org,2002:null", ""))
_Dumper.add_representer(
    str, lambda dumper, text: dumper.represent_scalar("tag:yaml.org,2002:str", text, "|" if "\n" in text else None)
)


def _as_written(real: Any, shown: Any) -> Any:
    """Give a masked value back its tags, and the keys and dates that JSON has no type for."""
    if isinstance(real, Tagged):
        return Tagged(real)
    if isinstance(real, dict) and isinstance(shown, dict) and len(real) == len(shown):
        pairs = zip(real.items(), shown.items(), strict=True)
        return {_as_written(key, name): _as_written(inner, part) for (key, inner), (name, part) in pairs}
    if isinstance(real, list) and isinstance(shown, list):
        return [_as_written(*pair) for pair in zip(real, shown, strict=True)]
    return real if not isinstance(real, str) and str(real) == shown else shown


def _file_for(change: Change, unit: Unit) -> str:
    """A new file is of use to a person only if something would load it without the rest of the proposal."""
    files = [file for part in (*unit.trail, unit.written) if (file := file_of(part))] or sorted(unit.draws_on)
    loader = change.before.loader
    for file in reversed(files):
        if (
            loader.exists(file)
            or file in loader.contents
            or any(file.startswith(f"{each}/") for each in loader.folders)
        ):
            return file
    return files[-1] if files else ROOT_FILE


def _name_of(unit: Unit) -> str:
    if not unit.section:
        return f"part of {unit.domain}"
    keys = [str(key) for key in (unit.section[-1], *unit.names)]
    return f"`{' > '.join(keys)}`" + (f" with `platform: {unit.platform}`" if unit.platform else "")


def _instruction(change: Change, unit: Unit, redactor: Redactor) -> str:
    file = _file_for(change, unit)
    if unit not in change.added:
        return f"The person can remove it from {file}."
    if not unit.section or unit.files & change.adopted or change.overlay.keys() & unit.draws_on - {file}:
        return f"The person can make that edit in {', '.join(sorted(unit.files & change.overlay.keys())) or file}."
    # The keys above are written in the files that include this one.
    start = next((at for at, key in enumerate(unit.trail) if file_of(key) == file), None)
    value = unit.written
    for key in reversed([key for key in unit.keys[-1:] if key is ENTRY] if start is None else unit.trail[start:]):
        value = [value] if key is ENTRY else {key: value}
    shown = _as_written(value, masked(plain(value), redactor))
    text: str = yaml.dump(shown, Dumper=_Dumper, allow_unicode=True, sort_keys=False, width=2**30)
    if len(text) > _LONGEST_TEXT:
        return f"Give the person that part of your text, to put in {file}."
    is_new = not change.before.loader.exists(file)
    how = "a new file" if is_new else "in place of its old version, if any, and without repeating a key that is there"
    masks = f" Each {REDACTED} stands for a value that the person must fill in." if REDACTED in text else ""
    return f"Give the person this exact text, to put in {file} ({how}).{masks}\n```yaml\n{text}```"


def refusal(change: Change, offences: list[tuple[Unit, Rule]], redactor: Redactor) -> HomeRefusalError:
    """Tell of the gravest first. An edit is told once, by what it adds."""
    edited = {(unit.section, unit.names, unit.platform) for unit, _ in offences if unit in change.added}
    told = [
        (unit, rule)
        for unit, rule in sorted(offences, key=lambda offence: -offence[1].kind)
        if unit in change.added or (unit.section, unit.names, unit.platform) not in edited
    ]
    parts = []
    for unit, rule in told[:_MOST_SHOWN]:
        name = redactor.redact(_name_of(unit))
        if rule.kind is Class.NEVER:
            where = _file_for(change, unit)
            parts.append(f"Codex may never add, alter or remove {name} in {where}: {rule.why}. Only a person can.")
        elif rule.kind is Class.DIALS_OUT:
            parts.append(f"{name} dials out, which is switched off. {OPTION} {_instruction(change, unit, redactor)}")
        else:
            parts.append(f"Codex may not change {name}: {rule.why}. {_instruction(change, unit, redactor)}")
    if len(told) > _MOST_SHOWN:
        parts.append(f"{len(told) - _MOST_SHOWN} more are refused too.")
    message, gravest = "\n".join([*parts, "Propose the rest without that."]), told[0][1].kind
    if gravest is Class.NEVER:
        return HomeRefusalError("config_never", message)
    if gravest is Class.BY_HAND:
        return HomeRefusalError("config_by_hand", message)
    return HomeRefusalError("config_dials_out", message)


def secret_refusal(change: Change, unit: Unit, why: str, redactor: Redactor) -> HomeRefusalError:
    message = f"Codex may not change {redactor.redact(_name_of(unit))}: {why}. {_instruction(change, unit, redactor)}"
    return HomeRefusalError("config_secret", message)
