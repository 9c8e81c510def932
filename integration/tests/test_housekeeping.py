"""The registries: each removal is undone exactly, only true orphans go, and what is hidden stays so."""

import json
import logging
from datetime import timedelta
from types import SimpleNamespace

import attr
import pytest
from homeassistant.components.homeassistant.exposed_entities import async_should_expose
from homeassistant.config_entries import ConfigEntryState
from homeassistant.exceptions import PlatformNotReady
from homeassistant.helpers import area_registry as ar
from homeassistant.helpers import category_registry as cr
from homeassistant.helpers import device_registry as dr
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers import floor_registry as fr
from homeassistant.helpers import label_registry as lr
from homeassistant.helpers.entity_platform import EntityPlatform
from homeassistant.helpers.json import json_dumps
from homeassistant.setup import async_setup_component
from support import DOMAIN, HIDDEN_LABEL, hide
from test_stored import Step


def picture(hass):
    """What Home Assistant would save, less the times of the last edits."""

    def steady(row):
        sets = ("labels", "aliases") if row.pop("modified_at", None) else ()
        return {name: sorted(value) if name in sets else value for name, value in row.items()}

    saved = {}
    for module in (ar, fr, lr, cr, dr, er):
        saved |= json.loads(json_dumps(module.async_get(hass)._data_to_save()), object_hook=steady)
    for name in ("entities", "devices", "child_devices"):
        saved[name] = {row["id"]: row for row in saved[name]}
    return {name: rows for name, rows in saved.items() if not name.startswith("deleted")}


class Removal:
    def __init__(self, bridge, targets):
        self._bridge, self._targets = bridge, targets

    async def read(self):
        self.told = await self._bridge.operate("removal_read", targets=self._targets)
        sealed = (each.get("sealed", "") for each in self.told)
        self.steps = [{"target": target, "sealed": each} for target, each in zip(self._targets, sealed, strict=True)]
        return self

    def states(self):
        return self._bridge.operate("removal_state", steps=self.steps)

    def swap(self, to="after"):
        return self._bridge.operate("removal_swap", steps=self.steps if to == "after" else self.steps[::-1], to=to)

    async def move(self, to="after"):
        assert [await self.swap(to), await self.swap(to), set(await self.states())] == [None, None, {to}]

    @property
    def refusal(self):
        return self.told[0]["refused"]


@pytest.fixture
def removal(bridge, home):
    return lambda *targets: Removal(bridge, targets).read()


@pytest.fixture
def step(bridge, home):
    return lambda *parts: Step(bridge, *parts)


def target(registry, item_id, **more):
    return {"registry": registry, "id": item_id} | more


def orphan(hass, name, domain="sensor", platform="gone", settings=None, **more):
    registry = er.async_get(hass)
    entry = registry.async_get_or_create(domain, platform, name, suggested_object_id=name, **more)
    entry = registry.async_update_entity(entry.entity_id, **settings or {})
    if not entry.disabled:
        entry.write_unavailable_state(hass)
    return entry


def device(hass, home, name, is_live=False, **more):
    registry = dr.async_get(hass)
    create = registry.async_get_or_create_child if "parent_device_id" in more else registry.async_get_or_create
    made = create(config_entry_id=home.entry_id, identifiers={("test", name)}, name=name, **more)
    if not is_live:
        # As after a restart in which its integration did not name it.
        registry._live_device_ids[home.entry_id].discard(made.id)
    return made


async def exactly_undone(hass, change):
    before = picture(hass)
    await change.move()
    after = picture(hass)
    await change.move("before")
    assert picture(hass) == before != after
    await change.move()
    assert picture(hass) == after


