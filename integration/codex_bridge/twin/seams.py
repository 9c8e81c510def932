"""Every place at which the twin changes Home Assistant's code, for the life of the process."""

from typing import Any

from homeassistant import core_config
from homeassistant.core import HomeAssistant, async_get_hass
from homeassistant.exceptions import TemplateError
from homeassistant.helpers import condition, device_registry, event, script, storage, template, translation, trigger
from homeassistant.helpers.template.context import template_cv

from . import unmodelled
from .actions import ASKED
from .clock import CLOCK, virtual
from .items import LOADING
from .library import Library, part
from .twin import twin_of


def _replace(owner: Any, name: str, replacement: Any) -> Any:
    """Fails if a later Home Assistant has no such name, so that no seam is silently lost."""
    original = getattr(owner, name)
    setattr(owner, name, replacement)
    return original


async def _nothing(*_: Any, **__: Any) -> None:
    """The twin has no disk."""


def _without_disk(library: Library) -> None:
    _replace(storage.Store, "async_load", _nothing)
    _replace(storage.Store, "async_save", _nothing)
    _replace(storage.Store, "async_delay_save", lambda *_, **__: None)
    _replace(part("blueprint.models").DomainBlueprints, "async_populate", _nothing)
    _replace(translation, "load_json", library.translations)
    shared = translation._TranslationsCacheData({}, {})
    _replace(translation, "_TranslationsCacheData", lambda *_: shared)
    # It would remove each device, since the twin lacks their integrations.
    _replace(device_registry, "async_cleanup", lambda *_: None)


def _on_the_clock() -> None:
    # Home Assistant spreads its time triggers over half a second.
    _replace(event, "RANDOM_MICROSECOND_MIN", 0)
    _replace(event, "RANDOM_MICROSECOND_MAX", 0)

    def call(environment: Any, context: Any, function: Any, /, *args: Any, **named: Any) -> Any:
        return original(environment, context, virtual(function), *args, **named)

    original = _replace(template.TemplateEnvironment, "call", call)


def _observed() -> None:
    def step(run: Any, log_exceptions: bool) -> Any:
        twin = twin_of(run._hass)
        CLOCK.tick()
        ASKED.set(None)
        twin.step()
        return original(run, log_exceptions)

    def enter(run: Any, inner: Any, **options: Any) -> Any:
        # An empty loop has no steps of its own.
        if not inner.sequence:
            twin_of(run._hass).step()
        return real_entry(run, inner, **options)

    original = _replace(script._ScriptRun, "_async_step", step)
    real_entry = _replace(script._ScriptRun, "_async_run_script", enter)
    for kind in ("automation", "script"):
        _replace(part(f"{kind}.trace"), "async_store_trace", lambda hass, trace, _: twin_of(hass).runs.begin(trace))


def _with_gaps() -> None:
    async def validate_trigger(hass: HomeAssistant, config: Any) -> Any:
        twin = twin_of(hass)
        gap = unmodelled.trigger_gap(config)
        if (told := gap or (twin.is_past and unmodelled.past_gap(config))) and config.get("enabled") is not False:
            twin.journal.leave_out(LOADING.get(), "trigger", *told)
        return unmodelled.silent_trigger(config) if gap else await real_trigger(hass, config)

    async def validate_condition(hass: HomeAssistant, config: Any) -> Any:
        if gap := unmodelled.condition_gap(config):
            twin_of(hass).journal.leave_out(LOADING.get(), "condition", *gap)
        return await real_condition(hass, unmodelled.true_condition(config) if gap else config)

    async def validate_action(hass: HomeAssistant, config: Any) -> Any:
        return config if unmodelled.device_gap(config) else await real_validation(hass, config)

    async def act(hass: HomeAssistant, config: Any, *rest: Any) -> None:
        if gap := unmodelled.device_gap(config):
            twin = twin_of(hass)
            twin.journal.leave_out(twin.item_at_work(), "action", *gap)
        else:
            await real_action(hass, config, *rest)

    real_trigger = _replace(trigger, "_async_validate_trigger", validate_trigger)
    real_condition = _replace(condition, "async_validate_condition_config", validate_condition)
    real_validation = _replace(part("device_automation.action"), "async_validate_action_config", validate_action)
    real_action = _replace(part("device_automation.action"), "async_call_action_from_config", act)


def _without_position() -> None:
    """The sun needs the home's coordinates. A template could work them out from `distance` or `closest`."""

    def guarded(name: str) -> property:
        def read(config: Any) -> Any:
            if rendering := template_cv.get():
                twin_of(async_get_hass()).lacks_position(rendering[0])
                raise TemplateError("The home's coordinates are kept from a rehearsal.")
            return vars(config)[name]

        return property(read, lambda config, value: vars(config).update({name: value}))

    for name in ("latitude", "longitude"):
        setattr(core_config.Config, name, guarded(name))


def install(library: Library) -> None:
    _without_disk(library)
    _on_the_clock()
    _observed()
    _with_gaps()
    _without_position()
