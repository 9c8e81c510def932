"""Carries the Bridge's notifications to the Companion app, and an administrator's answers back."""

import html
import logging
import re
from typing import Any

import probatio
from aiohttp import hdrs
from homeassistant.config_entries import ConfigEntry
from homeassistant.core import Event, HomeAssistant, callback
from homeassistant.exceptions import HomeAssistantError

from .calls import async_call
from .client import BridgeClient, BridgeInfo
from .home.access import HomeRefusalError
from .home.user import async_get_administrator
from .link import Message, Send

_LOGGER = logging.getLogger(__name__)

_MOBILE_APP = "mobile_app"
_ACTION_EVENT = "mobile_app_notification_action"
_PREFIX = "CODEX_BRIDGE_"
_WORD = probatio.Match(r"[\w-]{1,100}\Z")
# With its prefix, a tag is Apple's collapse id, which can be 64 bytes long.
_TAG = probatio.Match(rf"[A-Za-z0-9_-]{{1,{64 - len(_PREFIX)}}}\Z")
# The first Android app that can demand unlocking, and the API levels before Android 12, which cannot.
_FIRST_LOCKING_APP = (2026, 6)
_LEVELS_WITHOUT_LOCKING = {str(level) for level in range(21, 31)}
_NOTICE = probatio.Schema(
    {
        "action": "notify",
        "phone": str,
        "title": str,
        "message": str,
        "screen": probatio.Match(r"[\w-]+(/[\w-]+)*\Z"),
        probatio.Optional("tag"): _TAG,
        probatio.Optional("buttons", default=list): [{"title": str, "nonce": _WORD, "takes_text": bool}],
    },
    required=True,
)


def _is_android(phone: ConfigEntry) -> bool:
    return phone.data.get("os_name") == "Android"


def _plain(text: str, phone: ConfigEntry) -> str:
    """Android reads a notification as HTML."""
    return html.escape(text, quote=False) if _is_android(phone) else text


def _not_a_command(message: str) -> str:
    """The app obeys a message such as `command_dnd` instead of showing it."""
    return f"{message.strip()}." if re.fullmatch(r"\s*\w*\s*", message) else message


def _ignores_locking(phone: ConfigEntry) -> bool:
    release = re.match(r"(\d{4})\.(\d{1,2})", phone.data.get("app_version", ""))
    is_old_app = release is not None and (int(release[1]), int(release[2])) < _FIRST_LOCKING_APP
    return _is_android(phone) and (is_old_app or phone.data.get("os_version") in _LEVELS_WITHOUT_LOCKING)


def _actions(buttons: list[Message], phone: ConfigEntry) -> list[Message]:
    """A phone whose buttons would work while it is locked gets none. A tap opens the panel."""
    if _ignores_locking(phone):
        return []
    # Android's relay passes this to Firebase, which takes only strings. The iOS app reads a string as false.
    locked = {"authenticationRequired": "true" if _is_android(phone) else True}
    return [
        {"action": _PREFIX + button["nonce"], "title": button["title"], **locked}
        | ({"behavior": "textInput"} if button["takes_text"] else {})
        for button in buttons
    ]


