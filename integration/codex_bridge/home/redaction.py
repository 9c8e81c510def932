"""Recognises credentials and coordinates, by their value, their name or their form."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Final

REDACTED: Final = "[redacted]"

_CREDENTIAL = (
    r"password|passwd|passphrase|passcode|secret|token|credentials?|authorization|cookie|psk|webhook_id|bindkey"
    r"|(?:api|app|access|auth|private|secret|network|encryption|local)[_-]?key"
)
_COORDINATE = r"latitude|longitude|lat|lon|lng|gps|coordinates"
_CREDENTIAL_NAME = re.compile(rf"(?:{_CREDENTIAL}|(?<![a-z])(?:pass|pwd))$", re.IGNORECASE)
_COORDINATE_NAME = re.compile(rf"(?<![a-z])(?:{_COORDINATE})$", re.IGNORECASE)
_CODE_NAME = re.compile(r"(?:^|alarm_|user_?|lock_|pin_|default_)code$|(?:^|_)pin$", re.IGNORECASE)
_ASSIGNED = r"""\\?["']?[ \t]{0,4}[:=][ \t]{0,4}\\?"""
_NO_VALUE = r"(?![!{\[]|(?:true|false|null|none)\b)"

# The first group stays and the rest is masked.
_FORMS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"()-----BEGIN [A-Z ]{0,30}PRIVATE KEY-----[\s\S]*?(?:-----END [A-Z ]{0,50}-----|$)",
        r"()(?<![\w-])eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*",
        r"(://[^\s:/@]{0,100}:)[^\s/]{1,200}(?=@)",
        r"(\bbearer |\bauthorization\W{1,6}basic )[\w.~+/=-]{8,}",
        r"(/api/webhook/|hooks\.nabu\.casa/|/bot(?=\d+:)|[?&](?:key|appid|auth|authsig|sig|pwd|pass)=)[\w.:%=-]{4,}",
        rf"""((?:{_CREDENTIAL}){_ASSIGNED}["']){_NO_VALUE}[^"'\n]+""",
        rf"""((?:{_CREDENTIAL}){_ASSIGNED}){_NO_VALUE}(?!bearer |basic )[^\s"'&\\]{{3,}}""",
        rf"(network[_-]?key{_ASSIGNED})\[[\d\s,]+\]",
        rf"""((?<![a-z])(?:{_COORDINATE}){_ASSIGNED}["']?)-?\d{{1,3}}\.\d+""",
        r"()(?<![\d.])-?\d{1,2}\.\d{4,}, ?-?\d{1,3}\.\d{4,}",
    )
]
# Every form has one of these, and most text has none.
_MAY_HAVE_FORM = re.compile(r"[:=,/]|-----|eyJ|earer ")

SHORTEST_SECRET: Final = 4
_SHORTEST_UNMISTAKABLE = 8


@lru_cache(maxsize=4096)
def is_credential_name(name: str) -> bool:
    """Whether a field of this name holds a credential."""
    return bool(_CREDENTIAL_NAME.search(name))


@lru_cache(maxsize=4096)
def _is_private_name(name: str) -> bool:
    return is_credential_name(name) or bool(_COORDINATE_NAME.search(name))


def is_private_field(name: str, value: object) -> bool:
    """Whether a field's name gives its value away. A mapping is judged by its own fields instead."""
    if value is None or value == "" or isinstance(value, bool | dict):
        return False
    if _is_private_name(name):
        return True
    if isinstance(value, list):
        return name.lower() == "location" and all(isinstance(part, float) for part in value)
    return str(value).isdigit() and len(str(value)) >= SHORTEST_SECRET and bool(_CODE_NAME.search(name))


def _pattern_of(secret: str) -> str:
    # A short secret or a plain word, such as a user name, also occurs by chance inside ids, numbers and dates.
    if len(secret) < _SHORTEST_UNMISTAKABLE or secret.isalpha() or secret.isdigit():
        return rf"(?<!\w)(?<!\w\.){re.escape(secret)}(?!\w|\.\w|-\d\d-)"
    return re.escape(secret)


class Redactor:
    """Masks known secrets, and whatever looks like one."""

    def __init__(self, secrets: Iterable[str], tokens: Iterable[str] = ()) -> None:
        self.secrets = frozenset(secrets)
        self.tokens = frozenset(tokens)
        longest_first = sorted(self.secrets | self.tokens, key=len, reverse=True)
        self._any = re.compile("|".join(map(re.escape, longest_first)) or "(?!)")
        self._known = re.compile("|".join(map(_pattern_of, longest_first)) or "(?!)")

    def is_secret(self, text: str) -> bool:
        """Whether the text is a known secret, and nothing else."""
        return bool(self._any.fullmatch(text))

    def redact(self, text: str) -> str:
        """Return the text with its secrets masked."""
        if self._any.search(text):
            text = self._known.sub(REDACTED, text)
        if _MAY_HAVE_FORM.search(text):
            for form in _FORMS:
                text = form.sub(rf"\1{REDACTED}", text)
        return text
