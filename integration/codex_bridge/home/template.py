"""Renders a template once, within a time limit."""

import asyncio
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from typing import Any, Final

import probatio
from homeassistant.exceptions import TemplateError
from homeassistant.helpers.template import Template
from homeassistant.helpers.template.render_info import RenderInfo, render_info_cv
from homeassistant.util.thread import ThreadWithException

from .access import HomeRefusalError, Level
from .hiding.templates import ANY, reads_of
from .masked_home import render_masked
from .operations import HomeCall, Operation

_SECONDS: Final = 3
_MAX_LISTED: Final = 20


def _refuse_hidden(call: HomeCall, read: RenderInfo) -> None:
    hidden = [each for each in call.screen.hidden if "." in each]
    # Home Assistant does not count a state as read when it is printed whole.
    written = reads_of(read.template.template)
    entities, domains = written.names | set(read.entities), written.browses | set(read.domains)
    if any(read.all_states or each in entities or {ANY, each.partition(".")[0]} & domains for each in hidden):
        message = "That template reads something which is hidden from Codex. Name the other entities one by one."
        raise HomeRefusalError("hidden_entity", message)


async def render(call: HomeCall, args: dict[str, Any], *, masked: bool = True) -> dict[str, Any]:
    """Home Assistant's own command times a trial in a thread, and then renders again on the event loop.

    This keeps the thread's result instead, so that a slow template does not hold up the home.
    """
    template = Template(args["template"], call.hass)
    read = RenderInfo(template)
    evaluate = partial(render_masked, template, call.screen.redactor) if masked else template.async_render
    warnings: dict[str, None] = {}
    outcome: Future[str] = Future()
    outcome.set_running_or_notify_cancel()

    def run() -> None:
        render_info_cv.set(read)
        try:
            outcome.set_result(
                evaluate(args["variables"], parse_result=False, log_fn=lambda _, text: warnings.setdefault(text))
            )
        except (TemplateError, TimeoutError) as error:
            outcome.set_exception(error)

    thread = ThreadWithException(target=run, daemon=True)
    thread.start()
    try:
        async with asyncio.timeout(_SECONDS):
            result = await asyncio.wrap_future(outcome)
    except TimeoutError as error:
        message = f"The template took more than {_SECONDS} seconds, and was stopped."
        raise HomeRefusalError("template_timeout", message) from error
    except TemplateError as error:
        # An error can quote a state.
        _refuse_hidden(call, read)
        raise HomeRefusalError("template_error", call.screen.redactor.redact(str(error))) from error
    finally:
        if not outcome.done():
            with suppress(ValueError):
                thread.raise_exc(TimeoutError)
    _refuse_hidden(call, read)
    return {"result": result, "warnings": list(warnings)[:_MAX_LISTED]}


RENDER_TEMPLATE = Operation(
    Level.READ,
    probatio.Schema(
        {
            probatio.Required("template"): probatio.All(str, probatio.Length(max=10_000)),
            probatio.Required("variables"): dict,
        }
    ),
    render,
)
