"""Connects Home Assistant to a Bridge. No form shows a stored address or token."""

from collections.abc import Mapping
from typing import Any

import probatio
from homeassistant.config_entries import ConfigEntry, ConfigFlow, ConfigFlowResult

from .client import BridgeClient
from .connection_form import REAUTH_SCHEMA, RECONFIGURE_SCHEMA, USER_SCHEMA, InvalidFieldError, read_settings
from .const import DOMAIN
from .errors import BridgeError


class BridgeConfigFlow(ConfigFlow, domain=DOMAIN):
    """Adds the one Bridge, or changes how it is reached."""

    async def async_step_user(self, user_input: dict[str, Any] | None = None) -> ConfigFlowResult:
        """Ask for the address and the token."""
        if self._async_current_entries(include_ignore=False):
            return self.async_abort(reason="already_configured")
        return await self._async_connect("user", USER_SCHEMA, user_input, None)

    async def async_step_reauth(self, entry_data: Mapping[str, Any]) -> ConfigFlowResult:
        """Start when the Bridge refuses the token."""
        return await self.async_step_reauth_confirm()

    async def async_step_reauth_confirm(self, user_input: dict[str, Any] | None = None) -> ConfigFlowResult:
        """Ask for the current token."""
        return await self._async_connect("reauth_confirm", REAUTH_SCHEMA, user_input, self._get_reauth_entry())

    async def async_step_reconfigure(self, user_input: dict[str, Any] | None = None) -> ConfigFlowResult:
        """Follow a Bridge that has moved, or switch to another."""
        return await self._async_connect("reconfigure", RECONFIGURE_SCHEMA, user_input, self._get_reconfigure_entry())

    async def _async_connect(
        self, step_id: str, schema: probatio.Schema, typed: dict[str, Any] | None, entry: ConfigEntry | None
    ) -> ConfigFlowResult:
        errors = {}
        if typed is not None:
            try:
                settings = read_settings(typed, entry.data if entry else {})
                bridge = await BridgeClient(self.hass, settings).handshake()
            except InvalidFieldError as error:
                errors[error.field] = f"invalid_{error.field}"
            except BridgeError as error:
                errors["base"] = error.code
            else:
                if entry:
                    return self.async_update_reload_and_abort(entry, unique_id=bridge.instance_id, data=settings)
                await self.async_set_unique_id(bridge.instance_id, raise_on_progress=False)
                return self.async_create_entry(title="Codex Bridge", data=settings)
        return self.async_show_form(
            step_id=step_id, data_schema=self.add_suggested_values_to_schema(schema, typed), errors=errors
        )