async def test_a_merged_area_and_its_floor_come_back_with_hidden_members(hass, home, removal):
    areas, entities = ar.async_get(hass), er.async_get(hass)
    floor = fr.async_get(hass).async_create("Upstairs", aliases={"Top"}, level=1)
    old = areas.async_create("Snug", aliases={"Nook"}, picture="/api/image/a", floor_id=floor.floor_id, icon="mdi:sofa")
    areas.async_update(old.id, name="Den")
    new = areas.async_create("Lounge")
    lamp = device(hass, home, "Lamp")
    dr.async_get(hass).async_update_device(lamp.id, area_id=old.id)
    seen, unseen = (orphan(hass, name, settings={"area_id": old.id}) for name in ("den_seen", "den_unseen"))
    main = orphan(hass, "den_main", device_id=lamp.id, has_entity_name=True)
    entities.entities[main.entity_id] = attr.evolve(main, area_id=old.id)
    hide(hass, unseen.entity_id)

    change = await removal(target("area", old.id, into=new.id), target("floor", floor.floor_id))
    assert change.told[0]["shown"]["entities"] == [main.entity_id, seen.entity_id]
    assert (change.told[0]["shown"]["devices"], change.told[1]["shown"]["areas"]) == (["Lamp"], ["Den"])
    assert "unseen" not in json.dumps(change.told)
    await exactly_undone(hass, change)
    assert {entities.async_get(each.id).area_id for each in (seen, unseen, main)} == {new.id}

    elsewhere = areas.async_create("Elsewhere")
    entities.async_update_entity(seen.entity_id, area_id=elsewhere.id)
    entities.async_remove(main.entity_id)
    await change.move("before")
    assert [entities.async_get(each.id).area_id for each in (seen, unseen)] == [elsewhere.id, "snug"]


async def test_merged_labels_and_a_deleted_category_come_back(hass, home, removal):
    one, two, kept = (lr.async_get(hass).async_create(name, color="red").label_id for name in ("One", "Two", "Kept"))
    group = cr.async_get(hass).async_create(name="Lights", scope="script", icon="mdi:lamp").category_id
    cr.async_get(hass).async_create(name="Later", scope="script")
    ar.async_get(hass).async_create("Labelled", labels={one})
    part = device(hass, home, "Part", parent_device_id=device(hass, home, "Whole").id)
    dr.async_get(hass).async_update_child_device(part.id, labels={two})
    members = [
        orphan(hass, f"labelled_{at}", settings={"labels": labels, "categories": {"script": group, "x": "y"}})
        for at, labels in enumerate(({one}, {one, two}, {one, kept}, {kept}))
    ]
    merges = (target("label", label, into=kept) for label in (one, two))
    await exactly_undone(hass, await removal(*merges, target("category", group, scope="script")))
    now = [er.async_get(hass).async_get(each.id) for each in members]
    assert [(each.labels, each.categories) for each in now] == [({kept}, {"x": "y"})] * 4


async def test_a_place_is_not_brought_back_over_a_namesake_or_from_another_seal(hass, removal):
    areas = ar.async_get(hass)
    first, second = (areas.async_create(name) for name in ("Pantry", "Larder"))
    change, other = await removal(target("area", first.id)), await removal(target("area", second.id, into=first.id))
    await change.move()
    assert [await other.swap(), (await removal(target("area", first.id))).refusal["code"]] == ["not_found"] * 2
    areas.async_update(second.id, name="pan try")
    assert [await change.states(), await change.swap("before")] == [["changed"], "stale"]
    areas.async_update(second.id, name="Larder")
    for sealed in (other.steps[0]["sealed"], "forged"):
        change.steps[0]["sealed"] = sealed
        assert await change.swap("before") == "stale"


