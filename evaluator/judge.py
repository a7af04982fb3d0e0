"""From programs to outcomes, running identical code only once."""

import hashlib
import sys
from collections import OrderedDict
from collections.abc import Callable
from typing import Generic, TypeVar

from evaluator.benchmarks import Problem
from evaluator.sandbox.jobs import Job
from evaluator.sandbox.pool import Pool
from evaluator.verdicts import Outcome, Verdict

# Raise it with any change that could alter a verdict. Stored verdicts are then not reused.
JUDGE_VERSION = 1
_REMEMBERED_OUTCOMES = 20_000
_NO_CODE = Outcome(Verdict.NO_CODE, {"message": "The sample holds no code."})

Ticket = TypeVar("Ticket")


def reuse_key(problem: Problem, code: str) -> str:
    """Equal keys mean that one run's verdict holds for the other."""
    setting = f"{JUDGE_VERSION} {sys.version_info[:2]} {problem.suite.key} {problem.limits}\n"
    return hashlib.sha256((setting + code).encode(errors="surrogatepass")).hexdigest()


class Judge(Generic[Ticket]):
    """The caller submits each program with a ticket, and gets the ticket back with the outcome."""

    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self._known: OrderedDict[str, Outcome] = OrderedDict()
        self._keys: dict[Job, str] = {}
        self._tickets: dict[str, list[Ticket]] = {}
        self._ready: list[tuple[Ticket, Outcome]] = []

    @property
    def wants_more(self) -> bool:
        return self._pool.wants_more

    @property
    def busy(self) -> bool:
        return bool(self._ready or self._keys)

    def submit(self, ticket: Ticket, problem: Problem, code: str | None) -> None:
        if code is None:
            self._ready.append((ticket, _NO_CODE))
            return
        key = reuse_key(problem, code)
        if key in self._known:
            self._known.move_to_end(key)
            self._ready.append((ticket, self._known[key]))
        elif key in self._tickets:
            self._tickets[key].append(ticket)
        else:
            self._tickets[key] = [ticket]
            self._run(Job(code, problem.suite, problem.limits), key)

    def collect(self, *, wait: bool = True) -> list[tuple[Ticket, Outcome]]:
        """The outcomes so far. With `wait`, the sandboxes first get a turn."""
        for job, outcome in self._pool.collect() if wait and self._keys else ():
            key = self._keys.pop(job)
            tickets = self._tickets.pop(key)
            if outcome.reusable:
                self._remember(key, outcome)
            elif len(tickets) > 1:
                tickets, self._tickets[key] = tickets[:1], tickets[1:]
                self._run(job, key)
            self._ready += [(ticket, outcome) for ticket in tickets]
        ready, self._ready = self._ready, []
        return ready

    def cancel(self, is_unwanted: Callable[[Ticket], bool]) -> None:
        self._ready = [pair for pair in self._ready if not is_unwanted(pair[0])]
        for tickets in self._tickets.values():
            tickets[:] = [ticket for ticket in tickets if not is_unwanted(ticket)]
        jobs = {job for job, key in self._keys.items() if not self._tickets[key]}
        self._pool.cancel(jobs)
        for job in jobs:
            del self._tickets[self._keys.pop(job)]

    def _run(self, job: Job, key: str) -> None:
        self._keys[job] = key
        self._pool.submit(job)

    def _remember(self, key: str, outcome: Outcome) -> None:
        self._known[key] = outcome
        if len(self._known) > _REMEMBERED_OUTCOMES:
            self._known.popitem(last=False)
