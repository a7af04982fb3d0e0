"""A series' checkpoints, in the order of their steps, and which changes are more than noise."""

from dataclasses import dataclass

from django.db.models import Max
from django.http import Http404
from django.shortcuts import get_object_or_404
from django.utils.text import get_text_list

from evaluator.benchmarks import Benchmark
from evaluator.statistics.changes import Change, change_between, in_sequence
from evaluator.statistics.comparison import Comparison
from evaluator.statistics.intervals import Estimate
from leaderboard.accounts.models import Visitor
from leaderboard.rankings.figures import points
from leaderboard.rankings.results import Result, results_of
from leaderboard.submissions.models import Series, Submission, SubmissionQuerySet


@dataclass(frozen=True)
class Checkpoint:
    step: int
    result: Result
    score: Estimate
    # From the checkpoint before. None for the first.
    change: Change | None

    @property
    def label(self) -> str:
        return _label(self.step)


@dataclass(frozen=True)
class Training:
    """The scored checkpoints that answer every problem."""

    checkpoints: list[Checkpoint]
    k: int
    largest_k: int
    # From the first to the last. None where there is only one.
    overall: Change | None
    comparison: Comparison

    @property
    def verdict(self) -> str:
        first, last = self.checkpoints[0], self.checkpoints[-1]
        start, end = points(first.score.value), points(last.score.value)
        if self.overall is None:
            return f"{first.label} scores {start}%. Add a checkpoint to see whether training helps."
        opening = {
            "better": "Training helped",
            "worse": "Training did harm",
            "noise": "No clear change overall",
        }[self.overall.direction]
        sentence = (
            f"{opening}: from {start}% at step {first.step:,} to {end}% at step {last.step:,}."
        )
        drops = [
            each for each in self.checkpoints if each.change and each.change.direction == "worse"
        ]
        if drops and len(self.checkpoints) > 2:
            steps = get_text_list([f"step {each.step:,}" for each in drops], "and")
            sentence += f" It fell by more than noise at {steps}."
        return sentence


def find_series(key: str, visitor: Visitor) -> tuple[Series, SubmissionQuerySet]:
    """With the submissions that the visitor may see. Raises Http404 if there is nothing to show."""
    series = get_object_or_404(Series.objects.select_related("owner"), key=key)
    visible = Submission.objects.open_to(visitor).filter(series=series)
    if not visible.exists() and not (series.is_managed_by(visitor) and series.drafts().exists()):
        raise Http404
    return series, visible


def newest_at_each_step(series: Series, visible: SubmissionQuerySet) -> list[Submission]:
    """Return each benchmark's checkpoints, in the order of their steps.

    A step whose newest file is not visible is left out. An earlier file never stands in for it.
    """
    every_one = Submission.objects.filter(series=series).order_by().values("step", "benchmark")
    newest = every_one.annotate(newest=Max("pk")).values("newest")
    return list(visible.filter(pk__in=newest).select_related("model").order_by("step", "pk"))


def training_of(submissions: list[Submission], benchmark: Benchmark, k: int) -> Training | None:
    """At k, or at the largest k that all allow. None until one has a score."""
    chosen = Submission.objects.filter(pk__in=[each.pk for each in submissions])
    results = [each for each in results_of(chosen, benchmark) if each.evaluation.complete]
    if not results:
        return None
    by_step = sorted(((each.submission.step or 0, each) for each in results), key=lambda at: at[0])
    largest_k = min(each.scores.largest_k for each in results)
    k = min(k, largest_k)
    steps = [step for step, _ in by_step]
    contenders = [result.as_contender(_label(step)) for step, result in by_step]
    compared = in_sequence(contenders, steps, k)
    checkpoints = []
    for place, (step, result) in enumerate(by_step):
        change = change_between(compared, place - 1, place) if place else None
        checkpoints.append(Checkpoint(step, result, result.scores.at(k), change))
    overall = change_between(compared, 0, len(steps) - 1) if len(steps) > 1 else None
    return Training(checkpoints, k, largest_k, overall, compared)


def _label(step: int) -> str:
    return f"Step {step:,}"
