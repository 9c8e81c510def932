"""What a proposal's files do to the home's items: directly, or through a blueprint or a macro."""

from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from operator import attrgetter
from pathlib import Path
from typing import Any

import probatio
from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers.template import Template
from homeassistant.util.yaml import substitute

from ..access import Level
from ..files.meaning import meaning_of
from ..files.tree import with_secrets, without_secrets
from ..files.validation import objection_to
from ..hiding.items import is_hidden_item, is_use_altered
from ..masking import Masker
from ..operations import OVERLAY, HomeCall, Operation
from ..rehearsal.configs import masked_config
from ..screen import texts_in
from .blueprints import DOMAINS, file_used_by, filled, store_of
from .items import Found, Reading, parsed

_MACROS = "custom_templates"
_HIDDEN = (
    "That would change something which is hidden from Codex, or how an item uses such a thing. Only a person can "
    "change this file in that way. A copy under another name leaves its users alone."
)


@dataclass(frozen=True)
class _Pair:
    old: Found | None
    new: Found | None

    @property
    def latest(self) -> Found:
        return next(each for each in (self.new, self.old) if each)

    @property
    def differs(self) -> bool:
        return not (self.old and self.new and self.old.meaning == self.new.meaning)


def _paired(before: list[Found], after: list[Found]) -> list[_Pair]:
    """Like goes with like first, so an item that only moves is no edit, with or without an id."""
    pairs = []
    keys: list[Callable[[Found], str]] = [attrgetter("meaning"), attrgetter("label")]
    for key in keys:
        waiting, spare = defaultdict[str, list[Found]](list), []
        for old in before:
            waiting[key(old)].append(old)
        for new in after:
            if alike := waiting[key(new)]:
                pairs.append(_Pair(alike.pop(0), new))
            else:
                spare.append(new)
        before, after = [old for alike in waiting.values() for old in alike], spare
    return [*pairs, *(_Pair(old, None) for old in before), *(_Pair(None, new) for new in after)]


def _macro_causes(after: Reading, proposed: frozenset[str]) -> dict[str, str]:
    """Return the name of each file of macros that changes, or imports one that does, with the file that changes."""
    causes = {file.removeprefix(f"{_MACROS}/"): file for file in sorted(proposed) if file.startswith(f"{_MACROS}/")}
    files = after.files_in(_MACROS, ".jinja") if causes else []
    texts = {file.removeprefix(f"{_MACROS}/"): after.text_of(file) for file in files}
    while more := {name: by for name, text in texts.items() if name not in causes and (by := _imported(text, causes))}:
        causes |= more
    return causes


def _imported(config: Any, macros: dict[str, str]) -> str | None:
    texts = [text for text in texts_in(config) if "{%" in text] if macros else []
    quoted = ((f"{mark}{name}{mark}", cause) for name, cause in macros.items() for mark in "'\"")
    return next((cause for name, cause in quoted if any(name in text for text in texts)), None)


