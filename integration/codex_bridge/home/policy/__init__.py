"""Decides what a change to configuration files may do, by the parsed result of the whole configuration."""

from collections.abc import Mapping
from pathlib import Path

from ..access import HomeOptions, HomeRefusalError
from ..screen import Screen
from .allow_list import Class
from .change import Change
from .configuration import Configuration
from .held_secrets import HeldSecrets
from .hidden import refuse_hidden_changes
from .offences import offences_in
from .paths import readable, writable
from .reach import require_distinct, require_loadable
from .refusals import refusal, secret_refusal
from .verdict import Verdict, verdict_on

__all__ = ["Verdict", "judge", "may_read"]

_MOVED = (
    "it would add, copy or move a !secret, an !env_var or a masked value, or alter the step or the address that one "
    "goes to"
)
_REDIRECTED = "it could send a secret that an entity holds, or that another item hands it, to a new address"
_RELABELLED = "that entity holds a secret, and its name and unit decide whether it is masked"


def may_read(root: Path, path: str) -> Path:
    """Return where a file is, provided that it is Home Assistant's. It need not exist. This blocks."""
    real = readable(root, path)
    if real.exists() and {path, str(real.relative_to(root.resolve()))}.isdisjoint(Configuration(root).files):
        message = f"Codex may not read {path}: Home Assistant does not load it, so it may belong to another program."
        raise HomeRefusalError("file_not_allowed", message)
    return real


def judge(root: Path, overlay: Mapping[str, str | None], options: HomeOptions, screen: Screen) -> Verdict:
    """Refuse new texts for some files, where None deletes one, or say what they would do. This blocks."""
    for path in overlay:
        writable(root, path)
    change = Change(root, overlay)
    secrets = HeldSecrets(change, screen.redactor)
    try:
        require_loadable(change)
        require_distinct(change)
    except HomeRefusalError as fault:
        raise HomeRefusalError(fault.code, secrets.redactor.redact(fault.message)) from None
    # This comes before any refusal that quotes the proposal.
    refuse_hidden_changes(screen.hiding, change)
    offences = list(offences_in(change, secrets, may_dial=options.dial_out))
    # No option helps where a secret is at stake, so none is offered.
    if all(rule.kind is Class.DIALS_OUT for _, rule in offences):
        checks = ((secrets.moved, _MOVED), (secrets.redirected, _REDIRECTED), (secrets.relabelled, _RELABELLED))
        for check, why in checks:
            for unit in check():
                raise secret_refusal(change, unit, why, secrets.redactor)
    if offences:
        raise refusal(change, offences, secrets.redactor)
    return verdict_on(change, secrets.redactor)
