"""A server's successful response, as a model's reply."""

from dataclasses import dataclass, field
from typing import Any

from evaluator.endings import Ending
from evaluator.samples.stated_usage import usage_in
from evaluator.usage import Usage

# With any other reason, such as a content filter, it was the server that ended the reply.
_OWN_REASONS = ("", "stop", "length", "eos", "eos_token", "end_turn", "stop_sequence")
REFUSAL = "refusal"


@dataclass(frozen=True)
class Reply:
    text: str
    finish_reason: str
    usage: Usage = field(default_factory=Usage)

    @property
    def ending(self) -> Ending | None:
        """None for an ordinary reply."""
        reason = self.finish_reason.lower()
        if reason == "length":
            return Ending.CUT_OFF
        if reason == REFUSAL:
            return Ending.REFUSED
        if "recitation" in reason:
            return Ending.RECITED
        return None if self.text.strip() else Ending.EMPTY

    @property
    def has_only_reasoned(self) -> bool:
        """It spent the whole token limit before it wrote anything."""
        return self.ending is Ending.CUT_OFF and not self.text.strip()


def reply_in(document: Any, *, is_chat: bool) -> Reply | None:
    """None if it is malformed, or the server broke it off."""
    try:
        if "done" in document and "choices" not in document:  # Ollama's own route.
            text, reason = document["response"], document.get("done_reason")
        else:
            text, reason = _text_and_reason(document["choices"][0], is_chat=is_chat)
    except (LookupError, TypeError, AttributeError):
        return None
    # With no text, and no reason or nothing read, a gateway has lost its provider's reply.
    has_read_nothing = isinstance(usage := document.get("usage"), dict) and not any(usage.values())
    if not isinstance(text, str) or not (text or (reason and not has_read_nothing)):
        return None
    reply = Reply(text, str(reason or ""), usage_in(document))
    is_models_own = reply.ending in (Ending.REFUSED, Ending.RECITED)
    return reply if is_models_own or reply.finish_reason.lower() in _OWN_REASONS else None


def was_filtered(document: Any) -> bool:
    match document:
        case {"choices": [{"finish_reason": str(reason)}, *_]}:
            return "filter" in reason.lower()
    return False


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
    text = message.get("content") or ""
    if isinstance(text, list):
        text = "".join(part["text"] for part in text if part.get("type") == "text")
    if not text and message.get(REFUSAL):
        return message[REFUSAL], REFUSAL
    return text, reason
