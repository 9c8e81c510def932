"""The integration's half of Assist and AI Task. test/native has them with real Codex."""

import asyncio
import json
from base64 import b64encode
from pathlib import Path
from unittest.mock import Mock

import pytest
from aiohttp import web
from homeassistant.components import ai_task, conversation
from homeassistant.components.homeassistant.exposed_entities import async_expose_entity
from homeassistant.core import Context
from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers import chat_session, llm
from homeassistant.setup import async_setup_component
from support import DOMAIN, action, hide, until

AGENT, TASK = "conversation.codex", "ai_task.codex"
LAMP = "input_boolean.lamp"
TRANSLATIONS = Path(__file__).parents[1] / DOMAIN / "translations"
SPOKEN = {file.stem: json.loads(file.read_text())["exceptions"] for file in TRANSLATIONS.iterdir()}


def done(text="", **more):
    return {"type": "done", "model": "small", "text": text, **more}


def error(code, message="From the Bridge."):
    return {"type": "error", "code": code, "message": message}


class Codex:
    """Answers each request with `events`, and waits for the result of any call among them."""

    def __init__(self):
        self.events, self.requests, self.results = [done("OK")], [], []

    async def answer(self, request):
        if request.path == "/v1/models":
            return web.json_response({"items": []})
        socket = web.WebSocketResponse()
        await socket.prepare(request)
        self.requests.append(await socket.receive_json())
        for event in self.events:
            await (socket.send_bytes(event) if isinstance(event, bytes) else socket.send_json(event))
            if "args" in str(event):
                self.results.append(await socket.receive_json())
        await socket.close()
        return socket


@pytest.fixture
async def codex(hass, bridge, home, tmp_path, monkeypatch):
    monkeypatch.setitem(hass.config.media_dirs, "local", str(tmp_path))
    assert await async_setup_component(hass, "ai_task", {})
    codex, flows = Codex(), hass.config_entries.subentries
    bridge.answer = codex.answer
    for kind in ("conversation", "ai_task_data"):
        form = await flows.async_init((home.entry_id, kind), context={"source": "user"})
        await flows.async_configure(form["flow_id"], {})
        await hass.async_block_till_done()
    await until(lambda: hass.states.get(AGENT) and hass.states.get(TASK))
    return codex


@pytest.fixture
def speak(hass, codex):
    async def speak(text, conversation_id=None, language="en", context=None):
        result = await conversation.async_converse(hass, text, conversation_id, context or Context(), language, AGENT)
        return result.response.speech["plain"]["speech"]

    return speak


@pytest.fixture
def change_agent(hass, home, codex):
    agent = next(each for each in home.subentries.values() if each.subentry_type == "conversation")
    return lambda **changes: hass.config_entries.async_update_subentry(home, agent, data={**agent.data, **changes})


@pytest.fixture
def generate(hass, codex):
    def generate(kind="data", **more):
        data = {"entity_id": TASK, "task_name": "Test", "instructions": "Count", **more}
        return hass.services.async_call("ai_task", f"generate_{kind}", data, True, return_response=True)

    return generate


@pytest.fixture
async def secrets(hass):
    file = Path(hass.config.path("secrets.yaml"))
    await asyncio.to_thread(file.write_text, "word: plum-tree-3\n")
    yield file
    await asyncio.to_thread(file.unlink)


@pytest.fixture
async def lamp(hass, configure):
    await configure(input_boolean={"lamp": {"name": "Lamp plum-tree-3"}, "safe": {"name": "Safe"}})
    async_expose_entity(hass, "conversation", LAMP, True)
    async_expose_entity(hass, "conversation", "input_boolean.safe", False)


async def test_a_tool_runs_as_the_speaker_on_what_is_exposed_and_secrets_stay(
    hass, codex, speak, lamp, secrets, member
):
    calls = [
        {"type": "call", "id": name, "name": "intent__HassTurnOn", "args": {"name": name}}
        for name in ("Lamp plum-tree-3", "Safe")
    ]
    words = [{"type": "text", "text": text} for text in ("It is ", "on.")]
    codex.events = [*calls, {"type": "message"}, *words, done("It is on.")]
    assert await speak("Lights", context=Context(user_id=member.user.id)) == "It is on."
    assert (hass.states.get(LAMP).state, hass.states.get(LAMP).context.user_id) == ("on", member.user.id)
    assert hass.states.get("input_boolean.safe").state == "off"
    assert [result["error"] for result in codex.results] == [False, True]
    (request,) = codex.requests
    assert (request["attended"], request["user_id"]) == (True, member.user.id)
    for sent in (request["instructions"], json.dumps(codex.results[0]["data"])):
        assert "Lamp [redacted]" in sent
        assert "plum-tree-3" not in sent


async def test_without_control_there_are_no_tools_and_an_automation_is_unattended(hass, codex, speak, change_agent):
    agent = conversation.async_get_agent(hass, AGENT)
    assert (agent.supported_languages, agent.supported_features) == (
        "*",
        conversation.ConversationEntityFeature.CONTROL,
    )
    change_agent(control=False)
    assert not agent.supported_features
    assert await speak("Hello") == "OK"
    assert (codex.requests[0]["tools"], codex.requests[0]["attended"]) == ([], False)


