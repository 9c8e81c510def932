"""The energy settings, integrations' entries, and Home Assistant's own tools for models."""

import asyncio
import json
from copy import deepcopy
from pathlib import Path

import pytest
from homeassistant import loader
from homeassistant.components.energy.data import async_get_manager
from homeassistant.components.recorder import get_instance
from homeassistant.components.recorder.statistics import async_import_statistics
from homeassistant.config_entries import ConfigEntry, ConfigEntryDisabler, ConfigEntryState
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers.storage import Store
from homeassistant.setup import async_setup_component
from support import action, hide, until

from codex_bridge.home.admin.model_tools import TOOLS

DEVICES, SOURCES = "device_consumption", "energy_sources"
OVEN, SAFE, PUMP = ({"stat_consumption": f"sensor.{name}"} for name in ("oven", "safe", "pump"))
GADGET = """
async def async_setup_entry(hass, entry):
    hass.data.setdefault("starts", []).append(entry.entry_id)
    if gate := hass.data.get("gate"):
        await gate.wait()
    return True
"""
UNLOAD = "async def async_unload_entry(hass, entry):\n    return True\n"
FLOW = """
from homeassistant.config_entries import ConfigFlow

class Flow(ConfigFlow, domain=__package__.rpartition(".")[2]):
    async def async_step_dhcp(self, info):
        self.context["title_placeholders"] = {"name": info}
        return self.async_show_form(step_id="dhcp")
"""


def register(hass, name, **more):
    return er.async_get(hass).async_get_or_create("sensor", "test", name, suggested_object_id=name, **more).entity_id


@pytest.fixture
async def energy(hass, recording, home):
    assert await async_setup_component(hass, "energy", {})
    hide(hass, register(hass, "safe"))
    manager = await async_get_manager(hass)
    await manager.async_update({SOURCES: [], DEVICES: [OVEN, PUMP, SAFE | {"name": "Behind the picture"}]})
    return manager


async def test_a_hidden_device_is_kept_in_its_place_and_never_shown(bridge, energy):
    original = deepcopy(energy.data)
    before, after = {DEVICES: [OVEN, PUMP, "[hidden]"]}, {DEVICES: [PUMP, "[hidden]"]}
    assert (await bridge.operate("energy_read"))[DEVICES] == before[DEVICES]
    for _ in range(2):
        assert await bridge.operate("energy_swap", **{"from": before, "to": after}) is None
    assert energy.data[DEVICES] == original[DEVICES][1:]
    assert await bridge.operate("energy_swap", **{"from": {DEVICES: []}, "to": before}) == "stale"
    assert await bridge.operate("energy_swap", **{"from": after, "to": {DEVICES: [PUMP]}}) == "stale"
    assert await bridge.operate("energy_swap", **{"from": after, "to": before}) is None
    assert energy.data == original
    issues = await bridge.operate("energy_issues", lists={})
    assert {issue["id"] for issue in issues} == {"sensor.oven", "sensor.pump"}


@pytest.mark.parametrize(
    ("lists", "code"),
    [
        ({DEVICES: ["[hidden]", SAFE]}, "hidden_entity"),
        ({DEVICES: ["[hidden]", OVEN | {"name": "[redacted]"}]}, "masked_content"),
        ({DEVICES: ["[hidden]", OVEN, OVEN]}, "invalid_config"),
        ({SOURCES: [{"type": "solar"}]}, "invalid_config"),
        ({"other": []}, "invalid_format"),
    ],
)
async def test_bad_energy_settings_are_refused(bridge, energy, lists, code):
    assert await bridge.operate("energy_check", lists=lists) == code


async def test_settings_are_validated_without_being_saved(hass, bridge, energy):
    original, updates = energy.data, []

    async def updated():
        updates.append(energy.data)

    energy.async_listen_updates(updated)
    hass.states.async_set("sensor.mains", "5", {"device_class": "temperature"})
    lists = {SOURCES: [{"type": "grid", "power_config": {"stat_rate_inverted": "sensor.mains"}}]}
    valid = await bridge.operate("energy_check", lists=lists)
    issues = await bridge.operate("energy_issues", lists=valid)
    wrong = {"type": "entity_unexpected_device_class", "id": "sensor.mains", "value": "temperature", "placeholders": {}}
    assert wrong in issues
    assert (energy.data is original, updates) == (True, [])

    assert await bridge.operate("energy_swap", **{"from": {SOURCES: []}, "to": valid}) is None
    assert energy.data[SOURCES][0]["stat_rate"] == "sensor.mains_inverted"
    assert (await bridge.operate("energy_read"))[SOURCES] == valid[SOURCES]


