"""Gives a model the room that it needs, as far as the user, the model and the server allow."""

import re
from collections.abc import Awaitable, Callable
from dataclasses import replace

from evaluator.providers.faults import NoAnswer, RequestFailed
from evaluator.providers.finish_reasons import FinishReason
from evaluator.providers.meter import prompt_text
from evaluator.providers.prompts import TOKEN_LIMITS, Body
from evaluator.providers.replies import LENGTH, Reply
from evaluator.providers.response import Received
from evaluator.providers.usage import NOTHING

# A smaller limit, or count of tokens, is taken for no limit or count at all.
_FEWEST_TOKENS = 200
# The second is how Hugging Face's TGI speaks of its context.
_CONTEXT = re.compile(r"context[ _](?:length|size|window|limit)|`inputs` tokens \+", re.IGNORECASE)
_CONTEXT_SIZE = re.compile(
    r"(?:context[ _]\w+ (?:is|of)(?: only)?|must be <=) (\d+)", re.IGNORECASE
)
_PROMPT_SIZE = re.compile(
    r"(?<!at least )\b(\d+) (?:in the messages|in your prompt|input tokens|`inputs` tokens)"
)
_LIMIT_NAME = re.compile(r"max_?(?:completion_?|output_?|new_?)?tokens", re.IGNORECASE)
_TOO_HIGH = re.compile(r"too (?:large|high)|at most|maximum|less than|range|exceed|<=", re.I)
_MODELS_HIGHEST = re.compile(r"(?:at most|or equal to|<=|\d >|\[1,|maximum \D{0,30}) *`?(\d+)")
# What an account has left: OpenRouter's credit, and Groq's tokens for a minute.
_AFFORDABLE = re.compile(r"can only afford (\d+)")
_OVER_THE_RATE = re.compile(r"Limit (\d+), Requested (\d+)")
_LIMIT_SPENT = re.compile(r"could not finish the message|output limit was reached", re.IGNORECASE)


class LimitTooHigh(Exception):
    """The server refused the token limit. It may take `fitting`."""

    def __init__(self, fitting: int, *, is_models_own: bool = False) -> None:
        super().__init__()  # With no message, it is not counted among a run's errors.
        self.fitting = fitting
        # It is the most that the model ever writes, and not what its server or account allows.
        self.is_models_own = is_models_own


class TokenLimits:
    """One model's token limit. Unless the user chose it, it starts low and rises as replies need.

    A low start keeps small what is reserved under a cap, and suits a server with a short context.
    """

    def __init__(self, *, is_chosen: bool, advice: str) -> None:
        self._is_chosen, self._advice = is_chosen, advice
        self._first = None if is_chosen else TOKEN_LIMITS[0]
        self._models_highest: int | None = None

    async def ask(self, body: Body, send: Callable[[Body], Awaitable[Reply]]) -> Reply:
        """Ask with more room until the reply is whole. Its usage includes any that were cut off."""
        highest = min(body["max_tokens"], self._models_highest or body["max_tokens"])
        limit = min(self._first or highest, highest)
        used, cut_off_at, is_held_back = NOTHING, 0, False
        while limit > cut_off_at:
            try:
                reply = await send(body | {"max_tokens": limit})
            except LimitTooHigh as refusal:
                limit = highest = refusal.fitting
                # A row must not name a limit that the user chose, and the model did not get.
                is_held_back = self._is_chosen or not refusal.is_models_own
                if not is_held_back:
                    self._models_highest = refusal.fitting
                continue
            used += reply.usage
            if not _is_cut_off(reply, limit):
                if cut_off_at:  # Its next replies will be long too, and need not be paid twice.
                    self._first = max(limit, self._first or 0)
                return replace(reply, usage=used)
            cut_off_at, limit = limit, min(_next_step(limit), highest)
        if is_held_back or _ended_well_short(reply, cut_off_at):
            raise NoAnswer(f"The server allowed too few tokens for the reply. {self._advice}")
        return replace(reply, finish_reason=LENGTH, usage=used)


def _next_step(limit: int) -> int:
    """Return the next of the usual limits, or the same one if it is the last."""
    return next((step for step in TOKEN_LIMITS if step > limit), limit)


def _is_cut_off(reply: Reply, limit: int) -> bool:
    """Whether the limit ended it, which some servers do not say, or call "stop"."""
    is_at_limit = (reply.usage.output_tokens or 0) >= limit
    is_unexplained = not reply.finish_reason or reply.is_only_reasoning
    return reply.ending is FinishReason.CUT_OFF or (is_at_limit and is_unexplained)


def _ended_well_short(reply: Reply, limit: int) -> bool:
    """Whether something else than the limit cut it off, which is then the server's context."""
    written = reply.usage.output_tokens or len(reply.text) // 3
    return _FEWEST_TOKENS <= written < limit / 2


def has_spent_limit(response: Received) -> bool:
    """OpenAI can answer with an error where a model has reasoned up to the token limit."""
    return response.status == 400 and bool(_LIMIT_SPENT.search(response.message))


def refusal_of_limit(response: Received, body: Body) -> Exception | None:
    """Return what to raise if the server says that the request has too many tokens."""
    if response.status not in (400, 402, 413, 422):
        return None
    message, limit = re.sub(r"(?<=\d),(?=\d{3}\b)", "", response.message[:600]), body["max_tokens"]
    fitting, is_models_own = limit, False
    if _CONTEXT.search(message):
        fitting = _room_in_context(message, body)
        if fitting < _FEWEST_TOKENS:
            return RequestFailed("The prompt leaves no room for a reply in the server's context.")
    elif found := _AFFORDABLE.search(message):
        fitting = int(found[1])
    elif found := _OVER_THE_RATE.search(message):
        fitting = limit - (int(found[2]) - int(found[1]))
    elif _LIMIT_NAME.search(message) and _TOO_HIGH.search(message):
        stated = [int(number) for number in _MODELS_HIGHEST.findall(message) if int(number) < limit]
        fitting, is_models_own = max(stated, default=limit // 2), bool(stated)
    if _FEWEST_TOKENS <= fitting < limit:
        return LimitTooHigh(fitting, is_models_own=is_models_own)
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
