"""Follows the values of hidden entities into whatever is computed from them, or is handed them."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Literal

from homeassistant.core import HomeAssistant, State
from homeassistant.helpers import area_registry as ar
from homeassistant.helpers import device_registry as dr
from homeassistant.helpers import entity_registry as er

from ..hidden import hidden_ids
from .scope import NOTHING, Hiding
from .sources import RUNNING, Source, sources_of
from .templates import ANY

# The attributes in which a group, a person or a sensor lists what it is made of.
_MEMBERS = frozenset({"entity_id", "group_entities", "device_trackers"})

# What is true of a name. An item that `reads` holds hidden values, and one that `carries` does so or is hidden itself.
type Fact = tuple[Literal["hidden", "domain", "place", "reads", "carries", "handed", "answers"], str, *tuple[str, ...]]


def _places_of(hass: HomeAssistant, entry: er.RegistryEntry) -> Iterator[str]:
    device = dr.async_get(hass).async_get(entry.device_id) if entry.device_id else None
    area_id = entry.area_id or (device.area_id if device else None)
    area = ar.async_get(hass).async_get_area(area_id) if area_id else None
    yield from filter(None, (entry.device_id, area_id, area.floor_id if area else None))
    for holder in (entry, device, area):
        yield from holder.labels if holder else ()


def _members_of(state: State) -> list[str]:
    # A scene sets its members, and shows nothing of them.
    names = () if state.domain == "scene" else _MEMBERS.intersection(state.attributes)
    lists = (members for name in names if isinstance(members := state.attributes[name], list | tuple | set))
    return [str(member) for members in lists for member in members]


def _aliases(source: Source) -> set[str]:
    """A renamed script keeps the name of its action."""
    entity = source.entity
    return {entity.entity_id, *([f"{entity.platform.domain}.{entity.unique_id}"] if entity.unique_id else [])}


def _reached[T](start: Iterable[T], following: Callable[[T], Iterable[T]]) -> set[T]:
    seen = set(start)
    waiting = list(seen)
    while waiting:
        fresh = set(following(waiting.pop())) - seen
        seen |= fresh
        waiting += fresh
    return seen


def _consequences(hiding: Hiding, sources: list[Source], states: list[State]) -> dict[Fact, list[Fact]]:
    """Return what follows from each fact, by the home's configuration."""
    follows: dict[Fact, list[Fact]] = defaultdict(list)
    for state in states:
        for member in _members_of(state):
            follows["hidden", member].append(("hidden", state.entity_id))
        # A zone counts the people in it.
        if state.domain == "zone":
            follows["domain", "person"].append(("hidden", state.entity_id))
    for source in sources:
        usage, own = source.usage, source.entity.entity_id
        causes: list[Fact] = [("hidden", name) for name in usage.names]
        causes += [("domain", domain) for domain in usage.domains]
        causes += [("place", place, kind if kind in hiding.entity_domains else ANY) for place, kind in usage.places]
        follows["reads", own] += [("hidden", copy) for copy in usage.copies]
        if source.entity.platform.domain in RUNNING:
            causes += [("handed", name) for name in _aliases(source) | usage.takes]
            causes += [("answers", name) for name in usage.takes]
            follows["reads", own].append(("carries", own))
            follows["hidden", own].append(("carries", own))
            follows["hidden", own] += [("handed", name) for name in usage.gives]
            follows["carries", own] += [("handed", name) for name in usage.passes]
            follows["carries", own] += [("answers", name) for name in _aliases(source)]
        else:
            follows["reads", own].append(("hidden", own))
        for cause in causes:
            follows[cause].append(("reads", own))
    return follows


def _implied(hass: HomeAssistant, hiding: Hiding, name: str) -> Iterator[Fact]:
    """Yield the other ways to reach what is hidden under this id."""
    if "." in name:
        yield "domain", name.partition(".")[0]
        if hiding.is_chosen:
            yield "domain", ANY
    if entry := er.async_get(hass).async_get(name):
        yield "hidden", entry.id
        yield from (("place", place, domain) for place in _places_of(hass, entry) for domain in (entry.domain, ANY))


def _names_of(hass: HomeAssistant, name: str) -> Iterable[str | None]:
    if state := hass.states.get(name):
        return (state.name,)
    return (device.name, device.name_by_user) if (device := dr.async_get(hass).async_get(name)) else ()


def _users(hiding: Hiding, carriers: list[Source], running: list[Source]) -> frozenset[str]:
    callers: dict[str, set[str]] = defaultdict(set)
    for source in running:
        for name in source.deeds.names:
            callers[name] |= _aliases(source)
    direct = (each for each in carriers if each.entity.entity_id in hiding.ids or hiding.is_named_by(each.deeds))
    return frozenset(_reached((name for each in direct for name in _aliases(each)), callers.__getitem__))


def _spread(hass: HomeAssistant, hiding: Hiding, sources: list[Source], states: list[State]) -> Hiding:
    """This blocks. It only looks things up in the registries, which any thread may do."""
    entries = filter(None, map(er.async_get(hass).async_get, hiding.ids))
    hiding = replace(
        hiding,
        entity_domains=frozenset(state.domain for state in states),
        items=frozenset((each.domain if each.domain == "scene" else each.platform, each.unique_id) for each in entries),
    )
    follows = _consequences(hiding, sources, states)

    def following(fact: Fact) -> Iterable[Fact]:
        return (*follows.get(fact, ()), *(_implied(hass, hiding, fact[1]) if fact[0] == "hidden" else ()))

    chosen: list[Fact] = [("hidden", name) for name in hiding.ids]
    facts = _reached(chosen, following)
    ids = frozenset(fact[1] for fact in facts if fact[0] == "hidden")
    carriers = [source for source in sources if ("carries", source.entity.entity_id) in facts]
    speaking = [*carriers, *(source for source in sources if source.entity.entity_id in ids)]
    hiding = replace(
        hiding,
        ids=ids,
        names=frozenset(name for each in ids for name in _names_of(hass, each) if name),
        places=frozenset((fact[1], fact[-1]) for fact in facts if fact[0] == "place"),
        carriers=frozenset(name for source in carriers for name in _aliases(source)),
        handed=frozenset(fact[1] for fact in facts if fact[0] == "handed"),
        notes=frozenset(note for source in speaking for note in source.usage.notes),
        templates=frozenset(text.strip() for source in speaking for text in source.usage.templates),
    )
    running = [source for source in sources if source.entity.platform.domain in RUNNING]
    return replace(hiding, users=_users(hiding, carriers, running))


async def hiding_of(hass: HomeAssistant, label: str | None) -> Hiding:
    """Work out what is hidden now."""
    if not (chosen := hidden_ids(hass, label)):
        return NOTHING
    hiding = Hiding(ids=chosen, is_chosen=chosen != hidden_ids(hass, None))
    return await hass.async_add_executor_job(_spread, hass, hiding, await sources_of(hass), hass.states.async_all())
