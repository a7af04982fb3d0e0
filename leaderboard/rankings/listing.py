"""The public results, and what is computed from them, kept in memory until any of them changes."""

from collections.abc import Callable, Hashable
from threading import RLock
from typing import Any, TypeVar

from cachetools import LRUCache
from django.db.models import F

from evaluator.benchmarks import Benchmark
from leaderboard.accounts.models import Visitor
from leaderboard.benchmarks import registry
from leaderboard.catalogue.models import ReportedScore
from leaderboard.judging.models import Evaluation
from leaderboard.rankings.results import Result, results_of
from leaderboard.submissions.models import Submission, SubmissionQuerySet, Visibility
from leaderboard.work import revision

Value = TypeVar("Value")
_MAX_REMEMBERED = 400


class Listing:
    """Only listed submissions enter here, so whoever may see a benchmark may see all of its."""

    def __init__(self, revision: int | None) -> None:
        self.revision = revision
        self._remembered: LRUCache[Hashable, Any] = LRUCache(_MAX_REMEMBERED)
        self._lock = RLock()

    def remember(self, key: Hashable, compute: Callable[[], Value]) -> Value:
        with self._lock:
            if key not in self._remembered:
                self._remembered[key] = compute()
            value: Value = self._remembered[key]
            return value

    def results(self, benchmark: Benchmark) -> list[Result]:
        if benchmark.name not in self.remember("answered", _answered):
            return []
        return self.remember(
            ("results", benchmark.key), lambda: results_of(Submission.objects.listed(), benchmark)
        )

    def claims(self, benchmark: Benchmark) -> list[ReportedScore]:
        """Return the scores that others report, at every k, with the highest first."""
        return self.remember("claims", _claims_by_benchmark).get(benchmark.name, [])

    def by_model(self, visitor: Visitor | None = None) -> dict[str, list[Result]]:
        """Return the results that the visitor (or anyone) may see, by slug, in order of name."""
        benchmarks = registry.open_to(visitor).values()

        def compute() -> dict[str, list[Result]]:
            results = [result for benchmark in benchmarks for result in self.results(benchmark)]
            found: dict[str, list[Result]] = {}
            for result in sorted(
                results, key=lambda result: result.submission.model.name.casefold()
            ):
                found.setdefault(result.submission.model.slug, []).append(result)
            return found

        return self.remember(("models", *(benchmark.key for benchmark in benchmarks)), compute)


class _WithOwnWork(Listing):
    """For one request: a team's board, with its viewer's unlisted submissions among the rest."""

    def __init__(self, own: SubmissionQuerySet) -> None:
        super().__init__(None)
        self._shown = Submission.objects.listed() | own

    def results(self, benchmark: Benchmark) -> list[Result]:
        return self.remember(("results", benchmark.key), lambda: results_of(self._shown, benchmark))


def listing_for(visitor: Visitor, benchmark: Benchmark) -> Listing:
    """Return the listing from which that benchmark's board is made for the visitor."""
    if not (benchmark.is_teams_own and visitor.is_authenticated):
        return current_listing()
    own = Submission.objects.filter(owner=visitor, benchmark=benchmark.name, series=None)
    second_tries = own.filter(asked__has_key="second_try_of")
    unlisted = own.exclude(visibility=Visibility.LISTED).exclude(pk__in=second_tries)
    return _WithOwnWork(unlisted) if unlisted.exists() else current_listing()


def _answered() -> set[str]:
    public = Evaluation.objects.filter(published=True, submission__in=Submission.objects.listed())
    return set(public.values_list("benchmark", flat=True).distinct())


def _claims_by_benchmark() -> dict[str, list[ReportedScore]]:
    found: dict[str, list[ReportedScore]] = {}
    for claim in ReportedScore.objects.order_by(F("percent").desc(nulls_last=True), "name"):
        found.setdefault(claim.benchmark_id, []).append(claim)
    return found


_current = Listing(None)


def current_listing() -> Listing:
    """Return the listing, or a new one if anything public has changed. That takes one query."""
    global _current
    number, listing = revision.current(), _current
    if listing.revision != number:
        listing = _current = Listing(number)
    return listing
