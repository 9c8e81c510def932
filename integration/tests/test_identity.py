"""An entity stays who it is while its item gains or loses an id, or goes and comes back."""

import asyncio
from pathlib import Path

import pytest
from homeassistant.components.homeassistant.exposed_entities import async_expose_entity, async_get_entity_settings
from homeassistant.const import EVENT_STATE_CHANGED
from homeassistant.core import callback
from homeassistant.helpers import area_registry as ar
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers import label_registry as lr
from homeassistant.helpers import restore_state
from support import hide

DUSK = {"alias": "Dusk", "triggers": [], "actions": []}
EXPOSED = {"should_expose": True}


def item_of(config):
    return {"id": config.get("id"), "name": config.get("alias"), "config": config}


class Automations:
    """Asks what the Bridge asks when it changes one automation."""

    def __init__(self, bridge, configure):
        self.bridge, self.configure = bridge, configure

    async def identity(self, config):
        return (await self.bridge.operate("identities_read", kind="automation", items=[item_of(config)]))[0]

    async def load(self, old, new, *identities, departed=()):
        heir = {"identities": identities, "replaces_unregistered": bool(old) and "id" not in old}
        heirs = [heir | {"item": item_of(new), "switch_of": identities[0]}] if new else []
        gone = list({(old or {}).get("id")} - {(new or {}).get("id"), None})
        args = {"gone": gone, "expected": [], "heirs": heirs, "departed": departed}
        return await self.bridge.operate("reload_items", kind="automation", **args)

    async def change(self, old, new, *others):
        identity = await self.identity(old)
        await self.configure(load=False, automation=[*others, new])
        return await self.load(old, new, identity)


@pytest.fixture
async def automations(hass, bridge, home, configure):
    registry = er.async_get(hass)
    for entry in [each for each in registry.entities.values() if each.domain == "automation"]:
        registry.async_remove(entry.entity_id)
    forget_everything(hass)
    return Automations(bridge, configure)


async def turn_off(hass, entity_id="automation.dusk"):
    await hass.services.async_call("automation", "turn_off", {"entity_id": entity_id}, blocking=True)


def states(hass):
    return {state.entity_id: state.state for state in hass.states.async_all("automation")}


def forget_everything(hass):
    """As Home Assistant does some weeks after a deletion."""
    er.async_get(hass).deleted_entities.clear()
    restore_state.async_get(hass).last_states_by_entity_registry_id.clear()
    restore_state.async_get(hass).last_states_by_entity_id.clear()


async def test_an_automation_gains_and_loses_an_id_and_is_never_on(hass, configure, automations):
    await configure(automation=[DUSK])
    await turn_off(hass)
    async_expose_entity(hass, "cloud.alexa", "automation.dusk", True)
    seen = set()

    @callback
    def note(event):
        if (state := event.data["new_state"]) and state.domain == "automation":
            seen.add((state.entity_id, state.state))

    hass.bus.async_listen(EVENT_STATE_CHANGED, note)
    with_id = {**DUSK, "id": "dusk", "alias": "Nightfall"}
    for old, new in ((DUSK, with_id), (with_id, DUSK)) * 2:
        assert await automations.change(old, new) == []
        assert async_get_entity_settings(hass, "automation.dusk")["cloud.alexa"] == EXPOSED
        assert er.async_get(hass).async_is_registered("automation.dusk") == ("id" in new)
    assert seen == {("automation.dusk", "off")}


@pytest.mark.parametrize("names", [{"alias": "Dusk"}, {}])
async def test_namesakes_are_told_apart_by_what_they_say(hass, configure, automations, names):
    first, second = ({**names, "triggers": [], "actions": [{"event": event}]} for event in ("a", "b"))
    await configure(automation=[first, second])
    await turn_off(hass, max(states(hass)))
    before = states(hass)
    assert await automations.change(second, second | {"id": "b"}, first) == []
    assert states(hass) == before
    assert await automations.change(second | {"id": "b"}, second, first) == []
    assert states(hass) == before


async def test_namesakes_keep_their_entities_when_they_are_reordered(hass, bridge, configure, automations):
    first, second, edited = (DUSK | {"actions": [{"event": event}]} for event in "abc")

    async def find(*configs):
        return await bridge.operate("identities_find", kind="automation", items=[item_of(each) for each in configs])

    await configure(automation=[first, second])
    await configure(automation=[second, first])
    assert await find(second, first) == ["automation.dusk_2", "automation.dusk"]
    assert await find(edited, first) == ["automation.dusk_2", "automation.dusk"]
    assert await find(edited, second, first) == [None, "automation.dusk_2", "automation.dusk"]


