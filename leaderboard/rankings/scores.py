"""A published evaluation's tallies, and every figure that follows from them."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from datetime import datetime
from functools import cache, cached_property
from threading import Lock
from typing import Any

from cachetools import LRUCache

from evaluator.sandbox.verdicts import SCORED_VERDICTS, Verdict
from evaluator.statistics.intervals import Estimate, score_with_interval
from evaluator.statistics.pass_at_k import Tally, largest_k, per_problem
from leaderboard.judging.models import Evaluation

_CACHED_EVALUATIONS = 4000


@cache
def _in_order(task_id: str) -> list[Any]:
    return [int(part) if at % 2 else part for at, part in enumerate(re.split(r"(\d+)", task_id))]


@cache
def _shared(counts: tuple[tuple[str, int], ...]) -> Tally:
    """Return one object for equal tallies. Most are alike, so thousands of scores fit in memory."""
    return dict(counts)


class Scores:
    """Tallies, with the evaluator's figures for them, each of which is worked out once."""

    def __init__(self, tallies: Mapping[str, Tally]) -> None:
        self.tallies = {
            task_id: _shared(tuple(tallies[task_id].items()))
            for task_id in sorted(tallies, key=_in_order)
        }
        self.largest_k = largest_k(tallies.values())
        self._estimates: dict[int, Estimate] = {}

    @cached_property
    def most_samples(self) -> int:
        return max(sum(tally.values()) for tally in self.tallies.values())

    @property
    def samples_per_problem(self) -> str:
        fewest, most = self.largest_k, self.most_samples
        return f"{fewest:,}" if fewest == most else f"{fewest:,}–{most:,}"

    @cached_property
    def verdict_counts(self) -> list[tuple[Verdict, int]]:
        counts: Counter[str] = Counter()
        for tally in self.tallies.values():
            counts.update(tally)
        return [(verdict, counts[verdict]) for verdict in SCORED_VERDICTS if counts[verdict]]

    @property
    def has_failures(self) -> bool:
        return any(verdict is not Verdict.PASSED for verdict, _ in self.verdict_counts)

    def per_problem(self, k: int = 1) -> dict[str, float]:
        if k == 1:
            return self._pass_rates
        return dict(zip(self.tallies, per_problem(self.tallies.values(), k), strict=True))

    @cached_property
    def _pass_rates(self) -> dict[str, float]:
        return dict(zip(self.tallies, per_problem(self.tallies.values(), 1), strict=True))

    def at(self, k: int) -> Estimate:
        """Return pass@k, for a k of `largest_k` at most."""
        if k not in self._estimates:
            self._estimates[k] = score_with_interval(per_problem(self.tallies.values(), k))
        return self._estimates[k]


_cache: LRUCache[tuple[int, datetime | None], Scores] = LRUCache(_CACHED_EVALUATIONS)
_cache_lock = Lock()


def scores_of(evaluations: Iterable[Evaluation]) -> dict[int, Scores]:
    """Return their scores by primary key. Finished tallies never change, so they are kept."""
    keys = {evaluation.pk: (evaluation.pk, evaluation.finished_at) for evaluation in evaluations}
    with _cache_lock:
        found = {pk: _cache[key] for pk, key in keys.items() if key in _cache}
    if missing := keys.keys() - found.keys():
        rows = Evaluation.objects.filter(pk__in=missing).values_list("pk", "tallies")
        fetched = {pk: Scores(tallies) for pk, tallies in rows}
        with _cache_lock:
            _cache.update((keys[pk], scores) for pk, scores in fetched.items())
        found |= fetched
    return found