async def test_orphans_come_back_exactly_even_once_home_assistant_has_forgotten_them(hass, home, bridge, removal):
    area = ar.async_get(hass).async_create("Cellar")
    settings = {"name": "Mine", "aliases": ["first", er.COMPUTED_NAME], "hidden_by": er.RegistryEntryHider.USER}
    alone = orphan(hass, "alone", settings=settings | {"area_id": area.id}, capabilities={"state_class": "total"})
    hub = device(hass, home, "Hub", is_live=True)
    plug = device(hass, home, "Plug", connections={("mac", "aa:bb:cc:dd:ee:ff")}, via_device_id=hub.id, model="P1")
    part = device(hass, home, "Socket", parent_device_id=hub.id)
    own = {"config_entry": home, "device_id": plug.id}
    power = orphan(hass, "plug_power", **own)
    orphan(hass, "plug_signal", **own, disabled_by=er.RegistryEntryDisabler.INTEGRATION)
    orphans = set((await bridge.operate("registry_facts"))["orphaned"])
    assert {alone.entity_id, power.entity_id, plug.id, part.id} <= orphans
    assert orphans.isdisjoint({hub.id, "sensor.plug_signal"})

    targets = [*(target("entity", each.id) for each in (alone, power)), *(target("device", d.id) for d in (plug, part))]
    change = await removal(*targets, target("area", area.id))
    assert change.told[2]["shown"]["entities"] == ["sensor.plug_power", "sensor.plug_signal"]
    before = picture(hass)
    await exactly_undone(hass, change)
    assert hass.states.get(alone.entity_id) is None
    er.async_get(hass).deleted_entities.clear()
    await change.move("before")
    assert picture(hass) == before
    assert hass.states.get(alone.entity_id).attributes["restored"]

    await change.move()
    hass.states.async_set(alone.entity_id, "taken")
    assert [(await change.states())[0], await change.swap("before")] == ["changed", "stale"]
    assert dr.async_get(hass).async_get(plug.id) is None


async def test_what_is_only_offline_disabled_or_not_loaded_is_no_orphan(hass, home, removal, monkeypatch):
    async def reason(registry, entry):
        change = await removal(target(registry, entry.id))
        assert [change.refusal["code"], await change.swap()] == ["not_orphaned"] * 2
        return change.refusal["message"]

    offline = orphan(hass, "offline")
    hass.states.async_set(offline.entity_id, "unavailable")
    assert "still provides" in await reason("entity", offline)
    assert "disabled" in await reason("entity", orphan(hass, "off", disabled_by=er.RegistryEntryDisabler.USER))
    assert not await async_setup_component(hass, "uninstalled", {})
    assert "could not be set up" in await reason("entity", orphan(hass, "failed", platform="uninstalled"))

    async def not_ready(*_):
        raise PlatformNotReady

    platform = EntityPlatform(
        hass=hass,
        logger=logging.getLogger(),
        domain="number",
        platform_name="slow",
        platform=SimpleNamespace(async_setup_platform=not_ready),
        scan_interval=timedelta(hours=1),
        entity_namespace=None,
    )
    platform.async_prepare()
    await platform.async_setup({})
    assert "could not be set up" in await reason("entity", orphan(hass, "slow", "number", "slow"))
    await platform.async_destroy()

    assert "still provides" in await reason("device", device(hass, home, "Remote", is_live=True))
    assert "disabled" in await reason("device", device(hass, home, "Off", disabled_by=dr.DeviceEntryDisabler.USER))
    relay = device(hass, home, "Relay")
    shared = device(hass, home, "Behind", via_device_id=relay.id)
    assert "through it" in await reason("device", relay)
    orphan(hass, "foreign", device_id=shared.id)
    assert "its entities" in await reason("device", shared)

    waiting = orphan(hass, "waiting", config_entry=home)
    object.__setattr__(home, "state", ConfigEntryState.SETUP_RETRY)
    told = await reason("entity", waiting)
    object.__setattr__(home, "state", ConfigEntryState.LOADED)
    assert "not loaded" in told
    monkeypatch.setattr(hass.config, "safe_mode", True)
    assert "not loaded everything" in await reason("entity", waiting)


async def test_a_helper_that_would_go_too_is_named_and_a_hidden_one_stops_the_removal(hass, home, removal):
    plug = device(hass, home, "Old plug")
    source = orphan(hass, "old_plug", "switch", config_entry=home, device_id=plug.id)
    hass.states.async_set("person.ann", "home", {"device_trackers": [source.entity_id]})
    assert (await removal(target("device", plug.id))).told[0]["casualties"] == ["ann"]
    data = {"entity_id": source.entity_id, "target_domain": "siren", "invert": False}
    helper = (await hass.config_entries.flow.async_init("switch_as_x", context={"source": "user"}, data=data))["result"]
    await hass.async_block_till_done()
    assert (await removal(target("entity", source.id))).told[0]["casualties"] == [helper.title, "ann"]
    hide(hass, er.async_entries_for_config_entry(er.async_get(hass), helper.entry_id)[0].entity_id)
    change = await removal(target("entity", source.id))
    assert [change.refusal["code"], await change.swap()] == ["hidden_entity"] * 2
    await hass.config_entries.async_remove(helper.entry_id)


