"""Named operations: what the Bridge needs, and no WebSocket command offers."""

import logging
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field, replace
from importlib import import_module
from typing import Any

import probatio
from homeassistant.auth.models import User
from homeassistant.core import Context, HomeAssistant
from homeassistant.helpers.importlib import async_import_module
from homeassistant.helpers.json import json_bytes
from homeassistant.util.json import json_loads

from .access import HomeOptions, Level
from .screen import Screen

_LOGGER = logging.getLogger(__name__)

# Each operation's module and attribute. They are imported one by one, so that an update of Home Assistant that
# breaks one module disables only its operations.
_OPERATIONS = {
    "app_log": "app_log:APP_LOG",
    "blueprints_expand": "review.blueprints:EXPAND",
    "call_check": "foresight:CHECK_CALL",
    "new_entity_ids": "foresight:ENTITY_IDS",
    "camera_still": "camera_still:CAMERA_STILL",
    "card_types": "dashboards.card_types:CARD_TYPES",
    "dashboard_plan": "dashboards.whole:PLAN",
    "dashboard_read": "dashboards.whole:READ",
    "dashboard_state": "dashboards.whole:STATE",
    "dashboard_swap": "dashboards.whole:SWAP",
    "dashboard_vouch": "stored:VOUCH",
    "dashboards_in_files": "dashboards.in_yaml:AFTER",
    "render_template": "template:RENDER_TEMPLATE",
    "snapshot": "snapshot:SNAPSHOT",
    "energy_check": "admin.energy:CHECK",
    "energy_issues": "admin.energy:ISSUES",
    "energy_read": "admin.energy:READ",
    "energy_swap": "admin.energy:SWAP",
    "entity_mentions": "mentions:MENTIONS",
    "files_check": "files.whole.operations:CHECK",
    "files_list": "files.whole.operations:LIST",
    "files_load": "files.whole.operations:LOAD",
    "files_overwrite": "files.whole.operations:OVERWRITE",
    "files_plan": "files.whole.operations:PLAN",
    "files_read": "files.whole.operations:READ",
    "files_state": "files.whole.operations:STATE",
    "files_write": "files.whole.operations:WRITE",
    "files_written": "files.whole.operations:WRITTEN",
    "file_effects": "overlay.effects:EFFECTS",
    "helper_check": "stored:CHECK_HELPER",
    "history": "recorded.history:HISTORY",
    "identities_find": "identity:FIND",
    "identities_keep": "identity:KEEP",
    "identities_read": "identity:READ",
    "identities_taken": "identity:TAKEN",
    "integration_facts": "admin.integrations:FACTS",
    "integration_reload": "admin.integrations:RELOAD",
    "integration_state": "admin.integrations:STATE",
    "integration_switch": "admin.integrations:SWITCH",
    "logbook": "recorded.logbook:LOGBOOK",
    "macro_references": "references:MACRO_REFERENCES",
    "model_tool": "admin.model_tools:RUN",
    "references": "references:REFERENCES",
    "registry_facts": "registry.facts:FACTS",
    "rehearse": "rehearsal:REHEARSE",
    "reload_items": "reload:RELOAD",
    "removal_read": "registry.removal:READ",
    "removal_state": "registry.removal:STATE",
    "removal_swap": "registry.removal:SWAP",
    "review_facts": "review:FACTS",
    "stored_read": "stored:READ",
    "stored_state": "stored:STATE",
    "stored_swap": "stored:SWAP",
    "stores_flush": "flush:FLUSH",
    "test_condition": "condition:TEST_CONDITION",
    "values_note": "identity.values:NOTE",
    "values_settle": "identity.values:SETTLE",
    "yaml_list": "files.operations:LIST",
    "yaml_plan": "files.operations:PLAN",
    "yaml_revive": "files.operations:REVIVE",
    "yaml_state": "files.operations:STATE",
    "yaml_write": "files.operations:WRITE",
}


# The argument by which an operation is asked about the home as a proposal's files would leave it.
_SEALED_FILE = {probatio.Required("sealed"): str, probatio.Required("side"): probatio.In(("before", "after"))}
OVERLAY = {probatio.Optional("overlay"): [_SEALED_FILE]}


@dataclass(frozen=True)
class Overlay:
    """Files that stand in for those on disk."""

    # Unmasked, by path in the configuration folder. None means deleted.
    files: Mapping[str, str | None] = field(default_factory=dict)
    # The blueprints that have been read through it, by domain.
    stores: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class HomeCall:
    """What a request runs with."""

    hass: HomeAssistant
    options: HomeOptions
    user: User
    screen: Screen
    overlay: Overlay = field(default_factory=Overlay)

    @property
    def without_overlay(self) -> HomeCall:
        return replace(self, overlay=Overlay())

    @property
    def context(self) -> Context:
        """A new context that names the system user."""
        return Context(user_id=self.user.id)


@dataclass(frozen=True)
class Operation:
    """One operation. Its handler gets checked arguments, returns JSON, and may raise `HomeRefusalError`."""

    level: Level
    schema: probatio.Schema
    handler: Callable[[HomeCall, dict[str, Any]], Awaitable[Any]]
    # False when the result must stay exact, as an image must. The handler then keeps secrets out of it by itself.
    screened: bool = True
    # The integrations that it cannot work without.
    needs: tuple[str, ...] = ()
    # True when it is given configuration, which may name something hidden, and neither reads nor acts on that.
    names_hidden: bool = False
    # True when it holds several requests. The handler then refuses each that names something hidden by itself.
    batch: bool = False

    async def run(self, call: HomeCall, args: dict[str, Any]) -> Any:
        """Run it if the ceiling and the hidden label permit, and return what may cross."""
        call.options.require(self.level)
        if not (self.batch or self.names_hidden):
            call.screen.refuse_hidden(args)
        args = self.schema(args)
        if sealed := args.get("overlay"):
            opening = await async_import_module(call.hass, f"{__package__}.overlay.opening")
            call = replace(call, overlay=await opening.opened(call.hass, sealed))
        result = await self.handler(call, args)
        if not self.screened:
            return result
        return await call.hass.async_add_executor_job(lambda: call.screen.clean(json_loads(json_bytes(result))))


def load_operations() -> tuple[dict[str, Operation], dict[str, str]]:
    """Return the operations that load, and the reason for each that does not. This blocks."""
    loaded, broken = {}, {}
    for name, place in _OPERATIONS.items():
        module, attribute = place.split(":")
        try:
            loaded[name] = getattr(import_module(f".{module}", __package__), attribute)
        except Exception as error:
            _LOGGER.exception("The operation %s is disabled", name)
            broken[name] = f"It does not load in this version of Home Assistant ({type(error).__name__})."
    return loaded, broken
