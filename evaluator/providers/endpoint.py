"""Asks an OpenAI-compatible server for one reply at a time."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import httpx

from evaluator.errors import BadInput, CannotJudge
from evaluator.providers import faults, token_limits
from evaluator.providers.addresses import http_client
from evaluator.providers.dialect import Dialect, Quirk, is_from_ollama, new_quirk, request_for
from evaluator.providers.finish_reasons import FinishReason
from evaluator.providers.known import ANTHROPIC
from evaluator.providers.meter import Meter, most_tokens
from evaluator.providers.model_names import is_same_model
from evaluator.providers.patience import LOOK_SECONDS, Patience
from evaluator.providers.prices import Price
from evaluator.providers.prompts import Body
from evaluator.providers.receiving import LONGEST_REPLY_BYTES, TooLong, receive
from evaluator.providers.replies import LENGTH, Reply, reply_in, was_filtered
from evaluator.providers.response import Received
from evaluator.providers.server import Server
from evaluator.providers.stated_usage import usage_in
from evaluator.providers.usage import NOTHING, Usage
from evaluator.text import printable

# For a reply that is empty, withheld, or from another model.
_ATTEMPTS = 3
_MOST_PAGES_OF_MODELS = 100


class Endpoint:
    """Its methods raise BadInput or CannotJudge where every other request would fail too."""

    def __init__(
        self,
        server: Server,
        *,
        timeout: float,
        retries: int,
        on_long_wait: Callable[[float], None] = lambda _: None,
        meter: Meter | None = None,
        advice: faults.Advice | None = None,
    ) -> None:
        self.server, self._timeout = server, timeout
        self._http = http_client(
            httpx.AsyncClient,
            server.url,
            headers=server.headers | {"Accept-Encoding": "identity"},
            timeout=httpx.Timeout(None, connect=10),
            limits=httpx.Limits(max_connections=None),
        )
        self._meter = meter or Meter()
        self._turn_to_reserve = asyncio.Lock()
        self._dialect: Dialect = frozenset()
        self._token_limits: dict[str, token_limits.TokenLimits] = {}
        self.patience = Patience(retries, self._meter.check, on_long_wait)
        self.advice = advice or faults.Advice()
        # A caller may set these. Without a price, a cost is known only if the server states it.
        self.price: Price | None = None
        self.may_drop_temperature = False
        self.is_token_limit_chosen = True
        # For each model that is asked for, the one whose replies are taken.
        self.served_as: dict[str, str] = {}

    @property
    def takes_temperature(self) -> bool:
        return Quirk.NO_TEMPERATURE not in self._dialect

    async def close(self) -> None:
        await self._http.aclose()

    async def list_models(self) -> list[str]:
        headers, url, names = {}, self.server.route("models"), set[str]()
        if self.server.provider is ANTHROPIC:  # Its list is not OpenAI-compatible.
            headers = {"x-api-key": self.server.key, "anthropic-version": "2023-06-01"}
        try:
            for _ in range(_MOST_PAGES_OF_MODELS):
                request = self._http.build_request("GET", url, headers=headers)
                page = await receive(self._http, request, self._timeout)
                if not page.is_success:
                    raise CannotJudge(f"It answered {page.status}.")
                names |= {self.server.without_key(model["id"]) for model in page.document["data"]}
                if not page.document.get("has_more"):
                    break
                url = url.copy_set_param("after_id", page.document["data"][-1]["id"])
            return sorted({name.removeprefix("models/") for name in names})
        except (httpx.HTTPError, TimeoutError):
            raise CannotJudge("It cannot be reached.") from None
        except (LookupError, TypeError, AttributeError, TooLong, faults.BrokenOff):
            raise CannotJudge("Its answer is not a list of models.") from None

    async def ask(self, body: Body, task_id: str, *, keep_empty: bool = False) -> Reply:
        """Return a reply. Its usage includes any before it that were paid for and not taken."""
        model, used, retried = body["model"], NOTHING, self.patience.retried
        limits = self._token_limits.setdefault(
            model,
            token_limits.TokenLimits(
                is_chosen=self.is_token_limit_chosen, advice=self.advice.context
            ),
        )
        for attempts_left in reversed(range(_ATTEMPTS)):
            reply = await limits.ask(
                body, lambda sent: self.patience.insist(partial(self._send, sent, task_id))
            )
            used += reply.usage
            reply = replace(reply, usage=used)
            if not self._is_from_right_model(model, reply, is_last_attempt=not attempts_left):
                retried["a reply from another model"] += 1
            elif reply.ending is FinishReason.RECITED and attempts_left:
                retried["a reply that was withheld as a recitation"] += 1
            elif reply.has_only_reasoned and not keep_empty:
                message = f"The tokens ran out before any answer. {self.advice.token_limit}"
                raise faults.OnlyReasoned(message)
            elif reply.ending is FinishReason.EMPTY and not keep_empty:
                retried["an empty reply"] += 1
            else:
                return reply
        reason = reply.finish_reason or "no reason given"
        raise faults.NoAnswer(f"The reply is empty ({reason}). {self.advice.empty_reply}")

    def _is_from_right_model(self, asked: str, reply: Reply, *, is_last_attempt: bool) -> bool:
        """Whether the reply is from the model that was asked for, or the only one that answers.

        A gateway may fall back on another now and then, but llama.cpp always serves its own.
        """
        if not reply.served_as:
            return True
        expected = self.served_as.get(asked, asked)
        is_first = asked not in self.served_as
        if not is_same_model(asked, expected) and is_same_model(asked, reply.served_as):
            self.served_as[asked] = reply.served_as  # The other was only a fallback, after all.
            return True
        if is_same_model(expected, reply.served_as) or (is_first and is_last_attempt):
            self.served_as.setdefault(asked, reply.served_as)
            return True
        if is_last_attempt:
            raise faults.RequestFailed(f"It was answered by {reply.served_as}, not by {expected}.")
        return False

    async def _send(self, body: Body, task_id: str) -> Reply:
        """Send the request under the caps, and again whenever the server shows a new quirk."""
        while True:
            ticket = await self._reserve(self._priced(most_tokens(body)), task_id)
            used, outcome = await self._exchange(body)
            fault = str(outcome) if isinstance(outcome, Exception) else ""
            await self._meter.settle(ticket, used, fault)
            if isinstance(outcome, Exception):
                raise outcome
            if outcome:
                return outcome

    async def _reserve(self, most: Usage, task_id: str) -> int:
        """Wait for room under the caps. One request waits at a time, and the others queue.

        If all kept asking, their queries would hold up the replies whose cost frees that room.
        """
        async with self._turn_to_reserve:
            await self.patience.pause(0)
            while (ticket := await self._meter.reserve(most, task_id)) is None:
                await self.patience.pause(LOOK_SECONDS)
            return ticket

    async def _exchange(self, body: Body) -> tuple[Usage, Reply | Exception | None]:
        """Return what it took, and what came of it. None means: send it again, written anew."""
        dialect, started, unknown = self._dialect, time.monotonic(), Usage()
        url, sent = request_for(self.server, body, dialect)
        try:
            request = self._http.build_request("POST", url, json=sent)
            response = await receive(self._http, request, self._timeout)
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError) as error:
            # Its text may quote the address, or a header.
            return NOTHING, faults.TryAgain("a broken connection", f"({type(error).__name__})")
        except httpx.HTTPError as error:
            return unknown, faults.BrokenOff("a broken connection", f"({type(error).__name__})")
        except TimeoutError:
            return unknown, faults.TimedOut(f"no answer for {self._timeout:g} s", "")
        except (TooLong, faults.BrokenOff) as fault:
            return unknown, fault

        seconds = round(time.monotonic() - started, 3)
        if token_limits.has_spent_limit(response):
            return unknown, Reply("", LENGTH, Usage(latency_seconds=seconds))
        used = NOTHING
        if response.is_success:
            used = self._priced(replace(usage_in(response.document), latency_seconds=seconds))
        elif response.has_failed_midway or response.status in faults.GATEWAY_TIMEOUTS:
            used = unknown
        if refusal := token_limits.refusal_of_limit(response, body):
            return used, refusal
        quirk = new_quirk(response, body, dialect)
        if quirk is Quirk.NO_TEMPERATURE and not self.may_drop_temperature:
            said = self.server.safe_to_show(response.message)
            message = f"The model refuses this temperature: {said} {self.advice.temperature}"
            return used, BadInput(message)
        if quirk:
            self._dialect |= {quirk}
            return used, None
        if not response.is_success:
            said = self.server.safe_to_show(response.message)
            key_name = self.server.key_variable if self.server.key else ""
            return used, faults.fault_in(response, said, key_name, self.advice)
        return used, self._reply_in(response, body, used)

    def _reply_in(self, response: Received, body: Body, used: Usage) -> Reply | Exception:
        reply = reply_in(response.document, is_chat="messages" in body)
        if reply is None and was_filtered(response.document):
            return faults.BrokenOff("a reply that the provider's filter ended", "")
        if reply is None:
            return faults.BrokenOff("a malformed reply", self.server.safe_to_show(response.message))
        if len(reply.text.encode(errors="replace")) > LONGEST_REPLY_BYTES:
            return TooLong()
        is_ollama = is_from_ollama(response)
        if token_limits.was_prompt_shortened(body, used.input_tokens, is_ollama=is_ollama):
            return faults.RequestFailed(
                f"The server read only {used.input_tokens:,} tokens of the prompt. Give it a "
                "longer context: for Ollama, with OLLAMA_CONTEXT_LENGTH."
            )
        text, reason, served_as = map(
            self.server.without_key, (reply.text, reply.finish_reason, reply.served_as)
        )
        return Reply(text, reason[:40], used, printable(served_as)[-100:].strip())

    def _priced(self, used: Usage) -> Usage:
        if self.price is None or used.cost_usd:
            return used
        return replace(used, cost_usd=self.price.cost_of(used))