async def test_nothing_moves_into_or_out_of_hiding(hass, home, step, removal):
    areas = ar.async_get(hass)
    secret, plain = areas.async_create("Vault", labels={HIDDEN_LABEL}), areas.async_create("Porch")
    label = lr.async_get(hass).async_create("Plain").label_id
    holder = device(hass, home, "Holder")
    hide(hass, orphan(hass, "held", config_entry=home, device_id=holder.id).entity_id)
    inside = orphan(hass, "inside", settings={"area_id": secret.id})
    outside = orphan(hass, "outside")
    before = picture(hass)

    for each in (
        target("label", HIDDEN_LABEL),
        target("label", HIDDEN_LABEL, into=label),
        target("label", label, into=HIDDEN_LABEL),
        target("area", secret.id),
        target("area", secret.id, into=plain.id),
        target("area", plain.id, into=secret.id),
        target("device", holder.id),
        target("entity", inside.id),
    ):
        change = await removal(each)
        assert change.refusal["code"] == await change.swap() == await change.swap("before")
        assert change.refusal["code"] in ("hidden_label", "hidden_entity")
    entity = {"entity_id": outside.entity_id, "id": outside.id}
    for store, where, old, new in (
        ("place", target("label", HIDDEN_LABEL), {"name": HIDDEN_LABEL}, {"name": "Other"}),
        ("place", target("label", label), {"name": "Plain"}, {"name": HIDDEN_LABEL.upper()}),
        ("place", target("area", secret.id), {"labels": [HIDDEN_LABEL]}, {"labels": []}),
        ("place", target("area", plain.id), {"labels": []}, {"labels": [HIDDEN_LABEL]}),
        ("area", {"name": "New"}, None, {"name": "New", "labels": [HIDDEN_LABEL]}),
        ("entity", entity, {"area": None}, {"area": "vault"}),
        ("entity", entity | {"renamed": {"label": {HIDDEN_LABEL: "Plain"}}}, {"labels": []}, {"labels": ["Plain"]}),
        ("device", {"id": holder.id}, {"labels": []}, {"labels": [HIDDEN_LABEL.upper()]}),
        ("label", {"name": HIDDEN_LABEL}, {"name": HIDDEN_LABEL, "icon": None}, {"name": HIDDEN_LABEL, "icon": "a:b"}),
    ):
        assert await step(store, where, old, new).swap() == "hidden_label", where
    # The same, with the sides exchanged.
    for store, where, old, new in (
        ("place", target("area", secret.id), {"labels": []}, {"labels": [HIDDEN_LABEL]}),
        ("entity", entity, {"labels": [HIDDEN_LABEL]}, {"labels": []}),
    ):
        assert await step(store, where, old, new).swap("before") == "hidden_label"
    assert await step("area", {"name": "Vault"}, None, {"name": "Vault"}).swap("before") is None
    assert picture(hass) == before


async def test_an_undo_takes_nothing_out_of_an_area_that_was_hidden_since(hass, removal):
    old, new = (ar.async_get(hass).async_create(name) for name in ("Box room", "Store"))
    boxed = orphan(hass, "boxed", settings={"area_id": old.id})
    change = await removal(target("area", old.id, into=new.id))
    await change.move()
    ar.async_get(hass).async_update(new.id, labels={HIDDEN_LABEL})
    assert [await change.states(), await change.swap("before")] == [["changed"], "hidden_label"]
    assert er.async_get(hass).async_get(boxed.id).area_id == new.id


