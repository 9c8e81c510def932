"""The forms that add or change a conversation agent or an AI Task."""

from contextlib import suppress
from typing import Any, Final

import aiohttp
import probatio
from homeassistant.config_entries import SOURCE_RECONFIGURE, ConfigEntry, ConfigSubentryFlow, SubentryFlowResult
from homeassistant.const import CONF_MODEL, CONF_NAME, CONF_PROMPT, CONF_TIMEOUT, Platform
from homeassistant.helpers import selector

from ..client import BridgeClient
from ..errors import BridgeError

AGENT: Final = "conversation"
TASK: Final = "ai_task_data"
PLATFORMS: Final = {AGENT: Platform.CONVERSATION, TASK: Platform.AI_TASK}
CONF_CONTROL: Final = "control"
CONF_GUARDIAN: Final = "guardian"

_MODELS_TIMEOUT = aiohttp.ClientTimeout(total=10)
_SECONDS = selector.NumberSelector(
    selector.NumberSelectorConfig(min=5, max=600, mode=selector.NumberSelectorMode.BOX, unit_of_measurement="s")
)


def listed(entry: ConfigEntry) -> list[dict[str, Any]]:
    """Describe each one for the Bridge, which shows and audits them."""
    return [
        {
            "id": subentry.subentry_id,
            "name": subentry.title,
            "kind": "agent" if subentry.subentry_type == AGENT else "task",
            "control": bool(subentry.data.get(CONF_CONTROL)),
        }
        for subentry in entry.subentries.values()
    ]


class _SubentryFlow(ConfigSubentryFlow):
    """One form, for adding and for changing."""

    _fields: dict[Any, Any]

    async def async_step_user(self, user_input: dict[str, Any] | None = None) -> SubentryFlowResult:
        """Add one."""
        if user_input is None:
            return self.async_show_form(step_id="user", data_schema=await self._schema())
        return self.async_create_entry(title=user_input.pop(CONF_NAME).strip() or "Codex", data=user_input)

    async def async_step_reconfigure(self, user_input: dict[str, Any] | None = None) -> SubentryFlowResult:
        """Change one. Its entity reads the settings for each request, so nothing is reloaded."""
        subentry = self._get_reconfigure_subentry()
        if user_input is None:
            schema = self.add_suggested_values_to_schema(await self._schema(), subentry.data)
            return self.async_show_form(step_id="reconfigure", data_schema=schema)
        return self.async_update_and_abort(self._get_entry(), subentry, data=user_input)

    async def _schema(self) -> probatio.Schema:
        name = {} if self.source == SOURCE_RECONFIGURE else {probatio.Required(CONF_NAME, default="Codex"): str}
        models = selector.SelectSelectorConfig(options=await self._models(), mode=selector.SelectSelectorMode.DROPDOWN)
        model = {probatio.Optional(CONF_MODEL): selector.SelectSelector(models)}
        return probatio.Schema({**name, **model, **self._fields})

    async def _models(self) -> list[str]:
        """Keep the present choice on offer, also while the Bridge is down."""
        chosen = self._get_reconfigure_subentry().data.get(CONF_MODEL) if self.source == SOURCE_RECONFIGURE else None
        offered = []
        client = BridgeClient(self.hass, self._get_entry().data)
        with suppress(BridgeError):
            async with client.request("GET", ["v1", "models"], limits=_MODELS_TIMEOUT) as response:
                offered = [model["id"] for model in (await response.json()).get("items", ())]
        return offered if chosen is None or chosen in offered else [*offered, chosen]


class _AgentFlow(_SubentryFlow):
    _fields = {  # noqa: RUF012
        probatio.Required(CONF_CONTROL, default=True): bool,
        probatio.Optional(CONF_PROMPT): selector.TemplateSelector(),
        probatio.Required(CONF_GUARDIAN, default=False): bool,
        probatio.Required(CONF_TIMEOUT, default=30): _SECONDS,
    }


class _TaskFlow(_SubentryFlow):
    _fields = {probatio.Required(CONF_TIMEOUT, default=300): _SECONDS}  # noqa: RUF012


SUBENTRY_FLOWS: Final[dict[str, type[ConfigSubentryFlow]]] = {AGENT: _AgentFlow, TASK: _TaskFlow}