async def test_a_follow_up_brings_the_conversation_less_what_was_blocked(codex, speak):
    for text, codex.events in (
        ("First", [done("Yes")]),
        ("Hostile", [error("message_blocked")]),
        ("Last", [done("No")]),
    ):
        await speak(text, "kept")
    assert codex.requests[-1]["history"] == [{"role": "user", "text": "First"}, {"role": "assistant", "text": "Yes"}]


@pytest.mark.parametrize("code", ["signed_out", "usage_limit", "stalled", "bridge_unreachable"])
async def test_trouble_is_told_in_the_speakers_language_or_else_in_english(hass, codex, speak, code, monkeypatch):
    monkeypatch.setattr(hass.config, "language", "es-419")
    codex.events = [error(code)]
    regional = {"de-CH": "de", "fr_CA": "fr", "NL-be": "nl", "es-419": "es", "en-GB": "en", "*": "es"}
    others = dict.fromkeys(("fi", "pt-BR", "zh-Hant", "sr-Latn", "tlh", "../de"), "en")
    for tag, language in ({name: name for name in SPOKEN} | regional | others).items():
        assert await speak("Hello", language=tag) == SPOKEN[language][f"spoken_{code}"]["message"], tag
    assert len({sentences[f"spoken_{code}"]["message"] for sentences in SPOKEN.values()}) == 6


async def test_another_error_is_told_in_the_bridges_words_also_to_a_stream(hass, codex):
    codex.events, deltas = [{"type": "text", "text": "Well"}, error("busy", "Too busy.")], []
    with (
        chat_session.async_get_chat_session(hass, context=Context()) as session,
        conversation.async_get_chat_log(
            hass, session, chat_log_delta_listener=lambda _, delta: deltas.append(delta)
        ) as log,
    ):
        log.async_add_user_content(conversation.UserContent("Hallo"))
        result = await conversation.async_converse(hass, "Hallo", session.conversation_id, Context(), "de", AGENT)
    assert result.response.speech["plain"]["speech"] == "Too busy."
    assert [delta["content"] for delta in deltas if "content" in delta][-2:] == ["Well", "Too busy."]


@pytest.mark.parametrize("events", [[], [b"binary", done("Never")]])
async def test_a_bridge_that_breaks_off_counts_as_unreachable(codex, speak, events):
    codex.events = events
    assert "cannot reach the Bridge" in await speak("Hello")


async def test_so_does_one_that_never_takes_the_call(bridge, speak, monkeypatch):
    monkeypatch.setattr(f"custom_components.{DOMAIN}.assist.entity._CONNECT_SECONDS", 0.05)
    bridge.answer = lambda request: asyncio.Event().wait()
    assert "cannot reach the Bridge" in await speak("Hello")


async def test_nothing_is_sent_with_broken_instructions_or_too_much_text(codex, speak, change_agent, monkeypatch):
    monkeypatch.setattr(f"custom_components.{DOMAIN}.assist.entity._MAX_REQUEST_BYTES", 100)
    assert "too much to send" in await speak("Hello")
    change_agent(prompt="{{ 1 / 0 }}")
    assert "template" in await speak("Hello")
    assert codex.requests == []


async def test_nor_while_secrets_cannot_be_read(codex, speak, secrets, monkeypatch):
    # Root, which may be running this, can read a file of any mode.
    monkeypatch.setattr(f"custom_components.{DOMAIN}.home.known_secrets._read", Mock(side_effect=PermissionError))
    assert "secrets.yaml" in await speak("Hello")
    assert codex.requests == []


async def test_nor_while_something_hidden_is_exposed(hass, codex, speak, configure, caplog):
    await configure(input_boolean={"diary": None})
    async_expose_entity(hass, "conversation", "input_boolean.diary", True)
    hide(hass, "input_boolean.diary")
    said = await speak("Hello")
    assert ("hidden from Codex" in said, "diary" in said, codex.requests) == (True, False, [])
    assert "exposed to Assist: input_boolean.diary" in caplog.text
    async_expose_entity(hass, "conversation", "input_boolean.diary", False)
    assert await speak("Hello") == "OK"


async def test_a_task_gives_text_or_data_that_fits(codex, generate):
    assert (await generate())["data"] == "OK"
    structure = {"cars": {"required": True, "selector": {"number": {"max": 9, "min": 0}}}}
    codex.events = [done(data={"cars": 3})]
    assert repr((await generate(structure=structure))["data"]) == "{'cars': 3}"
    assert (codex.requests[1]["schema"]["required"], codex.requests[1]["tools"]) == (["cars"], [])
    codex.events = [done(data={"cars": 30})]
    with pytest.raises(HomeAssistantError, match="does not fit the structure"):
        await generate(structure=structure)


