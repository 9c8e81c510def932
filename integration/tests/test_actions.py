"""What the actions send to the Bridge, and what they make of its answers."""

import asyncio
import os
from importlib import import_module
from pathlib import Path

import pytest
from aiohttp import web
from homeassistant.core import Context
from homeassistant.exceptions import HomeAssistantError, ServiceValidationError, Unauthorized
from homeassistant.helpers import entity_registry as er
from support import DOMAIN, answering, hide

from codex_bridge.home.user import async_get_user

MIB = 1024 * 1024
CAMERA = "media-source://camera/camera.yard"
DONE = {"turn_id": "t1", "status": "completed", "text": "Green"}


class Desk:
    """Plays the Bridge's uploads, and gives `turns` in order to every other request."""

    def __init__(self):
        self.turns, self.asked, self.uploads = [DONE], [], {}

    async def answer(self, request):
        upload_id = request.path.removeprefix("/v1/uploads/")
        if request.path == "/v1/uploads":
            self.uploads[name := (await request.json())["name"]] = b""
            return web.json_response({"id": name})
        if request.method == "PUT":
            assert int(request.query["offset"]) == len(self.uploads[upload_id])
            self.uploads[upload_id] += await request.content.read()
        elif request.method == "DELETE":
            del self.uploads[upload_id]
        else:
            self.asked.append((request.path_qs, await request.json() if request.can_read_body else None))
            return web.json_response(self.turns.pop(0))
        return web.json_response({})


@pytest.fixture
def desk(bridge, home):
    desk = Desk()
    bridge.answer = desk.answer
    return desk


@pytest.fixture
def call(hass):
    def call(name, user=None, **data):
        context, answers = Context(user_id=user and user.id), not name.startswith(("pause", "resume"))
        return hass.services.async_call(DOMAIN, name, data, True, context, return_response=answers)

    return call


@pytest.fixture
def folder(hass, camera, tmp_path, monkeypatch):
    """A folder that is allowed, and is local media too."""
    folder = tmp_path / "allowed"
    folder.mkdir()
    monkeypatch.setattr(hass.config, "allowlist_external_dirs", {str(folder)})
    monkeypatch.setitem(hass.config.media_dirs, "local", str(folder))
    (folder / "note.txt").write_text("A note")
    return folder


async def test_run_names_its_caller_drops_empty_fields_and_waits_for_the_end(desk, call, admin):
    desk.turns = [DONE | {"status": status} for status in ("queued", "waiting", "completed")]
    empty = {"project": " ", "chat": None, "response_schema": {}, "attachments": {}, "files": [" "]}
    answer = await call("run", admin.user, prompt="Which bin?", read_only=False, **empty)
    assert answer == DONE
    caller = {
        "entity_id": None,
        "name": admin.user.name,
        "user_id": admin.user.id,
        "caused_by_codex": False,
        "rounds": 0,
    }
    assert desk.asked == [
        ("/link/actions/run", {"prompt": "Which bin?", "read_only": False, "uploads": [], "caller": caller}),
        *[("/link/actions/turns/t1?wait=60", None)] * 2,
    ]


async def test_a_failed_turn_fails_only_a_caller_who_waits(desk, call):
    failed = DONE | {"status": "failed", "error": {"code": "time_limit", "message": "Too slow."}}
    desk.turns = [failed] * 3
    with pytest.raises(HomeAssistantError, match=r"Too slow\. \(time_limit\)"):
        await call("run", prompt="Go")
    assert await call("run", prompt="Go", wait=False) == await call("get_turn", turn_id="t1") == failed


async def test_a_turn_id_stays_one_part_of_the_path(desk, bridge, call):
    await call("stop", turn_id=" ../t1 ")
    assert bridge.calls[0].raw_path == "/link/actions/turns/..%2Ft1/stop"


async def test_a_schedule_is_named_by_its_switch_or_its_id(hass, home, desk, bridge, call, admin):
    registry = er.async_get(hass)
    ours = registry.async_get_or_create("switch", DOMAIN, f"{home.entry_id}_bins", config_entry=home).entity_id
    foreign = registry.async_get_or_create("switch", "test", "bins").entity_id
    desk.turns = [DONE] * 3
    await call("run_schedule", schedule=ours.upper())
    await call("pause_schedule", admin.user, schedule="bins")
    await call("resume_schedule", schedule=foreign)
    assert [(each.path, each.headers.get("x-codex-bridge-user")) for each in bridge.calls] == [
        ("/link/actions/schedules/bins/run", None),
        ("/link/actions/schedules/bins/pause", admin.user.id),
        (f"/link/actions/schedules/{foreign}/resume", None),
    ]


async def test_members_and_codex_are_refused_and_an_unloaded_entry_says_so(hass, home, bridge, call, member):
    with pytest.raises(Unauthorized):
        await call("run", member.user, prompt="Go")
    with pytest.raises(ServiceValidationError, match="even through a script"):
        await call("run", await async_get_user(hass), prompt="Go")
    await hass.config_entries.async_unload(home.entry_id)
    with pytest.raises(ServiceValidationError, match="is not running"):
        await call("run", prompt="Go")
    assert bridge.calls == []


