"""A worker's loop: claim batches, keep a sandbox busy, write verdicts."""

import time
from collections import Counter, defaultdict
from collections.abc import Callable
from contextlib import ExitStack

from evaluator.benchmarks import Benchmark
from evaluator.sandbox.pool import SLOW_SECONDS, Pool
from evaluator.scoring.judge import Judge
from leaderboard.judging import batches, budget
from leaderboard.judging.publishing import publish
from leaderboard.judging.worker.claimed_batch import ClaimedBatch

# After this it takes no new batch, so that a worker can be stopped or upgraded between tasks.
_LOOP_SECONDS = 30
_MAX_BATCHES = 4
_ASK_AGAIN_SECONDS = 0.5


class WorkerLoop:
    """It claims the next batch while the last one's slow samples are still running."""

    def __init__(
        self,
        pool: Pool,
        benchmarks: Callable[[], list[Benchmark]],
        call_for_help: Callable[[], None],
    ) -> None:
        self._judge: Judge[ClaimedBatch] = Judge(pool)
        self._batches = self._judge.queues
        # Should the loop fail, each batch that it still holds is tried again.
        self._leases = ExitStack()
        self._slots_per_owner = 2 * pool.workers
        self._benchmarks = benchmarks
        self._call_for_help: Callable[[], None] | None = call_for_help
        self._ends_at = time.monotonic() + _LOOP_SECONDS
        self._ask_at = 0.0

    def work(self) -> bool:
        """Judge batches. Return True if it stopped for time, and may have left work behind."""
        with self._leases:
            self._work()
        return time.monotonic() > self._ends_at

    def _work(self) -> None:
        while self._batches or self._claim():
            self._feed()
            self._judge.collect()
            for batch in [batch for batch in self._batches if batch.is_due]:
                self._settle(batch)

    def _feed(self) -> None:
        for batch in self._batches:
            batch.end_turn_if_due()
        while self._judge.start_one(self._has_slot_for):
            pass
        has_room = self._judge.pool.wants_more and len(self._batches) < _MAX_BATCHES
        is_held_up = not any(batch.is_over for batch in self._batches)
        if has_room and is_held_up and time.monotonic() >= self._ask_at and self._claim():
            self._feed()

    def _has_slot_for(self, batch: ClaimedBatch) -> bool:
        return self._slow_owners().get(batch.owner_id, 0) < self._slots_per_owner

    def _slow_owners(self) -> dict[int | None, int]:
        """Return, for each uploader with a slow sample here, how many of theirs are running."""
        starts: dict[int | None, list[float]] = defaultdict(list)
        for batch in self._batches:
            starts[batch.owner_id] += batch.running.values()
        slow = time.monotonic() - SLOW_SECONDS
        return {owner: len(times) for owner, times in starts.items() if times and min(times) < slow}

    def _claim(self) -> bool:
        slow, is_late = self._slow_owners(), time.monotonic() > self._ends_at
        holds = Counter(batch.owner_id for batch in self._batches)
        served = [
            owner
            for owner in holds
            if holds[owner] > 1
            or (owner in slow and (is_late or slow[owner] >= self._slots_per_owner))
        ]
        # While it must stay for a slow sample anyway, it goes on serving everyone else.
        lease = batches.claim(self._benchmarks(), served) if slow or not is_late else None
        if lease is None:
            self._ask_at = time.monotonic() + _ASK_AGAIN_SECONDS
            return False
        if self._call_for_help and batches.claimable().exists():
            self._call_for_help()
            self._call_for_help = None
        toolchains = {
            name: tools.setup.get("stamp", "") for name, tools in self._judge.pool.languages.items()
        }
        self._batches.append(ClaimedBatch(self._leases.enter_context(lease), toolchains))
        return True

    def _settle(self, batch: ClaimedBatch) -> None:
        is_held = batch.write()
        if not is_held or batch.is_over:
            batch.lease.stop_renewing()
            self._judge.remove(batch)
        if is_held and batch.is_over:
            publish(batch.batch.evaluation_id)
            budget.enforce(batch.batch.evaluation.submission)
