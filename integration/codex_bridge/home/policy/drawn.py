"""What a dashboard or a theme has a browser run or fetch. One rule serves those in YAML and those in storage."""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ..hiding.templates import is_template
from .allow_list import DASHBOARD
from .units import Unit
from .values import leaves_of

SCRIPTED = (
    "it holds JavaScript, such as `[[[ … ]]]`, `${…}`, an event handler or a `javascript:` link, or gives a custom "
    "card a text that it could run: one with `(`, `=` or a backtick, outside names, contents, colours and styles"
)
UNCLEAR = (
    "the card could not show which host it dials. Start the address with http:// or https:// and a plain host, with "
    "no user name, and put any template after the next /"
)

# Browsers take `https:host`, `//host` and `\\host` too. A template's `// 60` divides.
_ADDRESS = re.compile(
    r"(?:\b(?:https?|wss?|rtsp):(?=\S)|(?<![\w:/\\])[/\\]{2,}(?=[^\s/\\])(?!\d{1,6}[\s)}|%]))"
    r"(?:\{\{.*?\}\}|[^\s\"')<>])*",
    re.I,
)
_COMPUTED_SOURCE = re.compile(r"(?:!\[[^\]]*\]\(|\bsrc\s*=|\burl\()\s*[\"']?/?\{[{%].*", re.I)
_CODE = re.compile(
    r"(?i:javascript:|\bdata:(?:text|application)/|<(?:script|iframe|object|embed))"
    r"|\[\[\[|\$\{|^\s*\$(?:fn|ex)\b|\bEVAL:|browser_mod\.javascript"
)
_TAG = re.compile(r"<[a-z]", re.I)
_HANDLER = re.compile(r"[\s/\"']on[a-z]{3,}\s*=", re.I)
# Custom cards run texts under any key they like. A script needs one of these to call or to set anything.
_COULD_RUN = re.compile(r"[(=`]")
_STYLE_KEY = re.compile(r"styles?|extra_styles|card_mod|layout|view_layout")
_SHOWN_KEY = re.compile(
    r"(?:\w+_)?(?:name|title|subtitle|heading|label|text|primary|secondary|content|message|icon|colou?r|unit|"
    r"picture|image|background|url|path|entity|state|active|width|height)|value_template|unit_of_measurement"
)
# What these hold is run, or is put under another key.
_VARIABLES_KEY = re.compile(r"variables|default|\w+_vars")
_SHARED_KEY = re.compile(r"\w+_(?:templates|vars)")
_ACTION_KEY = re.compile(r"(?:\w+_)?(?:tap|hold)_action")
# What a rename or a merge rewrites.
_NAMES = re.compile(
    r"""(?<=['"])[a-z_]+\.[a-z\d_]+(?=['"])|(?<=\bstates\.)[a-z_]+\.[a-z\d_]+"""
    r"""|\b(?:area|floor|label)_(?:entities|devices|areas|name|id)\(['"][\w -]*['"]\)"""
)


def _has(keys: tuple[str, ...], pattern: re.Pattern[str]) -> bool:
    return any(map(pattern.fullmatch, keys))


@dataclass(frozen=True)
class _Text:
    text: str
    # A key has an empty one of its own.
    keys: tuple[str, ...]
    holders: tuple[dict[Any, Any], ...]

    @property
    def key(self) -> str:
        return self.keys[-1] if self.keys else ""

    @property
    def custom_types(self) -> list[str]:
        return [kind for each in self.holders if (kind := str(each.get("type"))).startswith("custom:")]

    @property
    def is_for_custom_code(self) -> bool:
        is_event = any(each.get("action") == "fire-dom-event" for each in self.holders)
        return is_event or bool(self.custom_types) or _has(self.keys, _SHARED_KEY)

    @property
    def is_code(self) -> bool:
        if _CODE.search(self.text) or (_TAG.search(self.text) and _HANDLER.search(self.text)):
            return True
        if not (_COULD_RUN.search(self.text) and self.is_for_custom_code):
            return False
        # Such a card makes a page of what a template gives, and the template could spell a handler in pieces.
        makes_html = is_template(self.text) and any(re.search("html|tailwind", each) for each in self.custom_types)
        if makes_html or "`" in self.text or "[[" in self.text or _has(self.keys, _VARIABLES_KEY):
            return True
        return not (_has(self.keys, _STYLE_KEY) or _SHOWN_KEY.fullmatch(self.key))

    @property
    def waits_for_a_tap(self) -> bool:
        holder = self.holders[-1] if self.holders else {}
        if (holder.get("type"), self.key) == ("markdown", "content"):
            return not (is_template(self.text) or "![" in self.text or "<" in self.text)
        is_link = (holder.get("action"), self.key) == ("url", "url_path")
        is_row = (holder.get("type"), self.key) == ("weblink", "url")
        return is_link or is_row or (_has(self.keys[:-1], _ACTION_KEY) and not self.is_for_custom_code)


def _texts_in(config: Any) -> Iterator[_Text]:
    for leaf, keys, holders in leaves_of(config):
        if isinstance(leaf, str):
            # What CSS, HTML and the browser's parser of addresses make of it.
            text = re.sub(r"\\([\da-fA-F]{2,6})\s?", lambda code: chr(min(int(code[1], 16), 0xD7FF)), leaf)
            text, names = html.unescape(text), tuple(str(key or "") for key in keys)
            yield _Text(text, names, holders)
            if names[-1:] != ("content",) and "{" not in text and re.search(r"[\t\r\n]", text):
                yield _Text(re.sub(r"[\t\r\n]", "", text), names, holders)


def is_drawn(unit: Unit) -> bool:
    return unit.domain == DASHBOARD or (unit.domain, unit.names[:1]) == ("frontend", ("themes",))


def drawn_in(unit: Unit) -> Any:
    """Return what a browser is given of it."""
    return unit.keyed if is_drawn(unit) else None


def nameless(text: str) -> str:
    """Return what is left of a text after a rename, so that one can be carried into it."""
    return _NAMES.sub("…", text)


def code_in(config: Any) -> set[tuple[str, str]]:
    """Return the texts that a browser or a custom card could run, each after its key."""
    return {(each.key, nameless(each.text)) for each in _texts_in(config) if each.is_code}


def fetched_by(config: Any) -> list[str]:
    """Return the outside addresses that a browser could fetch without a tap."""
    texts = (each.text for each in _texts_in(config) if not each.waits_for_a_tap)
    return [found for text in texts for found in (*_ADDRESS.findall(text), *_COMPUTED_SOURCE.findall(text))]
