"""The oldest or the newest stretch of a period's logbook."""

import math
from typing import Any, Final

import probatio
from homeassistant.components.logbook.helpers import async_filter_entities
from homeassistant.components.logbook.queries.common import apply_states_filters
from homeassistant.components.recorder.db_schema import Events, States
from homeassistant.core import HomeAssistant, valid_entity_id
from homeassistant.helpers.recorder import get_instance, session_scope
from homeassistant.util import dt as dt_util
from sqlalchemy import Select, select

from ..access import Level
from ..commands import run_command
from ..operations import HomeCall, Operation

# Of events, and of changes of state.
ROWS: Final = 2000
# The database passes over measurements without loading them, but that takes time too.
_ROWS_PASSED_OVER: Final = 200_000


def _reach(hass: HomeAssistant, entity_ids: list[str], start: float, end: float, backwards: bool) -> float:
    """Return how far from one end of a period a bounded number of rows reaches. This blocks."""
    with session_scope(hass=hass, read_only=True) as session:

        def narrow(query: Select[Any], time: Any, rows: int) -> None:
            nonlocal start, end
            query = query.where(time > start, time < end).order_by(time.desc() if backwards else time)
            if (edge := session.scalar(query.offset(rows).limit(1))) is not None:
                # A whole second, since the very moment may be that of something hidden.
                start, end = (max(start, math.floor(edge)), end) if backwards else (start, min(end, math.ceil(edge)))

        time = States.last_updated_ts
        narrow(select(Events.time_fired_ts), Events.time_fired_ts, ROWS)
        if entity_ids:
            for key in filter(
                None, get_instance(hass).states_meta_manager.get_many(entity_ids, session, False).values()
            ):
                narrow(select(time).where(States.metadata_id == key), time, ROWS // len(entity_ids))
        else:
            narrow(select(time), time, _ROWS_PASSED_OVER)
            narrow(apply_states_filters(select(time), start, end), time, ROWS)
    return start if backwards else end


async def _read(call: HomeCall, args: dict[str, Any]) -> dict[str, Any]:
    # The logbook has no entries for measurements, however many rows they have.
    entity_ids = async_filter_entities(call.hass, list(filter(valid_entity_id, args.get("entity_ids", []))))
    if "entity_ids" in args and not entity_ids:
        return {"entries": [], "rest": None}
    backwards = args["newest_first"]
    first, last = args["start"] / 1000, args["end"] / 1000

    async def reach(start: float, end: float, backwards: bool) -> float:
        recorder = get_instance(call.hass)
        return await recorder.async_add_executor_job(_reach, call.hass, entity_ids, start, end, backwards)

    edge = await reach(first, last, backwards)
    start, end = (edge, last) if backwards else (first, edge)
    # For the whole home, Home Assistant seeks an entry's cause only among the rows that it reads with it.
    lead = start if entity_ids else await reach(max(0, start - 86_400), start, True)
    # It leaves out a row at either very end.
    times = {"start_time": lead - 0.001, "end_time": end + 0.001}
    command = {name: dt_util.utc_from_timestamp(time).isoformat() for name, time in times.items()}
    found = await run_command(
        call, {"type": "logbook/get_events"} | command | ({"entity_ids": entity_ids} if entity_ids else {})
    )
    entries = [entry for entry in found if start <= entry["when"] < end]
    rest = {"start": args["start"], "end": edge * 1000} if backwards else {"start": edge * 1000, "end": args["end"]}
    return {"entries": entries[::-1] if backwards else entries, "rest": rest if first < edge < last else None}


_NUMBER = probatio.Any(int, float)
_SCHEMA = probatio.Schema(
    {
        probatio.Optional("entity_ids"): probatio.All([str], probatio.Length(min=1, max=100)),
        probatio.Required("start"): _NUMBER,
        probatio.Required("end"): _NUMBER,
        probatio.Required("newest_first"): bool,
    }
)
# The command screens its own answer.
LOGBOOK = Operation(Level.READ, _SCHEMA, _read, screened=False, needs=("logbook",))
