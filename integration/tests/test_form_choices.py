"""Choices that a form has to ask somebody else for."""

from aiohttp import web
from support import DOMAIN


async def test_the_options_offer_the_installed_apps_logs(hass, entry, monkeypatch):
    monkeypatch.setattr(f"custom_components.{DOMAIN}.home.options_form.is_hassio", lambda hass: True)
    apps = [{"slug": "core_mosquitto", "name": "Mosquitto"}]
    monkeypatch.setattr("homeassistant.components.hassio.coordinator.get_addons_list", lambda hass: apps)
    form = await hass.config_entries.options.async_init(entry.entry_id)
    assert form["data_schema"].schema["app_logs"].config["options"] == [
        {"value": "core_mosquitto", "label": "Mosquitto"}
    ]
    hass.config_entries.options.async_abort(form["flow_id"])


async def test_a_subentry_offers_the_bridges_models(hass, bridge, entry):
    async def models(request):
        return web.json_response({"items": [{"id": "small"}]})

    bridge.answer = models
    form = await hass.config_entries.subentries.async_init((entry.entry_id, "conversation"), context={"source": "user"})
    assert form["data_schema"].schema["model"].config["options"] == ["small"]
    hass.config_entries.subentries.async_abort(form["flow_id"])
