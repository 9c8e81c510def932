"""Finds the secrets that are written into a template, such as the code with which it compares a keypad's entry."""

import re
from collections.abc import Callable, Iterator

from .redaction import Span, is_measured
from .secret_entities import ENTITY_ID
from .secret_rules import CODES, CREDENTIALS, Kind, is_secret, kind_of

_EXPRESSION = re.compile(r"\{[{%](?:(?!\{[{%]|[}%]\}).)*", re.DOTALL)
_CLAUSE = re.compile(r"(?:(?!\b(?:and|or)\b).)+", re.DOTALL)
_NAME = re.compile(r"[^\W\d]\w*")
_DIGITS = re.compile(r"(?<![\w.])\d{4,12}(?!\w|[.:-]\d)")
_QUOTED = re.compile(r"'([^']*)'|\"([^\"]*)\"")
_ARITHMETIC = re.compile(r"[*/%+-] ?$")
_COMPARED = re.compile(r"(?:[=!]= ?|\bin [\[(]|['\"])$")
_GIVEN = re.compile(r"(?:=|\bin [\[(]|['\"],|default\(|\belse|\{\{-?)\s*$")
_COMPARES = re.compile(r"\s*[=!]=")


def literals_in(text: str, field: Kind, item: Kind, entity: Callable[[str], Kind]) -> Iterator[Span]:
    """`field` is what the template must produce, and `item` the kind of secret entity that its automation uses."""
    if field in CODES:
        yield from (found.span() for found in _DIGITS.finditer(text) if not _is_reckoned(text, found))
    for expression in _EXPRESSION.finditer(text):
        for clause in _CLAUSE.finditer(text, *expression.span()):
            kinds = {entity(name) for name in ENTITY_ID.findall(clause[0])}
            kinds |= {kind_of(name) for name in _NAME.findall(ENTITY_ID.sub(" ", clause[0]))}
            if "_state.state" in clause[0]:
                kinds.add(item)
            if kinds & CREDENTIALS or item in CREDENTIALS:
                for found in _DIGITS.finditer(text, *clause.span()):
                    compared = _COMPARED.search(text, max(0, found.start() - 5), found.start())
                    if (compared or kinds & CODES) and not _is_reckoned(text, found):
                        yield found.span()
            if kinds & {"password", "token"}:
                yield from _passwords_in(text, clause.span())


def _is_reckoned(text: str, number: re.Match[str]) -> bool:
    start, end = number.span()
    return is_measured(text, start, end) or bool(_ARITHMETIC.search(text, max(0, start - 2), start))


def _passwords_in(text: str, clause: Span) -> Iterator[Span]:
    for found in _QUOTED.finditer(text, *clause):
        value = found[0][1:-1]
        given = _GIVEN.search(text, max(0, found.start() - 12), found.start()) or _COMPARES.match(text, found.end())
        names_something = re.fullmatch(r"[a-z_]+\.\w+|[a-z_]+", value) and ("." in value or kind_of(value) != "plain")
        if given and not names_something and is_secret("password", value):
            yield found.start() + 1, found.end() - 1
