"""From programs to outcomes, running identical code only once."""

import hashlib
import sys
from collections.abc import Callable
from dataclasses import replace
from typing import Generic, TypeVar

from cachetools import LRUCache

from evaluator.benchmarks import Problem
from evaluator.errors import CannotJudge
from evaluator.sandbox.jobs import Job
from evaluator.sandbox.pool import Pool
from evaluator.sandbox.verdicts import Outcome, Verdict

# Raise it with any change that could alter a verdict. Stored verdicts are then not reused.
JUDGE_VERSION = 3
_REMEMBERED_OUTCOMES = 20_000
_NO_CODE = Outcome(Verdict.NO_CODE, {"message": "The sample holds no code."})

Ticket = TypeVar("Ticket")


def reuse_key(problem: Problem, code: str, toolchain: str = "") -> str:
    """Equal keys mean that one run's verdict holds for the other.

    Whoever keeps verdicts for longer than one pool must say which compiler `toolchain` ran them.
    """
    setting = f"{JUDGE_VERSION} {sys.version_info[:2]} {problem.suite.key} {problem.limits}\n"
    setting += toolchain and f"{toolchain}\n"
    return hashlib.sha256((setting + code).encode(errors="surrogatepass")).hexdigest()


class Judge(Generic[Ticket]):
    """The caller submits each program with a ticket, and gets the ticket back with the outcome."""

    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self._known: LRUCache[str, Outcome] = LRUCache(_REMEMBERED_OUTCOMES)
        self._runs: dict[Job, tuple[str, list[Ticket]]] = {}
        self._running: dict[str, Job] = {}
        self._ready: list[tuple[Ticket, Outcome]] = []

    @property
    def wants_more(self) -> bool:
        return self._pool.wants_more

    def is_running(self, key: str | None) -> bool:
        return key in self._running

    def submit(self, ticket: Ticket, problem: Problem, code: str | None) -> None:
        if code is None:
            self._ready.append((ticket, _NO_CODE))
            return
        key = reuse_key(problem, code)
        if key in self._known:
            self._ready.append((ticket, self._known[key]))
        elif key in self._running:
            self._runs[self._running[key]][1].append(ticket)
        else:
            self._running[key] = self._run(problem.job_for(code), key, ticket)

    def collect(self, *, wait: bool = True) -> list[tuple[Ticket, Outcome]]:
        """The outcomes so far. With `wait`, the sandboxes first get a turn."""
        if wait and self._runs and not self._pool.unfinished:
            raise CannotJudge("The pool was closed, or the process forked, while samples ran.")
        for job, outcome in self._pool.collect() if wait and self._runs else ():
            key, tickets = self._runs.pop(job)
            if self._running.get(key) is job:
                del self._running[key]
            if outcome.reusable:
                self._known[key] = replace(outcome, wall_seconds=0)
            else:
                while len(tickets) > 1:
                    self._run(replace(job), key, tickets.pop())
            self._ready += [(ticket, outcome) for ticket in tickets]
        ready, self._ready = self._ready, []
        return ready

    def cancel(self, is_unwanted: Callable[[Ticket], bool]) -> None:
        self._ready = [pair for pair in self._ready if not is_unwanted(pair[0])]
        for _, tickets in self._runs.values():
            tickets[:] = [ticket for ticket in tickets if not is_unwanted(ticket)]
        jobs = {job for job, (_, tickets) in self._runs.items() if not tickets}
        self._pool.cancel(jobs)
        self._runs = {job: run for job, run in self._runs.items() if job not in jobs}
        self._running = {key: job for key, job in self._running.items() if job not in jobs}

    def _run(self, job: Job, key: str, ticket: Ticket) -> Job:
        self._runs[job] = key, [ticket]
        self._pool.submit(job)
        return job
