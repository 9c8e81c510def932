"""Masks the secrets in a JSON value."""

from typing import Any

from .redaction import REDACTED, Redactor, is_private_field

# Home Assistant's own words, which a secret such as a user name may equal by chance.
_VOCABULARY = frozenset({"area_id", "floor_id", "label_id", "domain", "platform", "time_zone"})


def masked(value: Any, redactor: Redactor, name: str = "") -> Any:
    """Return the value in the same shape, without its secrets."""
    if is_private_field(name, value):
        return REDACTED
    if isinstance(value, dict):
        return {k if k.isalpha() else redactor.redact(k): masked(item, redactor, k) for k, item in value.items()}
    if isinstance(value, list):
        return [masked(item, redactor) for item in value]
    if isinstance(value, str):
        return value if name in _VOCABULARY else redactor.redact(value)
    return REDACTED if value is not None and redactor.is_secret(str(value)) else value