@pytest.mark.parametrize("own", [{"id": "dusk"}, {}])
async def test_an_entity_id_is_taken_only_by_another_entity(hass, bridge, configure, automations, own):
    await configure(automation=[DUSK | own])
    identities = [await automations.identity(DUSK | own), "forged"]
    await configure(automation=[])
    assert await bridge.operate("identities_taken", identities=identities) == [None, None]
    er.async_get(hass).async_remove("automation.dusk")
    await configure(automation=[DUSK | {"id": "other"}])
    assert await bridge.operate("identities_taken", identities=identities) == ["automation.dusk", None]
    hide(hass, "automation.dusk")
    assert await bridge.operate("identities_taken", identities=identities) == [None, None]


async def test_an_initial_state_does_not_switch_an_edited_automation_back_on(hass, configure, automations):
    old = DUSK | {"id": "dusk", "initial_state": True}
    await configure(automation=[old])
    await turn_off(hass)
    assert await automations.change(old, old | {"mode": "queued"}) == []
    assert states(hass) == {"automation.dusk": "off"}


async def test_a_new_name_without_an_id_is_reported_and_stays_off(hass, configure, automations):
    await configure(automation=[DUSK])
    await turn_off(hass)
    assert await automations.change(DUSK, DUSK | {"alias": "Eve"}) == [
        {"was": "automation.dusk", "now": "automation.eve"}
    ]
    assert states(hass) == {"automation.eve": "off"}


@pytest.mark.parametrize("is_taken", [False, True])
async def test_a_deleted_automation_comes_back_whole_after_it_is_forgotten(hass, configure, automations, is_taken):
    config, registry = DUSK | {"id": "dusk"}, er.async_get(hass)
    await configure(automation=[config])
    await turn_off(hass)
    kept, dropped = (lr.async_get(hass).async_create(f"{name} {is_taken}").label_id for name in ("Kept", "Dropped"))
    area = ar.async_get(hass).async_get_or_create("Loft").id
    settings = {"area_id": area, "name": "Mine", "aliases": ["evening"], "hidden_by": er.RegistryEntryHider.USER}
    registry.async_update_entity("automation.dusk", new_entity_id="automation.eve", labels={kept, dropped}, **settings)
    async_expose_entity(hass, "cloud.alexa", "automation.eve", True)
    await hass.async_block_till_done()
    identity = await automations.identity(config)
    others = [DUSK | {"alias": "Eve"}] if is_taken else []
    await configure(load=False, automation=[])
    await automations.load(config, None)
    await configure(automation=others)
    forget_everything(hass)
    lr.async_get(hass).async_delete(dropped)

    await configure(load=False, automation=[*others, config])
    lost = await automations.load(None, config, identity)
    assert lost == ([{"was": "automation.eve", "now": "automation.eve_2"}] if is_taken else [])
    entry = registry.async_get("automation.eve_2" if is_taken else "automation.eve")
    assert {name: getattr(entry, name) for name in settings} == settings
    assert (entry.labels, entry.options["cloud.alexa"], states(hass)[entry.entity_id]) == ({kept}, EXPOSED, "off")


@pytest.mark.parametrize("gains", [True, False])
async def test_a_reload_by_somebody_else_in_between_is_put_right(hass, configure, automations, gains):
    with_id = DUSK | {"id": "dusk", "alias": "Nightfall" if gains else "Dusk"}
    old, new = (DUSK, with_id) if gains else (with_id, DUSK)
    await configure(automation=[old])
    await turn_off(hass)
    identity = await automations.identity(old)
    await configure(automation=[new])
    assert await automations.load(old, new, identity) == []
    await hass.async_block_till_done()
    assert states(hass) == {"automation.dusk": "off"}


async def test_an_id_that_the_editor_gave_meanwhile_goes_with_its_item(hass, configure, automations):
    await configure(automation=[DUSK | {"id": "random"}])
    await turn_off(hass)
    identity = await automations.identity(DUSK)
    await configure(load=False, automation=[])
    await automations.load(DUSK, None, departed=[identity])
    assert states(hass) == {}
    await configure(load=False, automation=[DUSK])
    assert await automations.load(None, DUSK, identity) == []
    assert states(hass) == {"automation.dusk": "off"}


async def test_nothing_stops_running_for_a_reload_that_fails(hass, configure, automations):
    await configure(automation=[DUSK])
    identity = await automations.identity(DUSK)
    await asyncio.to_thread(Path(hass.config.path("configuration.yaml")).write_text, "automation: [")
    assert await automations.load(DUSK, DUSK | {"id": "dusk"}, identity) == "not_loaded"
    assert states(hass) == {"automation.dusk": "on"}


