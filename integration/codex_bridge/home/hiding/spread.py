"""Follows the values of hidden entities into whatever is computed from them, or is handed them."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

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


def _places_of(hass: HomeAssistant, entry: er.RegistryEntry) -> Iterator[str]:
    device = dr.async_get(hass).async_get(entry.device_id) if entry.device_id else None
    area_id = entry.area_id or (device.area_id if device else None)
    area = ar.async_get(hass).async_get_area(area_id) if area_id else None
    yield from filter(None, (entry.device_id, area_id, area.floor_id if area else None))
    for holder in (entry, device, area):
        yield from holder.labels if holder else ()


def _with(hass: HomeAssistant, hiding: Hiding, ids: Iterable[str]) -> Hiding:
    found, names, places = set(ids), set[str | None](), set[tuple[str, str]]()
    for each in list(found):
        if state := hass.states.get(each):
            names.add(state.name)
        if entry := er.async_get(hass).async_get(each):
            found.add(entry.id)
            places |= {(place, domain) for place in _places_of(hass, entry) for domain in (entry.domain, ANY)}
        elif device := dr.async_get(hass).async_get(each):
            names |= {device.name, device.name_by_user}
    return replace(
        hiding, ids=hiding.ids | found, names=hiding.names.union(filter(None, names)), places=hiding.places | places
    )


def _members_of(state: State) -> list[str]:
    # A scene sets its members, and shows nothing of them.
    names = () if state.domain == "scene" else _MEMBERS.intersection(state.attributes)
    lists = (members for name in names if isinstance(members := state.attributes[name], list | tuple | set))
    return [str(member) for members in lists for member in members]


def _aliases(source: Source) -> set[str]:
    """A renamed script keeps the name of its action."""
    entity = source.entity
    return {entity.entity_id, *([f"{entity.platform.domain}.{entity.unique_id}"] if entity.unique_id else [])}


def _carriers(hiding: Hiding, running: list[Source]) -> tuple[list[Source], list[Source]]:
    """Return the items that hold values of hidden entities, and then those with the items that are only hidden."""
    readers = [each for each in running if hiding.is_read_by(each.usage)]
    hidden = [each for each in running if each.entity.entity_id in hiding.ids]
    carriers = {id(each): each for each in (*readers, *hidden)}
    handed = {name for each in hidden for name in each.usage.gives}
    fresh = list(carriers.values())
    while fresh:
        handed |= {name for each in fresh for name in each.usage.passes}
        answering = {name for each in fresh for name in _aliases(each)}
        fresh = [
            each
            for each in running
            if id(each) not in carriers
            and (handed & (_aliases(each) | each.usage.takes) or answering & each.usage.takes)
        ]
        carriers |= {id(each): each for each in fresh}
    unread = {id(each) for each in hidden} - {id(each) for each in readers}
    return [each for each in carriers.values() if id(each) not in unread], list(carriers.values())


def _users(hiding: Hiding, running: list[Source]) -> frozenset[str]:
    users: set[str] = set()
    fresh = [each for each in running if each.entity.entity_id in hiding.ids or hiding.is_named_by(each.usage)]
    while fresh:
        users |= {name for each in fresh for name in _aliases(each)}
        fresh = [each for each in running if each.entity.entity_id not in users and users & each.usage.names]
    return frozenset(users)


async def hiding_of(hass: HomeAssistant, label: str | None) -> Hiding:
    """Work out what is hidden now."""
    if not (chosen := hidden_ids(hass, label)):
        return NOTHING
    sources = sources_of(hass)
    if unread := [source for source in sources if "usage" not in vars(source)]:
        await hass.async_add_executor_job(lambda: [source.usage for source in unread])
    running = [source for source in sources if source.entity.platform.domain in RUNNING]
    computed = [source for source in sources if source.entity.platform.domain not in RUNNING]
    states = hass.states.async_all()
    groups = {state.entity_id: members for state in states if (members := _members_of(state))}
    entries = filter(None, map(er.async_get(hass).async_get, chosen))
    hiding = Hiding(
        entity_domains=frozenset(state.domain for state in states),
        is_chosen=chosen != hidden_ids(hass, None),
        items=frozenset((each.domain if each.domain == "scene" else each.platform, each.unique_id) for each in entries),
    )
    fresh = set(chosen)
    while fresh:
        hiding = _with(hass, hiding, fresh)
        readers, carriers = _carriers(hiding, running)
        mirrors = [source for source in computed if hiding.is_read_by(source.usage)]
        fresh = {
            *(group for group, members in groups.items() if not hiding.ids.isdisjoint(members)),
            *(source.entity.entity_id for source in mirrors),
            *(copy for source in (*readers, *mirrors) for copy in source.usage.copies),
            # A zone counts the people in it.
            *(hass.states.async_entity_ids("zone") if "person" in hiding.domains else ()),
        } - hiding.ids
    speaking = [*carriers, *(source for source in computed if source.entity.entity_id in hiding.ids)]
    return replace(
        hiding,
        users=_users(hiding, running),
        carriers=frozenset(name for source in carriers for name in _aliases(source)),
        notes=frozenset(note for source in speaking for note in source.usage.notes),
        templates=frozenset(text.strip() for source in speaking for text in source.usage.templates),
    )
