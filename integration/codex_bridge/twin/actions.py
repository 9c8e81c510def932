"""Every action is recorded. Home Assistant's own code runs those of its helpers, and the rest only have effects."""

from contextvars import ContextVar
from functools import partial
from typing import Any, NamedTuple

import probatio
from homeassistant.const import ENTITY_MATCH_ALL, TargetKey
from homeassistant.core import (
    Context,
    HassJobType,
    HomeAssistant,
    Service,
    ServiceCall,
    ServiceRegistry,
    ServiceResponse,
    State,
    SupportsResponse,
)
from homeassistant.exceptions import ServiceNotSupported, ServiceValidationError
from homeassistant.helpers import target as targets
from homeassistant.helpers.entity_component import DATA_INSTANCES

from .effects import effect_of
from .journal import Journal
from .library import ENTITY_DOMAINS, HELPERS
from .messages import Action, Call, Values
from .pipe import ask, encode, plain
from .runs import Runs

_MOST_QUESTIONS = 1000
_DATA_BYTES = 16_000
_TARGET_KEYS = frozenset({*TargetKey, "exclude"})
_RELAYS = ("homeassistant.turn_on", "homeassistant.turn_off", "homeassistant.toggle")
_ENGINES = HELPERS | {"automation", "group", "scene", "schedule", "script"}
# Their actions act on entities of the same domain only.
_OWN_ENTITIES = ENTITY_DOMAINS | _ENGINES | {"calendar", "camera", "date", "datetime", "time", "todo"}


class _Asked(NamedTuple):
    action: str
    data: Values
    via: str | None


# The call that this code is part of, until a script's next step.
ASKED: ContextVar[_Asked | None] = ContextVar("asked", default=None)


class Schemas:
    """The real schemas are objects in the house, so the twin asks there."""

    def __init__(self) -> None:
        self._answers: dict[bytes, str | None] = {}

    def refusal(self, action: str, data: Values) -> str | None:
        """Raises LookupError if the house cannot be asked."""
        if (copy := plain(data, _DATA_BYTES)) is None:
            raise LookupError
        key = encode([action, copy])
        if key not in self._answers and len(self._answers) < _MOST_QUESTIONS:
            self._answers[key] = ask({"type": "fits", "action": action, "data": copy})["error"]
        return self._answers[key]


def _record_only(_: ServiceCall) -> None:
    """The handler of each action that only the house has."""


