"""Connects Home Assistant to a Bridge. No form shows a stored address or token."""

from collections.abc import Mapping
from typing import Any

import probatio
from homeassistant.config_entries import SOURCE_HASSIO, ConfigEntry, ConfigFlow, ConfigFlowResult, ConfigSubentryFlow
from homeassistant.core import callback
from homeassistant.helpers.service_info.hassio import HassioServiceInfo

from .assist.subentries import SUBENTRY_FLOWS
from .client import BridgeClient
from .connection_form import REAUTH_SCHEMA, RECONFIGURE_SCHEMA, USER_SCHEMA, InvalidFieldError, read_settings
from .const import CONF_SLUG, DOMAIN
from .discovery import Offer, async_waiting_offers, is_host_access, read_offer
from .errors import BridgeError
from .home.options_form import HomeOptionsFlow, home_schema
from .host_offers import async_pass_on


class BridgeConfigFlow(ConfigFlow, domain=DOMAIN):
    """Adds the one Bridge, or changes how it is reached."""

    _offer: Offer
    _settings: Mapping[str, Any]

    @staticmethod
    @callback
    def async_get_options_flow(config_entry: ConfigEntry) -> HomeOptionsFlow:
        """Let the administrator change what Codex may do in the home."""
        return HomeOptionsFlow()

    @classmethod
    @callback
    def async_get_supported_subentry_types(cls, config_entry: ConfigEntry) -> dict[str, type[ConfigSubentryFlow]]:
        """Let the administrator add conversation agents and AI Tasks."""
        return SUBENTRY_FLOWS

    async def async_step_user(self, user_input: dict[str, Any] | None = None) -> ConfigFlowResult:
        """Offer the App if it is there, or else ask for the address and the token."""
        if self._async_current_entries(include_ignore=False):
            return self.async_abort(reason="already_configured")
        if user_input is None and len(offers := await async_waiting_offers(self.hass)) == 1:
            self._offer = offers[0]
            await self.async_set_unique_id(self._offer.uuid, raise_on_progress=False)
            return await self.async_step_hassio_confirm()
        return await self._async_connect("user", USER_SCHEMA, user_input, None)

    async def async_step_hassio(self, discovery_info: HassioServiceInfo) -> ConfigFlowResult:
        """Follow the paired App without asking. Any other App needs a confirmation, and replaces nothing."""
        if is_host_access(discovery_info.slug):
            for entry in self.hass.config_entries.async_loaded_entries(DOMAIN):
                await async_pass_on(entry.runtime_data.client, discovery_info.slug, discovery_info.config)
        offer = read_offer(discovery_info.slug, discovery_info.uuid, discovery_info.config)
        if offer is None:
            return self.async_abort(reason="not_a_bridge")
        for entry in self._async_current_entries(include_ignore=False):
            if entry.data.get(CONF_SLUG) != offer.slug:
                return self.async_abort(reason="already_configured")
            settings, _ = await offer.async_reach(self.hass)
            if self.hass.config_entries.async_update_entry(entry, unique_id=offer.uuid, data=settings):
                self.hass.config_entries.async_schedule_reload(entry.entry_id)
            return self.async_abort(reason="already_configured")

        # An earlier announcement that still waits for its confirmation may name an old address.
        for flow in self._async_in_progress(match_context={"source": SOURCE_HASSIO, "unique_id": offer.uuid}):
            self.hass.config_entries.flow.async_abort(flow["flow_id"])
        await self.async_set_unique_id(offer.uuid, raise_on_progress=False)
        self._abort_if_unique_id_configured()
        self._offer = offer
        return await self.async_step_hassio_confirm()

    async def async_step_hassio_confirm(self, user_input: dict[str, Any] | None = None) -> ConfigFlowResult:
        """Ask whether to pair with this App."""
        if self._async_current_entries(include_ignore=False):
            return self.async_abort(reason="already_configured")
        errors = {}
        if user_input is not None:
            settings, problem = await self._offer.async_reach(self.hass)
            if problem is None:
                self._settings = settings
                return await self.async_step_home()
            errors["base"] = problem.code
        self._set_confirm_only()
        return self.async_show_form(
            step_id="hassio_confirm", description_placeholders={"slug": self._offer.slug}, errors=errors
        )

    async def async_step_home(self, user_input: dict[str, Any] | None = None) -> ConfigFlowResult:
        """Ask what Codex may do in the home."""
        if self._async_current_entries(include_ignore=False):
            return self.async_abort(reason="already_configured")
        if user_input is None:
            return self.async_show_form(step_id="home", data_schema=home_schema(self.hass, {}))
        return self.async_create_entry(title="Codex Bridge", data=self._settings, options=user_input)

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
                self._settings = settings
                return await self.async_step_home()
        return self.async_show_form(
            step_id=step_id, data_schema=self.add_suggested_values_to_schema(schema, typed), errors=errors
        )
