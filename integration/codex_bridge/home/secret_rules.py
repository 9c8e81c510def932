"""What a name says about its value, by the table of rules that the Bridge reads too."""

import json
import re
import unicodedata
from functools import lru_cache
from pathlib import Path
from typing import Any, Final, Literal

# A `pin` is surely a secret, and a `code` only if it looks like one. So it is with a `token` and a `key`.
# A `measure` is a number that is never one.
type Kind = Literal["password", "token", "key", "pin", "code", "coordinate", "street", "address", "measure", "plain"]

RULES: Final[dict[str, Any]] = json.loads(Path(__file__).with_name("secret_rules.json").read_text("utf-8"))
CODES: Final = frozenset({"pin", "code"})
CREDENTIALS: Final = frozenset({"password", "token", *CODES})

_LONGEST_NAME = 120


def _expanded(pattern: str) -> str:
    return re.sub(r"%(\w+)%", lambda part: f"(?:{_expanded('|'.join(RULES['parts'][part[1]]))})", pattern)


def compiled(pattern: str, *, exact_case: bool = False) -> re.Pattern[str]:
    """Compile one of the table's patterns."""
    return re.compile(_expanded(pattern), re.NOFLAG if exact_case else re.IGNORECASE)


_NAMES: list[tuple[Kind, re.Pattern[str]]] = [
    (rule["kind"], compiled(rule["pattern"], exact_case=True)) for rule in RULES["names"]
]
_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[^\W\d])(?=\d)|(?<=\d)(?=[^\W\d])|[\W_]+")
_ACCENT = re.compile(r"[\u0300-\u036f]")


def words_of(name: str) -> str:
    """Turn `haustürPIN_2` into `haustur pin`."""
    plain = unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFKD", name[-_LONGEST_NAME:])))
    return " ".join(_WORD_BREAK.sub(" ", plain).lower().replace("ł", "l").split()).rstrip("0123456789 ")


# Room for the id and the name of each entity in a large home. A smaller cache would never be hit there.
@lru_cache(maxsize=131072)
def kind_of(name: str) -> Kind:
    """Say what a field or an entity of this name holds."""
    words = words_of(name)
    return next((kind for kind, pattern in _NAMES if pattern.search(words)), "plain")


_NO_VALUES = frozenset({"", "on", "off", "true", "false", "none", "null", "unknown", "unavailable", "[hidden]"})
_DATE = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d\S*)?")
_REFERENCE = re.compile(r"!(?:secret|input|env_var|include\w*) \S+|\{\{(?:[^'\"{}]|['\"][a-z_]+\.\w+['\"])*\}\}")
_CODE = compiled(r"%digits%(?:\.0)?(?:[,; ]+%digits%)*")
_PIN = re.compile(r"(?!\{[{%])(?=.{4,64}$)(?:.*\d{4}|(?:[A-Za-z#*]*\d[ -]?){3,}[A-Za-z#*]*$)")
_RANDOM = compiled("%random%")
_NUMBER = re.compile(r"-?\d+(?:\.\d+)?")
_ADDRESS = re.compile(r"[^\W\d]{3}[.,]? |\d,? [^\W\d]{3}|[\u3040-\u9fff]{3}")


def is_secret(kind: Kind, value: object) -> bool:
    """Whether a single value is what its kind suggests. A PIN entity may also be `unknown`, and a code `E4`."""
    if kind in ("plain", "measure") or value is None or isinstance(value, bool | dict | list):
        return False
    text = str(value).strip()
    if text.lower() in _NO_VALUES or _DATE.fullmatch(text) or _REFERENCE.fullmatch(text):
        return False
    if kind in CODES:
        return bool(_CODE.fullmatch(text) or (kind == "pin" and text[0] not in "{[" and _PIN.match(text)))
    if kind == "key":
        return bool(_RANDOM.fullmatch(text))
    if kind == "address":
        return "{{" not in text and bool(_ADDRESS.search(text))
    return kind != "coordinate" or any(map(str.isdigit, text))


def is_number(text: str) -> bool:
    """Whether the text could be a reading."""
    return bool(_NUMBER.fullmatch(text))
