"""Gives a model the room that it needs, as far as the user, the model and the server allow."""

import re
from collections.abc import Awaitable, Callable
from dataclasses import replace

from evaluator.endings import Ending
from evaluator.generation.faults import NoAnswer, RequestFailed
from evaluator.generation.meter import prompt_text
from evaluator.generation.prompts import TOKEN_LIMITS, Body
from evaluator.generation.replies import Reply
from evaluator.generation.response import Received
from evaluator.usage import NOTHING

# A smaller limit, or count of tokens, is taken for no limit or count at all.
_FEWEST_TOKENS = 200
_CONTEXT = re.compile(r"context[ _](?:length|size|window|limit)", re.IGNORECASE)
_CONTEXT_SIZE = re.compile(rf"{_CONTEXT.pattern} (?:is|of) (?:only )?(\d+)", re.IGNORECASE)
_PROMPT_SIZE = re.compile(r"(?<!at least )\b(\d+) (?:in the messages|in your prompt|input tokens)")
_LIMIT_NAME = re.compile(r"max_?(?:completion_?|output_?|new_?)?tokens", re.IGNORECASE)
_TOO_HIGH = re.compile(r"too (?:large|high)|at most|maximum|less than|range|exceed|<=", re.I)
_LIMIT_SPENT = re.compile(r"could not finish the message|output limit was reached", re.IGNORECASE)


class LimitTooHigh(Exception):
    """The server refused the token limit. It may take `fitting`."""

    def __init__(self, fitting: int, *, is_for_context: bool) -> None:
        super().__init__()  # With no message, it is not counted among a run's errors.
        self.fitting = fitting
        # If not, it is the most that the model ever writes.
        self.is_for_context = is_for_context


class TokenLimits:
    """One model's. Unless the user chose the limit, it starts low and rises when a reply needs it.

    A low start keeps small what is reserved under a cap, and suits a server with a short context.
    """

    def __init__(self, *, is_chosen: bool, advice: str) -> None:
        self._advice = advice
        self._first = None if is_chosen else TOKEN_LIMITS[0]
        self._models_highest: int | None = None

    async def ask(self, body: Body, send: Callable[[Body], Awaitable[Reply]]) -> Reply:
        """The body's limit is the highest. The reply's usage includes any that were cut off."""
        highest = min(body["max_tokens"], self._models_highest or body["max_tokens"])
        limit = min(self._first or highest, highest)
        used, cut_off_at, is_held_by_context = NOTHING, 0, False
        while limit > cut_off_at:
            try:
                reply = await send(body | {"max_tokens": limit})
            except LimitTooHigh as refusal:
                limit = highest = refusal.fitting
                is_held_by_context = refusal.is_for_context
                if not refusal.is_for_context:
                    self._models_highest = refusal.fitting
                continue
            used += reply.usage
            if reply.ending is not Ending.CUT_OFF:
                if cut_off_at:  # Its next replies will be long too, and need not be paid twice.
                    self._first = max(limit, self._first or 0)
                return replace(reply, usage=used)
            cut_off_at = limit
            limit = min([step for step in TOKEN_LIMITS if step > limit] + [highest])
        written = reply.usage.output_tokens or 0
        if is_held_by_context or _FEWEST_TOKENS <= written < cut_off_at / 2:
            raise NoAnswer(f"The server's context filled before the reply ended. {self._advice}")
        return replace(reply, usage=used)


def has_spent_limit(response: Received) -> bool:
    """OpenAI can answer with an error where a model has reasoned up to the token limit."""
    return response.status == 400 and bool(_LIMIT_SPENT.search(response.message))


def refusal_of_limit(response: Received, body: Body) -> Exception | None:
    """Return what to raise if the server says that the request has too many tokens."""
    if response.status not in (400, 422):
        return None
    message, limit = re.sub(r"(?<=\d),(?=\d{3}\b)", "", response.message[:600]), body["max_tokens"]
    if _CONTEXT.search(message):
        fitting = _room_in_context(message, body)
        if fitting < _FEWEST_TOKENS:
            return RequestFailed("The prompt leaves no room for a reply in the server's context.")
        return LimitTooHigh(fitting, is_for_context=True)
    if _LIMIT_NAME.search(message) and _TOO_HIGH.search(message) and limit > 2 * _FEWEST_TOKENS:
        numbers = map(int, re.findall(r"(?<![\w-])\d{3,9}\b", message))
        lower = [number for number in numbers if _FEWEST_TOKENS <= number < limit]
        return LimitTooHigh(max(lower, default=limit // 2), is_for_context=False)
    return None


def _room_in_context(message: str, body: Body) -> int:
    """Return a limit that is below the refused one, and is likely to fit."""
    limit: int = body["max_tokens"]
    context, prompt = _CONTEXT_SIZE.search(message), _PROMPT_SIZE.search(message)
    if context is None:
        return limit // 2
    prompt_tokens = int(prompt[1]) if prompt else len(prompt_text(body)) // 3 + 50
    room = int(context[1]) - prompt_tokens
    return room if room < limit else limit * 3 // 4


def was_prompt_shortened(body: Body, read_tokens: int | None, *, is_ollama: bool) -> bool:
    """Whether the server read less than the prompt, as Ollama does in silence."""
    if read_tokens is None or read_tokens < _FEWEST_TOKENS:
        return False
    prompt = prompt_text(body)
    if read_tokens < len(re.findall(r"\w+", prompt)):  # A word is one token at least.
        return True
    fills_context = any(abs(read_tokens - 2**power) <= 2 for power in range(11, 18))
    return is_ollama and fills_context and len(prompt) > 3 * read_tokens
