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
from leaderboard.judging.worker.claimed_batch import ClaimedBatch, Item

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
        self._judge: Judge[tuple[ClaimedBatch, Item]] = Judge(pool)
        self._pool = pool
        # Should the loop fail, each batch that it still holds is tried again.
        self._leases = ExitStack()
        self._slots_per_owner = 2 * pool.workers
        self._benchmarks = benchmarks
        self._call_for_help: Callable[[], None] | None = call_for_help
        self._batches: list[ClaimedBatch] = []
        self._ends_at = time.monotonic() + _LOOP_SECONDS
        self._ask_at = 0.0

    def work(self) -> bool:
        """True if it stopped for time, and may have left work behind."""
        with self._leases:
            self._work()
        return time.monotonic() > self._ends_at

    def _work(self) -> None:
        while self._batches or self._claim():
            self._feed()
            for (batch, item), outcome in self._judge.collect():
                batch.finish(item, outcome)
            for batch in [batch for batch in self._batches if batch.is_due]:
                self._settle(batch)

    def _feed(self) -> None:
        for batch in self._batches:
            batch.end_turn_if_due()
            while (
                self._judge.wants_more
                and self._slow_owners().get(batch.owner_id, 0) < self._slots_per_owner
                and (item := batch.next_item(self._judge.is_running))
            ):
                self._judge.submit((batch, item), item.problem, item.code)
        has_room = self._judge.wants_more and len(self._batches) < _MAX_BATCHES
        is_held_up = not any(batch.is_over for batch in self._batches)
        if has_room and is_held_up and time.monotonic() >= self._ask_at and self._claim():
            self._feed()

    def _slow_owners(self) -> dict[int | None, int]:
        """For each uploader with a slow sample here, how many of theirs are running."""
        starts: dict[int | None, list[float]] = defaultdict(list)
        for batch in self._batches:
            starts[batch.owner_id] += batch.running.values()
        slow = time.monotonic() - SLOW_SECONDS
        return {owner: len(each) for owner, each in starts.items() if each and min(each) < slow}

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
            name: tools.setup.get("stamp", "") for name, tools in self._pool.languages.items()
        }
        self._batches.append(ClaimedBatch(self._leases.enter_context(lease), toolchains))
        return True

    def _settle(self, batch: ClaimedBatch) -> None:
        is_held = batch.write()
        if not is_held or batch.is_over:
            batch.lease.stop_renewing()
        if not is_held:
            self._judge.cancel(lambda ticket: ticket[0] is batch)
            self._batches.remove(batch)
        elif batch.is_over:
            self._batches.remove(batch)
            publish(batch.batch.evaluation_id)
            budget.enforce(batch.batch.evaluation.submission)
