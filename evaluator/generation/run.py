"""Keeps several requests under way, and writes each reply as it comes."""

import asyncio
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

from evaluator.benchmarks import Benchmark, Problem
from evaluator.errors import CannotJudge, EvaluatorError
from evaluator.generation import prompts
from evaluator.generation.endpoint import Endpoint, NoAnswer, Reply, RequestFailed
from evaluator.generation.samples_file import SamplesFile

# So many failures with no success between them mean a fault that the next request would meet too.
_FAILURES_IN_A_ROW = 8


@dataclass
class Run:
    benchmark: Benchmark
    settings: prompts.Settings
    endpoint: Endpoint
    coder: Endpoint
    file: SamplesFile
    keep_empty: bool
    advance: Callable[[], object]
    # A task_id, and why a sample of it is missing.
    failures: list[tuple[str, str]] = field(default_factory=list)
    _in_a_row: set[str] = field(default_factory=set)

    async def answer(self, wanted: Iterable[Problem], concurrency: int) -> None:
        waiting = iter(wanted)
        try:
            async with asyncio.TaskGroup() as group:
                for _ in range(concurrency):
                    group.create_task(self._work(waiting))
        # Not `except*`: early releases of Python 3.11 wrap what it raises in another group.
        except ExceptionGroup as stopped:
            if not all(isinstance(each, EvaluatorError | OSError) for each in stopped.exceptions):
                raise
            raise stopped.exceptions[0] from None
        finally:
            await self.endpoint.close()
            await self.coder.close()

    async def _work(self, waiting: Iterator[Problem]) -> None:
        for problem in waiting:
            try:
                reply = await self._ask(problem)
            except RequestFailed as failure:
                self.failures.append((problem.task_id, str(failure)))
                if not isinstance(failure, NoAnswer):
                    self._in_a_row.add(problem.task_id)
                if len(self._in_a_row) >= _FAILURES_IN_A_ROW:
                    raise CannotJudge(
                        f"{_FAILURES_IN_A_ROW} problems in a row failed. {failure}"
                    ) from None
            else:
                self.file.add(problem.task_id, reply.text, reply.finish_reason)
                self._in_a_row.clear()
            self.advance()

    async def _ask(self, problem: Problem) -> Reply:
        settings, description = self.settings, ""
        if prompts.describes_first(self.benchmark):
            first = settings.body(prompts.description_request(problem), [])
            description = (await self.endpoint.ask(first)).text
        message = prompts.request(self.benchmark, problem, settings.mode, description)
        body = settings.body(message, prompts.stops(problem))
        body["model"] = settings.coder_model or settings.model
        return await self.coder.ask(body, keep_empty=self.keep_empty)
