"""Collects the secrets that Home Assistant itself knows, so that they are masked wherever they turn up."""

import json
import os
import re
import time
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any
from urllib.parse import quote

import yaml
from homeassistant.core import HomeAssistant, State
from homeassistant.helpers import entity_registry as er

from .access import HomeRefusalError
from .redaction import SHORTEST_SECRET, Redactor
from .secret_entities import SecretEntities, is_distinctive
from .secret_rules import CODES, is_number, is_secret, kind_of

_SEARCH_EVERY_SECONDS = 60
_SKIPPED_FOLDERS = frozenset({"backups", "custom_components", "deps", "media", "node_modules", "tts", "www"})
_COMMON_WORDS = frozenset({"true", "false", "null", "none", "home", "unknown", "unavailable"})
_PRECISE_NUMBER = re.compile(r"-?\d+\.\d{3,}")


def _values_in(node: yaml.Node | None, name: str = "") -> Iterator[str]:
    if isinstance(node, yaml.ScalarNode):
        # People keep ports and prices there too.
        if not (is_number(node.value) and kind_of(name) == "measure"):
            yield node.value.strip()
    elif isinstance(node, yaml.MappingNode):
        for key, child in node.value:
            yield from _values_in(child, str(key.value))
    elif isinstance(node, yaml.SequenceNode):
        for child in node.value:
            yield from _values_in(child, name)


def _read(path: Path) -> list[str]:
    text = path.read_text("utf-8-sig", errors="replace")
    try:
        return list(_values_in(yaml.compose(text, yaml.BaseLoader)))
    except yaml.YAMLError:
        # A half-edited file still holds secrets.
        return [line.partition(":")[2].split(" #")[0].strip(" \t\"'") for line in text.splitlines()]


def _credentials_in(value: Any, name: str = "") -> Iterator[str]:
    if isinstance(value, Mapping):
        for key, item in value.items():
            yield from _credentials_in(item, str(key))
    elif isinstance(value, list):
        for item in value:
            yield from _credentials_in(item, name)
    elif (kind := kind_of(name)) in ("password", "token") and isinstance(value, str):
        yield value
    elif kind in CODES and is_secret(kind, value) and is_distinctive(str(value)):
        yield str(value)


def _spellings(value: str) -> set[str]:
    quoted = (repr(value), json.dumps(value), json.dumps(value, ensure_ascii=False))
    return {quote(value, safe=""), *(text[1:-1] for text in quoted)}


class KnownSecrets:
    """Every `secrets.yaml`, the credentials of config entries and entities, cameras' tokens, and the home's place."""

    def __init__(self, hass: HomeAssistant) -> None:
        self._hass = hass
        self._paths: set[Path] = set()
        self._next_search = 0.0
        self._stamps: dict[Path, tuple[int, int]] = {}
        self._configured: set[str] = set()
        self._entities = SecretEntities()
        self._redactor = Redactor(())

    async def redactor(self) -> Redactor:
        """Return the same redactor until there is a new secret. Call it once at a time."""
        config = self._hass.config
        settings = [part for entry in self._hass.config_entries.async_entries() for part in (entry.data, entry.options)]
        place = [text for text in map(str, (config.latitude, config.longitude)) if _PRECISE_NUMBER.fullmatch(text)]
        # These change every few minutes, so they are not kept.
        tokens = {state.attributes.get("access_token") for state in self._hass.states.async_all(("camera", "image"))}
        # A user name such as "homeassistant" or "mqtt" is no secret, and is part of every action's name.
        public = _COMMON_WORDS | set(config.components)
        states = self._hass.states.async_all()
        try:
            await self._hass.async_add_executor_job(self._refresh, settings, place, public, tokens, states)
        except OSError:
            message = "A secrets.yaml cannot be read, so its secrets cannot be kept from Codex. Check its permissions."
            raise HomeRefusalError("secrets_unreadable", message) from None
        return self._redactor

    def _refresh(
        self, settings: list[Any], place: list[str], public: frozenset[str], tokens: set[Any], states: list[State]
    ) -> None:
        entities = self._entities
        entities.update(states, er.async_get(self._hass).entities)
        # A secret that has left its file may still be loaded, or in a log.
        found = {*place, *_credentials_in(settings), *self._changed_files()}
        self._configured |= {value for value in found if len(value) >= SHORTEST_SECRET and value.lower() not in public}
        values = self._configured | {value for value in entities.secrets if value.lower() not in public}
        # As an address, a JSON text or a log line would spell them.
        values |= {form for value in values for form in _spellings(value)}
        known = self._redactor
        tokens = {token for token in tokens if isinstance(token, str) and token} | {*entities.addresses.values()}
        if values != known.secrets or tokens != known.tokens or entities.kinds != known.entities:
            self._redactor = Redactor(values, tokens, entities.kinds)

    def _changed_files(self) -> list[str]:
        root = Path(self._hass.config.config_dir)
        if time.monotonic() >= self._next_search:
            self._next_search = time.monotonic() + _SEARCH_EVERY_SECONDS
            for folder, folders, files in os.walk(root):
                folders[:] = [name for name in folders if name[0] != "." and name not in _SKIPPED_FOLDERS]
                if "secrets.yaml" in files:
                    self._paths.add(Path(folder, "secrets.yaml"))
        stats = {path: path.stat() for path in {root / "secrets.yaml", *self._paths} if path.is_file()}
        stamps = {path: (stat.st_mtime_ns, stat.st_size) for path, stat in stats.items()}
        values = [value for path in stamps if stamps[path] != self._stamps.get(path) for value in _read(path)]
        self._stamps = stamps
        return values
