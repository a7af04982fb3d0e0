"""A worker's loop: claim batches, keep a sandbox busy, write verdicts."""

import time
from collections import Counter, defaultdict
from collections.abc import Callable

from evaluator.benchmarks import Benchmark
from evaluator.judge import Judge
from evaluator.sandbox.pool import SLOW_SECONDS, Pool
from leaderboard.judging import budget, leases
from leaderboard.judging.publishing import publish
from leaderboard.judging.worker.assignment import Assignment, Item

# After this it takes no new batch, so that a worker can be stopped or upgraded between tasks.
_SHIFT_SECONDS = 30
_MAX_ASSIGNMENTS = 4
_ASK_AGAIN_SECONDS = 0.5


class Shift:
    """It claims the next batch while the last one's slow samples are still running."""

    def __init__(
        self,
        pool: Pool,
        benchmarks: Callable[[], list[Benchmark]],
        call_for_help: Callable[[], None],
    ) -> None:
        self._judge: Judge[tuple[Assignment, Item]] = Judge(pool)
        self._slots_per_owner = 2 * pool.workers
        self._benchmarks = benchmarks
        self._call_for_help: Callable[[], None] | None = call_for_help
        self._assignments: list[Assignment] = []
        self._ends_at = time.monotonic() + _SHIFT_SECONDS
        self._ask_at = 0.0

    def work(self) -> bool:
        """True if it stopped for time, and may have left work behind."""
        while self._assignments or self._claim():
            self._feed()
            for (assignment, item), outcome in self._judge.collect():
                assignment.finish(item, outcome)
            for assignment in [each for each in self._assignments if each.is_due]:
                self._settle(assignment)
        return time.monotonic() > self._ends_at

    def _feed(self) -> None:
        for assignment in self._assignments:
            assignment.end_turn_if_due()
            while (
                self._judge.wants_more
                and self._slow_owners().get(assignment.owner_id, 0) < self._slots_per_owner
                and (item := assignment.next_item(self._judge.is_running))
            ):
                self._judge.submit((assignment, item), item.problem, item.code)
        has_room = self._judge.wants_more and len(self._assignments) < _MAX_ASSIGNMENTS
        is_held_up = not any(assignment.is_over for assignment in self._assignments)
        if has_room and is_held_up and time.monotonic() >= self._ask_at and self._claim():
            self._feed()

    def _slow_owners(self) -> dict[int | None, int]:
        """For each uploader with a slow sample here, how many of theirs are running."""
        starts: dict[int | None, list[float]] = defaultdict(list)
        for assignment in self._assignments:
            starts[assignment.owner_id] += assignment.running.values()
        slow = time.monotonic() - SLOW_SECONDS
        return {owner: len(each) for owner, each in starts.items() if each and min(each) < slow}

    def _claim(self) -> bool:
        slow, is_late = self._slow_owners(), time.monotonic() > self._ends_at
        holds = Counter(assignment.owner_id for assignment in self._assignments)
        served = [
            owner
            for owner in holds
            if holds[owner] > 1
            or (owner in slow and (is_late or slow[owner] >= self._slots_per_owner))
        ]
        # While it must stay for a slow sample anyway, it goes on serving everyone else.
        batch = leases.claim(self._benchmarks(), served) if slow or not is_late else None
        if batch is None:
            self._ask_at = time.monotonic() + _ASK_AGAIN_SECONDS
            return False
        if self._call_for_help and leases.claimable().exists():
            self._call_for_help()
            self._call_for_help = None
        self._assignments.append(Assignment(batch))
        return True

    def _settle(self, assignment: Assignment) -> None:
        if not assignment.write():
            self._judge.cancel(lambda ticket: ticket[0] is assignment)
            self._assignments.remove(assignment)
        elif assignment.is_over:
            self._assignments.remove(assignment)
            publish(assignment.batch.evaluation_id)
            budget.enforce(assignment.batch.evaluation.submission)
