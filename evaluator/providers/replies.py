"""A server's successful response, as a model's reply."""

import re
from dataclasses import dataclass, field
from typing import Any

from evaluator.providers.finish_reasons import FinishReason, finish_reason_in
from evaluator.providers.receiving import text_of
from evaluator.providers.usage import Usage

# With any other reason, such as a content filter, it was the server that ended the reply.
_OWN_REASONS = ("", "stop", "length", "eos", "eos_token", "end_turn", "stop_sequence")
REFUSAL, LENGTH = "refusal", "length"
# Some servers leave a model's reasoning in its reply, under a tag such as <think>.
_ONLY_REASONING = re.compile(
    r"\s*(?:<(think|thinking|thought|reasoning)>(?:(?!</\1>).)*+(?:</\1>)?\s*)?", re.DOTALL
)


@dataclass(frozen=True)
class Reply:
    text: str
    finish_reason: str
    usage: Usage = field(default_factory=Usage)
    # The model that the server says wrote it. Blank if it names none.
    served_as: str = ""

    @property
    def ending(self) -> FinishReason | None:
        """None for an ordinary reply."""
        reason = self.finish_reason.lower()
        if reason == LENGTH:
            return FinishReason.CUT_OFF
        if reason == REFUSAL:
            return FinishReason.REFUSED
        if "recitation" in reason:
            return FinishReason.RECITED
        return None if self.text.strip() else FinishReason.EMPTY

    @property
    def has_only_reasoned(self) -> bool:
        """It spent the whole token limit before it began its answer."""
        return self.ending is FinishReason.CUT_OFF and self.is_only_reasoning

    @property
    def is_only_reasoning(self) -> bool:
        return bool(_ONLY_REASONING.fullmatch(self.text))


def reply_in(document: Any, *, is_chat: bool) -> Reply | None:
    """Return the reply, or None if it is malformed or the server broke it off."""
    try:
        if "done" in document and "choices" not in document:  # Ollama's own route.
            text, reason = document["response"], document.get("done_reason")
        elif "output" in document and "choices" not in document:
            text, reason = _from_responses_api(document)
        else:
            text, reason = _text_and_reason(document["choices"][0], is_chat=is_chat)
    except (LookupError, TypeError, AttributeError):
        return None
    # With no text, and no reason or nothing read, a gateway has lost its provider's reply.
    has_read_nothing = isinstance(usage := document.get("usage"), dict) and not any(usage.values())
    if not isinstance(text, str) or not (text or (reason and not has_read_nothing)):
        return None
    served_as = document["model"] if isinstance(document.get("model"), str) else ""
    reason = LENGTH if finish_reason_in(reason) is FinishReason.CUT_OFF else str(reason or "")
    reply = Reply(text, reason, served_as=served_as)
    is_models_own = reply.ending in (FinishReason.REFUSED, FinishReason.RECITED)
    return reply if is_models_own or reply.finish_reason.lower() in _OWN_REASONS else None


def was_filtered(document: Any) -> bool:
    match document:
        case {"choices": [{"finish_reason": str(reason)}, *_]}:
            return "filter" in reason.lower()
        case {"incomplete_details": {"reason": str(reason)}}:
            return "filter" in reason.lower()
    return False


def _from_responses_api(document: dict[str, Any]) -> tuple[object, object]:
    messages = [item for item in document["output"] if item.get("type") == "message"]
    parts = [part for message in messages for part in message["content"]]
    refusal = "".join(part.get(REFUSAL) or "" for part in parts)
    if refusal and not text_of(parts):
        return refusal, REFUSAL
    if document.get("status", "completed") == "completed":
        return text_of(parts), "stop"
    return text_of(parts), document["incomplete_details"]["reason"]


def _text_and_reason(choice: dict[str, Any], *, is_chat: bool) -> tuple[object, object]:
    reason = choice.get("finish_reason")
    # OpenRouter has a few reasons for all its providers, and gives the provider's own beside them.
    native = str(choice.get("native_finish_reason")).lower()
    if native in (REFUSAL, "recitation"):
        reason = native
    if not is_chat:
        return choice["text"] or "", reason
    # Gemini sends no message at all when it withholds a reply.
    message = (choice.get("message") or {}) if reason else choice["message"]
    text = text_of(message.get("content"))
    if not text and message.get(REFUSAL):
        return message[REFUSAL], REFUSAL
    return text, reason