class _Survey:
    """Reading the files blocks."""

    def __init__(self, call: HomeCall) -> None:
        self._call, self._present, self._files = call, call.without_overlay, call.overlay.files
        root, proposed, parse = Path(call.hass.config.config_dir), frozenset(self._files), cache(parsed)
        self._before, after = (Reading(root, files, proposed, parse) for files in ({}, self._files))
        self._pairs = _paired(self._before.items, after.items)
        self._labels = Counter(pair.new.label for pair in self._pairs if pair.new)
        self._macros = _macro_causes(after, proposed)
        self._newcomers = sorted(after.names - self._before.names)
        # Home Assistant's objections quote what they object to.
        values = with_secrets([parse(text) for text in self._files.values() if text])
        self._masker = Masker(call.screen.redactor).for_item(values)
        self._refusals: dict[str, dict[str, str]] = {}

    async def answer(self) -> dict[str, Any]:
        contents = [each for file in self._files if (each := await self._content(file))]
        effects = [each for pair in self._pairs if (each := await self._effect(pair))]
        # These include the helpers that are set up in a dialog.
        if cause := _imported(list(self._call.screen.hiding.templates), self._macros):
            self._refuse(cause, "hidden_entity", _HIDDEN)
        await self._call.hass.async_add_executor_job(self._mask, [*contents, *effects])
        names = self._call.screen.clean(self._newcomers)
        return {"effects": effects, "contents": contents, "names": names, "refusals": list(self._refusals.values())}

    def _mask(self, answers: list[dict[str, Any]]) -> None:
        for each in answers:
            name = each.get("id") or ""
            for side in ("before", "after"):
                each[side] = each[side] and masked_config(self._call.screen, name, without_secrets(each[side]))
            each["id"] = name if name and self._call.screen.redactor.redact(name) == name else None

    def _refuse(self, file: str, code: str, message: str) -> None:
        self._refusals.setdefault(file, {"file": file, "code": code, "message": self._told(message)})

    def _told(self, message: str) -> str:
        if self._call.screen.hiding.has_id_in(message):
            return "Home Assistant objects to a part that names something hidden."
        return self._masker.text(message)

    async def _content(self, file: str) -> dict[str, Any] | None:
        """Return what a blueprint or a file of macros holds, as configuration."""
        folder, kind, *rest = [*file.split("/"), ""]
        if (text := self._files[file]) is None:
            return None
        try:
            if folder == "blueprints" and kind in DOMAINS:
                return {"file": file, "kind": kind, "before": None, "after": await self._body(kind, rest[:-1])}
            if folder == _MACROS:
                Template(text, self._call.hass).ensure_valid()
                old = await self._call.hass.async_add_executor_job(self._before.text_of, file)
                return {"file": file, "kind": "macros", "before": old and {"text": old}, "after": {"text": text}}
        except HomeAssistantError as error:
            self._refuse(file, "invalid_config", f"Home Assistant does not accept this: {error}")
        return None

    async def _body(self, kind: str, path: list[str]) -> Any:
        """An input stands for its default, or else for a template, whose value is not known either."""
        blueprint = await (await store_of(self._call, kind)).async_get_blueprint("/".join(path))
        if problems := blueprint.validate():
            raise HomeAssistantError("; ".join(problems))
        inputs = {name: (each or {}).get("default") or f"{{{{ {name} }}}}" for name, each in blueprint.inputs.items()}
        return {key: value for key, value in substitute(blueprint.data, inputs).items() if key != "blueprint"}

    async def _effect(self, pair: _Pair) -> dict[str, Any] | None:
        kind, hiding = pair.latest.kind, self._call.screen.hiding
        old, new = (each.item.whole if each else None for each in (pair.old, pair.new))
        blueprint = file if (file := file_used_by(kind, new)) in self._files else None
        if not (pair.differs or blueprint or self._macros):
            return None
        was = await filled(self._present, kind, without_secrets(old))
        will = await filled(self._call, kind, without_secrets(new))
        through = blueprint or _imported(will, self._macros)
        if not (pair.differs or through):
            return None
        own = [file for each in (pair.new, pair.old) if each and pair.differs for file in each.causes]
        cause = next(filter(None, (*own, through, *self._files)))
        is_altered = pair.differs or meaning_of(was) != meaning_of(will) or bool(_imported(will, self._macros))
        if any(is_hidden_item(hiding, kind, each.item) for each in (pair.old, pair.new) if each):
            if is_altered:
                self._refuse(cause, "hidden_entity", _HIDDEN)
            return None
        if is_altered and is_use_altered(hiding, kind, pair.old.item.id if pair.old else None, was, will):
            self._refuse(cause, "hidden_entity", _HIDDEN)
        return {
            "kind": kind,
            "id": pair.latest.item.unique_id,
            "file": pair.latest.file,
            "cause": cause,
            "through": through,
            "is_altered": is_altered,
            "is_id_taken": bool(pair.new and not pair.old and self._labels[pair.new.label] > 1),
            "before": old,
            "after": new,
            "objection": await self._objection(pair, through),
        }

    async def _objection(self, pair: _Pair, through: str | None) -> str | None:
        """What Home Assistant held against an item already is not the doing of its blueprint or macros."""
        if pair.new is None:
            return None
        if through and self._files[through] is None:
            return f"It uses {through}, which would be deleted."
        objection = await objection_to(self._call, pair.new.kind, pair.new.item, pair.new.file)
        if not objection or (not pair.differs and await self._was_objected(pair.new)):
            return None
        return self._told(objection)

    async def _was_objected(self, found: Found) -> bool:
        return bool(await objection_to(self._present, found.kind, found.item, found.file))


async def _effects(call: HomeCall, _args: dict[str, Any]) -> dict[str, Any]:
    return await (await call.hass.async_add_executor_job(_Survey, call)).answer()


# Configurations must keep their shape, so the answer is masked field by field.
EFFECTS = Operation(Level.CHANGE, probatio.Schema(OVERLAY), _effects, screened=False)
