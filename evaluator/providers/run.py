"""Keeps several requests under way, and stores each reply as it comes."""

import asyncio
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Protocol

from evaluator.benchmarks import Benchmark, Problem
from evaluator.errors import CannotJudge
from evaluator.providers import prompts
from evaluator.providers.endpoint import Endpoint
from evaluator.providers.faults import NoAnswer, OnlyReasoned, RequestFailed
from evaluator.providers.known import OPENROUTER
from evaluator.providers.patience import Stopped
from evaluator.providers.replies import Reply
from evaluator.providers.usage import NOTHING

# So many failures with no success between them mean a fault that the next request would meet too.
_FAILURES_IN_A_ROW = 8
# So many replies of nothing but reasoning, if they are most of all, mean that the limit is too low.
_FEWEST_ONLY_REASONED = 3


def still_wanted(problems: Collection[Problem], n: int, stored: Counter[str]) -> list[Problem]:
    """Return a round at a time, so that a run that is cut short has a reply to every problem."""
    return [
        problem for number in range(n) for problem in problems if stored[problem.task_id] <= number
    ]


class Store(Protocol):
    async def keep(self, task_id: str, reply: Reply, settings: prompts.Settings) -> None:
        """Store a reply, with the settings that were really sent."""


@dataclass
class Run:
    benchmark: Benchmark
    settings: prompts.Settings
    endpoint: Endpoint
    coder: Endpoint
    store: Store
    keep_empty: bool
    advance: Callable[[], object]
    # A task_id, and why a sample of it is missing.
    failures: list[tuple[str, str]] = field(default_factory=list)
    # Whether replies of nothing but reasoning stop the run even with `keep_empty`.
    stops_if_mostly_reasoning: bool = False
    _in_a_row: set[str] = field(default_factory=set)
    _replied: int = 0
    _only_reasoned: int = 0
    _stopped_by: Exception | None = None

    async def answer(self, wanted: Iterable[Problem], concurrency: int) -> None:
        """Ask for each problem. An error is raised only once the replies in flight are stored."""
        waiting = iter(wanted)
        try:
            await asyncio.gather(*(self._work(waiting) for _ in range(concurrency)))
        finally:
            await self.endpoint.close()
            await self.coder.close()
        if self._stopped_by:
            raise self._stopped_by

    async def _work(self, waiting: Iterator[Problem]) -> None:
        try:
            for problem in waiting:
                await self._answer_one(problem)
        except Stopped:
            pass
        except Exception as error:
            self._stopped_by = self._stopped_by or error
            self.endpoint.patience.stop()
            self.coder.patience.stop()

    async def _answer_one(self, problem: Problem) -> None:
        try:
            reply = await self._ask(problem)
        except RequestFailed as failure:
            self.failures.append((problem.task_id, str(failure)))
            if isinstance(failure, NoAnswer):
                self._count_reply(has_only_reasoned=isinstance(failure, OnlyReasoned))
            else:
                self._in_a_row.add(problem.task_id)
            if len(self._in_a_row) >= _FAILURES_IN_A_ROW:
                message = f"{_FAILURES_IN_A_ROW} problems in a row failed. {failure}"
                raise CannotJudge(message) from None
        else:
            sent = self.settings
            if not self.coder.takes_temperature:
                sent = replace(sent, temperature=None)
            await self.store.keep(problem.task_id, reply, sent)
            self._in_a_row.clear()
            self._count_reply(
                has_only_reasoned=reply.has_only_reasoned and self.stops_if_mostly_reasoning
            )
        self.advance()

    def _count_reply(self, *, has_only_reasoned: bool) -> None:
        self._replied += 1
        if has_only_reasoned:
            self._only_reasoned += 1
        if self._only_reasoned >= max(_FEWEST_ONLY_REASONED, self._replied / 2):
            raise CannotJudge(
                f"In {self._only_reasoned} of {self._replied} replies, the model spent all "
                f"{self.settings.max_tokens:,} tokens on reasoning, and wrote no answer. "
                f"{self.endpoint.advice.token_limit}"
            )

    async def _ask(self, problem: Problem) -> Reply:
        problem = replace(problem, prompt=problem.shape.without_secrets(problem.prompt))
        settings, described = self.settings, Reply("", "", NOTHING)
        if problem.shape.description_request:
            first = settings.body(problem.shape.description_request(problem), [])
            described = await self.endpoint.ask(self._routed(first, self.endpoint), problem.task_id)
            problem = replace(problem, diagram_description=described.text)
        message = prompts.request(problem, settings.mode)
        body = settings.body(message, prompts.stops(problem))
        body["model"] = settings.coder_model or settings.model
        body = self._routed(body, self.coder)
        reply = await self.coder.ask(body, problem.task_id, keep_empty=self.keep_empty)
        served_as = described.served_as if settings.coder_model else reply.served_as
        return replace(reply, usage=described.usage + reply.usage, served_as=served_as)

    def _routed(self, body: prompts.Body, endpoint: Endpoint) -> prompts.Body:
        """Tell OpenRouter to use only hosts that honour the settings, and keep no team's code."""
        if endpoint.server.provider is not OPENROUTER:
            return body
        routing: dict[str, object] = {"require_parameters": True}
        if self.benchmark.is_teams_own:
            routing["data_collection"] = "deny"
        chosen = body.get("provider", {})
        return body | {"provider": routing | chosen if isinstance(chosen, dict) else chosen}
