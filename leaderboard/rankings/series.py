"""A series' checkpoints, in the order of their steps, and which changes are more than noise."""

from dataclasses import dataclass

from django.db.models import Max
from django.utils.text import get_text_list

from evaluator.benchmarks import Benchmark
from evaluator.statistics.changes import Change, change_between, in_sequence
from evaluator.statistics.comparison import Comparison
from evaluator.statistics.intervals import Estimate
from leaderboard.accounts.models import Visitor
from leaderboard.rankings.figures import points
from leaderboard.rankings.results import Result, results_of
from leaderboard.submissions.models import Series, Submission


@dataclass
class Checkpoint:
    step: int
    result: Result
    score: Estimate
    # From the checkpoint before. None for the first.
    change: Change | None = None

    @property
    def submission(self) -> Submission:
        return self.result.submission

    @property
    def label(self) -> str:
        return f"Step {self.step:,}"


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
            checkpoint
            for checkpoint in self.checkpoints
            if checkpoint.change and checkpoint.change.direction == "worse"
        ]
        if drops and len(self.checkpoints) > 2:
            steps = get_text_list([f"step {drop.step:,}" for drop in drops], "and")
            sentence += f" It fell by more than noise at {steps}."
        return sentence


def newest_at_each_step(series: Series, visitor: Visitor) -> list[Submission]:
    """Return each benchmark's checkpoints, in the order of their steps.

    A step whose newest file is not visible is left out. An earlier file never stands in for it.
    """
    every_one = Submission.objects.filter(series=series).order_by().values("step", "benchmark")
    newest = every_one.annotate(newest=Max("pk")).values("newest")
    visible = series.checkpoints_open_to(visitor).filter(pk__in=newest)
    return list(visible.select_related("model").order_by("step", "pk"))


def left_out(submissions: list[Submission], training: Training | None) -> list[Submission]:
    """Return one submission for each step that has no checkpoint in the comparison."""
    compared = {point.step for point in training.checkpoints} if training else set()
    by_step = {submission.step: submission for submission in submissions}
    return [submission for step, submission in by_step.items() if step not in compared]


def training_of(submissions: list[Submission], benchmark: Benchmark, k: int) -> Training | None:
    """Compare them at k, or at the largest k that all allow. None until one has a score."""
    chosen = Submission.objects.filter(pk__in=[submission.pk for submission in submissions])
    results = [result for result in results_of(chosen, benchmark) if result.evaluation.complete]
    if not results:
        return None
    results.sort(key=lambda result: result.submission.step or 0)
    largest_k = min(result.scores.largest_k for result in results)
    k = min(k, largest_k)
    checkpoints = [
        Checkpoint(result.submission.step or 0, result, result.scores.at(k)) for result in results
    ]
    contenders = [point.result.as_contender(point.label) for point in checkpoints]
    compared = in_sequence(contenders, [point.step for point in checkpoints], k)
    last = len(checkpoints) - 1
    for place in range(1, last + 1):
        checkpoints[place].change = change_between(compared, place - 1, place)
    overall = change_between(compared, 0, last) if last else None
    return Training(checkpoints, k, largest_k, overall, compared)