async def test_a_bridge_that_garbles_refuses_the_token_or_is_down_is_explained(home, bridge, call):
    async def garble(request):
        return web.Response(text="{", content_type="application/json")

    for bridge.answer, words in ((garble, "cannot reach"), (answering({}, 401), "refused Home Assistant's token")):
        with pytest.raises(HomeAssistantError, match=words):
            await call("get_turn", turn_id="t1")
    await bridge.stop()
    with pytest.raises(HomeAssistantError, match="cannot reach"):
        await call("get_turn", turn_id="t1")


async def test_attachments_arrive_whole(desk, call, folder, camera):
    camera.picture, large = b"picture", os.urandom(2 * MIB + 1)
    (folder / "large.bin").write_bytes(large)
    media = [{"media_content_id": "media-source://media_source/local/note.txt"}, CAMERA]
    await call("run", prompt="Read", attachments=media, files=str(folder / "large.bin"))
    assert desk.uploads == {"note.txt": b"A note", "camera.yard.jpg": b"picture", "large.bin": large}
    assert desk.asked[0][1]["uploads"] == [*desk.uploads]


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("{}/../outside.txt", "cannot be attached"),
        ("{}/link.txt", "cannot be attached"),
        ("file://{}/note.txt", "cannot be attached"),
        ("{}/missing.txt", "cannot be read"),
        ("{}/pipe", "cannot be read"),
        ("{}/a\0b", "cannot be read"),
        ("{}/huge.bin", "larger than 20 MB"),
        ("media-source://media_source/local/../outside.txt", "cannot be read"),
        (CAMERA, "cannot be read"),
    ],
)
async def test_one_bad_attachment_starts_nothing_and_leaves_no_upload(desk, call, folder, source, words):
    (folder.parent / "outside.txt").write_text("Private")
    (folder / "link.txt").symlink_to("../outside.txt")
    os.mkfifo(folder / "pipe")
    (folder / "huge.bin").touch()
    os.truncate(folder / "huge.bin", 20 * MIB + 1)
    with pytest.raises(ServiceValidationError, match=words):
        await call("run", prompt="Read", files=[str(folder / "note.txt"), source.format(folder)])
    assert (desk.asked, desk.uploads) == ([], {})


async def test_a_hidden_camera_and_an_eleventh_attachment_are_refused(hass, desk, bridge, call, camera):
    camera.picture = b"picture"
    with pytest.raises(ServiceValidationError, match="10 attachments at most"):
        await call("run", prompt="Look", attachments=[CAMERA] * 6, files=[CAMERA] * 5)
    hide(hass, camera.entity_id)
    with pytest.raises(ServiceValidationError, match="hidden from Codex"):
        await call("run", prompt="Look", attachments=CAMERA)
    assert bridge.calls == []


async def test_blueprints_are_copied_once_and_a_failure_is_only_logged(hass, tmp_path, monkeypatch, caplog):
    offer = import_module(f"custom_components.{DOMAIN}.actions.blueprints").async_offer_blueprints
    monkeypatch.setattr(hass.config, "config_dir", str(tmp_path))
    folder = Path(hass.config.path("blueprints/automation", DOMAIN))

    def names():
        return asyncio.to_thread(lambda: sorted(file.stem for file in folder.glob("*.yaml")))

    await offer(hass)
    assert not (tmp_path / "blueprints").exists()

    folder.parent.mkdir(parents=True)
    await asyncio.to_thread(folder.symlink_to, "gone")
    await offer(hass)
    assert "could not be added" in caplog.text

    await asyncio.to_thread(folder.unlink)
    await offer(hass)
    assert await names() == ["describe_camera_event", "explain_error", "morning_briefing"]
    (folder / "explain_error.yaml").unlink()
    await offer(hass)
    assert await names() == ["describe_camera_event", "morning_briefing"]


async def test_blueprints_of_the_first_release_are_replaced_unless_edited(hass, tmp_path, monkeypatch):
    offer = import_module(f"custom_components.{DOMAIN}.actions.blueprints").async_offer_blueprints
    monkeypatch.setattr(hass.config, "config_dir", str(tmp_path))
    folder, tests = Path(hass.config.path("blueprints/automation", DOMAIN)), Path(__file__).parent
    reloads = []
    monkeypatch.setitem(hass.services.async_services_internal(), "automation", {})
    hass.services.async_register("automation", "reload", reloads.append)

    def texts(place):
        return asyncio.to_thread(lambda: {file.name: file.read_text() for file in place.glob("*.yaml")})

    old, new = await texts(tests / "blueprints-0.1.0"), await texts(tests.parent / DOMAIN / "blueprints")
    await asyncio.to_thread(folder.mkdir, parents=True)
    for name, text in old.items():
        (folder / name).write_text(text)
    await offer(hass)
    assert await texts(folder) == new != old
    assert len(reloads) == 1

    edited = old["explain_error.yaml"].replace("100 words", "50 words")
    (folder / "explain_error.yaml").write_text(edited)
    await offer(hass)
    assert await texts(folder) == new | {"explain_error.yaml": edited}
    assert len(reloads) == 1
