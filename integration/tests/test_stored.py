"""Compare-and-swap on registries, helpers and dashboards: each step applies once, and is undone exactly."""

from copy import deepcopy

import pytest
from homeassistant.helpers import area_registry as ar
from homeassistant.helpers import device_registry as dr
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers import label_registry as lr
from homeassistant.setup import async_setup_component
from support import HIDDEN_LABEL, hide

TILE, CLOCK, MAP = ({"type": name} for name in ("tile", "clock", "map"))


class Step:
    def __init__(self, bridge, store, target, before, after):
        self._bridge, self._args = bridge, {"store": store, "target": target, "before": before, "after": after}

    def state(self):
        return self._bridge.operate("stored_state", **self._args)

    def swap(self, to="after"):
        """Return None, or the code of the refusal."""
        return self._bridge.operate("stored_swap", **self._args, to=to)

    async def apply(self, to="after"):
        assert [await self.swap(to), await self.swap(to), await self.state()] == [None, None, to]
        return self

    def undo(self):
        return self.apply("before")


@pytest.fixture
def step(bridge, home):
    return lambda *parts: Step(bridge, *parts)


@pytest.fixture
def entity(hass):
    entry = er.async_get(hass).async_get_or_create("sensor", "test", "attic", suggested_object_id="attic")
    return {"entity_id": entry.entity_id, "id": entry.id}


async def test_an_entity_is_renamed_placed_and_disabled(hass, step, entity):
    area = ar.async_get(hass).async_get_or_create("Loft")
    labels = [lr.async_get(hass).async_create(name) for name in ("Warm", "Dry")]
    before = {"entity_id": "sensor.attic", "name": None, "enabled": True, "area": None, "labels": []}
    after = {"entity_id": "sensor.loft", "name": "Loft", "enabled": False, "area": "Loft", "labels": ["Warm", "Dry"]}

    def stored():
        entry = er.async_get(hass).async_get(entity["id"])
        return entry.entity_id, entry.name, entry.disabled, entry.area_id, entry.labels

    change = await step("entity", entity, before, after).apply()
    assert stored() == ("sensor.loft", "Loft", True, area.id, {label.label_id for label in labels})
    await change.undo()
    assert stored() == ("sensor.attic", None, False, None, set())


async def test_a_step_that_no_longer_fits_writes_nothing(hass, step, entity):
    assert await step("entity", entity, {"name": "Earlier"}, {"name": "Later"}).swap() == "stale"
    assert await step("entity", entity | {"id": "gone"}, {"name": None}, {"name": "Later"}).swap() == "stale"
    both = step("entity", entity, {"name": None, "area": None}, {"name": "Later", "area": "Nowhere"})
    assert await both.swap() == "not_found"
    assert await step("entity", entity, {"entity_id": "sensor.attic"}, {"entity_id": "light.a"}).swap() == "not_saved"
    assert er.async_get(hass).async_get("sensor.attic").name is None


async def test_an_automation_is_switched_off_and_a_script_comes_back(hass, step, configure):
    await configure(automation=[{"alias": "Dusk", "triggers": [], "actions": []}], script={"bed": {"sequence": []}})
    on, off = {"enabled": True}, {"enabled": False}
    change = await step("entity", {"entity_id": "automation.dusk", "id": None}, on, off).apply()
    assert hass.states.get("automation.dusk").state == "off"
    await change.undo()

    script = {"entity_id": "script.bed", "id": er.async_get(hass).async_get("script.bed").id}
    change = await step("entity", script, on, off).apply()
    await hass.async_block_till_done()
    assert hass.states.get("script.bed") is None
    await change.undo()
    assert hass.states.get("script.bed").state == "off"


async def test_a_device_and_a_part_of_one_are_renamed(hass, home, step):
    devices = dr.async_get(hass)
    strip = devices.async_get_or_create(config_entry_id=home.entry_id, identifiers={("test", "strip")}, name="Strip")
    outlet = devices.async_get_or_create_child(
        config_entry_id=home.entry_id, identifiers={("test", "outlet")}, parent_device_id=strip.id, name="Outlet"
    )
    for device in (strip, outlet):
        change = await step("device", {"id": device.id}, {"name": None}, {"name": "Mine"}).apply()
        assert devices.async_get(device.id).name_by_user == "Mine"
        await change.undo()


@pytest.mark.parametrize(("store", "used", "unused"), [("area", "Shed", None), ("label", ["Shed"], [])])
async def test_undo_leaves_a_new_area_or_label_while_it_is_in_use(step, entity, store, used, unused):
    field = "area" if store == "area" else "labels"
    made = await step(store, {"name": "Shed"}, None, {"name": "Shed"}).apply()
    use = await step("entity", entity, {field: unused}, {field: used}).apply()
    assert [await made.swap("before"), await made.state()] == [None, "after"]
    await use.undo()
    await made.undo()


