"""Codex as an AI Task entity: text, structured data and pictures."""

from base64 import b64decode, b64encode
from contextvars import ContextVar
from typing import Any

import probatio
from homeassistant.components import ai_task, conversation
from homeassistant.core import Context, HomeAssistant, callback
from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers.chat_session import current_session
from homeassistant.helpers.entity_platform import AddConfigEntryEntitiesCallback

from .assist.entity import CodexEntity, NoAnswerError, json_schema
from .assist.subentries import TASK
from .caller import Caller
from .const import DOMAIN
from .errors import BridgeError
from .link import Message
from .loop_repair import watched_for_loops
from .runtime import BridgeConfigEntry

PARALLEL_UPDATES = 0

_MAX_ATTACHED_MEGABYTES = 10
# A task does not carry its context, and the entity's own is shared by all tasks that run at once.
_CONTEXT: ContextVar[Context | None] = ContextVar("codex_bridge_task_context", default=None)


async def async_setup_entry(
    hass: HomeAssistant, entry: BridgeConfigEntry, async_add_entities: AddConfigEntryEntitiesCallback
) -> None:
    """Add an entity for each subentry."""
    for subentry in entry.subentries.values():
        if subentry.subentry_type == TASK:
            async_add_entities([CodexTask(hass, entry, subentry)], config_subentry_id=subentry.subentry_id)


def _read(attachments: list[conversation.Attachment]) -> list[Message]:
    room = _MAX_ATTACHED_MEGABYTES * 1024 * 1024
    files = []
    for attachment in attachments:
        name = attachment.path.name
        try:
            with attachment.path.open("rb") as file:
                content = file.read(room + 1)
        except OSError:
            raise NoAnswerError("attachment_unreadable", f"The attachment {name} cannot be read.") from None
        if (room := room - len(content)) < 0:
            raise NoAnswerError("too_large", f"Attachments can be {_MAX_ATTACHED_MEGABYTES} MB in all.")
        files.append({"name": name, "base64": b64encode(content).decode()})
    return files


def _failure(key: str, reason: str) -> HomeAssistantError:
    return HomeAssistantError(
        translation_domain=DOMAIN, translation_key=key, translation_placeholders={"reason": reason}
    )


class CodexTask(ai_task.AITaskEntity, CodexEntity):
    """Answers automations. It has no tools."""

    _attr_supported_features = (
        ai_task.AITaskEntityFeature.GENERATE_DATA
        | ai_task.AITaskEntityFeature.SUPPORT_ATTACHMENTS
        | ai_task.AITaskEntityFeature.GENERATE_IMAGE
    )

    @callback
    def async_set_context(self, context: Context) -> None:
        """Hear who asks, just before each task."""
        super().async_set_context(context)
        _CONTEXT.set(context)

    async def _async_generate_data(
        self, task: ai_task.GenDataTask, chat_log: conversation.ChatLog
    ) -> ai_task.GenDataTaskResult:
        if task.structure is None:
            return ai_task.GenDataTaskResult(chat_log.conversation_id, (await self._async_run(task, chat_log))["text"])
        data = (await self._async_run(task, chat_log, schema=json_schema(task.structure)))["data"]
        try:
            checked = task.structure(data)
        except probatio.Invalid as error:
            raise _failure("task_answer_invalid", str(error)) from None
        # A number selector would make 3 into 3.0.
        return ai_task.GenDataTaskResult(chat_log.conversation_id, data if data == checked else checked)

    async def _async_generate_image(
        self, task: ai_task.GenImageTask, chat_log: conversation.ChatLog
    ) -> ai_task.GenImageTaskResult:
        answer = await self._async_run(task, chat_log, image=True)
        return ai_task.GenImageTaskResult(b64decode(answer["image"]), chat_log.conversation_id, "image/png")

    async def _async_run(
        self, task: ai_task.GenDataTask | ai_task.GenImageTask, chat_log: conversation.ChatLog, **wanted: Any
    ) -> Message:
        # Another integration could lend an administrator's tools, which would then run with no approval.
        if chat_log.llm_api:
            raise _failure("task_failed", "A Codex AI Task cannot use tools.")
        context = _CONTEXT.get() or Context()
        _CONTEXT.set(None)
        lineage = self._entry.runtime_data.lineage
        caller = await Caller.async_of(self.hass, lineage, context)
        session = current_session.get()
        user_id = session.user_id if session and isinstance(session.user_id, str) else None
        request = {"source": "ai_task", "user_id": user_id, "caller": caller.for_assist(), "text": task.instructions}
        media = [attachment.media_content_id for attachment in task.attachments or []]
        try:
            attachments = await self.hass.async_add_executor_job(_read, task.attachments or [])
            with watched_for_loops(self.hass, lineage, caller):
                return await self._async_ask(chat_log, {**request, "attachments": attachments, **wanted}, media)
        except BridgeError as error:
            raise _failure("task_failed", error.message) from None
