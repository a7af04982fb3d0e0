"""Tries a request again, and waits as long as the server asks."""

import asyncio
import random
import time
from collections import Counter
from collections.abc import Awaitable, Callable
from itertools import count

from evaluator.providers.faults import RequestFailed, TryAgain
from evaluator.providers.replies import Reply

_FIRST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS = 0.5, 60
_SILENT_WAIT_SECONDS = 5
LOOK_SECONDS = 0.2


class Stopped(Exception):
    """The request was not sent, because `Patience.stop` had been called."""


class Patience:
    """All the requests to one server share it. `check` raises if a wait is no longer wanted."""

    def __init__(
        self, retries: int, check: Callable[[], None], on_long_wait: Callable[[float], None]
    ) -> None:
        self._retries, self._check, self._on_long_wait = retries, check, on_long_wait
        self._is_stopped = False
        self._reply_count = 0
        # A rate limit is the account's, so one request's 429 holds all of them back.
        self._quiet_until = 0.0
        # How often a request was sent again, by the reason.
        self.retried: Counter[str] = Counter()

    def stop(self) -> None:
        """Send no more requests. Those in flight go on, since they are paid for."""
        self._is_stopped = True

    async def insist(self, send: Callable[[], Awaitable[Reply]]) -> Reply:
        retries_left: float = self._retries
        replies_seen = self._reply_count
        for attempt in count():
            try:
                reply = await send()
            except TryAgain as fault:
                self._hold_all_back(fault.wait_seconds)
                # While others get through, a rate limit is a queue, and waiting costs no retry.
                if not fault.wait_seconds or self._reply_count == replies_seen:
                    retries_left = min(retries_left, fault.most_retries) - 1
                if retries_left < 0:
                    message = f"It was tried again, and still got {fault.kind}. {fault.said}"
                    raise RequestFailed(message.strip()) from None
                replies_seen = self._reply_count
                self.retried[fault.kind] += 1
                # A wait that the server names need not grow.
                await self.pause(_back_off(0 if fault.wait_seconds else attempt))
            else:
                break
        self._reply_count += 1
        return reply

    async def pause(self, seconds: float) -> None:
        """Wait that long, and for as long as the server has asked for quiet."""
        until = time.monotonic() + seconds
        while not self._is_stopped:
            self._check()
            if (left := max(until, self._quiet_until) - time.monotonic()) <= 0:
                return
            await asyncio.sleep(min(left, LOOK_SECONDS))
        raise Stopped

    def _hold_all_back(self, seconds: float) -> None:
        now = time.monotonic()
        if now + seconds > max(self._quiet_until, now) + _SILENT_WAIT_SECONDS:
            self._on_long_wait(seconds)
        self._quiet_until = max(self._quiet_until, now + seconds)


def _back_off(doublings: int) -> float:
    pause = min(_FIRST_PAUSE_SECONDS * 2.0 ** min(doublings, 10), _LONGEST_PAUSE_SECONDS)
    return pause * random.uniform(0.75, 1)