@pytest.fixture(scope="module")
async def gadgets(hass):
    """`gadget`, `remote_gadget` which depends on it, and `stubborn` which cannot be unloaded."""

    def write():
        for domain in ("gadget", "remote_gadget", "stubborn"):
            (folder := Path(hass.config.path("custom_components", domain))).mkdir(parents=True)
            needs = ["gadget"] if domain == "remote_gadget" else []
            manifest = {"domain": domain, "name": domain.title(), "version": "1.0.0", "dependencies": needs}
            (folder / "manifest.json").write_text(json.dumps(manifest | {"config_flow": True}))
            (folder / "__init__.py").write_text(GADGET + ("" if domain == "stubborn" else UNLOAD))
            (folder / "config_flow.py").write_text(FLOW)

    await asyncio.to_thread(write)
    with pytest.MonkeyPatch.context() as patch:
        packages = __import__("custom_components")
        patch.setattr(packages, "__path__", [*packages.__path__, hass.config.path("custom_components")])
        hass.data.pop(loader.DATA_CUSTOM_COMPONENTS)
        yield


def entry_of(domain, **more):
    fields = {"data": {}, "options": {}, "source": "user", "title": "Shed", "unique_id": None} | more
    return ConfigEntry(domain=domain, version=1, minor_version=1, discovery_keys={}, subentries_data=None, **fields)


@pytest.fixture
def add(hass, gadgets, home):
    async def add(domain, **more):
        await hass.config_entries.async_add(entry := entry_of(domain, **more))
        return entry

    return add


async def test_an_entry_is_disabled_and_enabled_and_what_a_person_disabled_stays_so(hass, bridge, add):
    entry, _ = await add("gadget"), await add("remote_gadget")
    register(hass, "shed_on", config_entry=entry)
    register(hass, "shed_off", config_entry=entry, disabled_by=er.RegistryEntryDisabler.USER)
    facts = await bridge.operate("integration_facts", entry_id=entry.entry_id)
    assert (facts["entities"], facts["dependents"]) == (["sensor.shed_off", "sensor.shed_on"], ["Remote_Gadget"])
    for enabled, state, disablers in (
        (False, "not_loaded", ["user", "config_entry"]),
        (True, "loaded", ["user", None]),
    ):
        assert await bridge.operate("integration_switch", entry_id=entry.entry_id, enabled=enabled) is None
        now = await bridge.operate("integration_state", entry_id=entry.entry_id)
        assert (now["enabled"], now["state"], now["needs_restart"]) == (enabled, state, False)
        assert [er.async_get(hass).async_get(name).disabled_by for name in facts["entities"]] == disablers


async def test_a_reload_happens_once_and_outlives_its_request(hass, bridge, add):
    entry = await add("gadget")
    gate = hass.data["gate"] = asyncio.Event()
    asked = {"entry_id": entry.entry_id, "once": "first"}
    request = await bridge.begin(operation="integration_reload", args=asked)
    await until(lambda: entry.state is ConfigEntryState.SETUP_IN_PROGRESS)
    await bridge.socket.send_json({"type": "home_cancel", "id": request})
    assert await bridge.operate("integration_reload", **asked) is None
    gate.set()
    await until(lambda: entry.state is ConfigEntryState.LOADED)
    assert hass.data["starts"].count(entry.entry_id) == 2


async def test_an_entry_that_cannot_be_unloaded_needs_a_restart(bridge, add):
    asked = {"entry_id": (await add("stubborn")).entry_id}
    assert (await bridge.operate("integration_state", **asked))["needs_restart"]
    assert await bridge.operate("integration_reload", **asked, once="stubborn") == "stale"
    for enabled in (False, True):
        assert await bridge.operate("integration_switch", **asked, enabled=enabled) is None
        now = await bridge.operate("integration_state", **asked)
        assert (now["enabled"], now["needs_restart"]) == (enabled, True)


async def test_what_codex_stands_on_or_may_not_see_is_out_of_reach(hass, bridge, home, add):
    private, ignored = await add("gadget"), await add("gadget", source="ignore")
    hide(hass, register(hass, "vault", config_entry=private))
    await loader.async_get_integration(hass, "analytics")
    domains = ("hassio", "http", "backup", "cloud", "mobile_app", "analytics")
    footing = [entry_of(domain, disabled_by=ConfigEntryDisabler.USER) for domain in domains]
    # Adding them in the usual way would start their integrations.
    hass.config_entries._entries.update({entry.entry_id: entry for entry in footing})
    cases = [(home, "own_action"), (private, "hidden_entity"), *((entry, "own_action") for entry in footing)]
    for entry, code in cases:
        asked, was = {"entry_id": entry.entry_id}, (entry.state, entry.disabled_by)
        assert [
            await bridge.operate("integration_facts", **asked),
            await bridge.operate("integration_switch", **asked, enabled=bool(entry.disabled_by)),
            await bridge.operate("integration_reload", **asked, once=entry.entry_id),
            await bridge.ask(command=action("homeassistant.reload_config_entry", service_data=asked)),
        ] == [code] * 4, entry.domain
        assert (entry.state, entry.disabled_by) == was
    for fields in ({"target": {"entity_id": "all"}}, {"service_data": {"entry_id": "{{ 1 }}"}}):
        assert await bridge.ask(command=action("homeassistant.reload_config_entry", **fields)) == "not_allowed"
    assert await bridge.operate("integration_state", entry_id=ignored.entry_id) is None
    assert await bridge.operate("integration_facts", entry_id="gone") == "not_found"