class Actions(ServiceRegistry):
    def __init__(
        self, hass: HomeAssistant, offered: dict[str, Action], schemas: Schemas, journal: Journal, runs: Runs
    ) -> None:
        super().__init__(hass)
        self._offered, self._schemas, self._journal, self._runs = offered, schemas, journal, runs
        # Calls in this context stand for a change of state, and are nobody's work.
        self.unseen = Context()
        self.contexts_of_steps: set[str] = set()
        for action, described in offered.items():
            domain, _, name = action.partition(".")
            schema: Any = partial(self._check, action)
            response = SupportsResponse(described["response"])
            service = Service(_record_only, schema, domain, name, None, response, HassJobType.Callback)
            self._services.setdefault(domain, {})[name] = service

    def _item(self) -> str | None:
        return run.item if (run := self._runs.current()) else None

    def _check(self, action: str, data: Values) -> Values:
        try:
            if refusal := self._schemas.refusal(action, data):
                raise probatio.Invalid(refusal)
        except LookupError:
            self._journal.leave_out(self._item(), "action", action, "There was too much data to check it all.")
        return data

    async def async_call(
        self,
        domain: str,
        service: str,
        service_data: Values | None = None,
        blocking: bool = False,
        context: Context | None = None,
        target: Values | None = None,
        return_response: bool = False,
    ) -> ServiceResponse:
        outer = ASKED.get()
        data = {**(service_data or {}), **(target or {})}
        token = ASKED.set(_Asked(f"{domain}.{service}".lower(), data, outer.action if outer else None))
        try:
            return await super().async_call(domain, service, service_data, blocking, context, target, return_response)
        finally:
            ASKED.reset(token)

    async def _execute_service(self, handler: Service, service_call: ServiceCall) -> ServiceResponse:
        call, asked = service_call, ASKED.get()
        if asked is None or call.context is self.unseen:
            return await super()._execute_service(handler, call)
        is_script = call.domain == "script" and call.service not in ("turn_on", "turn_off", "toggle", "reload")
        named, reached = ([], []) if is_script else self._targets(call.domain, asked.data)
        data = {
            name: value
            for name, value in asked.data.items()
            if is_script or name not in _TARGET_KEYS or (name != "entity_id" and not reached)
        }
        self._record(asked, call.context, [asked.action] if is_script else reached, data)
        is_real = handler.job.target is not _record_only and call.service != "reload"
        if asked.action in _RELAYS:
            return await super()._execute_service(handler, call)

        component = self._hass.data.get(DATA_INSTANCES, {}).get(call.domain)
        real = [each for each in reached if component and component.get_entity(each)]
        self._affect(call, [each for each in reached if each not in real], named, data, set())
        if is_real and (real or (call.domain in _ENGINES and not reached)):
            return await super()._execute_service(handler, call)
        if is_script:
            self._journal.leave_out(self._item(), "action", asked.action, "The script was not part of the rehearsal.")
        if not call.return_response:
            return None
        self._runs.blind(call.context)
        self._journal.leave_out(self._item(), "response", asked.action, "Only the real action can give its response.")
        return {}

    def _record(self, asked: _Asked, context: Context, entity_ids: list[str], data: Values) -> None:
        run = self._runs.current(context)
        # A scenario's own step is no call of the home's.
        if run is None and asked.via is None and context.id in self.contexts_of_steps:
            return
        shown = plain(data, _DATA_BYTES)
        if shown is None:
            shown = {name: plain(value, _DATA_BYTES // len(data)) for name, value in data.items()}
        self._journal.call(
            Call(
                after_seconds=self._journal.elapsed(),
                action=asked.action,
                entity_ids=entity_ids,
                data=plain(shown, 2 * _DATA_BYTES) or {},
                by=run.item if run else None,
                run=run.number if run else None,
                via=asked.via,
            )
        )

    def _targets(self, domain: str, data: Values) -> tuple[list[str], list[str]]:
        """Return the entities that the call names, and all that it reaches."""
        given = data.get("entity_id")
        listed = given.split(",") if isinstance(given, str) else given if isinstance(given, list | tuple) else []
        named = [each.strip().lower() for each in listed if isinstance(each, str)]
        if named == [ENTITY_MATCH_ALL]:
            named, everything = [], self._hass.states.async_entity_ids(domain)
        else:
            named, everything = [each for each in named if "." in each], []
        try:
            selection = targets.TargetSelection(data | {"entity_id": named or everything})
        # To an integration, a field called `device_id` or `exclude` can mean anything.
        except TypeError, AttributeError:
            selection = targets.TargetSelection({"entity_id": named})
        found = targets.async_extract_referenced_entity_ids(self._hass, selection)
        reached = found.referenced | found.indirectly_referenced
        if domain in _OWN_ENTITIES:
            reached = {each for each in reached if each in named or each.startswith(f"{domain}.")}
        in_order = dict.fromkeys(each for each in named if each in reached)
        return named, [*in_order, *sorted(reached - in_order.keys())]

    def _affect(self, call: ServiceCall, entity_ids: list[str], named: list[str], data: Values, seen: set[str]) -> None:
        action, states = f"{call.domain}.{call.service}", self._hass.states
        present = [state for each in entity_ids if (state := states.get(each)) and state.state != "unavailable"]
        for state in [each for each in present if self._can(call, each, each.entity_id in named, data)]:
            if state.entity_id in seen or (state.domain != call.domain and call.domain in _OWN_ENTITIES):
                continue
            seen.add(state.entity_id)
            is_device = state.domain == call.domain and call.domain not in ("automation", "scene", "script")
            effect = effect_of(call.service, state, data) if is_device else None
            if effect is None:
                why = f"What this does to {state.entity_id} is not known."
                self._journal.leave_out(self._item(), "effect", action, why)
                continue
            if isinstance(members := state.attributes.get("entity_id"), list):
                self._affect(call, [each for each in members if isinstance(each, str)], [], data, seen)
            states.async_set(state.entity_id, effect[0], state.attributes | effect[1], context=call.context)

    def _can(self, call: ServiceCall, state: State, is_named: bool, data: Values) -> bool:
        """Refuse what Home Assistant's entity code would."""
        if state.domain != call.domain:
            return True
        action, attributes = self._offered.get(f"{call.domain}.{call.service}"), state.attributes
        wanted, has = action and action.get("features"), attributes.get("supported_features")
        if wanted and isinstance(has, int) and not any(has & each == each for each in wanted):
            if is_named:
                raise ServiceNotSupported(call.domain, call.service, state.entity_id)
            return False
        for field in ("option", "hvac_mode", "preset_mode", "fan_mode", "swing_mode"):
            if field in data and isinstance(known := attributes.get(f"{field}s"), list) and data[field] not in known:
                raise ServiceValidationError(f"{data[field]} is not among the {field}s of {state.entity_id}: {known}")
        return True
