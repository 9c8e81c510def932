"""What a value means, however it is written."""

import hashlib
from typing import Any

import yaml

from .tree import Secret, Spelled, Tagged

# Each of these may use those above it.
_IN_ORDER = ("variables", "trigger_variables")


def _canonical(value: Any, *, in_order: bool = False) -> str:
    if isinstance(value, Secret):
        return _canonical(value.value)
    if isinstance(value, Spelled):
        return repr(value.meant)
    if isinstance(value, str):
        return f"{'!' if isinstance(value, Tagged) else ''}{str(value)!r}"
    if isinstance(value, dict):
        pairs = [f"{_canonical(key)}:{_canonical(inner, in_order=key in _IN_ORDER)}" for key, inner in value.items()]
        return f"{{{','.join(pairs if in_order else sorted(pairs))}}}"
    return f"[{','.join(map(_canonical, value))}]" if isinstance(value, list) else repr(value)


def meaning_of(value: Any) -> str:
    """Return a hash that comments, quoting, anchors and the order of keys do not alter."""
    return hashlib.sha256(_canonical(value).encode()).hexdigest()[:32]


class _Dumper(yaml.SafeDumper):  # type: ignore[misc]
    def ignore_aliases(self, data: Any) -> bool:
        return True


def _text(dumper: _Dumper, value: str) -> yaml.Node:
    return dumper.represent_scalar("tag:yaml.org,2002:str", value, None if value.isprintable() else '"')


_Dumper.add_representer(str, _text)
_Dumper.add_representer(Spelled, lambda dumper, value: dumper.represent_data(value.meant))


def on_one_line(value: Any) -> str:
    """Return YAML that can stand in for an alias. The value must hold no tag or secret."""
    text: str = yaml.dump(
        [value], Dumper=_Dumper, default_flow_style=True, allow_unicode=True, sort_keys=False, width=2**30
    )
    return text.strip()[1:-1]
