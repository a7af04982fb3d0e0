"""Which evaluations a submission gets."""

from itertools import product

from django.dispatch import receiver

from evaluator.cleanup import CLEANER_VERSION
from evaluator.scoring.results import JUDGE_VERSION
from leaderboard.benchmarks import registry
from leaderboard.judging import batches
from leaderboard.judging.models import Evaluation, Mode
from leaderboard.judging.samples import all_samples, is_of_a_subset
from leaderboard.submissions import intake
from leaderboard.submissions.models import Submission


@receiver(intake.accepted)
def _queue_new_submission(submission: Submission, **_: object) -> None:
    assert submission.upload
    queue(evaluations_for(submission, submission.upload.sample_count))


def queue(evaluations: list[Evaluation]) -> None:
    Evaluation.objects.bulk_create(evaluations)
    batches.wake_workers()


def evaluations_for(submission: Submission, samples: int) -> list[Evaluation]:
    """Return its evaluations, unsaved, with the one that is ranked first."""
    answered = registry.find(submission.benchmark_id)
    plan = product(registry.judged_on(answered) if answered else (), Mode)
    evaluations = [
        Evaluation(
            submission=submission,
            benchmark_id=benchmark.name,
            benchmark_version=benchmark.version,
            mode=mode,
            cleaner_version=CLEANER_VERSION if mode == Mode.CLEANED else None,
            judge_version=JUDGE_VERSION,
            is_main=position == 0,
            queue_order=position,
            total=samples,
        )
        for position, (benchmark, mode) in enumerate(plan)
    ]
    for subset in filter(is_of_a_subset, evaluations):
        subset.total = all_samples(subset).count()
    return [evaluation for evaluation in evaluations if evaluation.total]