class Phones:
    """The Bridge chooses the words. It cannot send a phone a command, or a link that leaves the panel."""

    def __init__(self, hass: HomeAssistant, entry: ConfigEntry, client: BridgeClient) -> None:
        self._hass = hass
        self._entry = entry
        self._client = client
        self._send: Send | None = None
        entry.async_on_unload(hass.bus.async_listen(_ACTION_EVENT, self._pressed))

    def link_up(self, bridge: BridgeInfo, send: Send) -> None:
        """Wait to be asked."""
        self._send = send

    def link_message(self, message: Message) -> None:
        """Start on a request."""
        match message:
            case {"type": "phone_request", "id": int(request_id), "args": dict(args)} if self._send:
                work = self._answer(request_id, args, self._send)
                self._entry.async_create_background_task(self._hass, work, "codex_bridge phone")

    def link_down(self) -> None:
        """Take no more requests."""
        self._send = None

    async def _answer(self, request_id: int, args: Message, send: Send) -> None:
        try:
            send({"type": "home_result", "id": request_id, "result": await self._run(args)})
            return
        except HomeRefusalError as refusal:
            error = {"code": refusal.code, "message": refusal.message}
        except probatio.Invalid:
            error = {"code": "not_allowed", "message": "The integration does not send that to a phone."}
        except Exception:
            _LOGGER.exception("A request about a phone failed")
            error = {"code": "phone_failed", "message": "That failed inside Home Assistant. Its log has the details."}
        send({"type": "home_error", "id": request_id, "error": error})

    async def _run(self, args: Message) -> list[Message] | None:
        match args:
            case {"action": "list"}:
                return [await self._describe(phone) for phone in self._phones()]
            case {"action": "clear", "phone": str(phone_id), "tag": str(tag)}:
                if await self._can_answer(phone := self._phone(phone_id)):
                    await self._push(phone, "clear_notification", data={"tag": _PREFIX + tag})
            case _:
                await self._notify(_NOTICE(args))
        return None

    def _phones(self) -> list[ConfigEntry]:
        entries = self._hass.config_entries.async_loaded_entries(_MOBILE_APP)
        return [each for each in entries if {"push_url", "push_websocket_channel"} & set(each.data.get("app_data", ()))]

    def _phone(self, phone_id: str) -> ConfigEntry:
        if phone := next((each for each in self._phones() if each.entry_id == phone_id), None):
            return phone
        raise HomeRefusalError("phone_not_found", "Home Assistant no longer knows this phone. Choose another.")

    async def _can_answer(self, phone: ConfigEntry) -> bool:
        return await async_get_administrator(self._hass, phone.data["user_id"]) is not None

    async def _describe(self, phone: ConfigEntry) -> Message:
        user = await self._hass.auth.async_get_user(phone.data["user_id"])
        owner = {"user": user.name if user else None, "can_answer": await self._can_answer(phone)}
        return {"id": phone.entry_id, "name": phone.title, **owner}

    async def _notify(self, notice: Message) -> None:
        phone = self._phone(notice["phone"])
        link = f"/codex/{notice['screen']}"
        data: Message = {"url": link, "clickAction": link, "group": "codex", "channel": "Codex"}
        # Only what waits for a decision has a tag.
        if "tag" in notice:
            if not await self._can_answer(phone):
                raise HomeRefusalError("phone_not_admin", "Only an administrator's phone gets approvals and questions.")
            data |= {"tag": _PREFIX + notice["tag"], "actions": _actions(notice["buttons"], phone)}
            if _is_android(phone):
                # Local push copies only the fields of a button that it knows, but any other key as it is.
                data |= {f"action_{index + 1}_authenticationRequired": "true" for index in range(len(data["actions"]))}
            # A dozing Android phone would otherwise get it after it has lapsed.
            data["priority"] = "high"
        message = _plain(_not_a_command(notice["message"]), phone)
        await self._push(phone, message, title=_plain(notice["title"], phone), data=data)

    async def _push(self, phone: ConfigEntry, message: str, **more: Any) -> None:
        # Calling the `notify` action would put the text and the nonces on the event bus.
        notifier = self._hass.data[_MOBILE_APP]["notify"]
        try:
            await notifier.async_send_message(message, target=[phone.data["webhook_id"]], **more)
        except HomeAssistantError:
            # Its text names the phone's webhook, which is a credential.
            raise HomeRefusalError("phone_unreachable", "This phone is not connected. Open its app.") from None

    @callback
    def _pressed(self, event: Event) -> None:
        if isinstance(action := event.data.get("action"), str) and action.startswith(_PREFIX):
            work = self._forward(action.removeprefix(_PREFIX), event)
            self._entry.async_create_background_task(self._hass, work, "codex_bridge phone answer")

    async def _forward(self, nonce: str, event: Event) -> None:
        # Any phone and any automation can fire this event.
        if (user := await async_get_administrator(self._hass, event.context.user_id)) is None:
            _LOGGER.warning("An answer to Codex was ignored, because it did not come from an administrator")
            return
        text = event.data.get("reply_text")
        body = {"nonce": nonce} | ({"text": text} if isinstance(text, str) else {})
        try:
            await async_call(self._client, hdrs.METH_POST, ["link", "phones", "answer"], body=body, user=user)
        except HomeAssistantError as error:
            _LOGGER.warning("An answer from a phone did not count: %s", error)
