"""Keeps several slots busy from a single thread."""

import os
import select
import time
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import Self
from weakref import WeakKeyDictionary, WeakSet

from cachetools import LRUCache

from evaluator.errors import CannotJudge
from evaluator.sandbox.confinement import Confinement
from evaluator.sandbox.inside import kernel
from evaluator.sandbox.jobs import AnyWorkspace, Job
from evaluator.sandbox.slot import Slot
from evaluator.sandbox.verdicts import Outcome, Verdict, judge_error

ATTEMPTS = 3
# A job that has run this long no longer counts as a worker, so that quick ones get past it.
SLOW_SECONDS = 0.5
_SLOTS_PER_WORKER, _WORKSPACES_KEPT = 2, 16
_TICK_SECONDS = 0.1


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if kernel.IS_LINUX else os.cpu_count() or 1


def require_verdict(outcome: Outcome) -> None:
    if outcome.verdict is Verdict.JUDGE_ERROR:
        raise CannotJudge(f"The sandbox gave no verdict. {outcome.detail['message']}")


class Pool:
    """It belongs to one process. After a fork, the child's copy starts sandboxes of its own."""

    def __init__(self, confinement: Confinement, workers: int) -> None:
        self.confinement = confinement
        # A compiled language is added once it has passed its self-test.
        self.languages = {confinement.language: confinement}
        self._workspaces: LRUCache[str, Confinement] = LRUCache(_WORKSPACES_KEPT)
        self.workers = workers
        self.max_slots = workers * _SLOTS_PER_WORKER
        # Off where other processes may have pools of their own, which would choose the same cores.
        self.binds_cores = True
        # When this descriptor is readable, `collect` returns early.
        self.wake_on: int | None = None
        self._slots: list[Slot] = []
        self._waiting: deque[Job] = deque()
        self._faults: Counter[Job] = Counter()
        # Jobs that the pool's own sandbox refused something. They move to the full sandbox, or if
        # this machine lacks it they stay, and get this outcome unless they can do without.
        self._moved: WeakSet[Job] = WeakSet()
        self._staying: WeakKeyDictionary[Job, Outcome] = WeakKeyDictionary()
        _pools.add(self)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def unfinished(self) -> int:
        return len(self._waiting) + sum(slot.job is not None for slot in self._slots)

    @property
    def wants_more(self) -> bool:
        return len(self._waiting) < self.workers

    def submit(self, job: Job) -> None:
        """Queue a job. Raises CannotJudge if it needs a sandbox that cannot be set up here."""
        if job.suite.workspace:
            self._confinement_for(job)
        self._waiting.append(job)

    def collect(self) -> list[tuple[Job, Outcome]]:
        """Run for a tenth of a second at most, and return the jobs that ended."""
        self._dispatch()
        events = select.poll()
        for slot in self._slots:
            events.register(slot.replies, select.POLLIN)
        if self.wake_on is not None:
            events.register(self.wake_on, select.POLLIN)
        readable = dict(events.poll(_TICK_SECONDS * 1000))
        now = time.monotonic()
        ended = []
        try:
            for slot in self._slots:
                job = slot.job
                outcome = slot.read() if slot.replies in readable else _check_hung(slot, now)
                if job and outcome and not self._retry(job, outcome):
                    refusal = self._staying.pop(job, None)
                    ended.append((job, refusal if refusal and not outcome.passed else outcome))
        finally:
            self._slots = [slot for slot in self._slots if not slot.closed]
        self._dispatch()
        return ended

    def run(
        self, jobs: Iterable[Job], tick: Callable[[], object] = lambda: None
    ) -> Iterator[tuple[Job, Outcome]]:
        """Take jobs only as there is room, and yield them as they end. `tick` is called often."""
        waiting = iter(jobs)
        while True:
            while self.wants_more and (job := next(waiting, None)):
                self.submit(job)
            if not self.unfinished:
                return
            yield from self.collect()
            tick()

    def run_all(
        self, jobs: Sequence[Job], tick: Callable[[], object] = lambda: None
    ) -> list[Outcome]:
        """Return the outcomes in the order of the jobs. Raise CannotJudge at a fault of ours."""
        outcomes = dict(self.run(jobs, tick))
        for outcome in outcomes.values():
            require_verdict(outcome)
        return [outcomes[job] for job in jobs]

    def cancel(self, unwanted: set[Job]) -> None:
        self._waiting = deque(job for job in self._waiting if job not in unwanted)
        for slot in self._slots:
            if slot.job in unwanted:
                slot.close()
        self._slots = [slot for slot in self._slots if not slot.closed]

    def close(self) -> None:
        """Kill whatever is running. The pool can be used again."""
        self._waiting.clear()
        self._faults.clear()
        while self._slots:
            self._slots.pop().close()

    def _leave_to_parent(self) -> None:
        for slot in self._slots:
            slot.abandon()
        self.close()

    def _can_move(self, job: Job) -> bool:
        return (
            job.fallback_workspace is not None
            and job not in self._moved
            and job not in self._staying
        )

    def _move_if_possible(self, job: Job, refusal: Outcome) -> None:
        assert job.fallback_workspace
        try:
            self._confinement_of(job.fallback_workspace)
        except CannotJudge as lack:
            message = f"{refusal.detail['message']} {lack}"
            self._staying[job] = replace(refusal, detail=refusal.detail | {"message": message})
        else:
            self._moved.add(job)

    def _retry(self, job: Job, outcome: Outcome) -> bool:
        if outcome.was_refused and self._can_move(job):
            self._move_if_possible(job, outcome)
            self._waiting.appendleft(job)
            return True
        if outcome.verdict is Verdict.JUDGE_ERROR and self._faults[job] + 1 < ATTEMPTS:
            self._faults[job] += 1
            self._waiting.append(job)
            return True
        self._faults.pop(job, None)
        return False

    def _dispatch(self) -> None:
        if not self._waiting:
            return
        slow_before = time.monotonic() - SLOW_SECONDS
        quick = sum(slot.job is not None and slot.since > slow_before for slot in self._slots)
        room = self.workers - quick
        starting = [slot.confinement for slot in self._slots if not slot.ready]
        for job in list(islice(self._waiting, max(room, 0))):
            kind = self._confinement_for(job)
            idle = [slot for slot in self._slots if slot.idle]
            if slot := next((free for free in idle if free.confinement is kind), None):
                self._waiting.remove(job)
                slot.start(job, can_move=self._can_move(job))
            elif kind in starting:
                starting.remove(kind)
            elif len(self._slots) < self.max_slots or idle:
                if len(self._slots) >= self.max_slots:
                    idle[0].close()
                    self._slots.remove(idle[0])
                self._slots.append(Slot(kind, self._free_core()))

    def _confinement_for(self, job: Job) -> Confinement:
        workspace = job.fallback_workspace if job in self._moved else job.suite.workspace
        return self._confinement_of(workspace) if workspace else self.languages[job.suite.language]

    def _confinement_of(self, workspace: AnyWorkspace) -> Confinement:
        if workspace.key not in self._workspaces:
            self._workspaces[workspace.key] = workspace.confinement()
        return self._workspaces[workspace.key]

    def _free_core(self) -> int | None:
        """Choose a core for a new slot. Its processes take turns, which is quicker on one core.

        Only a pool with the whole machine binds them. Two smaller ones might choose the same core.
        """
        cores = os.sched_getaffinity(0)
        free = cores - {slot.core for slot in self._slots}
        return min(free) if free and self.binds_cores and self.workers == len(cores) else None


def _after_fork() -> None:
    for pool in _pools:
        pool._leave_to_parent()


_pools: WeakSet[Pool] = WeakSet()
if kernel.IS_LINUX:
    os.register_at_fork(after_in_child=_after_fork)


def _check_hung(slot: Slot, now: float) -> Outcome | None:
    if not slot.is_hung(now):
        return None
    slot.close()
    if not slot.ready:
        raise CannotJudge("The sandbox did not start within a minute. Is the machine overloaded?")
    return judge_error("The sandbox stopped answering.")
