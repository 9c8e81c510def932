"""Who the Bridge is told asks, who may not, and the notice of a cap. test/native has loops with real Codex."""

import pytest
from aiohttp import web
from homeassistant.components import conversation
from homeassistant.components.homeassistant.exposed_entities import async_expose_entity
from homeassistant.core import Context
from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers import issue_registry as ir
from support import DOMAIN, until
from test_assist import AGENT, TASK, codex, done, error  # noqa: F401

RUN = {"action": f"{DOMAIN}.run", "data": {"prompt": "Go", "wait": False}}
TALK = {"action": "conversation.process", "data": {"agent_id": AGENT, "text": "Go"}}
GENERATE = {
    "action": "ai_task.generate_data",
    "data": {"entity_id": TASK, "task_name": "Test", "instructions": "Go"},
    "response_variable": "result",
}


def automation(name, *actions):
    return {"id": name, "alias": name, "triggers": [{"trigger": "event", "event_type": name}], "actions": list(actions)}


@pytest.fixture
def asked(codex):  # noqa: F811
    return codex


@pytest.fixture
def runs(bridge, asked):
    """The calls of `run`, of which one with the prompt `Too many` is refused."""
    runs = []

    async def answer(request):
        if request.path != "/link/actions/run":
            return await asked.answer(request)
        runs.append(await request.json())
        if runs[-1]["prompt"] == "Too many":
            return web.json_response({"error": {"code": "too_many_runs", "message": "Enough."}}, status=429)
        return web.json_response({"turn_id": "turn", "status": "queued"})

    bridge.answer = answer
    return runs


@pytest.fixture
def notice(hass):
    yield lambda: ir.async_get(hass).async_get_issue(DOMAIN, "loop_stopped")
    ir.async_delete_issue(hass, DOMAIN, "loop_stopped")


@pytest.mark.parametrize(("lasting", "rounds"), [(600, [0, 0, 1, 2]), (0, [0, 0, 0, 0])])
async def test_recent_rounds_are_counted_across_the_ways_in(hass, asked, runs, configure, monkeypatch, lasting, rounds):
    monkeypatch.setattr(f"custom_components.{DOMAIN}.lineage._ROUND_SECONDS", lasting)
    await configure(
        automation=[
            automation("first", GENERATE, GENERATE, {"event": "between"}),
            automation("between", {"event": "second"}),
            automation("second", TALK, {"event": "third"}),
            automation("third", RUN),
        ]
    )
    hass.bus.async_fire("first")
    await until(lambda: runs)
    await hass.async_block_till_done()
    callers = [request["caller"] for request in asked.requests + runs]
    assert [caller["rounds"] for caller in callers] == rounds
    assert [caller["id"] for caller in callers[:3]] == ["automation.first", "automation.first", "automation.second"]


async def test_a_script_that_a_person_starts_is_unattended_and_ends_at_a_cap(hass, asked, configure, member, notice):
    await configure(script={"talks": {"sequence": [TALK | {"continue_on_error": True}, TALK]}})
    asked.events = [error("too_many_runs", "Enough.")]
    with pytest.raises(Exception, match="Enough"):
        await hass.services.async_call("script", "talks", blocking=True, context=Context(user_id=member.user.id))
    assert [request["attended"] for request in asked.requests] == [False]
    assert notice().translation_placeholders == {"callers": "- `script.talks`"}


async def test_one_notice_names_each_caller_once_and_returns_for_a_new_one(hass, runs, admin, notice):
    async def refuse(user_id=None):
        with pytest.raises(HomeAssistantError):
            await hass.services.async_call(DOMAIN, "run", {"prompt": "Too many"}, True, Context(user_id=user_id))

    await refuse()
    ir.async_ignore_issue(hass, DOMAIN, "loop_stopped", True)
    await refuse()
    assert notice().dismissed_version
    await refuse(admin.user.id)
    assert not notice().dismissed_version
    assert notice().translation_placeholders == {"callers": "- `A direct call`\n- `Zoë X: 1`"}


async def test_only_an_administrator_reaches_run_through_the_agent(hass, asked, runs, configure, admin, member):
    await configure(script={"asks": {"sequence": [RUN]}})
    async_expose_entity(hass, "conversation", "script.asks", True)
    asked.events = [{"type": "call", "id": "a", "name": "script__asks", "args": {}}, done("Done")]
    for user_id, device_id in ((None, "kitchen"), (None, None), (member.user.id, None), (admin.user.id, None)):
        await conversation.async_converse(hass, "Go", None, Context(user_id=user_id), "en", AGENT, device_id)
    assert [result["error"] for result in asked.results] == [True, True, True, False]
    assert [run["caller"]["user_id"] for run in runs] == [admin.user.id]


async def test_nor_does_a_satellite_reach_it_through_another_agent(hass, runs, configure):
    await configure(script={"asks": {"sequence": [RUN]}})
    spoken = Context()
    hass.states.async_set("assist_satellite.kitchen", "listening", context=spoken)
    hass.states.async_set("assist_satellite.kitchen", "processing")
    with pytest.raises(HomeAssistantError) as refusal:
        await hass.services.async_call("script", "asks", blocking=True, context=spoken)
    hass.states.async_remove("assist_satellite.kitchen")
    assert (refusal.value.translation_key, runs) == ("anonymous_speaker", [])