async def test_assist_is_no_way_round_hiding_or_to_our_own_switches(hass, step, removal, configure):
    hide(hass, orphan(hass, "safe", "lock").entity_id)
    shed = ar.async_get(hass).async_create("Tool shed")
    await configure(
        script={
            "open_safe": {"sequence": [{"action": "lock.unlock", "target": {"entity_id": "lock.safe"}}]},
            "private": {"sequence": [{"action": "light.turn_on", "target": {"area_id": shed.id}}]},
        }
    )
    hide(hass, "script.private")
    assert (await removal(target("area", shed.id))).told[0]["in_hidden"]
    hass.states.async_set("scene.away", "unknown", {"entity_id": ["lock.safe"]})
    off, on = {"exposed_to_assist": False}, {"exposed_to_assist": True}
    for entity_id in ("script.open_safe", "scene.away"):
        assert await step("entity", {"entity_id": entity_id, "id": None}, off, on).swap() == "hidden_entity"
    own = orphan(hass, "ours", "switch", DOMAIN)
    for old, new in ((on, off), ({"enabled": True}, {"enabled": False})):
        assert await step("entity", {"entity_id": own.entity_id, "id": own.id}, old, new).swap() == "own_action"


async def test_an_entity_gets_aliases_a_category_and_exposure(hass, bridge, step, configure):
    await configure(input_boolean={"guests": None}, script={"wake": {"sequence": []}})
    made = await step("category", {"name": "Modes", "scope": "helpers", "id": "c1"}, None, {"name": "Modes"}).apply()
    entry = er.async_get(hass).async_get("input_boolean.guests")
    before = {"aliases": [None], "category": None, "hidden_by": None, "exposed_to_alexa": False}
    after = {"aliases": [None, "Visitors"], "category": "Modes", "hidden_by": "user", "exposed_to_alexa": True}
    change = await step("entity", {"entity_id": entry.entity_id, "id": entry.id}, before, after).apply()
    now = er.async_get(hass).async_get(entry.id)
    assert (now.aliases, now.categories, now.hidden) == ([er.COMPUTED_NAME, "Visitors"], {"helpers": "c1"}, True)
    facts = await bridge.operate("registry_facts", entity_ids=[entry.entity_id])
    assert {name for name, ids in facts.items() if ids} == {"exposed_to_alexa"}
    tables = (await bridge.operate("snapshot", since=None))["tables"]
    assert tables["categories"]["changed"]["c1"] == {"scope": "helpers", "name": "Modes", "icon": None}
    await change.undo()
    await made.undo()
    await made.apply()
    cr.async_get(hass).async_update(scope="helpers", category_id="c1", name="Other")
    assert await made.swap() == "not_saved"


async def test_showing_an_entity_does_not_expose_it(hass, step):
    door = orphan(hass, "garage", "cover", hidden_by=er.RegistryEntryHider.INTEGRATION)
    where = {"entity_id": door.entity_id, "id": door.id}
    change = await step("entity", where, {"hidden_by": "integration"}, {"hidden_by": None}).apply()
    assert not async_should_expose(hass, "conversation", door.entity_id)
    await change.undo()


async def test_a_main_entity_is_refused_an_area_before_approval(hass, home, step):
    main = orphan(hass, "main", device_id=device(hass, home, "Main").id, has_entity_name=True)
    change = step("entity", {"entity_id": main.entity_id, "id": main.id}, {"area": None}, {"area": "Any"})
    assert await change.state() == "not_saved"


async def test_a_step_knows_an_area_that_its_batch_renames(hass, step):
    made = await step("floor", {"name": "Roof"}, None, {"name": "Roof", "level": 3, "aliases": ["b", "a"]}).apply()
    area = ar.async_get(hass).async_create("Attic")
    entry = orphan(hass, "fan")
    old, new = {"name": "Attic", "floor": None, "aliases": []}, {"name": "Garret", "floor": "Roof", "aliases": ["Top"]}
    rename = await step("place", target("area", area.id), old, new).apply()
    where = {"entity_id": entry.entity_id, "id": entry.id, "renamed": {"area": {area.id: "Attic"}}}
    move = await step("entity", where, {"area": None}, {"area": "Attic"}).apply()
    assert er.async_get(hass).async_get(entry.id).area_id == area.id
    for change in (move, rename):
        await change.undo()
    edit = await step("floor", {"name": "Roof"}, {"name": "Roof", "level": 3}, {"name": "Roof", "level": 4}).apply()
    for change in (edit, made):
        await change.undo()
    assert fr.async_get(hass).async_get_floor_by_name("Roof") is None
