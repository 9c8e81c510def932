"""Recognises the secrets in a text: by their value, their form, or the name in front of them."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Final

from .secret_rules import CODES, RULES, Kind, compiled, is_number, is_secret, kind_of

REDACTED: Final = "[redacted]"
SHORTEST_SECRET: Final = 4
_SHORTEST_UNMISTAKABLE = 8

type Span = tuple[int, int]

_FORMS = [
    *(("", compiled(form["pattern"], exact_case=True)) for form in RULES["tokens"]),
    *((form["needs"], compiled(form["pattern"], exact_case="exactCase" in form)) for form in RULES["forms"]),
]
_ASSIGNMENT = compiled(RULES["assignment"], exact_case=True)
_SPOKEN = compiled(RULES["spoken"])
_ERROR_AFTER_CODE = compiled(RULES["errorAfterCode"])
_VALUES = {kind: [compiled(pattern) for pattern in patterns] for kind, patterns in RULES["values"].items()}
_VALUES |= {"token": _VALUES["password"], "pin": _VALUES["code"]}
# Most texts are ids, numbers and times, which hold no form.
_SIMPLE = re.compile(r"(?!.*(?:eyJ|_\w{20}|AKIA|ASIA|AIza))[\w.]{0,100}|[\d:.T+-]*")
# Two numbers below one are a colour, or a spot in the sea.
_POSITION = re.compile(r"(?<![\d.])(?!0\.\d+, ?0\.)-?\d{1,2}\.\d{4,}(?:, ?|%2C)-?\d{1,3}\.\d{4,}")
_MEASURED = compiled(r"""(?:(?<![a-z])%measure%["']?[:=] ?[\[("']?|\s[<>]=? ?)$""")
_UNIT = re.compile(r" ?(?:[kM]?Wh?|[mk]?[VA]|K|ms|lx|ppm|rpm|hPa|[kM]?Hz|%|°[CF]?)(?!\w)")
_WHOLE_NUMBER = re.compile(r"(?<![a-zA-Z\d_])(?<![a-zA-Z\d_]\.)\d{4,}(?![a-zA-Z\d_]|\.(?!0\b)\w|-\d\d-)")


def is_private_field(name: str, value: object) -> bool:
    """Whether a field's name gives its value away."""
    return is_secret(kind_of(name), value)


def is_measured(text: str, start: int, end: int) -> bool:
    """Whether the number at this place is a threshold, a colour or a reading."""
    return bool(_UNIT.match(text, end) or _MEASURED.search(text, max(0, start - 24), start))


def _value_at(text: str, start: int, kind: Kind) -> Span | None:
    found = next(filter(None, (pattern.match(text, start) for pattern in _VALUES.get(kind, ()))), None)
    if not found or (kind == "code" and _ERROR_AFTER_CODE.match(text, found.end())):
        return None
    return found.end(1), found.end()


def _named_in(text: str) -> Iterator[Span]:
    done = 0
    for found in _ASSIGNMENT.finditer(text):
        kind = kind_of(found[1])
        if found.end() < done or not (span := _value_at(text, found.end(), kind)):
            continue
        # "The password is wrong" gives nothing away.
        if not found[3] or kind in CODES or span[0] > found.end() or re.search(r"\d", text[slice(*span)]):
            done = span[1]
            yield span
    yield from filter(None, (_value_at(text, found.end(), "pin") for found in _SPOKEN.finditer(text)))


def _forms_in(text: str) -> Iterator[Span]:
    if _SIMPLE.fullmatch(text):
        return
    lower = text.lower()
    for needs, form in _FORMS:
        if needs in lower:
            yield from ((found.end(1), found.end()) for found in form.finditer(text))
    yield from _named_in(text)
    yield from (found.span() for found in _POSITION.finditer(text) if not is_measured(text, *found.span()))


def _pattern_of(secret: str) -> str:
    # A short secret or a plain word, such as a user name, also occurs by chance inside ids, numbers and dates.
    if len(secret) < _SHORTEST_UNMISTAKABLE or secret.isalpha():
        return rf"(?<!\w)(?<!\w\.){re.escape(secret)}(?!\w|\.\w|-\d\d-)"
    return re.escape(secret)


def with_masks(text: str, spans: Iterable[Span]) -> str:
    """Put a mask over each span. Those that overlap get one."""
    parts, done = [], 0
    for start, end in sorted(spans):
        if start >= done:
            parts += [text[done:start], REDACTED]
        done = max(done, end)
    return "".join(parts) + text[done:]


class Known:
    """Secrets whose values are known."""

    def __init__(self, values: Iterable[str]) -> None:
        self.values = frozenset(values)
        # Numbers are looked up, so that a home with many PINs costs no more than one with a few.
        others = [value for value in self.values if len(value) < SHORTEST_SECRET or not value.isdecimal()]
        others.sort(key=len, reverse=True)
        self._has_numbers = len(others) < len(self.values)
        self._any = re.compile("|".join(map(re.escape, others)) or "(?!)")
        self._exact = re.compile("|".join(map(_pattern_of, others)) or "(?!)")

    def spans(self, text: str) -> Iterator[Span]:
        """Yield where they stand. A reading that equals one stays, since its mask would tell the secret."""
        found = [*self._exact.finditer(text)] if self._any.search(text) else []
        if self._has_numbers:
            found += (number for number in _WHOLE_NUMBER.finditer(text) if number[0] in self.values)
        return (each.span() for each in found if not (is_number(each[0]) and is_measured(text, *each.span())))


class Redactor:
    """Masks known secrets, and whatever looks like one."""

    def __init__(
        self, secrets: Iterable[str], tokens: Iterable[str] = (), entities: Mapping[str, Kind] | None = None
    ) -> None:
        self.secrets = frozenset(secrets)
        self.tokens = frozenset(tokens)
        # What each entity holds, where its id alone would not say so.
        self.entities = entities or {}
        self.known = Known(self.secrets | self.tokens)

    def spans(self, text: str) -> list[Span]:
        """Return where the text's secrets stand."""
        return [*self.known.spans(text), *_forms_in(text)]

    def redact(self, text: str) -> str:
        """Return the text with its secrets masked."""
        return with_masks(text, self.spans(text))
