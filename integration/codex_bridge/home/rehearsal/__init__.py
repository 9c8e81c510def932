"""Runs items in the twin: through scenarios, and through the recorded past."""

from dataclasses import dataclass
from typing import Any

from ...twin.messages import Job, LeftOut, Played, Rehearsal, World
from ..access import Level
from ..operations import HomeCall, Operation
from .answers import fits, screened, with_errors_excused
from .cast import Casting, Part, changed_by
from .configs import is_mask
from .keeper import keeper_of
from .past import Feed, Past, past_of
from .reach import Reach, reach_of, resolved
from .request import REQUEST
from .world import world_of


@dataclass(frozen=True)
class _Version:
    casting: Casting
    given: list[Part]
    # With those that it takes away.
    named: list[Part]

    @property
    def entity_ids(self) -> set[str]:
        return {each for part in self.named for each in part.entity_ids}


@dataclass(frozen=True)
class _Staged:
    casting: Casting
    parts: list[Part]
    # A rehearsal without its items.
    setting: Any
    past: Past | None = None

    @property
    def rehearsal(self) -> Rehearsal:
        rehearsal: Rehearsal = self.setting | {"items": [part.item for part in self.parts if not part.fault]}
        return rehearsal


async def _versions(call: HomeCall, args: dict[str, Any]) -> list[_Version]:
    async def prepared(casting: Casting, items: list[Any]) -> dict[Any, tuple[Part, bool]]:
        return {
            (each["kind"], each["ref"]): (await casting.given(each), each.get("config", {}) is None) for each in items
        }

    proposed = Casting(call)
    present = Casting(call.without_overlay) if call.overlay.files else proposed
    shared = {casting: await prepared(casting, args["items"]) for casting in dict.fromkeys((proposed, present))}
    versions = []
    for version in args["versions"]:
        casting = present if version.get("is_present") else proposed
        laid = (shared[casting] | await prepared(casting, version["items"])).values()
        versions.append(_Version(casting, [part for part, is_gone in laid if not is_gone], [part for part, _ in laid]))
    return versions


def _set_by(scenario: dict[str, Any]) -> set[str]:
    """What a scenario sets must not be worked out again from its sources."""
    return {
        *scenario.get("states", ()),
        *(step["entity_id"] for step in scenario.get("steps", ()) if "state" in step and "entity_id" in step),
    }


async def _pasts(call: HomeCall, versions: list[_Version], period: dict[str, float]) -> list[_Staged]:
    whole = [await each.casting.with_dependencies(each.given, each.entity_ids) for each in versions]
    named = list(dict.fromkeys(part for each in versions for part in each.named))
    changed = changed_by([*named, *(part for parts in whole for part in parts)])
    # What no version can change is better taken from the recorder than worked out.
    recorded = {each for parts in whole for part in parts if part.is_computed for each in part.entity_ids} - changed
    casts = [await each.casting.with_dependencies(each.given, each.entity_ids | recorded) for each in versions]
    past = await past_of(call, period, casts, named)
    setting = {"start": past.start, "seconds": past.end - past.start, "states": past.states, "is_past": True}
    return [_Staged(each.casting, parts, setting, past) for each, parts in zip(versions, casts, strict=True)]


def _gaps(call: HomeCall, staged: _Staged, world: World, is_whole: bool) -> list[LeftOut]:
    """Return what the twin cannot know that it lacked."""
    gaps = list(staged.past.left_out) if staged.past else []
    given = set() if staged.past else _set_by(staged.setting)
    gaps += staged.casting.not_following(staged.parts, given)
    for part in staged.parts:
        gaps += part.left_out(call.screen.hidden)
        for entity_id in sorted(part.reach.read.intersection(world["states"]) - given):
            if is_mask(world["states"][entity_id]["state"]):
                gaps.append(LeftOut(item=part.name, kind="entity", what=entity_id, why="Its state is a secret."))
        if not is_whole and (part.reach.browsed or part.reach.swept):
            why = "It may use too many entities to copy them all. Only those that it names were there."
            gaps.append(LeftOut(item=part.name, kind="entity", what="entities that it looks for", why=why))
    return gaps


async def _play(call: HomeCall, staged: list[_Staged], outside: list[Reach]) -> list[Any]:
    world, is_whole = await world_of(call, list(dict.fromkeys(part for each in staged for part in each.parts)), outside)
    feeds: dict[int, Feed] = {}

    async def answer(question: Any) -> Any:
        if question["type"] == "fits":
            return fits(call, question)
        place = question["rehearsal"]
        # A new twin begins again.
        if question["offset"] == 0 and (past := staged[place].past):
            feeds[place] = Feed(call.hass, past)
        return {"changes": await feeds[place].more()}

    def finished(place: int, played: Played) -> Any:
        parts = staged[place].parts
        played = with_errors_excused(played, parts)
        played["errors"][:0] = [problem for part in parts for problem in part.problems]
        played["left_out"] += _gaps(call, staged[place], world, is_whole)
        played["left_out"] += feeds[place].left_out if place in feeds else []
        return screened(call.screen, played)

    job = Job(type="job", world=world, rehearsals=[each.rehearsal for each in staged])
    results = await keeper_of(call.hass).play(job, answer)
    return await call.hass.async_add_executor_job(lambda: [finished(*each) for each in enumerate(results)])


async def _play_all(staged: list[_Staged], outside: list[Reach]) -> list[Any]:
    """A job has one set of blueprints and macros, so versions that differ in those are played apart."""
    played: dict[int, Any] = {}
    for casting in dict.fromkeys(each.casting for each in staged):
        places = [place for place, each in enumerate(staged) if each.casting is casting]
        played |= zip(places, await _play(casting.call, [staged[place] for place in places], outside), strict=True)
    return [played[place] for place in range(len(staged))]


async def _rehearse(call: HomeCall, args: dict[str, Any]) -> list[dict[str, Any]]:
    hass, scenarios = call.hass, args["scenarios"]
    await hass.async_add_executor_job(call.screen.refuse_hidden, scenarios)
    async with keeper_of(hass).turn():
        versions = await _versions(call, args)
        outside = [resolved(hass, await hass.async_add_executor_job(reach_of, "script", each)) for each in scenarios]
        staged = [
            _Staged(
                each.casting,
                await each.casting.with_dependencies(each.given, each.entity_ids | _set_by(scenario), reach),
                scenario,
            )
            for each in versions
            for scenario, reach in zip(scenarios, outside, strict=True)
        ]
        pasts = await _pasts(call, versions, args["past"]) if args["past"] and versions else []
        played = await _play_all([*staged, *pasts], outside)
    count = len(scenarios)
    return [
        {"scenarios": played[at * count : (at + 1) * count], "past": played[len(staged) + at] if pasts else None}
        for at in range(len(versions))
    ]


# The answer is screened field by field.
REHEARSE = Operation(Level.READ, REQUEST, _rehearse, screened=False, names_hidden=True)
