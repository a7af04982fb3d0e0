"""The one driver of the sandboxes, for the command line, the library and the site."""

from collections.abc import Callable
from dataclasses import replace
from typing import Generic, Protocol, TypeVar

from cachetools import LRUCache

from evaluator.errors import CannotJudge
from evaluator.sandbox.jobs import Job
from evaluator.sandbox.pool import Pool
from evaluator.sandbox.verdicts import Outcome, Verdict
from evaluator.scoring.results import Attempt

_REMEMBERED_OUTCOMES = 20_000
_NO_CODE = Outcome(Verdict.NO_CODE, {"message": "The sample holds no code."})


class Queue(Protocol):
    """Samples to judge for one caller: a file, a call of the library, or a site's batch."""

    def next_attempt(self, is_running: Callable[[Attempt], bool]) -> Attempt | None:
        """Return None if none should start now. `is_running` tells of identical code."""

    def finish(self, attempt: Attempt, outcome: Outcome) -> None: ...


AnyQueue = TypeVar("AnyQueue", bound=Queue)


class Judge(Generic[AnyQueue]):
    """Lets its queues take turns at a pool, and runs identical code only once."""

    def __init__(self, pool: Pool) -> None:
        self.pool = pool
        # The first has the next turn.
        self.queues: list[AnyQueue] = []
        self._known: LRUCache[str | None, Outcome] = LRUCache(_REMEMBERED_OUTCOMES)
        self._job_by_key: dict[str | None, Job] = {}
        self._waiting_on: dict[Job, list[tuple[AnyQueue, Attempt]]] = {}

    def start_one(self, may_start: Callable[[AnyQueue], bool] = lambda queue: True) -> bool:
        """Start the next attempt. Return False if the pool is full, or no queue has one."""
        if not self.pool.wants_more:
            return False
        for queue in filter(may_start, self.queues):
            if attempt := queue.next_attempt(self._is_running):
                self.queues.remove(queue)
                self.queues.append(queue)
                self._start(queue, attempt)
                return True
        return False

    def collect(self) -> None:
        """Let the sandboxes run for a moment, and give each queue the outcomes that came."""
        if not self._waiting_on:
            return
        if not self.pool.unfinished:
            raise CannotJudge("The pool was closed, or the process forked, while samples ran.")
        for job, outcome in self.pool.collect():
            (queue, attempt), *copies = self._waiting_on.pop(job)
            self._job_by_key.pop(attempt.key, None)
            if outcome.reusable:
                self._known[attempt.key] = replace(outcome, wall_seconds=0)
            queue.finish(attempt, outcome)
            for queue, copy in copies:
                if outcome.reusable:
                    queue.finish(copy, outcome)
                else:
                    self._run(replace(job), queue, copy)

    def remove(self, queue: AnyQueue) -> None:
        """Forget a queue, and stop whatever is running for it alone."""
        self.queues.remove(queue)
        for waiting in self._waiting_on.values():
            waiting[:] = [(owner, attempt) for owner, attempt in waiting if owner is not queue]
        unwanted = {job for job, waiting in self._waiting_on.items() if not waiting}
        self.pool.cancel(unwanted)
        for job in unwanted:
            del self._waiting_on[job]
        self._job_by_key = {
            key: job for key, job in self._job_by_key.items() if job not in unwanted
        }

    def _is_running(self, attempt: Attempt) -> bool:
        return attempt.key in self._job_by_key

    def _start(self, queue: AnyQueue, attempt: Attempt) -> None:
        if attempt.program.code is None:
            queue.finish(attempt, _NO_CODE)
        elif attempt.key in self._known:
            queue.finish(attempt, self._known[attempt.key])
        elif self._is_running(attempt):
            self._waiting_on[self._job_by_key[attempt.key]].append((queue, attempt))
        else:
            job = attempt.problem.job_for(attempt.program.code)
            self._run(job, queue, attempt)
            self._job_by_key[attempt.key] = job

    def _run(self, job: Job, queue: AnyQueue, attempt: Attempt) -> None:
        self.pool.submit(job)
        self._waiting_on[job] = [(queue, attempt)]
