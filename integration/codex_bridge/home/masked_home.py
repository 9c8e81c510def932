"""The home as a template sees it. Its secrets are masked before they are read, so no filter can disguise one."""

from collections.abc import Iterator, Mapping
from contextvars import ContextVar
from functools import cached_property
from typing import Any, cast

from homeassistant.core import Context, HomeAssistant, State
from homeassistant.exceptions import TemplateError
from homeassistant.helpers.json import json_bytes
from homeassistant.helpers.singleton import singleton
from homeassistant.helpers.template import Template
from homeassistant.util.json import json_loads
from homeassistant.util.read_only_dict import ReadOnlyDict

from ..const import DOMAIN
from .masking import masked
from .redaction import REDACTED, Redactor

_REDACTOR: ContextVar[Redactor] = ContextVar("redactor")


class _View:
    """Passes on whatever it does not replace."""

    def __init__(self, real: Any) -> None:
        self._real = real

    def __getattr__(self, name: str) -> Any:
        return getattr(self._real, name)


def _as_json(value: Any) -> Any:
    try:
        return json_loads(json_bytes(value))
    except TypeError:
        return str(value)


class _State(_View):
    """Masks only what is read, so that a loop over a large home stays quick."""

    def __init__(self, real: State) -> None:
        super().__init__(real)
        self._redactor = _REDACTOR.get()

    def _masked(self, **fields: Any) -> Any:
        return masked({"entity_id": self._real.entity_id, **fields}, self._redactor)

    @cached_property
    def state(self) -> Any:
        return self._masked(state=self._real.state)["state"]

    @cached_property
    def attributes(self) -> Mapping[str, Any]:
        real = {str(name): value for name, value in self._real.attributes.items()}
        plain = {name: _as_json(value) for name, value in real.items()}
        shown = self._masked(attributes=plain)["attributes"]
        # What holds no secret keeps its type, such as a date.
        return ReadOnlyDict(
            {name: real[name] if item == plain.get(name, ...) else item for name, item in shown.items()}
        )

    @property
    def name(self) -> str:
        return self._redactor.redact(self._real.name)

    @property
    def context(self) -> Context:
        # The real one leads to the event that set the state.
        real = self._real.context
        return Context(real.user_id, real.parent_id, real.id)

    def __repr__(self) -> str:
        return f"<state {self._real.entity_id}={self.state}; {self.attributes}>"


class _States(_View):
    def get(self, entity_id: str) -> _State | None:
        state = self._real.get(entity_id)
        return _State(state) if state else None

    def async_all(self, domain: str | None = None) -> Iterator[_State]:
        return map(_State, self._real.async_all(domain))

    @property
    def _states(self) -> dict[str, _State]:
        """What `states` loops over."""
        return {state.entity_id: _State(state) for state in self._real.async_all()}


class _Config(_View):
    def __getattr__(self, name: str) -> Any:
        if name in ("latitude", "longitude", "distance"):
            raise TemplateError("Coordinates are kept from Codex. Use distance() with entity ids.")
        return super().__getattr__(name)


class _Home(_View):
    def __init__(self, real: HomeAssistant) -> None:
        super().__init__(real)
        self.states, self.config = _States(real.states), _Config(real.config)

    def distance(self, *places: Any) -> Any:
        """Measure between entities. The distances to three chosen points would give a position away."""
        ids = [getattr(place, "entity_id", place) for place in places]
        if not all(isinstance(each, str) and each != REDACTED and self._real.states.get(each) for each in ids):
            raise TemplateError("Coordinates are kept from Codex. Use distance() with entity ids.")
        return Template("{{ distance(*ids) }}", self._real).async_render({"ids": ids})


# Home Assistant's caches would keep every one that was ever made.
@singleton(f"{DOMAIN}_masked_home")
def _home_of(hass: HomeAssistant) -> _Home:
    return _Home(hass)


def render_masked(template: Template, redactor: Redactor, variables: dict[str, Any], **options: Any) -> Any:
    """Render a template against masked states. Call it in a thread of its own."""
    # The first template to be checked gives Home Assistant its shared environment, which must see the real home.
    template.ensure_valid()
    _REDACTOR.set(redactor)
    home = _home_of(template.hass)
    view = Template(template.template, cast(HomeAssistant, home))
    return view.async_render({"distance": lambda *places: home.distance(*places), **variables}, **options)