async def test_the_hidden_label_is_never_removed(hass, step):
    await step("label", {"name": HIDDEN_LABEL}, None, {"name": HIDDEN_LABEL}).swap("before")
    assert lr.async_get(hass).async_get_label(HIDDEN_LABEL)


@pytest.mark.parametrize(
    ("domain", "config", "entity_id"),
    [
        ("input_number", {"name": "Target", "min": 0, "max": 9}, "input_number.target"),
        (
            "group",
            {"name": "Doors", "group_type": "binary_sensor", "entities": ["binary_sensor.a"]},
            "binary_sensor.doors",
        ),
    ],
)
async def test_a_helper_is_made_changed_and_deleted(hass, bridge, step, domain, config, entity_id):
    checked = await bridge.operate("helper_check", domain=domain, config=config)
    assert hass.states.get(entity_id) is None
    target, first = {"domain": domain, "id": checked["id"]}, checked["config"]
    second = first | {"name": "Other"}
    steps = []
    for before, after in ((None, first), (first, second), (second, None)):
        steps.append(await step("helper", target, before, after).apply())
        await hass.async_block_till_done()
        state = hass.states.get(entity_id)
        assert (state and state.name) == (after and after["name"])
    await steps[2].undo()
    assert await bridge.operate("stored_read", store="helper", target=target, before=None, after=None) == second
    await steps[1].undo()
    await steps[0].undo()


@pytest.mark.parametrize(
    ("domain", "config", "words"),
    [
        ("mqtt", {}, "only these kinds of helper"),
        ("input_number", {"name": "A", "min": 2, "max": 1}, "does not accept this helper"),
        ("group", {"name": "A"}, "set group_type to one of"),
        ("threshold", {"name": "A"}, "The fields are name, hysteresis"),
        ("threshold", {"name": "A", "entity_id": "sensor.attic"}, "need_lower_upper"),
        ("threshold", {"name": "A", "entity_id": "sensor.attic", "lower": 1, "uper": 2}, "uper is unknown"),
    ],
)
async def test_a_mistake_in_a_helper_is_named(bridge, home, domain, config, words):
    await bridge.operate("helper_check", domain=domain, config=config)
    assert words in bridge.last_refusal


async def test_a_helper_step_reaches_nothing_else(hass, home, step, configure):
    await configure(input_boolean={"written": None, "unseen": None})
    hide(hass, "input_boolean.unseen")
    for domain, item_id, code in (
        ("group", home.entry_id, "unsupported_helper"),
        ("input_boolean", "written", "not_saved"),
        ("input_boolean", "unseen", "hidden_entity"),
    ):
        assert await step("helper", {"domain": domain, "id": item_id}, None, {"name": item_id}).swap() == code


@pytest.fixture
async def views(hass, admin):
    """Saves the default dashboard's views if given any, and returns them."""
    assert await async_setup_component(hass, "lovelace", {})
    socket = await admin.socket()

    async def views(*views):
        if views:
            assert (await socket.command("lovelace/config/save", config={"views": deepcopy(views)}))["success"]
        return (await socket.command("lovelace/config"))["result"]["views"]

    views.delete = lambda: socket.command("lovelace/config/delete")
    return views


def cards_at(index, **changes):
    place = {"dashboard": "lovelace", "path": ["views", 0, "cards"], "view": ["hall", None], "index": index}
    return place | {"twins": {"before": 0, "after": 0}} | changes


@pytest.mark.parametrize(
    ("index", "before", "after", "expected"),
    [(None, None, MAP, [TILE, CLOCK, MAP]), (0, TILE, MAP, [MAP, CLOCK]), (0, TILE, None, [CLOCK])],
)
async def test_a_card_is_found_after_its_view_has_moved(step, views, index, before, after, expected):
    moved = await views({"path": "new", "cards": [TILE]}, {"path": "hall", "cards": [TILE, CLOCK]})
    change = await step("dashboard", cards_at(index), before, after).apply()
    assert await views() == [moved[0], {"path": "hall", "cards": expected}]
    await change.undo()
    assert await views() == moved


async def test_of_two_equal_cards_the_chosen_one_goes_and_a_view_can_be_added(step, views):
    await views({"path": "hall", "cards": [TILE, CLOCK, TILE]})
    await step("dashboard", cards_at(2, twins={"before": 1, "after": 0}), TILE, None).apply()
    await step("dashboard", cards_at(None, path=["views"]), None, {"path": "new"}).apply()
    assert await views() == [{"path": "hall", "cards": [TILE, CLOCK]}, {"path": "new"}]


async def test_a_dashboard_view_or_section_that_is_gone_makes_a_step_stale(step, views):
    saved = await views({"path": "hall"})
    for changes in ({"dashboard": "gone"}, {"view": ["gone", None]}, {"path": ["views", 0, "sections", 1, "cards"]}):
        assert await step("dashboard", cards_at(None, **changes), None, MAP).swap() == "stale"
    assert await views() == saved
    await views.delete()
    assert await step("dashboard", cards_at(None), None, MAP).swap() == "stale"
