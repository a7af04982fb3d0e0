"""The ranked table."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

from django.utils.functional import cached_property

from evaluator.benchmarks import Benchmark
from evaluator.statistics.intervals import Estimate
from evaluator.statistics.paired import PairedTest
from evaluator.statistics.ranks import Ranking
from leaderboard.rankings.listing import Listing, current_listing
from leaderboard.rankings.results import Result
from leaderboard.rankings.signs import Sign
from leaderboard.submissions.models import Model, Submission, Visibility


class Band(StrEnum):
    """How a row stands against the best, in the order in which a table shows them."""

    LEADERS = "leaders"
    # It scores clearly lower, but its score is known to be too low.
    UNDERSTATED = "understated"
    BEHIND = "behind"


@dataclass(frozen=True, eq=False)
class Row:
    """A result with its place on a board. `Row(result)` is one that has no place."""

    result: Result
    k: int = 1
    rank: int = 0
    # The best and the worst rank that the comparison cannot rule out.
    rank_range: tuple[int, int] = (0, 0)
    band: Band = Band.BEHIND
    attempts: int = 1

    @cached_property
    def submission(self) -> Submission:
        return self.result.submission

    @cached_property
    def model(self) -> Model:
        return self.submission.model

    @cached_property
    def title(self) -> str:
        return self.submission.title

    @cached_property
    def score(self) -> Estimate:
        return self.result.scores.at(self.k)

    @property
    def signs(self) -> list[Sign]:
        return self.result.signs

    @property
    def is_understated(self) -> bool:
        return self.result.is_understated

    @property
    def problem_scores(self) -> Sequence[float]:
        return list(self.result.scores.per_problem(self.k).values())

    def model_url(self, query: str) -> str:
        """Return its model's page, showing this run if the model may have several rows."""
        if self.submission.visibility != Visibility.LISTED:  # Its model may have no page.
            return self.submission.get_absolute_url() + query
        url = self.model.get_absolute_url() + query
        if self.submission.asked:
            url += f"{'&' if query else '?'}s={self.submission.key}"
        return url


@dataclass(frozen=True)
class Board:
    rows: list[Row]
    # Listed, but they lack some problems. The highest score is first.
    partial: list[Result]
    # Complete, but with fewer than k samples for some problem.
    too_few_samples: int
    largest_k: int
    # Of the rows, in their order. None if there is none.
    ranking: Ranking | None

    @cached_property
    def leaders(self) -> list[Row]:
        return [row for row in self.rows if row.band is Band.LEADERS]

    @cached_property
    def by_key(self) -> dict[str, Row]:
        """Return the rows by their submissions' keys."""
        return {row.submission.key: row for row in self.rows}

    def row_of(self, result: Result) -> Row | None:
        return self.by_key.get(result.submission.key)

    def test(self, first: Result, second: Result) -> PairedTest | None:
        """Return the board's own test of two results, or None unless it ranks both."""
        one, other = self.row_of(first), self.row_of(second)
        if not (self.ranking and one and other):
            return None
        return self.ranking.test(self.rows.index(one), self.rows.index(other))

    def place_of(self, result: Result) -> tuple[int, int]:
        """Return the rank that a result would have in place of its own row, and out of how many."""
        own_key = result.submission.row_key
        rivals = [row for row in self.rows if row.submission.row_key != own_key]
        ahead = [row for row in rivals if rounded(row.score) > rounded(result.scores.at(row.k))]
        return 1 + len(ahead), 1 + len(rivals)


def rounded(score: Estimate) -> float:
    """Return the value to rank by. Scores that are equal on paper can differ in the last bits."""
    return round(score.value, 12)


def build_board(benchmark: Benchmark, k: int, listing: Listing | None = None) -> Board:
    public = listing or current_listing()
    return public.remember(("board", benchmark.key, k), lambda: _build(public, benchmark, k))


def _build(listing: Listing, benchmark: Benchmark, k: int) -> Board:
    attempts: dict[object, list[Result]] = defaultdict(list)
    for result in listing.results(benchmark):
        attempts[result.submission.row_key].append(result)
    standing, partial = [], []
    for results in attempts.values():
        if complete := [result for result in results if result.evaluation.complete]:
            standing.append(complete[0])  # The newest, or trying often would buy a rank.
        else:
            partial.append(results[0])
    partial.sort(key=lambda result: -result.scores.at(1).value)
    largest_k = max((result.scores.largest_k for result in standing), default=1)
    rows = [
        Row(result, k, attempts=len(attempts[result.submission.row_key]))
        for result in sorted(standing, key=lambda result: result.submission.model.name.casefold())
        if result.scores.largest_k >= k
    ]
    rows, ranking = ranked(rows)
    return Board(rows, partial, len(standing) - len(rows), largest_k, ranking)


def ranked(rows: list[Row]) -> tuple[list[Row], Ranking | None]:
    """Return the rows, best first, each with its rank, range and band. Ties keep their order."""
    if not rows:
        return [], None
    rows = sorted(rows, key=lambda row: -rounded(row.score))
    understated = [place for place, row in enumerate(rows) if row.is_understated]
    ranking = Ranking([row.problem_scores for row in rows], understated)
    values = [rounded(row.score) for row in rows]
    placed = [
        replace(
            row,
            rank=1 + values.index(values[place]),
            rank_range=ranking.rank_range(place),
            band=_band_of(ranking, place),
        )
        for place, row in enumerate(rows)
    ]
    return placed, ranking


def _band_of(ranking: Ranking, place: int) -> Band:
    if ranking.is_leader(place):
        return Band.LEADERS
    return Band.BEHIND if ranking.is_behind(place) else Band.UNDERSTATED


def rows_by_model(listing: Listing, benchmarks: list[Benchmark], k: int) -> list[list[Row | None]]:
    """Return each model's row on each of those boards, or None where it has none."""
    found: dict[object, list[Row | None]] = defaultdict(lambda: [None] * len(benchmarks))
    for column, benchmark in enumerate(benchmarks):
        for row in build_board(benchmark, k, listing).rows:
            found[row.submission.row_key][column] = row
    return list(found.values())
