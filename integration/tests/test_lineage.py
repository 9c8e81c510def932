"""Which calls the Bridge is told that Codex set off. It caps those as a loop."""

import pytest
from aiohttp import web
from homeassistant.core import Context, callback
from support import DOMAIN, action, until

RUN = {"action": f"{DOMAIN}.run", "data": {"prompt": "Again", "wait": False}}
FLAG = "input_boolean.flag"
CONNECTION = "binary_sensor.codex_bridge_connection"


def automation(name, trigger, *actions):
    return {"id": name, "alias": name, "triggers": [trigger], "actions": list(actions)}


def on(event):
    return {"trigger": "event", "event_type": event}


@pytest.fixture
async def callers(bridge, home):
    callers = []

    async def answer(request):
        callers.append((await request.json())["caller"])
        return web.json_response({"turn_id": "turn", "status": "queued"})

    bridge.answer = answer
    return callers


@pytest.fixture
async def chains(hass, configure):
    flag_on = {"trigger": "state", "entity_id": FLAG, "to": "on"}
    flag_off = {"action": "input_boolean.turn_off", "entity_id": FLAG}
    await configure(
        input_boolean={"flag": None},
        scene=[{"name": "Raised", "entities": {FLAG: "on"}}],
        script={"asks": {"sequence": [RUN]}, "signals": {"sequence": [{"event": "third"}, {"delay": 0.01}]}},
        automation=[
            automation("first", on("first"), {"event": "second"}),
            automation("second", on("second"), {"delay": 0.01}, {"event": "third"}),
            automation("third", on("third"), RUN),
            automation("detaches", on("never"), {"action": "script.turn_on", "entity_id": "script.asks"}),
            automation("schedules", on("never"), {"action": f"{DOMAIN}.run_schedule", "data": {"schedule": "bins"}}),
            # By the time it asks, no state names what triggered it.
            automation("resets", flag_on, flag_off, RUN),
        ],
    )
    yield
    await hass.async_block_till_done()


@pytest.mark.parametrize(
    ("name", "entity_id", "asker"),
    [
        ("automation.trigger", "automation.third", "automation.third"),
        ("automation.trigger", "automation.first", "automation.third"),
        ("automation.trigger", "automation.detaches", "automation.detaches"),
        ("automation.trigger", "automation.schedules", "automation.schedules"),
        ("script.turn_on", "script.signals", "automation.third"),
        ("scene.turn_on", "scene.raised", "automation.resets"),
        ("input_boolean.turn_on", FLAG, "automation.resets"),
    ],
)
async def test_codex_is_known_through_any_chain_and_a_person_is_not_taken_for_it(
    hass, bridge, callers, chains, admin, name, entity_id, asker
):
    target = {"entity_id": entity_id}
    await bridge.ask(command=action(name, target=target))
    await hass.async_block_till_done()
    await hass.services.async_call(*name.split("."), target, context=Context(user_id=admin.user.id))
    await until(lambda: len(callers) == 2)
    assert [(each["entity_id"], each["caused_by_codex"]) for each in callers] == [(asker, True), (asker, False)]


async def test_what_an_entity_of_the_integration_sets_off_counts_too(hass, callers, configure):
    changed = {"trigger": "state", "entity_id": CONNECTION, "to": "changed"}
    await configure(automation=[automation("first", changed, {"event": "next"}), automation("next", on("next"), RUN)])
    hass.states.async_set(CONNECTION, "changed")
    await until(lambda: callers)
    await hass.async_block_till_done()
    hass.bus.async_fire("next")
    await until(lambda: len(callers) == 2)
    assert [each["caused_by_codex"] for each in callers] == [True, False]


async def test_so_does_a_trigger_that_acts_while_the_event_is_still_being_passed_round(hass, callers):
    @callback
    def trigger(event):
        context = Context(parent_id=event.context.id)
        hass.async_create_task(hass.services.async_call(DOMAIN, "run", RUN["data"], blocking=True, context=context))

    hass.bus.async_listen_once("state_changed", trigger)
    hass.states.async_set(CONNECTION, "changed")
    assert (await until(lambda: callers))[0]["caused_by_codex"]
