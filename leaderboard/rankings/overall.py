"""One ranking over HumanEval+, MBPP+ and BigCodeBench-Hard, each weighing the same."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.utils.functional import cached_property

from evaluator.benchmarks import Benchmark
from evaluator.statistics.intervals import Estimate
from evaluator.statistics.pooling import pooled_score, weighted_problems
from leaderboard.benchmarks import registry
from leaderboard.rankings.board import Board, Row, ranked, rows_by_model
from leaderboard.rankings.listing import Listing
from leaderboard.rankings.results import Result
from leaderboard.rankings.signs import Sign


@dataclass(frozen=True, eq=False)
class PooledRow(Row):
    """Its `result` is the first of its `results`, and says which model it is."""

    results: tuple[Result, ...] = ()

    @cached_property
    def score(self) -> Estimate:
        return pooled_score([cell.score for cell in self.cells])

    @property
    def is_understated(self) -> bool:
        return any(result.is_understated for result in self.results)

    @property
    def problem_scores(self) -> Sequence[float]:
        return weighted_problems([cell.problem_scores for cell in self.cells])

    @property
    def signs(self) -> list[Sign]:
        return list(dict.fromkeys(sign for result in self.results for sign in result.signs))

    @property
    def benchmarks(self) -> list[Benchmark]:
        return [result.benchmark for result in self.results]

    @property
    def cells(self) -> list[Row]:
        return [Row(result, self.k) for result in self.results]


@dataclass(frozen=True)
class Unranked:
    """A model that lacks some of the benchmarks."""

    cells: list[Row | None]
    lacks: list[Benchmark]

    @property
    def first(self) -> Row:
        return next(filter(None, self.cells))


@dataclass(frozen=True)
class Overall:
    benchmarks: list[Benchmark]
    board: Board
    unranked: list[Unranked]

    @property
    def problem_count(self) -> int:
        return sum(len(benchmark.outline) for benchmark in self.benchmarks)

    def row_like(self, result: Result) -> Row | None:
        """Return the row of that result's model, with the same settings and uploader."""
        key = result.submission.row_key
        return next((row for row in self.board.rows if row.submission.row_key == key), None)


def overall(listing: Listing, k: int = 1) -> Overall:
    return listing.remember(("overall", k), lambda: _build(listing, k))


def _build(listing: Listing, k: int) -> Overall:
    benchmarks = registry.pooled_overall()
    complete, unranked = [], []
    for cells in rows_by_model(listing, benchmarks, k):
        lacks = [benchmark for benchmark, cell in zip(benchmarks, cells, strict=True) if not cell]
        if lacks:
            unranked.append(Unranked(cells, lacks))
        else:
            complete.append(tuple(cell.result for cell in cells if cell))
    unranked.sort(key=lambda model: (len(model.lacks), model.first.title.casefold()))
    return Overall(benchmarks, pooled_board(complete, k), unranked)


def pooled_board(models: list[tuple[Result, ...]], k: int) -> Board:
    """Rank models by all their problems together. Each has a result on the same benchmarks."""
    rows: list[Row] = [PooledRow(results[0], k, results=results) for results in models]
    rows, ranking = ranked(sorted(rows, key=lambda row: row.title.casefold()))
    largest_ks = (min(result.scores.largest_k for result in results) for results in models)
    return Board(rows, [], 0, max(largest_ks, default=1), ranking)
