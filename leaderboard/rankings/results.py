"""A submission's results on one benchmark, cleaned and as submitted."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Any

from django.db.models import QuerySet

from evaluator.benchmarks import Benchmark
from evaluator.sandbox.verdicts import Verdict
from evaluator.statistics.comparison import Contender
from leaderboard.judging.models import Evaluation, Mode
from leaderboard.measures.models import Measure
from leaderboard.rankings.scores import Scores, scores_of
from leaderboard.rankings.signs import Sign, signs_of, why_understated
from leaderboard.submissions.models import Submission, SubmissionQuerySet


@dataclass(frozen=True)
class Result:
    evaluation: Evaluation
    benchmark: Benchmark
    scores: Scores
    as_submitted: "Result | None" = None
    # The submission's efficiency, quality and memorisation, as far as they have been taken.
    measures: dict[str, Any] = field(default_factory=dict)

    @property
    def submission(self) -> Submission:
        return self.evaluation.submission

    @property
    def cost(self) -> float | None:
        """Of generating all of its answers, in US dollars."""
        return self.submission.total_usage.cost_usd

    @property
    def cost_per_solved(self) -> float | None:
        """For each passing answer, so that it is the same for any n."""
        passed = dict(self.scores.verdict_counts).get(Verdict.PASSED)
        return self.cost / passed if passed and self.cost is not None else None

    @property
    def is_cost_stated(self) -> bool:
        """Whether its usage is only what its file says."""
        return not self.submission.asked

    @property
    def is_understated(self) -> bool:
        return bool(why_understated(self.submission))

    @property
    def signs(self) -> list[Sign]:
        return signs_of(self.submission, self.scores, self.measures)

    def as_contender(self, name: str) -> Contender:
        tallies = {task: Counter(tally) for task, tally in self.scores.tallies.items()}
        signs = tuple(sign.label for sign in self.signs)
        return Contender(name, tallies, signs=signs, is_understated=self.is_understated)


def published(benchmark: Benchmark) -> QuerySet[Evaluation]:
    return Evaluation.objects.filter(
        published=True, benchmark=benchmark.name, benchmark_version=benchmark.version
    )


def results_of(submissions: SubmissionQuerySet, benchmark: Benchmark) -> list[Result]:
    """The cleaned result of each that has one, newest first."""
    evaluations = list(
        published(benchmark)
        .filter(submission__in=submissions)
        .select_related("submission__model", "submission__owner")
        .defer(*Evaluation.LARGE)
        .order_by("-submission__created_at", "-submission_id")
    )
    scores = scores_of(evaluations)
    evaluations = [each for each in evaluations if each.pk in scores]  # Unless deleted just now.
    measures: dict[int, dict[str, Any]] = defaultdict(dict)
    taken = Measure.objects.filter(
        is_done=True, submission__in=[e.submission_id for e in evaluations]
    )
    for pk, kind, result in taken.order_by("pk").values_list("submission", "kind", "result"):
        measures[pk][kind] = result
    raw = {
        each.submission_id: Result(each, benchmark, scores[each.pk])
        for each in evaluations
        if not each.cleaned
    }
    return [
        Result(
            each,
            benchmark,
            scores[each.pk],
            raw.get(each.submission_id),
            measures[each.submission_id],
        )
        for each in evaluations
        if each.cleaned
    ]


def result_of(submission: Submission, benchmark: Benchmark) -> Result | None:
    return next(iter(results_of(Submission.objects.filter(pk=submission.pk), benchmark)), None)


def outdated_results(submissions: SubmissionQuerySet, benchmark: Benchmark) -> list[Result]:
    """Scores on an earlier version. They are shown, unranked, until a rejudge replaces them."""
    earlier = Evaluation.objects.filter(
        published=True, benchmark=benchmark.name, mode=Mode.CLEANED, submission__in=submissions
    ).exclude(benchmark_version=benchmark.version)
    found = earlier.select_related("submission__model", "submission__owner")
    results = [Result(each, benchmark, Scores(each.tallies)) for each in found]
    return sorted(results, key=lambda result: -result.scores.at(1).value)
