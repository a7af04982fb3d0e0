"""Several models on every benchmark that all of them answer."""

from collections.abc import Iterable
from dataclasses import dataclass

from evaluator.benchmarks import Benchmark
from evaluator.statistics.intervals import Estimate
from leaderboard.rankings.listing import Listing
from leaderboard.rankings.results import Result, result_of
from leaderboard.submissions.models import Visibility


@dataclass(frozen=True)
class SharedBenchmark:
    benchmark: Benchmark
    # The k that was asked for, or 1 where some have too few samples for it.
    k: int
    scores: list[Estimate]


def shared_benchmarks(
    listing: Listing, results: list[Result], benchmarks: Iterable[Benchmark], k: int
) -> list[SharedBenchmark]:
    """Other than the one that `results` are on."""
    shared = []
    for benchmark in benchmarks:
        if benchmark.name == results[0].benchmark.name:
            continue
        found = []
        for result in results:
            if (other := _same_model_on(listing, result, benchmark)) is None:
                break
            found.append(other.scores)
        else:
            common_k = k if all(scores.largest_k >= k for scores in found) else 1
            scores = [each.at(common_k) for each in found]
            shared.append(SharedBenchmark(benchmark, common_k, scores))
    return shared


def _same_model_on(listing: Listing, result: Result, benchmark: Benchmark) -> Result | None:
    """The same answers if that benchmark judges them too, and otherwise the model's newest."""
    submission = result.submission
    if (benchmark.extends or benchmark).name != submission.benchmark_id:
        listed = listing.results(benchmark)
        found = (each for each in listed if each.submission.row_key == submission.row_key)
    elif submission.visibility == Visibility.LISTED:
        found = (each for each in listing.results(benchmark) if each.submission.pk == submission.pk)
    else:
        found = (each for each in [result_of(submission, benchmark)] if each)
    return next((each for each in found if each.evaluation.complete), None)
