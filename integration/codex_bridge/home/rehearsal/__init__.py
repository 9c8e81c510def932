"""Runs items in the twin."""

from typing import Any

from ..access import HomeRefusalError, Level
from ..operations import HomeCall, Operation
from .request import REQUEST


async def _rehearse(_call: HomeCall, _args: dict[str, Any]) -> Any:
    raise HomeRefusalError("not_rehearsed", "This version of the integration has no twin.")


REHEARSE = Operation(Level.READ, REQUEST, _rehearse, screened=False, names_hidden=True)
