"""The samples that an evaluation judges: a whole file's, or those for a subset of its problems."""

from django.db.models import QuerySet

from leaderboard.benchmarks import registry
from leaderboard.judging.models import Evaluation
from leaderboard.submissions.models import Sample


def is_of_a_subset(evaluation: Evaluation) -> bool:
    """Whether it scores a file for a whole set of problems on only some of them, such as Hard."""
    benchmark = registry.built_in().get(evaluation.benchmark_id)
    answered = evaluation.submission.benchmark_id
    return bool(benchmark and benchmark.part_of and benchmark.part_of.name == answered)


def all_samples(evaluation: Evaluation) -> QuerySet[Sample]:
    samples = Sample.objects.filter(upload=evaluation.submission.upload_id).order_by("position")
    if is_of_a_subset(evaluation):
        return samples.filter(task_id__in=registry.built_in()[evaluation.benchmark_id].task_ids)
    return samples


def samples_between(evaluation: Evaluation, start: int, stop: int) -> QuerySet[Sample]:
    """Return its samples from the `start`th up to the `stop`th, counted from 0."""
    samples = all_samples(evaluation)
    if is_of_a_subset(evaluation):
        return samples.filter(pk__in=list(samples.values_list("pk", flat=True)[start:stop]))
    return samples.filter(position__gte=start, position__lt=stop)
