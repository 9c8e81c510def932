"""The end of the log of an App that the administrator has ticked."""

from typing import Any, Final

import probatio
from aiohasupervisor import SupervisorError
from aiohasupervisor.models import LogFormat, LogsOptions
from homeassistant.components.hassio.handler import get_supervisor_client

from .access import HomeRefusalError, Level
from .hiding.answers import screen_lines
from .operations import HomeCall, Operation

_LINES: Final = 2000


async def _read(call: HomeCall, args: dict[str, Any]) -> dict[str, str]:
    if args["slug"] not in call.options.app_logs:
        raise HomeRefusalError(
            "app_log_not_allowed",
            f"Codex may read only the logs of: {', '.join(call.options.app_logs) or 'no App'}. "
            "An administrator can tick more under Settings > Devices & services > Codex Bridge > Configure.",
        )
    options = LogsOptions(lines=_LINES, format=LogFormat.PLAIN, no_colors=True)
    try:
        stream = await get_supervisor_client(call.hass).addons.addon_logs(args["slug"], options)
        # One text, so that a secret of several lines is recognised.
        text = "\n".join([line async for line in stream])
    except SupervisorError as error:
        message = "The Supervisor did not give that App's log. Check that the App is still installed."
        raise HomeRefusalError("app_log_unavailable", message) from error
    return {"text": await call.hass.async_add_executor_job(screen_lines, call.screen.hiding, text)}


APP_LOG = Operation(Level.READ, probatio.Schema({probatio.Required("slug"): str}), _read, needs=("hassio",))
