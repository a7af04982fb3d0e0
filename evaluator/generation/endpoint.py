"""An OpenAI-compatible server: one reply a request, with retries."""

import asyncio
import json
import os
import random
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import httpx
import tenacity

from evaluator.addresses import is_exposed, parse_address
from evaluator.endings import Ending
from evaluator.errors import BadInput, CannotJudge
from evaluator.generation.dialect import Body, Dialect
from evaluator.generation.faults import (
    Advice,
    BrokenOff,
    NoAnswer,
    OnlyReasoned,
    RequestFailed,
    TryAgain,
    fault_in,
    message_in,
)
from evaluator.generation.meter import Meter, most_tokens
from evaluator.generation.replies import Reply, reply_in, was_filtered
from evaluator.prices import Price
from evaluator.samples.stated_usage import usage_in
from evaluator.usage import NOTHING, Usage

__all__ = ["Endpoint", "NoAnswer", "Reply", "RequestFailed", "Stopped"]

_KEY_VARIABLES = {
    "api.anthropic.com": "ANTHROPIC_API_KEY",
    "generativelanguage.googleapis.com": "GEMINI_API_KEY",
}
_FIRST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS = 0.5, 60
_EMPTY_ATTEMPTS, _SILENT_WAIT_SECONDS = 3, 5
# The provider behind the gateway may have gone on, and charged.
_GATEWAY_TIMEOUTS = (504, 524)
_LOOK_SECONDS, _LONGEST_MESSAGE = 0.2, 600
# A shorter key is a local server's placeholder, and may well be a word of an answer.
_SHORTEST_REAL_KEY = 12


class Stopped(Exception):
    """The request was not sent, because `Endpoint.stop` had been called."""


