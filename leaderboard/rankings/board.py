"""The ranked table."""

from collections import defaultdict
from dataclasses import dataclass

from django.utils.functional import cached_property

from evaluator.benchmarks import Benchmark
from evaluator.metrics.intervals import Estimate
from evaluator.metrics.ranks import behind_the_first, rank_ranges
from leaderboard.benchmarks import registry
from leaderboard.rankings.listing import Listing, current_listing
from leaderboard.rankings.results import Result
from leaderboard.submissions.models import Model

# Scores that are equal on paper can differ in a float's last bits.
TIE_DIGITS = 12


@dataclass(frozen=True)
class Row:
    rank: int
    # The range of ranks that the paired tests cannot rule out.
    best_rank: int
    worst_rank: int
    # The paired test cannot separate it from the first row.
    is_among_leaders: bool
    result: Result
    score: Estimate
    as_submitted: float | None  # Only where it differs.
    # The same answers' score on a benchmark and on its further tests, where it has those.
    base: float | None
    plus: float | None
    attempts: int

    @cached_property
    def model(self) -> Model:
        return self.result.submission.model

    @cached_property
    def title(self) -> str:
        return self.result.submission.title

    @cached_property
    def key(self) -> object:
        return _row_key(self.result)

    @property
    def drop(self) -> float | None:
        return None if self.base is None or self.plus is None else self.base - self.plus


@dataclass(frozen=True)
class Board:
    rows: list[Row]
    # Listed, but they lack some problems.
    partial: list[Result]
    # Complete, but with fewer than k samples for some problem.
    too_few_samples: int
    largest_k: int

    def place_of(self, result: Result, k: int) -> tuple[int, int]:
        """The rank that a result would have, and out of how many, in place of its own row."""
        key, level = _row_key(result), _level(result, k)
        rivals = [row.result for row in self.rows if row.key != key]
        return 1 + sum(_level(each, k) > level for each in rivals), 1 + len(rivals)


def unranked_row(result: Result) -> Row:
    """For showing a result's own figures where it stands on no board."""
    return Row(0, 0, 0, False, result, result.scores.at(1), None, None, None, attempts=1)


def build_board(benchmark: Benchmark, k: int, listing: Listing | None = None) -> Board:
    public = listing or current_listing()
    return public.remember(("board", benchmark.key, k), lambda: _build(public, benchmark, k))


def _row_key(result: Result) -> object:
    return result.submission.row_key


def _build(listing: Listing, benchmark: Benchmark, k: int) -> Board:
    attempts: dict[object, list[Result]] = defaultdict(list)
    for result in listing.results(benchmark):
        attempts[_row_key(result)].append(result)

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
    largest_k = max((result.scores.largest_k for result, _ in standing), default=1)
    return Board(
        _rows(ranked, listing, benchmark, k), partial, len(standing) - len(ranked), largest_k
    )


def _rows(
    ranked: list[tuple[Result, int]], listing: Listing, benchmark: Benchmark, k: int
) -> list[Row]:
    base: dict[int, Result] = {}
    plus: dict[int, Result] = {}
    if companion := registry.companion_of(benchmark):
        pair = (companion, benchmark) if benchmark.extends else (benchmark, companion)
        base, plus = (
            {result.submission.pk: result for result in listing.results(each)} for each in pair
        )
    table = [list(result.scores.per_problem(k).values()) for result, _ in ranked]
    standings = zip(ranked, rank_ranges(table), behind_the_first(table), strict=True)
    rows: list[Row] = []
    for (result, attempts), (best, worst), is_behind in standings:
        is_tied = bool(rows) and _level(rows[-1].result, k) == _level(result, k)
        raw, key = result.as_submitted, result.submission.pk
        rows.append(
            Row(
                rank=rows[-1].rank if is_tied else len(rows) + 1,
                best_rank=best,
                worst_rank=worst,
                is_among_leaders=not is_behind,
                result=result,
                score=result.scores.at(k),
                as_submitted=_value(raw, k)
                if raw and _level(raw, k) != _level(result, k)
                else None,
                base=_value(base.get(key), k),
                plus=_value(plus.get(key), k),
                attempts=attempts,
            )
        )
    return rows


def _value(result: Result | None, k: int) -> float | None:
    return result.scores.at(k).value if result else None


def _level(result: Result, k: int) -> float:
    return round(result.scores.at(k).value, TIE_DIGITS)
