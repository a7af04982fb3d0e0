"""Judges a stream of samples, and gives their results in the same order."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice

from evaluator.benchmarks import Benchmark
from evaluator.errors import CannotJudge
from evaluator.languages.selftest import add_language
from evaluator.samples.sample import Sample
from evaluator.sandbox.pool import Pool
from evaluator.sandbox.verdicts import Outcome, Verdict
from evaluator.scoring.judge import Judge
from evaluator.scoring.results import Attempt, Result

# Finished samples wait in memory behind a slow one. Past this many, no more are started.
_MAX_HELD = 10_000
_LOOK_AHEAD = 500


def judge_samples(
    samples: Iterable[Sample], benchmark: Benchmark, pool: Pool, *, cleaned: bool = True
) -> Iterator[Result]:
    """Yield each sample's result. Raise CannotJudge rather than count our fault against one."""
    add_language(pool, benchmark.language)
    queue = OrderedQueue(attempts_at(samples, benchmark, cleaned=cleaned))
    judge = Judge[OrderedQueue](pool)
    judge.queues.append(queue)
    while not queue.is_done:
        if not judge.start_one():
            judge.collect()
        yield from queue.take_results()


def attempts_at(
    samples: Iterable[Sample], benchmark: Benchmark, *, cleaned: bool
) -> Iterator[Attempt]:
    """Yield slow problems' first, since one that started last would leave the other cores idle."""
    numbered, slow = enumerate(samples), benchmark.slow_task_ids
    while ahead := list(islice(numbered, _LOOK_AHEAD if slow else 1)):
        for position, sample in sorted(ahead, key=lambda pair: pair[1].task_id not in slow):
            yield Attempt(position, benchmark.problems[sample.task_id], sample, cleaned=cleaned)


class OrderedQueue:
    def __init__(self, attempts: Iterable[Attempt]) -> None:
        """Their positions must count from 0, though they may come in another order."""
        self._attempts = iter(attempts)
        self._has_more = True
        self._started = self._taken = 0
        self._finished: dict[int, Result] = {}

    @property
    def is_done(self) -> bool:
        return not self._has_more and self._taken == self._started

    def next_attempt(self, is_running: Callable[[Attempt], bool]) -> Attempt | None:
        if self._started - self._taken > _MAX_HELD:
            return None
        attempt = next(self._attempts, None)
        if attempt is None:
            self._has_more = False
        else:
            self._started += 1
        return attempt

    def finish(self, attempt: Attempt, outcome: Outcome) -> None:
        self._finished[attempt.position] = attempt.result(outcome)

    def take_results(self) -> Iterator[Result]:
        """Yield those whose turn has come."""
        while self._taken in self._finished:
            result = self._finished.pop(self._taken)
            self._taken += 1
            if result.verdict is Verdict.JUDGE_ERROR:
                sample = f"Sample {self._taken} ({result.task_id})"
                raise CannotJudge(f"{sample} has no verdict. {result.detail.get('message')}")
            yield result
