"""An OpenAI-compatible server: one reply a request, with retries."""

import asyncio
import os
import random
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import Any

import httpx

from evaluator.addresses import is_exposed, parse_address
from evaluator.errors import BadInput, CannotJudge

_KEY_VARIABLES = {
    "api.anthropic.com": "ANTHROPIC_API_KEY",
    "generativelanguage.googleapis.com": "GEMINI_API_KEY",
}
_FIRST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS, _LONGEST_WAIT_SECONDS = 0.5, 60, 900
_EMPTY_ATTEMPTS, _SILENT_WAIT_SECONDS = 3, 5
# With any other reason, such as a content filter, it was the server that ended the reply.
_OWN_ENDINGS = ("", "stop", "length", "eos", "eos_token", "end_turn", "stop_sequence")


@dataclass(frozen=True)
class Reply:
    text: str
    finish_reason: str


class RequestFailed(Exception):
    """This one request got no answer. Others may."""


class NoAnswer(RequestFailed):
    """The server works, but the model said nothing."""


class _TryAgain(Exception):
    pass


class Endpoint:
    """Its methods raise BadInput or CannotJudge where every other request would fail too."""

    def __init__(
        self,
        address: str,
        key_variable: str | None,
        *,
        timeout: float,
        retries: int,
        on_long_wait: Callable[[float], None] = lambda _: None,
    ) -> None:
        url = parse_address(address.rstrip("/").removesuffix("/completions").removesuffix("/chat"))
        if url is None:
            raise BadInput(
                "--base-url must be like http://localhost:11434/v1, with no password or query. "
                "A key comes from the environment."
            )
        self.url = url if url.path.strip("/") else url.copy_with(path="/v1")
        self._key_variable = key_variable or _KEY_VARIABLES.get(url.host, "OPENAI_API_KEY")
        self._key = os.environ.get(self._key_variable, "").strip()
        if (key_variable and not self._key) or not (
            self._key.isascii() and self._key.isprintable()
        ):
            raise BadInput("The key's variable is not set, or holds characters that no key has.")
        self.is_exposed = bool(self._key) and is_exposed(url)
        self._http = httpx.AsyncClient(
            base_url=self.url,
            headers={"Authorization": f"Bearer {self._key}"} if self._key else {},
            timeout=httpx.Timeout(timeout, connect=10),
            limits=httpx.Limits(max_connections=None),
        )
        self._retries = retries
        self._on_long_wait = on_long_wait
        self._limit_name = "max_tokens"
        # A rate limit is the account's, so one request's 429 holds all of them back.
        self._quiet_until = 0.0
        self.retried: Counter[str] = Counter()

    async def close(self) -> None:
        await self._http.aclose()

    async def ask(self, body: dict[str, Any], *, keep_empty: bool = False) -> Reply:
        for _ in range(_EMPTY_ATTEMPTS):
            reply = await self._insist(body)
            if reply.text.strip() or keep_empty:
                return reply
            if reply.finish_reason == "length":
                raise NoAnswer(
                    "The tokens ran out before any answer. Raise --max-tokens, or use --keep-empty."
                )
            self.retried["an empty reply"] += 1
        raise NoAnswer(
            f"The reply is empty ({reply.finish_reason or 'no reason given'}). "
            "If that is the model's own answer, use --keep-empty."
        )

    async def _insist(self, body: dict[str, Any]) -> Reply:
        for attempt in range(self._retries + 1):
            while (left := self._quiet_until - time.monotonic()) > 0:
                await asyncio.sleep(left)
            try:
                return await self._once(body)
            except _TryAgain as fault:
                kind, said = fault.args
            if attempt < self._retries:
                self.retried[kind] += 1
                pause = min(_FIRST_PAUSE_SECONDS * 2**attempt, _LONGEST_PAUSE_SECONDS)
                await asyncio.sleep(pause * random.uniform(0.75, 1))
        raise RequestFailed(f"It still got {kind} after {self._retries} retries. {said}".strip())

    async def _once(self, body: dict[str, Any]) -> Reply:
        limit_name, is_chat = self._limit_name, "messages" in body
        sent = {limit_name if name == "max_tokens" else name: each for name, each in body.items()}
        try:
            response = await self._http.post(
                "chat/completions" if is_chat else "completions", json=sent
            )
        except httpx.HTTPError as error:
            raise _TryAgain(
                "a broken connection", self._redacted(str(error) or repr(error))
            ) from None
        status = response.status_code
        if response.is_success:
            return self._reply(response, is_chat=is_chat)
        said = " ".join(self._redacted(response.text).split())[:300]
        if status == 400 and limit_name == "max_tokens" and "max_completion_tokens" in said:
            self._limit_name = "max_completion_tokens"  # OpenAI's reasoning models take only this.
            return await self._once(body)
        if status in (401, 403) or (status == 400 and "API key" in said):  # The last is Gemini's.
            raise BadInput(f"The server refused the key in {self._key_variable} ({status}): {said}")
        if status in (404, 405) or response.is_redirect:
            raise BadInput(
                f"{response.url} answered {status}. Check --base-url, --model and --mode. {said}"
            )
        if status == 402 or "insufficient_quota" in said:
            raise CannotJudge(f"The account has no credit left: {said}")
        if status not in (408, 409, 429) and status < 500:
            hint = " To send none, use --temperature default." * ("temperature" in said)
            raise RequestFailed(f"The server refused it ({status}): {said}{hint}")
        if (wait := _retry_after(response.headers.get("Retry-After", ""))) > _LONGEST_WAIT_SECONDS:
            raise CannotJudge(f"The server asks for a wait of {wait / 60:,.0f} minutes: {said}")
        if (
            time.monotonic() + wait
            > max(self._quiet_until, time.monotonic()) + _SILENT_WAIT_SECONDS
        ):
            self._on_long_wait(wait)
        self._quiet_until = max(self._quiet_until, time.monotonic() + wait)
        raise _TryAgain(f"status {status}", said)

    def _reply(self, response: httpx.Response, *, is_chat: bool) -> Reply:
        try:
            choice = response.json()["choices"][0]
            text = (choice["message"].get("content") if is_chat else choice["text"]) or ""
            if isinstance(text, list):
                text = "".join(part["text"] for part in text if part.get("type") == "text")
            reason = str(choice.get("finish_reason") or "")[:40]
            if isinstance(text, str) and reason.lower() in _OWN_ENDINGS:
                return Reply(self._redacted(text), reason)
        except (ValueError, LookupError, TypeError, AttributeError):
            pass
        raise _TryAgain(
            "a malformed or broken-off reply", " ".join(self._redacted(response.text).split())[:300]
        )

    def _redacted(self, text: str) -> str:
        """A short one is a local server's placeholder, and may well be a word of an answer."""
        return text.replace(self._key, "[the key]") if len(self._key) >= 12 else text


def _retry_after(header: str) -> float:
    with suppress(ValueError):
        return max(0, float(header))
    with suppress(ValueError, OverflowError):
        return max(0, parsedate_to_datetime(header).timestamp() - time.time())
    return 0
