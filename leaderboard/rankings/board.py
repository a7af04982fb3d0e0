"""The ranked table."""

from collections import defaultdict
from dataclasses import dataclass

from evaluator.benchmarks import Benchmark
from evaluator.metrics.intervals import Estimate
from leaderboard.rankings.results import Result, results_of
from leaderboard.submissions.models import Submission

# Scores that are equal on paper can differ in a float's last bits.
_TIE_DIGITS = 12


@dataclass(frozen=True)
class Row:
    rank: int
    result: Result
    score: Estimate
    as_submitted: float | None  # Only where it differs.
    attempts: int


@dataclass(frozen=True)
class Board:
    rows: list[Row]
    # Listed, but they lack some problems.
    partial: list[Result]
    # Complete, but with fewer than k samples for some problem.
    too_few_samples: int
    largest_k: int


def build_board(benchmark: Benchmark, k: int) -> Board:
    attempts: dict[tuple[int, int | None, str], list[Result]] = defaultdict(list)
    for result in results_of(Submission.objects.listed(), benchmark):
        submission = result.submission
        attempts[submission.model_id, submission.owner_id, submission.track].append(result)

    standing, partial = [], []
    for results in attempts.values():
        # The newest, not the best: otherwise trying often would buy a rank.
        newest = next((each for each in results if each.evaluation.complete), None)
        if newest is None:
            partial.append(results[0])
        else:
            standing.append((newest, len(results)))

    ranked = [pair for pair in standing if pair[0].scores.largest_k >= k]
    ranked.sort(key=lambda pair: (-_level(pair[0], k), pair[0].submission.model.name.casefold()))
    rows: list[Row] = []
    for place, (result, count) in enumerate(ranked, start=1):
        is_tied = bool(rows) and _level(rows[-1].result, k) == _level(result, k)
        raw = result.as_submitted
        differing = raw.scores.at(k).value if raw and _level(raw, k) != _level(result, k) else None
        rows.append(
            Row(rows[-1].rank if is_tied else place, result, result.scores.at(k), differing, count)
        )
    largest_k = max((result.scores.largest_k for result, _ in standing), default=1)
    return Board(rows, partial, len(standing) - len(ranked), largest_k)


def _level(result: Result, k: int) -> float:
    return round(result.scores.at(k).value, _TIE_DIGITS)