async def test_a_task_takes_attachments_up_to_a_total(codex, generate, tmp_path):
    def attach(*names):
        sources = [f"media-source://media_source/local/{name}" for name in names]
        return generate(
            attachments=[{"media_content_id": each, "media_content_type": "text/plain"} for each in sources]
        )

    (tmp_path / "note.txt").write_text("A note")
    (tmp_path / "half.txt").write_bytes(bytes(5 * 1024 * 1024))
    await attach("note.txt")
    with pytest.raises(HomeAssistantError, match="10 MB in all"):
        await attach("half.txt", "half.txt", "note.txt")
    with pytest.raises(HomeAssistantError, match=r"gone\.txt cannot be read"):
        await attach("gone.txt")
    assert [each["attachments"] for each in codex.requests] == [[{"name": "note.txt", "base64": "QSBub3Rl"}]]


async def test_a_task_paints(hass, codex):
    codex.events = [done(image=b64encode(b"painting").decode())]
    entity = hass.data[ai_task.DATA_COMPONENT].get_entity(TASK)
    with chat_session.async_get_chat_session(hass, context=Context()) as session:
        result = await entity.internal_async_generate_image(session, ai_task.GenImageTask("Test", "A shed"))
    assert (result.image_data, result.mime_type, codex.requests[0]["image"]) == (b"painting", "image/png", True)


async def test_a_task_borrows_no_tools(hass, codex):
    (api,) = (each for each in llm.async_get_apis(hass) if each.id == llm.LLM_API_ASSIST)
    with pytest.raises(HomeAssistantError, match="cannot use tools"):
        await ai_task.async_generate_data(hass, task_name="Test", entity_id=TASK, instructions="Go", llm_api=api)
    assert codex.requests == []


async def test_a_hidden_camera_reaches_codex_through_no_task(hass, bridge, codex, generate, camera):
    camera.picture = b"picture"
    attachments = [
        {"media_content_id": f"media-source://camera/{camera.entity_id}", "media_content_type": "image/jpeg"}
    ]
    await generate(attachments=attachments)
    hide(hass, camera.entity_id)
    with pytest.raises(HomeAssistantError, match="hidden from Codex"):
        await generate(attachments=attachments)
    # Nor through another provider's, whose answer it could read.
    data = {"entity_id": "ai_task.other", "task_name": "Look", "instructions": "Look", "attachments": attachments}
    await bridge.linked()
    assert await bridge.ask(command=action("ai_task.generate_data", service_data=data)) == "hidden_entity"
    assert len(codex.requests) == 1


async def test_what_the_agent_switches_counts_as_a_loop_unless_a_person_asked(hass, home, codex, speak, lamp, member):
    codex.events = [
        {"type": "call", "id": "a", "name": "intent__HassTurnOn", "args": {"name": "Lamp plum-tree-3"}},
        done("On"),
    ]
    for user_id, counts in ((None, True), (member.user.id, False)):
        await hass.services.async_call("input_boolean", "turn_off", {"entity_id": LAMP}, blocking=True)
        await speak("Lights", context=Context(user_id=user_id))
        state = hass.states.get(LAMP)
        assert state.state == "on"
        triggered = Context(parent_id=state.context.id)
        assert await home.runtime_data.lineage.async_leads_to_codex(triggered) is counts


async def test_what_the_agent_sets_off_counts_but_the_rest_of_its_automation_does_not(
    hass, home, bridge, codex, configure
):
    callers = {}

    async def answer(request):
        if request.path != "/link/actions/run":
            return await codex.answer(request)
        body = await request.json()
        callers[body["prompt"]] = body["caller"]["caused_by_codex"]
        return web.json_response({"turn_id": "turn", "status": "queued"})

    def run(prompt):
        return {"action": f"{DOMAIN}.run", "data": {"prompt": prompt, "wait": False}}

    talk = {"action": "conversation.process", "data": {"agent_id": AGENT, "text": "Go"}}
    automations = {"start": [talk, run("Its next step"), {"event": "after"}], "after": [run("What it sets off")]}
    automations["signal"] = [run("The agent's script")]
    await configure(
        script={"asks": {"sequence": [{"event": "signal"}]}},
        automation=[
            {"triggers": [{"trigger": "event", "event_type": event}], "actions": actions}
            for event, actions in automations.items()
        ],
    )
    async_expose_entity(hass, "conversation", "script.asks", True)
    bridge.answer = answer
    codex.events = [{"type": "call", "id": "a", "name": "script__asks", "args": {}}, done("Done")]
    hass.bus.async_fire("start")
    await until(lambda: "What it sets off" in callers)
    await hass.async_block_till_done()
    assert callers == {"The agent's script": True, "Its next step": False, "What it sets off": False}


async def test_an_automation_that_uses_a_task_is_no_loop(hass, home, codex):
    context = Context()
    await ai_task.async_generate_data(hass, task_name="Test", entity_id=TASK, instructions="Go", context=context)
    assert hass.states.get(TASK).context is context
    assert not await home.runtime_data.lineage.async_leads_to_codex(Context(parent_id=context.id))
