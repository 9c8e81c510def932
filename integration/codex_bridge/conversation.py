"""Codex as a conversation agent, with Assist's tools and no others."""

from typing import Literal

import probatio
from homeassistant.components import conversation
from homeassistant.const import CONF_PROMPT, MATCH_ALL
from homeassistant.core import HomeAssistant
from homeassistant.generated.languages import DEFAULT_LANGUAGE, LANGUAGES
from homeassistant.helpers import intent, llm, translation
from homeassistant.helpers.entity_platform import AddConfigEntryEntitiesCallback

from .assist.entity import CodexEntity
from .assist.subentries import AGENT, CONF_CONTROL, CONF_GUARDIAN
from .caller import Caller
from .const import DOMAIN
from .errors import BridgeError
from .link import Message
from .loop_repair import CAP_CODES, watched_for_loops
from .runtime import BridgeConfigEntry

PARALLEL_UPDATES = 0

_BLOCKED = "message_blocked"


async def async_setup_entry(
    hass: HomeAssistant, entry: BridgeConfigEntry, async_add_entities: AddConfigEntryEntitiesCallback
) -> None:
    """Add an agent for each subentry."""
    for subentry in entry.subentries.values():
        if subentry.subentry_type == AGENT:
            async_add_entities([CodexAgent(hass, entry, subentry)], config_subentry_id=subentry.subentry_id)


def _history_of(chat_log: conversation.ChatLog) -> list[Message]:
    """Return what was said before the newest message, less any message that was blocked."""
    history: list[Message] = []
    for content in chat_log.content[:-1]:
        if isinstance(content, conversation.AssistantContent) and content.native == _BLOCKED:
            del history[-1:]
        elif isinstance(content, conversation.UserContent | conversation.AssistantContent) and content.content:
            history.append({"role": content.role, "text": content.content})
    return history


async def _async_in_language(hass: HomeAssistant, error: BridgeError, tag: str) -> str:
    """Return the sentence for an error, in the speaker's language if there is one."""
    language = (hass.config.language if tag == MATCH_ALL else tag).replace("_", "-").partition("-")[0].lower()
    known = language if language in LANGUAGES else DEFAULT_LANGUAGE
    sentences = await translation.async_get_translations(hass, known, "exceptions", [DOMAIN])
    return sentences.get(f"component.{DOMAIN}.exceptions.spoken_{error.code}.message", error.message)


class CodexAgent(conversation.ConversationEntity, CodexEntity):
    """Answers anyone in the house."""

    _attr_supports_streaming = True

    @property
    def supported_languages(self) -> Literal["*"]:
        """Take any language."""
        return MATCH_ALL

    @property
    def supported_features(self) -> conversation.ConversationEntityFeature:
        """Say whether it may control the home."""
        features = conversation.ConversationEntityFeature
        return features.CONTROL if self._subentry.data[CONF_CONTROL] else features(0)

    async def _async_handle_message(
        self, user_input: conversation.ConversationInput, chat_log: conversation.ChatLog
    ) -> conversation.ConversationResult:
        settings = self._subentry.data
        api = llm.LLM_API_ASSIST if settings[CONF_CONTROL] else None
        lineage = self._entry.runtime_data.lineage
        device = user_input.satellite_id or user_input.device_id
        caller = await Caller.async_of(self.hass, lineage, user_input.context, device)
        attended = caller.is_person
        llm_context = user_input.as_llm_context(DOMAIN)
        if not (attended and user_input.context.user_id):
            llm_context.context = lineage.branch(user_input.context, attended=attended)
        try:
            await chat_log.async_provide_llm_data(
                llm_context, api, settings.get(CONF_PROMPT), user_input.extra_system_prompt
            )
        except conversation.ConverseError as error:
            return error.as_conversation_result()
        request = {
            "source": "assist",
            "user_id": user_input.context.user_id,
            "attended": attended,
            "caller": caller.for_assist(),
            "text": user_input.text,
            "language": None if user_input.language == MATCH_ALL else user_input.language,
            "history": _history_of(chat_log),
            "guardian": settings[CONF_GUARDIAN],
        }
        try:
            with watched_for_loops(self.hass, lineage, caller):
                answer = await self._async_ask(chat_log, request)
        except BridgeError as error:
            # Home Assistant would turn an error of its own into an answer, and the loop would spin on.
            if error.code in CAP_CODES and caller.entity_id and not attended:
                raise probatio.Invalid(error.message) from None
            return await self._async_say_why(error, user_input, chat_log)
        if not isinstance(chat_log.content[-1], conversation.AssistantContent):
            said = conversation.AssistantContent(self.entity_id, answer["text"])
            chat_log.async_add_assistant_content_without_tools(said)
        return conversation.async_get_result_from_chat_log(user_input, chat_log)

    async def _async_say_why(
        self, error: BridgeError, user_input: conversation.ConversationInput, chat_log: conversation.ChatLog
    ) -> conversation.ConversationResult:
        sentence = await _async_in_language(self.hass, error, user_input.language)
        said = conversation.AssistantContent(self.entity_id, sentence, native=error.code)
        chat_log.async_add_assistant_content_without_tools(said)
        # A satellite that has begun to speak the stream does not go on to speak the result.
        if chat_log.delta_listener:
            chat_log.delta_listener(chat_log, {"role": "assistant", "content": sentence})
        response = intent.IntentResponse(language=user_input.language)
        response.async_set_error(intent.IntentResponseErrorCode.UNKNOWN, sentence)
        return conversation.ConversationResult(response, chat_log.conversation_id)
