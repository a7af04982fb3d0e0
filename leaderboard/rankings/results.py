"""A submission's results on one benchmark, cleaned and as submitted."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Any

from django.db.models import QuerySet
from django.utils.functional import cached_property

from evaluator.benchmarks import Benchmark
from evaluator.providers.usage import Usage
from evaluator.sandbox.verdicts import Verdict
from evaluator.statistics.comparison import Contender
from evaluator.statistics.pass_at_k import usual_ks
from leaderboard.benchmarks import registry
from leaderboard.catalogue.licensing import entry_of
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
    # The same answers' scores with the usual tests and with the further ones, where there are both.
    base: Scores | None = None
    plus: Scores | None = None

    @property
    def submission(self) -> Submission:
        return self.evaluation.submission

    @property
    def usage(self) -> Usage:
        """Return what its answers took. That is not known if they are a subset of its file's."""
        is_whole = self.submission.benchmark_id == self.benchmark.answered.name
        return self.submission.total_usage if is_whole else Usage()

    @property
    def cost(self) -> float | None:
        """Return what generating all of its answers cost, in US dollars."""
        return self.usage.cost_usd

    @property
    def cost_per_solved(self) -> float | None:
        """Return the cost of a passing answer, which is the same for any n."""
        passed = dict(self.scores.verdict_counts).get(Verdict.PASSED)
        return self.cost / passed if passed and self.cost is not None else None

    @property
    def is_cost_stated(self) -> bool:
        """Whether its usage is only what its file says."""
        return not self.submission.asked

    @property
    def is_understated(self) -> bool:
        return bool(why_understated(self.submission))

    @cached_property
    def signs(self) -> list[Sign]:
        return signs_of(self.submission, self.scores, self.measures, self.drop(1))

    def drop(self, k: int) -> float | None:
        """Return the share of problems that it loses on the further tests."""
        if self.base is None or self.plus is None:
            return None
        return self.base.at(k).value - self.plus.at(k).value

    @cached_property
    def second_try(self) -> "Result | None":
        """Return the result of its run's second tries, once they are judged."""
        if not self.submission.has_second_try or not self.evaluation.is_main:
            return None
        second = Submission.objects.filter(asked__second_try_of=self.submission.key)
        return next(iter(results_of(second, self.benchmark)), None)

    @property
    def pass_after_retry(self) -> float | None:
        """Return the share solved at the first or the second try, if each failure has had one."""
        if not self.submission.has_second_try or not self.evaluation.is_main:
            return None
        first = self.scores.per_problem()
        second = self.second_try.scores.per_problem() if self.second_try else {}
        if any(not score and task_id not in second for task_id, score in first.items()):
            return None
        return sum(score or second[task_id] for task_id, score in first.items()) / len(first)

    @property
    def is_being_timed(self) -> bool:
        return "efficiency" not in self.measures and bool(registry.timed_on(self.benchmark))

    @property
    def source(self) -> str:
        """Return who produced the answers, in a few words."""
        if asked := self.submission.asked:
            return f"Generated here, through {asked['provider_title']}"
        if self.submission.owner:
            return f"Uploaded by {self.submission.owner}"
        entry = entry_of(self.submission)
        return "Made by this project" if entry and not entry.source else "A public file"

    @cached_property
    def causes(self) -> dict[str, dict[str, int]]:
        """Return the number of failing samples by cause, and then by task_id."""
        row = Evaluation.objects.filter(pk=self.evaluation.pk)
        return row.values_list("causes", flat=True).first() or {}

    def pass_at_k(self, k: int = 1) -> dict[str, float]:
        """Return the score at the usual ks, and at `k` if there are enough samples."""
        return {str(tries): self.scores.at(tries).value for tries in self._ks(k)}

    def intervals(self, k: int = 1) -> dict[str, list[float]]:
        scores = {str(tries): self.scores.at(tries) for tries in self._ks(k)}
        return {tries: [score.low, score.high] for tries, score in scores.items()}

    def _ks(self, k: int) -> list[int]:
        largest = self.scores.largest_k
        return sorted({*usual_ks(largest, self.benchmark.ks), min(k, largest)})

    def as_contender(self, name: str) -> Contender:
        tallies = {task: Counter(tally) for task, tally in self.scores.tallies.items()}
        signs = tuple(sign.label for sign in self.signs)
        contender = Contender(name, tallies, signs=signs, is_understated=self.is_understated)
        return contender.with_totals(self.cost, self.usage.latency_seconds)


def published(benchmark: Benchmark) -> QuerySet[Evaluation]:
    return Evaluation.objects.filter(
        published=True, benchmark=benchmark.name, benchmark_version=benchmark.version
    )


def results_of(submissions: SubmissionQuerySet, benchmark: Benchmark) -> list[Result]:
    """Return the cleaned result of each submission that has one, newest first."""
    evaluations = list(
        published(benchmark)
        .filter(submission__in=submissions)
        .select_related("submission__model", "submission__owner")
        .defer(*Evaluation.LARGE)
        .order_by("-submission__created_at", "-submission_id", "mode")  # As submitted comes first.
    )
    scores = scores_of(evaluations)
    measures: dict[int, dict[str, Any]] = defaultdict(dict)
    submission_ids = [evaluation.submission_id for evaluation in evaluations]
    taken = Measure.objects.filter(is_done=True, submission__in=submission_ids).order_by("pk")
    for pk, kind, measure in taken.values_list("submission", "kind", "result"):
        measures[pk][kind] = measure
    on_base, on_plus = _base_and_plus(submission_ids, benchmark)
    raw: dict[int, Result] = {}
    results = []
    for evaluation in evaluations:
        own, pk = scores.get(evaluation.pk), evaluation.submission_id
        if own is None:  # Deleted just now.
            continue
        if evaluation.cleaned:
            base, plus = on_base.get(pk), on_plus.get(pk)
            results.append(
                Result(evaluation, benchmark, own, raw.get(pk), measures[pk], base, plus)
            )
        else:
            raw[pk] = Result(evaluation, benchmark, own)
    return results


def _base_and_plus(submission_ids: list[int], benchmark: Benchmark) -> list[dict[int, Scores]]:
    """Return the cleaned scores by submission, with the usual tests and with the further ones."""
    if not submission_ids or (companion := registry.companion_of(benchmark)) is None:
        return [{}, {}]
    found = []
    for tested_on in (companion, benchmark) if benchmark.extends else (benchmark, companion):
        cleaned = published(tested_on).filter(submission__in=submission_ids, mode=Mode.CLEANED)
        evaluations = cleaned.only("submission", "finished_at").in_bulk()
        scores = scores_of(evaluations.values())
        found.append({evaluations[pk].submission_id: own for pk, own in scores.items()})
    return found


def result_of(submission: Submission, benchmark: Benchmark) -> Result | None:
    return next(iter(results_of(Submission.objects.filter(pk=submission.pk), benchmark)), None)


def outdated_results(submissions: SubmissionQuerySet, benchmark: Benchmark) -> list[Result]:
    """Return those on an earlier version, which are shown unranked until they are rejudged."""
    earlier = Evaluation.objects.filter(
        published=True, benchmark=benchmark.name, mode=Mode.CLEANED, submission__in=submissions
    ).exclude(benchmark_version=benchmark.version)
    found = earlier.select_related("submission__model", "submission__owner")
    results = [Result(evaluation, benchmark, Scores(evaluation.tallies)) for evaluation in found]
    return sorted(results, key=lambda result: -result.scores.at(1).value)