class Endpoint:
    """Its methods raise BadInput or CannotJudge where every other request would fail too.

    Given a `key`, even a blank one, it reads none from the environment, and `key_variable` is
    only the name for messages.
    """

    def __init__(
        self,
        address: str,
        key_variable: str | None,
        *,
        timeout: float,
        retries: int,
        on_long_wait: Callable[[float], None] = lambda _: None,
        key: str | None = None,
        meter: Meter | None = None,
        advice: Advice | None = None,
    ) -> None:
        url = parse_address(address.rstrip("/").removesuffix("/completions").removesuffix("/chat"))
        if url is None:
            raise BadInput(
                "--base-url must be like http://localhost:11434/v1, with no password or query. "
                "A key comes from the environment."
            )
        self.url = url if url.path.strip("/") else url.copy_with(path="/v1")
        self._key_variable = key_variable or _KEY_VARIABLES.get(url.host, "OPENAI_API_KEY")
        self._key = os.environ.get(self._key_variable, "").strip() if key is None else key
        is_missing = key is None and key_variable and not self._key
        if is_missing or not (self._key.isascii() and self._key.isprintable()):
            raise BadInput("The key's variable is not set, or holds characters that no key has.")
        self.is_exposed = bool(self._key) and is_exposed(url)
        self._http = httpx.AsyncClient(
            base_url=self.url,
            headers={"Authorization": f"Bearer {self._key}"} if self._key else {},
            timeout=httpx.Timeout(timeout, connect=10),
            limits=httpx.Limits(max_connections=None),
        )
        self._retries, self._on_long_wait = retries, on_long_wait
        self._meter = meter or Meter()
        self._turn_to_reserve = asyncio.Lock()
        self._is_stopped = False
        self._reply_count = 0
        # A rate limit is the account's, so one request's 429 holds all of them back.
        self._quiet_until = 0.0
        self.advice = advice or Advice()
        self.dialect = Dialect()
        self.retried: Counter[str] = Counter()
        # A caller may set these. Without a price, a cost is known only if the server states it.
        self.price: Price | None = None
        self.may_drop_temperature = False

    async def close(self) -> None:
        await self._http.aclose()

    def stop(self) -> None:
        """Requests that are in flight go on, since they are paid for. No other is sent."""
        self._is_stopped = True

    async def list_models(self) -> list[str]:
        headers = {}
        if self.url.host == "api.anthropic.com":  # Its list is not OpenAI-compatible.
            headers = {"x-api-key": self._key, "anthropic-version": "2023-06-01"}
        try:
            response = await self._http.get("models", headers=headers)
            names = [each["id"] for each in response.raise_for_status().json()["data"]]
            return sorted({self._redacted(name).removeprefix("models/") for name in names})
        except httpx.HTTPStatusError as error:
            raise CannotJudge(f"It answered {error.response.status_code}.") from None
        except httpx.HTTPError:
            raise CannotJudge("It cannot be reached.") from None
        except (ValueError, LookupError, TypeError, AttributeError):
            raise CannotJudge("Its answer is not a list of models.") from None

    async def ask(self, body: dict[str, Any], *, keep_empty: bool = False) -> Reply:
        """The reply's usage includes that of the empty ones before it, which were paid for too."""
        used = NOTHING
        for attempts_left in reversed(range(_EMPTY_ATTEMPTS)):
            reply = await self._ask_with_retries(body)
            reply = replace(reply, usage=(used := used + reply.usage))
            if reply.ending is Ending.RECITED and attempts_left:
                self.retried["a reply that was withheld as a recitation"] += 1
            elif (
                reply.text.strip() or keep_empty or reply.ending in (Ending.REFUSED, Ending.RECITED)
            ):
                return reply
            elif reply.has_only_reasoned:
                raise OnlyReasoned(
                    f"The tokens ran out before any answer. {self.advice.token_limit}"
                )
            else:
                self.retried["an empty reply"] += 1
        reason = reply.finish_reason or "no reason given"
        raise NoAnswer(f"The reply is empty ({reason}). {self.advice.empty_reply}")

    async def _ask_with_retries(self, body: Body) -> Reply:
        retries_left, replies_seen = self._retries, self._reply_count

        def is_worth_retrying(error: BaseException) -> bool:
            nonlocal retries_left, replies_seen
            if not isinstance(error, TryAgain):
                return False
            # While others get through, a rate limit is a queue, and waiting in it costs no retry.
            is_queue = error.wait_seconds and self._reply_count > replies_seen
            retries_left, replies_seen = retries_left - (not is_queue), self._reply_count
            if isinstance(error, BrokenOff):
                retries_left = min(retries_left, _EMPTY_ATTEMPTS - 2)
            if retries_left >= 0:
                self.retried[error.kind] += 1
            return retries_left >= 0

        patiently = tenacity.AsyncRetrying(
            retry=tenacity.retry_if_exception(is_worth_retrying),
            wait=_back_off,
            sleep=self._pause,
        )
        try:
            return await patiently(self._once, body)
        except TryAgain as fault:
            message = f"It was tried again, and still got {fault.kind}. {fault.said}"
            raise RequestFailed(message.strip()) from None

    async def _pause(self, seconds: float) -> None:
        """And for as long as the server has asked for quiet."""
        until = time.monotonic() + seconds
        while not self._is_stopped:
            self._meter.check()
            if (left := max(until, self._quiet_until) - time.monotonic()) <= 0:
                return
            await asyncio.sleep(min(left, _LOOK_SECONDS))
        raise Stopped

    async def _once(self, body: Body) -> Reply:
        ticket = await self._reserve(self._priced(most_tokens(body)))
        used, outcome = await self._exchange(body)
        fault = str(outcome) if isinstance(outcome, Exception) else ""
        await self._meter.settle(ticket, used, fault)
        if isinstance(outcome, Exception):
            raise outcome
        return outcome or await self._once(body)

    async def _reserve(self, most: Usage) -> int:
        """One request at a time waits for room under the caps, and the others queue behind it.

        If all kept asking, their queries would hold up the replies whose cost frees that room.
        """
        async with self._turn_to_reserve:
            await self._pause(0)
            while (ticket := await self._meter.reserve(most)) is None:
                await self._pause(_LOOK_SECONDS)
            return ticket

    async def _exchange(self, body: Body) -> tuple[Usage, Reply | Exception | None]:
        """What it took, and what came of it. None means: send it again, in the new dialect."""
        dialect, started = self.dialect, time.monotonic()
        address, sent = dialect.request(self.url, body)
        try:
            response = await self._http.post(address, json=sent)
        except httpx.HTTPError as error:
            never_arrived = isinstance(error, httpx.ConnectError | httpx.ConnectTimeout)
            # Its text may quote the address, or a header.
            fault = TryAgain("a broken connection", f"({type(error).__name__})")
            return NOTHING if never_arrived else Usage(), fault
        document = _document_in(response) if response.is_success else {}
        used = replace(usage_in(document), latency_seconds=round(time.monotonic() - started, 3))
        if response.is_success:
            used = self._priced(used)
        elif response.status_code not in _GATEWAY_TIMEOUTS:
            used = NOTHING
        if (learnt := dialect.after(response, body)) != dialect:
            if not (learnt.takes_temperature or self.may_drop_temperature):
                message = f"The model refuses this temperature: {self._said_in(response)}"
                return used, BadInput(f"{message} {self.advice.temperature}")
            self.dialect = self.dialect.joined_with(learnt)
            return used, None
        if not response.is_success:
            return used, self._fault_in(response)
        if (reply := reply_in(document, is_chat="messages" in body)) is None:
            if was_filtered(document):
                return used, BrokenOff("a reply that the provider's filter ended", "")
            return used, BrokenOff("a malformed reply", self._said_in(response))
        self._reply_count += 1
        reason = self._redacted(reply.finish_reason)[:40]
        return used, Reply(self._redacted(reply.text), reason, used)

    def _fault_in(self, response: httpx.Response) -> Exception:
        fault = fault_in(response, self._said_in(response), self._key_variable, self.advice)
        if isinstance(fault, TryAgain):
            now = time.monotonic()
            if now + fault.wait_seconds > max(self._quiet_until, now) + _SILENT_WAIT_SECONDS:
                self._on_long_wait(fault.wait_seconds)
            self._quiet_until = max(self._quiet_until, now + fault.wait_seconds)
        return fault

    def _priced(self, used: Usage) -> Usage:
        if self.price is None or used.cost_usd:
            return used
        return replace(used, cost_usd=self.price.cost_of(used))

    def _said_in(self, response: httpx.Response) -> str:
        """The server's message, in one printable line, with no key or address in it."""
        said = message_in(response).replace("\\/", "/").replace(str(self.url), "[the address]")
        for spelling in {self._key, json.dumps(self._key)[1:-1]} - {""}:
            said = said.replace(spelling, "[the key]")
        return "".join(filter(str.isprintable, " ".join(said.split())[:_LONGEST_MESSAGE]))

    def _redacted(self, text: str) -> str:
        is_real = len(self._key) >= _SHORTEST_REAL_KEY
        return text.replace(self._key, "[the key]") if is_real else text


def _back_off(state: tenacity.RetryCallState) -> float:
    """A wait that the server names is kept by `Endpoint._pause`, and need not grow."""
    fault = state.outcome and state.outcome.exception()
    doublings = 0 if getattr(fault, "wait_seconds", 0) else min(state.attempt_number - 1, 10)
    pause = min(_FIRST_PAUSE_SECONDS * 2.0**doublings, _LONGEST_PAUSE_SECONDS)
    return pause * random.uniform(0.75, 1)


def _document_in(response: httpx.Response) -> dict[str, Any]:
    try:
        document = response.json()
    except (ValueError, RecursionError):
        return {}
    return document if isinstance(document, dict) else {}
