"""What reaches a Companion app, and which of its answers reach the Bridge."""

import pytest
from aiohttp import web
from homeassistant.core import Context
from homeassistant.setup import async_setup_component
from support import until

NOTICE = {"action": "notify", "title": "Codex", "message": "Done & dusted", "screen": "chat/c1"}
BUTTONS = [{"title": "Deny", "nonce": "n1", "takes_text": False}, {"title": "Reply", "nonce": "n2", "takes_text": True}]
QUESTION = NOTICE | {"tag": "q1", "buttons": BUTTONS}


class Phone:
    def __init__(self, bridge, entry, socket):
        self._bridge, self.id, self.socket = bridge, entry.entry_id, socket

    def send(self, args):
        return self._bridge.ask(type="phone_request", args={"phone": self.id, **args})


@pytest.fixture
async def register(hass, bridge, entry):
    assert await async_setup_component(hass, "mobile_app", {})

    async def register(owner, name, os_name="iOS", listens=True):
        about = dict.fromkeys(("app_id", "app_name", "app_version", "manufacturer", "model", "os_version"), "1")
        about |= {"device_id": name, "device_name": name, "os_name": os_name, "supports_encryption": False}
        about |= {"app_data": {"push_websocket_channel": True}}
        webhook_id = (await owner.json("POST", "/api/mobile_app/registrations", about))["webhook_id"]
        await hass.async_block_till_done()
        socket = await owner.socket()
        if listens:
            assert (await socket.command("mobile_app/push_notification_channel", webhook_id=webhook_id))["success"]
        return Phone(bridge, hass.config_entries.async_entries("mobile_app")[-1], socket)

    yield register
    for phone in hass.config_entries.async_entries("mobile_app"):
        await hass.config_entries.async_remove(phone.entry_id)


async def test_a_question_has_locked_buttons_stays_off_the_bus_and_is_cleared(hass, register, admin):
    phone, events = await register(admin, "Pocket"), []
    stop = hass.bus.async_listen("*", events.append)
    await phone.send(QUESTION)
    data = (await phone.socket.event())["data"]
    stop()
    assert (data["url"], data["tag"]) == ("/codex/chat/c1", "CODEX_BRIDGE_q1")
    assert data["actions"] == [
        {"action": "CODEX_BRIDGE_n1", "title": "Deny", "authenticationRequired": True},
        {"action": "CODEX_BRIDGE_n2", "title": "Reply", "authenticationRequired": True, "behavior": "textInput"},
    ]
    assert "CODEX_BRIDGE_n1" not in str(events)
    await phone.send({"action": "clear", "tag": "q1"})
    assert await phone.socket.event() == {"message": "clear_notification", "data": {"tag": "CODEX_BRIDGE_q1"}}


@pytest.mark.parametrize(
    ("os_name", "message", "shown"),
    [
        ("Android", "<b>1 & 2", "&lt;b&gt;1 &amp; 2"),
        ("iOS", "<b>1 & 2", "<b>1 & 2"),
        ("Android", "command_dnd", "command_dnd."),
    ],
)
async def test_words_stay_words(register, admin, os_name, message, shown):
    phone = await register(admin, "Pocket", os_name)
    await phone.send(NOTICE | {"message": message})
    assert (await phone.socket.event())["message"] == shown


async def test_a_members_phone_gets_results_but_no_questions(bridge, register, member):
    phone = await register(member, "Tablet")
    listed = await bridge.ask(type="phone_request", args={"action": "list"})
    assert listed == [{"id": phone.id, "name": "Tablet", "user": "Member", "can_answer": False}]
    assert await phone.send(QUESTION) == "phone_not_admin"
    await phone.send({"action": "clear", "tag": "q1"})
    await phone.send(NOTICE)
    assert (await phone.socket.event())["message"] == "Done & dusted"


async def test_a_failure_never_names_the_webhook(hass, bridge, register, admin, monkeypatch):
    phone = await register(admin, "Drawer", listens=False)
    assert await phone.send(NOTICE) == "phone_unreachable"
    monkeypatch.delitem(hass.data["mobile_app"], "notify")
    assert await phone.send(NOTICE) == "phone_failed"
    monkeypatch.undo()
    assert hass.config_entries.async_get_entry(phone.id).data["webhook_id"] not in str(bridge.answers)


async def test_only_an_administrators_press_is_passed_on(hass, bridge, entry, admin, member, caplog):
    answers = []

    async def too_late(request):
        answers.append((request.headers["x-codex-bridge-user"], await request.json()))
        return web.json_response({"error": {"code": "lapsed", "message": "Too late."}}, status=409)

    bridge.answer = too_late
    for user_id, action in (
        (member.user.id, "CODEX_BRIDGE_n1"),
        (None, "CODEX_BRIDGE_n1"),
        (admin.user.id, "OPEN_GARAGE"),
        (admin.user.id, "CODEX_BRIDGE_n2"),
    ):
        data = {"action": action, "reply_text": "Blue"}
        hass.bus.async_fire("mobile_app_notification_action", data, context=Context(user_id=user_id))
    await until(lambda: "did not count: Too late" in caplog.text)
    assert answers == [(admin.user.id, {"nonce": "n2", "text": "Blue"})]
