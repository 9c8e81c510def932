"""What Home Assistant posts to the push relay must pass that relay, and still demand unlocking in the app.

The rules are those of home-assistant/mobile-apps-fcm-push (`android.js` for Android, `legacy.js` for iOS),
firebase-admin's validator, the Android app's `MessagingManager` and the iOS app's `MobileAppConfigPushCategory`.
"""

import json
from uuid import uuid4

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer as Server
from homeassistant.setup import async_setup_component

MAX_PAYLOAD_BYTES = 4096
MAX_COLLAPSE_ID_BYTES = 64
ANDROID = {"os_name": "Android", "os_version": "35", "app_version": "2026.6.2-full (21000)", "manufacturer": "Maker"}
IOS = {"os_name": "iOS", "os_version": "26.1", "app_version": "2025.11.1 (2025.1500)", "manufacturer": "Apple"}
TAG = str(uuid4())
NONCE = "n" * 59
BUTTONS = [{"title": title, "nonce": NONCE, "takes_text": title == "Reply"} for title in ("Approve", "Deny", "Reply")]
RESULT = {"action": "notify", "title": "Codex", "message": "All done", "screen": f"chat/{uuid4()}"}
APPROVAL = RESULT | {"tag": TAG, "buttons": BUTTONS}
CLEARING = {"action": "clear", "tag": TAG}
# The longest texts that the Bridge sends, in the characters that grow most on the way.
LONGEST = [APPROVAL | {"title": character * 100, "message": character * 500} for character in "&€"]


def firebase_data(posted):
    """Return what the Android app gets."""
    given = posted["data"]
    data = {key: posted[key] for key in ("message", "title") if key in posted}
    data |= {key: str(given[key]) for key in ("tag", "clickAction", "channel", "group") if key in given}
    data["webhook_id"] = posted["registration_info"]["webhook_id"]
    # The relay copies a button's fields as they are.
    for number, action in enumerate(given.get("actions", []), 1):
        data |= {f"action_{number}_{'key' if name == 'action' else name}": value for name, value in action.items()}
    assert all(isinstance(value, str) for value in data.values()), "Firebase takes only strings"
    assert given.get("priority", "normal") in ("normal", "high")
    assert len(json.dumps(data, ensure_ascii=False).encode()) <= MAX_PAYLOAD_BYTES
    return data


def apple_payload(posted):
    """Return what the iOS app gets."""
    given = posted["data"]
    assert not {"android", "apns", "data", "webpush"} & set(given), "These would replace the relay's own"
    assert len(given.get("tag", "").encode()) <= MAX_COLLAPSE_ID_BYTES
    alert = {"title": posted.get("title"), "body": posted["message"]}
    payload = {"aps": {"alert": alert, "sound": "default", "category": "DYNAMIC", "thread-id": given.get("group")}}
    payload |= {key: given[key] for key in ("actions", "url") if key in given}
    payload["webhook_id"] = posted["registration_info"]["webhook_id"]
    assert len(json.dumps(payload, ensure_ascii=False).encode()) <= MAX_PAYLOAD_BYTES
    return payload


@pytest.fixture
async def push(hass, bridge, entry, admin):
    """Register a phone that has no local push, send it one thing, and return what reached its relay."""
    posted = []

    async def receive(request):
        posted.append(await request.json())
        return web.json_response({}, status=201)

    app = web.Application()
    app.router.add_post("/", receive)
    assert await async_setup_component(hass, "mobile_app", {})

    async def push(kind, args):
        about = dict.fromkeys(("app_id", "app_name", "model", "device_name"), "Phone") | kind
        about |= {"device_id": str(uuid4()), "supports_encryption": False}
        about |= {"app_data": {"push_token": "token", "push_url": str(relay.make_url("/"))}}
        await admin.json("POST", "/api/mobile_app/registrations", about)
        await hass.async_block_till_done()
        phone = hass.config_entries.async_entries("mobile_app")[-1]
        refusal = await bridge.ask(type="phone_request", args={"phone": phone.entry_id, **args})
        return refusal or posted.pop()

    async with Server(app) as relay:
        yield push
    for phone in hass.config_entries.async_entries("mobile_app"):
        await hass.config_entries.async_remove(phone.entry_id)


async def test_android_gets_an_approval_at_once_and_demands_unlocking(push):
    for approval in (APPROVAL, *LONGEST):
        posted = await push(ANDROID, approval)
        data = firebase_data(posted)
        assert [data[f"action_{number}_authenticationRequired"] for number in (1, 2, 3)] == ["true"] * 3
        assert (data["action_3_behavior"], data["clickAction"]) == ("textInput", f"/codex/{RESULT['screen']}")
        assert posted["data"]["priority"] == "high"
        # Local push gets the same data, and hands its keys to the app.
        assert [posted["data"][f"action_{number}_authenticationRequired"] for number in (1, 2, 3)] == ["true"] * 3


async def test_ios_gets_an_approval_and_demands_unlocking(push):
    for approval in (APPROVAL, *LONGEST):
        payload = apple_payload(await push(IOS, approval))
        assert [action["authenticationRequired"] is True for action in payload["actions"]] == [True] * 3
        assert (payload["actions"][2]["behavior"], payload["url"]) == ("textInput", f"/codex/{RESULT['screen']}")


@pytest.mark.parametrize(("kind", "relay"), [(ANDROID, firebase_data), (IOS, apple_payload)])
async def test_a_result_and_a_clearing_pass_too(push, kind, relay):
    shown, cleared, result = [await push(kind, args) for args in (APPROVAL, CLEARING, RESULT)]
    assert "All done" in str(relay(result))
    assert "clear_notification" in str(relay(cleared))
    assert cleared["data"] == {"tag": shown["data"]["tag"]}


@pytest.mark.parametrize("old", [{"os_version": "30"}, {"app_version": "2026.5.4-full (20000)"}])
async def test_an_android_that_would_not_demand_unlocking_gets_no_buttons(push, old):
    data = firebase_data(await push(ANDROID | old, APPROVAL))
    assert data["message"] == "All done"
    assert NONCE not in str(data)


async def test_a_tag_that_apple_would_refuse_is_not_sent(push):
    assert apple_payload(await push(IOS, APPROVAL | {"tag": "t" * 51}))
    assert await push(IOS, APPROVAL | {"tag": "t" * 52}) == "not_allowed"
