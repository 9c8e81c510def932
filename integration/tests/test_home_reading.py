import pytest
from aiohasupervisor import SupervisorClient
from aiohttp import ClientSession, web
from aiohttp.test_utils import TestServer
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers import label_registry as lr
from support import DOMAIN, add_entry, until


@pytest.fixture
async def linked(hass, bridge):
    labels = lr.async_get(hass)
    label = labels.async_get_label_by_name("Unseen") or labels.async_create("Unseen")
    entry = er.async_get(hass).async_get_or_create("sensor", "test", "diary", suggested_object_id="diary")
    er.async_get(hass).async_update_entity(entry.entity_id, labels={label.label_id})
    hass.states.async_set(entry.entity_id, "dear diary")
    options = {"access": "read", "hidden_label": label.label_id, "app_logs": ["zigbee"]}
    added = await add_entry(hass, bridge.url, bridge.token)
    # The form offers Apps only where there is a Supervisor.
    hass.config_entries.async_update_entry(added, options=options)
    await hass.config_entries.async_reload(added.entry_id)
    await until(lambda: bridge.home and bridge.home["status"]["app_logs"])
    return bridge


@pytest.mark.parametrize(
    ("template", "answer"),
    [
        ("{{ states('sensor.' ~ 'diary') }}", "hidden_entity"),
        ("{{ states('sensor.diary') | float }}", "hidden_entity"),
        ("{{ states.sensor | map(attribute='state') | list }}", "hidden_entity"),
        ("{{ states | map(attribute='state') | list }}", "hidden_entity"),
        ("{{ 1 +", "template_error"),
        ("{{ given + 1 }}", {"result": "42", "warnings": []}),
    ],
)
async def test_templates(linked, template, answer):
    args = {"template": template, "variables": {"given": 41}}
    assert await linked.ask(operation="render_template", args=args) == answer


async def test_only_a_ticked_app_gives_its_log(hass, linked, monkeypatch):
    async def logs(request):
        if not installed:
            return web.json_response({"result": "error", "message": "No such App"}, status=404)
        return web.Response(text="Started\nConnecting to mqtt://user:hunter2hunter2@broker\n")

    installed = True
    app = web.Application()
    app.router.add_get("/addons/{slug}/logs", logs)
    async with TestServer(app) as supervisor, ClientSession() as session:
        client = SupervisorClient(str(supervisor.make_url("")), "token", session=session)
        monkeypatch.setattr(f"custom_components.{DOMAIN}.home.app_log.get_supervisor_client", lambda _: client)
        monkeypatch.setattr(hass.config, "components", {*hass.config.components, "hassio"})
        answer = await linked.ask(operation="app_log", args={"slug": "zigbee"})
        assert answer == {"text": "Started\nConnecting to mqtt://user:[redacted]@broker"}
        assert await linked.ask(operation="app_log", args={"slug": "ssh"}) == "app_log_not_allowed"
        installed = False
        assert await linked.ask(operation="app_log", args={"slug": "zigbee"}) == "app_log_unavailable"
        monkeypatch.undo()