@pytest.fixture
async def tool(hass, bridge, gadgets, energy):
    for domain in ("llm", "config", "system_health"):
        assert await async_setup_component(hass, domain, {})
    return lambda name, **args: bridge.operate("model_tool", name=name, args=args)


async def test_only_listed_tools_run_and_only_while_they_only_read(tool, monkeypatch):
    for name in ("config__get_core_config", "config__create_area", "homeassistant__call_action", "new__tool"):
        assert await tool(name) == "not_allowed"
    assert await tool("hassio__get_apps") == "operation_broken"
    assert (await tool("system_health__get_system_info"))["rows"][0]["core_version"]
    monkeypatch.delattr("homeassistant.components.system_health.llm.GetSystemInfoTool.annotations")
    assert await tool("system_health__get_system_info") == "operation_broken"


def test_each_listed_tool_is_in_this_home_assistant():
    for name in TOOLS:
        source = Path(loader.__file__).parent / "components" / name.partition("__")[0] / "llm.py"
        assert f'name = "{name}"' in source.read_text()


async def test_a_tool_shows_nothing_hidden_nor_counts_it(hass, bridge, tool):
    metadata = {"source": "recorder", "name": None, "has_sum": True, "mean_type": 0, "unit_class": "energy"}
    for name in ("safe", *(f"socket_{number}" for number in range(25))):
        async_import_statistics(hass, metadata | {"statistic_id": f"sensor.{name}", "unit_of_measurement": "kWh"}, [])
    await get_instance(hass).async_block_till_done()
    assert await tool("history__search_statistics", query="saf") == {"rows": [], "more": False}
    assert len((await tool("history__search_statistics", query="socket"))["rows"]) == 25
    assert (await tool("config__search_integrations", query="a"))["more"]

    await hass.config_entries.flow.async_init("gadget", context={"source": "dhcp"}, data=f"Gadget {bridge.token}")
    assert [row["title"] for row in (await tool("config__get_flows_in_progress"))["rows"]] == ["Gadget [redacted]"]


async def test_what_home_assistant_would_save_later_is_on_disk_after_a_flush(hass, bridge, add, energy):
    await energy.async_update({DEVICES: [{"stat_consumption": "sensor.fresh"}]})
    await add("gadget", title="fresh")
    register(hass, "fresh")
    files = [
        Path(hass.config.path(".storage", key)) for key in ("energy", "core.config_entries", "core.entity_registry")
    ]

    def saved():
        return [file.exists() and 'fresh"' in file.read_text() for file in files]

    assert not (await asyncio.to_thread(saved))[0]
    assert await bridge.operate("stores_flush") is None
    assert await asyncio.to_thread(saved) == [True] * 3


async def begin_slow_save(hass, monkeypatch, key):
    store, begun, disk = Store(hass, 1, key), asyncio.Event(), asyncio.Event()
    write = store._io.async_write

    async def write_slowly(*args):
        begun.set()
        await disk.wait()
        await write(*args)

    monkeypatch.setattr(store._io, "async_write", write_slowly)
    store.async_delay_save(lambda: {"name": "fresh"})
    await begun.wait()
    return Path(store.path), disk


async def test_a_flush_waits_for_a_save_that_home_assistant_has_begun(hass, bridge, home, monkeypatch):
    file, disk = await begin_slow_save(hass, monkeypatch, "core.slow")
    hass.loop.call_later(0.5, disk.set)
    assert await bridge.operate("stores_flush") is None
    assert await asyncio.to_thread(file.exists)


async def test_a_flush_does_not_wait_for_another_integrations_save(hass, bridge, home, monkeypatch):
    file, disk = await begin_slow_save(hass, monkeypatch, "gadget.slow")
    try:
        assert await bridge.operate("stores_flush") is None
        assert not await asyncio.to_thread(file.exists)
    finally:
        disk.set()
