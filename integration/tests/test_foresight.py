"""What is told before approval agrees with what Home Assistant then does."""

from homeassistant.helpers import device_registry as dr
from homeassistant.helpers import entity_registry as er
from homeassistant.setup import async_setup_component
from support import hide


def wanted(name, unique_id="new"):
    return {"domain": "sensor", "name": name, "platform": "test", "unique_id": unique_id}


async def test_new_entities_get_the_ids_that_were_foreseen(hass, bridge, home):
    registry = er.async_get(hass)
    registry.async_get_or_create("sensor", "test", "old", suggested_object_id="attic")
    gone = registry.async_get_or_create("sensor", "test", "returns", suggested_object_id="as_it_was")
    registry.async_remove(gone.entity_id)
    entities = [wanted("Attic", "a"), wanted("Attic", "b"), wanted("Größe Кухня", "c"), wanted("Other", "returns")]
    entities.append(wanted("Moved", "old"))

    foreseen = await bridge.operate("new_entity_ids", entities=entities, freed=[])

    assert foreseen == ["sensor.attic_2", "sensor.attic_3", "sensor.grosse_kukhnia", "sensor.as_it_was", "sensor.attic"]
    made = [
        registry.async_get_or_create("sensor", "test", e["unique_id"], suggested_object_id=e["name"]) for e in entities
    ]
    assert [entry.entity_id for entry in made] == foreseen


async def test_an_id_that_the_batch_frees_is_given_once(hass, bridge, home):
    hass.states.async_set("sensor.shed", "1")
    foreseen = await bridge.operate("new_entity_ids", entities=[wanted("Shed")] * 2, freed=["sensor.shed"])
    assert foreseen == ["sensor.shed", "sensor.shed_2"]


async def test_a_helper_that_joins_a_device_is_named_after_it(hass, bridge, home):
    device = dr.async_get(hass).async_get_or_create(
        config_entry_id=home.entry_id, identifiers={("test", "boiler")}, name="Boiler"
    )
    foreseen = await bridge.operate("new_entity_ids", entities=[wanted("Hot") | {"device_id": device.id}], freed=[])
    assert foreseen == ["sensor.boiler_hot"]


async def test_a_call_is_judged_and_not_run(hass, bridge, home):
    numbers = {name: {"min": 0, "max": 9} for name in ("open", "private")}
    assert await async_setup_component(hass, "input_number", {"input_number": numbers})
    hide(hass, "input_number.private")
    hass.states.async_set("group.both", "on", {"entity_id": ["input_number.private"]})

    def check(entity_id, domain="input_number", service="set_value", **data):
        target = {"entity_id": [entity_id]}
        return bridge.operate("call_check", domain=domain, service=service, target=target, service_data=data)

    assert await check("input_number.open", value=5) is None
    assert hass.states.get("input_number.open").state == "0.0"
    assert await check("input_number.open", "script", "yet_to_come") is None
    assert await check("input_number.open") == "invalid_format"
    assert await check("input_number.private", value=5) == "hidden_entity"
    assert await check("group.both", value=5) == "hidden_entity"
    assert await check("input_number.open", "codex_bridge", "ask") == "own_action"
