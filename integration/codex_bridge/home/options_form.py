"""The form that sets how far Codex may reach into the home."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import probatio
from homeassistant.config_entries import ConfigFlowResult, OptionsFlowWithReload
from homeassistant.core import HomeAssistant
from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers.hassio import is_hassio
from homeassistant.helpers.selector import (
    BooleanSelector,
    LabelSelector,
    SelectOptionDict,
    SelectSelector,
    SelectSelectorConfig,
    SelectSelectorMode,
)

from .access import CONF_ACCESS, CONF_APP_LOGS, CONF_DIAL_OUT, CONF_HIDDEN_LABEL, Level


def _installed_apps(hass: HomeAssistant) -> dict[str, str]:
    if is_hassio(hass):
        from homeassistant.components.hassio.coordinator import get_addons_list

        with suppress(HomeAssistantError):
            return {app["slug"]: app["name"] for app in get_addons_list(hass)}
    return {}


def home_schema(hass: HomeAssistant, stored: Mapping[str, Any]) -> probatio.Schema:
    """Return the fields. App logs are offered only where there are Apps."""
    levels = [level.name.lower() for level in Level]
    fields: dict[Any, Any] = {
        probatio.Required(CONF_ACCESS): SelectSelector(
            SelectSelectorConfig(options=levels, mode=SelectSelectorMode.LIST, translation_key=CONF_ACCESS)
        ),
        probatio.Optional(CONF_HIDDEN_LABEL): LabelSelector(),
        probatio.Optional(CONF_DIAL_OUT): BooleanSelector(),
    }
    if apps := {slug: slug for slug in stored.get(CONF_APP_LOGS, ())} | _installed_apps(hass):
        choices = [SelectOptionDict(value=slug, label=name) for slug, name in apps.items()]
        fields[probatio.Optional(CONF_APP_LOGS)] = SelectSelector(
            SelectSelectorConfig(options=choices, multiple=True, mode=SelectSelectorMode.LIST, sort=True)
        )
    return probatio.Schema(fields)


class HomeOptionsFlow(OptionsFlowWithReload):
    """Changes the limits. The reload that follows drops every request under the old ones."""

    async def async_step_init(self, user_input: dict[str, Any] | None = None) -> ConfigFlowResult:
        """Show the form, or save it."""
        if user_input is not None:
            return self.async_create_entry(data=user_input)
        stored = self.config_entry.options
        schema = self.add_suggested_values_to_schema(home_schema(self.hass, stored), stored)
        return self.async_show_form(step_id="init", data_schema=schema)
