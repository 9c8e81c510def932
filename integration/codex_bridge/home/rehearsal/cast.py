"""The items that run in one version: those that were given, and those of the home that they depend on."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, Final

from homeassistant.exceptions import HomeAssistantError

from ...twin.messages import Item, LeftOut, Problem
from ..access import HomeRefusalError
from ..hiding.templates import ANY
from ..operations import HomeCall
from ..screen import HIDDEN
from .configs import filled_in, has_mask, has_number_keys, masked_config, without_data, without_hidden
from .loaded import CALLED, entity_ids_of, loaded_item
from .process import not_rehearsed
from .reach import MOST_FOLLOWED, Reach, in_domains, reach_of, resolved

MOST_ADDED: Final = 500


@dataclass(eq=False)
class Part:
    item: Item
    reach: Reach
    # Those that it makes in the home today.
    entity_ids: list[str]
    is_given: bool
    # Whether it holds a mask or has lost something hidden, and whether that can change its course.
    is_masked: bool = False
    is_altered: bool = False
    has_number_keys: bool = False
    blueprints: dict[str, str] = field(default_factory=dict)
    # Why Home Assistant cannot fill in its blueprint.
    fault: str | None = None

    @property
    def name(self) -> str:
        return f"{self.item['kind']}:{self.item['ref']}"

    @property
    def is_computed(self) -> bool:
        """Whether it was added to work out a state, which the home could give as well."""
        return not self.is_given and self.item["kind"] not in CALLED

    @property
    def problems(self) -> list[Problem]:
        return (
            [Problem(item=self.name, code="invalid", message=self.fault, after_seconds=0, count=1)]
            if self.fault
            else []
        )

    def left_out(self, hidden: frozenset[str]) -> Iterator[LeftOut]:
        if self.is_altered or hidden & self.reach.read:
            why = "It depends on a secret, or on something that is hidden from Codex, and ran without that."
            yield LeftOut(item=self.name, kind="entity", what=HIDDEN, why=why)
        if self.has_number_keys:
            why = "In a rehearsal such keys are text, so looking one up by a number finds nothing."
            yield LeftOut(item=self.name, kind="item", what="a variable with numbers for keys", why=why)

    def follows(self, changed: set[str], swept: set[str]) -> bool:
        """Whether it reads what can change: one of these entities, or any in these domains."""
        domains = swept | {each.partition(".")[0] for each in changed}
        is_swept = ANY in swept or any(each.partition(".")[0] in swept for each in self.reach.read)
        is_browsed = bool(domains) if ANY in self.reach.browsed else bool(domains & self.reach.browsed)
        return is_swept or is_browsed or not changed.isdisjoint({*self.reach.read, *self.entity_ids})


class Casting:
    """Prepares each item once, however many versions and scenarios have it."""

    def __init__(self, call: HomeCall) -> None:
        self.call = call
        self._added: dict[str, Part | None] = {}

    async def given(self, given: dict[str, Any]) -> Part:
        """Prepare an item of the request. One that is taken away only stands for its entities."""
        entity_ids = entity_ids_of(self.call.hass, given)
        is_hidden = not self.call.screen.hidden.isdisjoint(entity_ids)
        item = Item(kind=given["kind"], ref=given["ref"], config=given.get("config") or {})
        if "config" not in given:
            if is_hidden or not (loaded := entity_ids and loaded_item(self.call.hass, entity_ids[0])):
                raise HomeRefusalError("not_found", f"Home Assistant has loaded no {item['kind']} {item['ref']}.")
            # A script is called by its key.
            loaded["ref"] = loaded["ref"] if item["kind"] == "script" else item["ref"]
            return await self._part(loaded, entity_ids, is_given=True, is_draft=False)
        if is_hidden:
            entity_ids = []
        if len(entity_ids) == 1:
            item["entity_id"] = entity_ids[0]
        if given.get("is_entry"):
            item["is_entry"] = True
        return await self._part(item, entity_ids, is_given=True, is_draft=True)

    async def _part(self, item: Item, entity_ids: list[str], *, is_given: bool, is_draft: bool) -> Part:
        hass, screen = self.call.hass, self.call.screen
        try:
            config, blueprints = await filled_in(self.call, item["kind"], item["config"])
        except HomeAssistantError as error:
            return Part(item, Reach(), entity_ids, is_given, fault=str(error))

        def prepare() -> Part:
            shown = config if is_draft else masked_config(screen, item["ref"], config)
            kept = without_hidden(screen, shown)
            sent = without_hidden(screen, item["config"]) if blueprints else kept
            return Part(
                item | {"config": sent},
                reach_of(item["kind"], kept),
                entity_ids,
                is_given,
                is_masked=kept != shown or has_mask(shown),
                is_altered=kept != shown or has_mask(without_data(shown)),
                has_number_keys=has_number_keys(kept),
                blueprints=blueprints,
            )

        part = await hass.async_add_executor_job(prepare)
        part.reach = resolved(hass, part.reach)
        return part

    async def _maker_of(self, entity_id: str) -> Part | None:
        if entity_id not in self._added:
            item = None if entity_id in self.call.screen.hidden else loaded_item(self.call.hass, entity_id)
            if item is None or item["kind"] == "automation":
                return None
            if len(self._added) >= MOST_ADDED:
                raise not_rehearsed(f"It depends on more than {MOST_ADDED} scripts, scenes and templates.")
            self._added[entity_id] = await self._part(item, [entity_id], is_given=False, is_draft=False)
        return self._added[entity_id]

    async def with_dependencies(self, given: list[Part], taken: set[str], *outside: Reach) -> list[Part]:
        """Nothing is added for an entity that is `taken`."""
        parts, seen = list(given), set(taken)
        waiting = [*outside, *(part.reach for part in given)]
        while waiting:
            reach = waiting.pop()
            # A target that a template works out may be any script or scene that it names.
            called = reach.acted | (reach.read if reach.swept else set())
            for entity_id in sorted((reach.read | reach.acted) - seen):
                if entity_id.partition(".")[0] in CALLED and entity_id not in called:
                    continue
                seen.add(entity_id)
                if (part := await self._maker_of(entity_id)) and self._is_repeatable(part):
                    parts.append(part)
                    waiting.append(part.reach)
        return parts

    def _is_repeatable(self, part: Part) -> bool:
        """Otherwise the state that the home has is nearer the truth than what the twin would work out."""
        has_actions = not {"action", "actions"}.isdisjoint(part.item["config"])
        is_vast = in_domains(self.call.hass, part.reach.browsed, MOST_FOLLOWED) is None
        return not (part.is_computed and (part.is_altered or part.has_number_keys or has_actions or is_vast))

    def not_following(self, parts: list[Part], set_outside: set[str]) -> Iterator[LeftOut]:
        """Yield the computed entities that should have followed a change, and did not."""
        changed, swept = changed_by(parts, set_outside), {each for part in parts for each in part.reach.swept}
        present = set_outside.union(*(part.entity_ids for part in parts))
        why = "Its template could not be run, so it did not follow what it is made from."
        for part in parts:
            for entity_id in sorted(part.reach.read - present):
                if (maker := self._added.get(entity_id)) and maker.is_computed and maker.follows(changed, swept):
                    yield LeftOut(item=part.name, kind="entity", what=entity_id, why=why)


def changed_by(parts: list[Part], set_outside: Iterable[str] = ()) -> set[str]:
    """Return the entities that these can change, directly or through what is computed from them."""
    computed = [part for part in parts if part.is_computed]
    changed = {*set_outside, *(each for part in parts if part.is_given for each in part.entity_ids)}
    changed |= {each for part in parts if not part.is_computed for each in part.reach.acted}
    swept = {domain for part in parts for domain in part.reach.swept}
    while fresh := [part for part in computed if part.follows(changed, swept)]:
        computed = [part for part in computed if part not in fresh]
        changed |= {each for part in fresh for each in (*part.entity_ids, *part.reach.acted)}
    return changed
