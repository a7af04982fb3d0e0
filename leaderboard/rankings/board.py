"""The ranked table."""

from collections import defaultdict
from dataclasses import dataclass
from enum import StrEnum

from django.utils.functional import cached_property

from evaluator.benchmarks import Benchmark
from evaluator.statistics.intervals import Estimate
from evaluator.statistics.paired import PairedTest
from evaluator.statistics.ranks import Ranking
from leaderboard.benchmarks import registry
from leaderboard.rankings.listing import Listing, current_listing
from leaderboard.rankings.results import Result
from leaderboard.rankings.signs import Sign, signs_of
from leaderboard.submissions.models import Model

# Scores that are equal on paper can differ in a float's last bits.
TIE_DIGITS = 12


class Band(StrEnum):
    """How a row stands against the best, in the order in which a table shows them."""

    LEADERS = "leaders"
    # It scores clearly lower, but its score is known to be too low.
    UNDERSTATED = "understated"
    BEHIND = "behind"


@dataclass(frozen=True)
class Row:
    rank: int
    # The range of ranks that the comparison cannot rule out.
    best_rank: int
    worst_rank: int
    band: Band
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

    def model_url(self, query: str) -> str:
        """Return its model's page, showing this run if the model may have several rows."""
        submission, url = self.result.submission, self.model.get_absolute_url() + query
        return f"{url}{'&' if query else '?'}s={submission.key}" if submission.asked else url

    @cached_property
    def key(self) -> object:
        return _row_key(self.result)

    @cached_property
    def signs(self) -> list[Sign]:
        result = self.result
        return signs_of(result.submission, result.scores, result.measures, self.drop)

    @property
    def is_among_leaders(self) -> bool:
        return self.band is Band.LEADERS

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
    # Of the rows, in their order. None if there is none.
    ranking: Ranking | None

    def test(self, first: Result, second: Result) -> PairedTest | None:
        """Return the board's own test of two results, or None unless it ranks both."""
        places = {row.result.evaluation.pk: place for place, row in enumerate(self.rows)}
        pair = [places.get(result.evaluation.pk) for result in (first, second)]
        if self.ranking is None or pair[0] is None or pair[1] is None:
            return None
        return self.ranking.test(pair[0], pair[1])

    def place_of(self, result: Result, k: int) -> tuple[int, int]:
        """The rank that a result would have, and out of how many, in place of its own row."""
        key, level = _row_key(result), _level(result, k)
        rivals = [row.result for row in self.rows if row.key != key]
        return 1 + sum(_level(each, k) > level for each in rivals), 1 + len(rivals)


def unranked_row(result: Result) -> Row:
    """For showing a result's own figures where it stands on no board."""
    return Row(0, 0, 0, Band.BEHIND, result, result.scores.at(1), None, None, None, attempts=1)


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
    if not ranked:
        return Board([], partial, len(standing), largest_k, None)
    ranking = Ranking(
        [list(result.scores.per_problem(k).values()) for result, _ in ranked],
        [place for place, (result, _) in enumerate(ranked) if result.is_understated],
    )
    rows = _rows(ranked, ranking, listing, benchmark, k)
    return Board(rows, partial, len(standing) - len(ranked), largest_k, ranking)


def _band(ranking: Ranking, place: int) -> Band:
    if ranking.is_leader(place):
        return Band.LEADERS
    return Band.BEHIND if ranking.is_behind(place) else Band.UNDERSTATED


def _rows(
    ranked: list[tuple[Result, int]],
    ranking: Ranking,
    listing: Listing,
    benchmark: Benchmark,
    k: int,
) -> list[Row]:
    base: dict[int, Result] = {}
    plus: dict[int, Result] = {}
    if companion := registry.companion_of(benchmark):
        pair = (companion, benchmark) if benchmark.extends else (benchmark, companion)
        base, plus = (
            {result.submission.pk: result for result in listing.results(each)} for each in pair
        )
    rows: list[Row] = []
    for place, (result, attempts) in enumerate(ranked):
        best, worst = ranking.rank_range(place)
        is_tied = bool(rows) and _level(rows[-1].result, k) == _level(result, k)
        raw, key = result.as_submitted, result.submission.pk
        rows.append(
            Row(
                rank=rows[-1].rank if is_tied else len(rows) + 1,
                best_rank=best,
                worst_rank=worst,
                band=_band(ranking, place),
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
