"""What the recorder is asked about the past. Everything here blocks, and belongs in the recorder's threads."""

import json
from collections.abc import Collection
from typing import Any, Final, NamedTuple

from homeassistant.components.recorder.db_schema import (
    ENTITY_ID_IN_EVENT,
    SHARED_ATTR_OR_LEGACY_ATTRIBUTES,
    SHARED_DATA_OR_LEGACY_EVENT_DATA,
    EventData,
    Events,
    EventTypes,
    StateAttributes,
    States,
)
from sqlalchemy import Select, Text, cast, func, null, select
from sqlalchemy.orm import Session

RUN_STARTED: Final = {"automation": "automation_triggered", "script": "script_started"}


class Row(NamedTuple):
    """An event has its type for a `state` and no `key`."""

    time: float
    number: int
    key: int | None
    state: str | None
    stored: str | None
    context: bytes | None
    parent: bytes | None


def _states(*columns: Any) -> Select[Any]:
    own = (States.last_updated_ts, States.state_id, States.metadata_id, States.state, SHARED_ATTR_OR_LEGACY_ATTRIBUTES)
    query = select(*own, States.context_id_bin, States.context_parent_id_bin, *columns)
    return query.outerjoin(StateAttributes, States.attributes_id == StateAttributes.attributes_id)


def _events(types: Collection[str], start: float, end: float, *columns: Any) -> Select[Any]:
    query = select(*columns).select_from(Events).join(EventTypes, Events.event_type_id == EventTypes.event_type_id)
    query = query.outerjoin(EventData, Events.data_id == EventData.data_id)
    return query.where(EventTypes.event_type.in_(types), Events.time_fired_ts > start, Events.time_fired_ts <= end)


def _during(keys: Collection[int], start: float, end: float) -> Any:
    return States.metadata_id.in_(keys) & (States.last_updated_ts > start) & (States.last_updated_ts <= end)


def oldest(session: Session) -> float | None:
    return session.scalar(select(func.min(States.last_updated_ts)))


def count(session: Session, keys: Collection[int], types: Collection[str], start: float, end: float) -> int:
    queries = (select(func.count()).where(_during(keys, start, end)), _events(types, start, end, func.count()))
    return sum(session.scalar(query) or 0 for query in queries)


def opening(session: Session, key: int, start: float, end: float) -> tuple[Row, float] | None:
    """Return an entity's row at the start, or else its first after that, with the time of its last change."""
    time, query = States.last_updated_ts, _states(States.last_changed_ts).where(States.metadata_id == key)
    for each in (query.where(time <= start).order_by(time.desc()), query.where(time <= end).order_by(time)):
        if found := session.connection().execute(each.limit(1)).first():
            return Row._make(found[:-1]), found[-1] or found[0]
    return None


def contexts_of(session: Session, domain: str, entity_ids: Collection[str], start: float, end: float) -> set[bytes]:
    """Return the contexts in which these automations or scripts ran."""
    query = _events([RUN_STARTED[domain]], start, end, Events.context_id_bin)
    is_theirs = cast(ENTITY_ID_IN_EVENT, Text()).in_([json.dumps(each) for each in entity_ids])
    return set(session.scalars(query.where(is_theirs))) if entity_ids else set()


def rows(
    session: Session, keys: Collection[int], types: Collection[str], period: tuple[float, float], most: int | None
) -> list[Row]:
    """They are sorted here. Asked for an order, the database would go through the rows of the whole home."""
    own = (Events.time_fired_ts, Events.event_id, null(), EventTypes.event_type, SHARED_DATA_OR_LEGACY_EVENT_DATA)
    events = _events(types, *period, *own, Events.context_id_bin, Events.context_parent_id_bin)
    queries = [query for query, wanted in ((_states().where(_during(keys, *period)), keys), (events, types)) if wanted]
    found = (Row._make(row) for query in queries for row in session.connection().execute(query.limit(most)))
    return sorted(found, key=lambda row: row[:2])
