"""The next rows of some entities' history."""

from typing import Any, Final

import probatio
from homeassistant.components.recorder.db_schema import SHARED_ATTR_OR_LEGACY_ATTRIBUTES, StateAttributes, States
from homeassistant.components.recorder.models.state_attributes import decode_attributes_from_source
from homeassistant.helpers.recorder import get_instance, session_scope
from sqlalchemy import null, select
from sqlalchemy.orm import Session

from ..access import Level
from ..operations import HomeCall, Operation
from ..screen import Screen

# In one answer, shared by its entities. A row's attributes can take 16 kB.
ROWS: Final = 5000
ROWS_WITH_ATTRIBUTES: Final = 500

# A state, and its attributes as they are stored.
type Reading = tuple[str, str | None]


def _rows(session: Session, metadata_id: int, args: dict[str, Any], limit: int) -> tuple[list[Any], Any]:
    """Return a piece's rows, and the place after which the next piece begins."""
    time, attributes = States.last_updated_ts, SHARED_ATTR_OR_LEGACY_ATTRIBUTES if "attribute" in args else null()
    query = select(time, States.state_id, States.state, attributes).where(States.metadata_id == metadata_id)
    if "attribute" in args:
        query = query.outerjoin(StateAttributes, States.attributes_id == StateAttributes.attributes_id)
    run, start = session.connection().execute, args["start"] / 1000
    if after := args.get("after"):
        opening, later = [], (time >= after[0]) & ((time > after[0]) | (States.state_id > after[1]))
    else:
        before = query.where(time <= start).order_by(time.desc(), States.state_id.desc()).limit(1)
        opening, later = [(start, *row[1:]) for row in run(before)], time > start
    rows = run(query.where(later, time < args["end"] / 1000).order_by(time, States.state_id).limit(limit)).all()
    return [*opening, *rows], rows[-1][:2] if len(rows) == limit else None


def _values(screen: Screen, entity_id: str, attribute: str | None, readings: list[Reading]) -> list[Any]:
    """Screen each different reading once, in the shape of Home Assistant's own history, which the masker knows."""
    different = list(dict.fromkeys(readings))
    records = [
        {"s": state, "a": decode_attributes_from_source(stored, {})} if attribute else {"s": state}
        for state, stored in different
    ]
    [cleaned] = screen.clean({entity_id: records}).values()
    shown = {}
    for reading, record in zip(different, cleaned, strict=True):
        if attribute:
            shown[reading] = record["a"].get(attribute) if isinstance(record["a"], dict) else None
        else:
            shown[reading] = record["s"]
    return [shown[reading] for reading in readings]


def _pieces(call: HomeCall, args: dict[str, Any]) -> list[dict[str, Any]]:
    ids, attribute = args["entity_ids"], args.get("attribute")
    limit = (ROWS_WITH_ATTRIBUTES if attribute else ROWS) // len(ids)
    pieces = []
    with session_scope(hass=call.hass, read_only=True) as session:
        known = get_instance(call.hass).states_meta_manager.get_many(ids, session, False)
        for entity_id in ids:
            rows, after = ([], None) if (key := known[entity_id]) is None else _rows(session, key, args, limit)
            values = _values(call.screen, entity_id, attribute, [(row[2] or "", row[3]) for row in rows])
            pieces.append({"times": [row[0] * 1000 for row in rows], "values": values, "after": after})
    return pieces


async def _read(call: HomeCall, args: dict[str, Any]) -> list[dict[str, Any]]:
    return await get_instance(call.hass).async_add_executor_job(_pieces, call, args)


_NUMBER = probatio.Any(int, float)
_SCHEMA = probatio.Schema(
    {
        probatio.Required("entity_ids"): probatio.All([str], probatio.Length(min=1, max=100)),
        probatio.Required("start"): _NUMBER,
        probatio.Required("end"): _NUMBER,
        probatio.Optional("attribute"): probatio.All(str, probatio.Length(min=1)),
        probatio.Optional("after"): probatio.All([_NUMBER], probatio.Length(min=2, max=2)),
    }
)
HISTORY = Operation(Level.READ, _SCHEMA, _read, screened=False, needs=("recorder",))