async def test_what_is_hidden_has_no_identity_and_a_foreign_one_is_ignored(hass, configure, automations):
    config = DUSK | {"id": "dusk"}
    await configure(automation=[config])
    assert await automations.load(None, config, "not sealed here") == []
    hide(hass, "automation.dusk")
    assert await automations.identity(config) is None


async def test_a_helper_comes_back_with_its_value_and_entity_id(hass, bridge, home):
    step = {"store": "helper", "target": {"domain": "input_boolean", "id": "guest"}, "before": None}
    item = {"id": "guest", "name": None}

    async def swap(to):
        assert await bridge.operate("stored_swap", **step, after={"name": "Guest"}, to=to) is None
        await hass.async_block_till_done()

    await swap("after")
    await hass.services.async_call("input_boolean", "turn_on", {"entity_id": "input_boolean.guest"}, blocking=True)
    er.async_get(hass).async_update_entity("input_boolean.guest", new_entity_id="input_boolean.visitor")
    await hass.async_block_till_done()
    identities = await bridge.operate("identities_read", kind="input_boolean", items=[item])
    await swap("before")
    forget_everything(hass)

    heirs = [{"item": item, "identities": identities, "replaces_unregistered": False, "switch_of": None}]
    assert await bridge.operate("identities_keep", kind="input_boolean", heirs=heirs, loaded=False) == []
    await swap("after")
    assert await bridge.operate("identities_keep", kind="input_boolean", heirs=heirs, loaded=True) == []
    assert hass.states.get("input_boolean.visitor").state == "on"


async def test_a_helper_gets_no_picture_from_another_site(bridge, home):
    config = {"template_type": "sensor", "name": "A", "state": "1", "picture": "https://example.com/a"}
    assert "config_dials_out" in str(await bridge.operate("helper_check", domain="template", config=config))


NUMBER = ("input_number", {"min": 0, "max": 99}, {"max": 9}, "set_value", "value")
SELECT = ("input_select", {"options": ["a", "b", "c"]}, {"options": ["a", "b"]}, "select_option", "option")


@pytest.mark.parametrize(
    ("helper", "value", "since", "expected"),
    [
        (NUMBER, 42, None, "42.0"),
        (NUMBER, 42, "restart", "42.0"),
        (NUMBER, 42, "failure", "42.0"),
        (NUMBER, 42, 5, "5.0"),
        (NUMBER, 42, 9, "9.0"),
        (("input_number", {"min": 0, "max": 99, "initial": 1}, None, "set_value", "value"), 42, None, "42.0"),
        (SELECT, "c", "restart", "c"),
        (SELECT, "c", "a", "a"),
        (("input_text", {"max": 20}, {"max": 3}, "set_value", "value"), "a long text", None, "a long text"),
        (("counter", {"initial": 0}, {"minimum": 0}, "set_value", "value"), -7, None, "-7"),
    ],
)
async def test_undo_puts_back_a_value_that_nobody_has_set_since(hass, bridge, home, helper, value, since, expected):
    domain, settings, edit, action, field = helper
    entity_id, target = f"{domain}.level", {"domain": domain, "id": "level"}

    async def checked(config):
        return (await bridge.operate("helper_check", domain=domain, config={"name": "Level"} | config))["config"]

    async def swap(before, after):
        step = {"store": "helper", "target": target, "before": before, "after": after}
        assert await bridge.operate("stored_swap", **step, to="after") is None
        await hass.async_block_till_done()

    async def move(before, after, earlier):
        noted = await bridge.operate("values_note", helpers=[entity_id], earlier=earlier)
        await swap(before, after)
        return await bridge.operate("values_settle", noted=noted)

    wide, narrow = await checked(settings), edit and await checked(settings | edit)
    await swap(None, wide)
    await hass.services.async_call(domain, action, {"entity_id": entity_id, field: value}, blocking=True)
    had = hass.states.get(entity_id).state
    unsettled = await bridge.operate("values_note", helpers=[entity_id, "counter.absent"], earlier=None)
    earlier = await move(wide, narrow, None)
    assert not hass.states.is_state(entity_id, had)
    if since == "restart":
        await swap(narrow, None)
        await swap(None, narrow)
    elif since == "failure":
        earlier = unsettled
    elif since is not None:
        await hass.services.async_call(domain, action, {"entity_id": entity_id, field: since}, blocking=True)
    await move(narrow, wide, earlier)
    assert hass.states.get(entity_id).state == expected
    await swap(wide, None)
