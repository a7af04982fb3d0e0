"""Which evaluations a submission gets."""

from itertools import product
from typing import Any

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from evaluator.benchmarks import BENCHMARKS, judged_on
from evaluator.judge import JUDGE_VERSION
from evaluator.samples.cleanup import CLEANER_VERSION
from leaderboard.judging.models import Evaluation
from leaderboard.submissions import storage
from leaderboard.submissions.models import Submission, Upload

AS_SUBMITTED = 0


def accept(upload: Upload, fields: dict[str, Any]) -> Submission | None:
    """Makes a ready draft a submission, and queues it. A second call returns the first's."""
    with transaction.atomic():
        ready = Upload.objects.select_for_update().filter(pk=upload.pk, state=Upload.State.READY)
        if ready.first() is None:
            return None
        submission = Submission.objects.filter(upload=upload).first()
        if submission is None:
            submission = _attach(upload, fields)
            Evaluation.objects.bulk_create(_evaluations_for(submission, upload.sample_count))
    storage.delete_bytes(upload)
    return submission


def _attach(upload: Upload, fields: dict[str, Any]) -> Submission:
    """A catalogue file joins the submission that its snapshot made, whose address then lasts."""
    source = fields.get("source")
    if source and (waiting := Submission.objects.filter(source=source, upload=None).first()):
        waiting.upload = upload
        waiting.save()
        return waiting
    return Submission.objects.create(
        **fields, upload=upload, key=upload.key, owner=upload.owner, benchmark=upload.benchmark
    )


def _evaluations_for(submission: Submission, samples: int) -> list[Evaluation]:
    """The ranked score comes first. One whose data no worker has yet simply waits for it."""
    plan = product(judged_on(BENCHMARKS[submission.benchmark]), (CLEANER_VERSION, AS_SUBMITTED))
    return [
        Evaluation(
            submission=submission,
            benchmark=benchmark.name,
            benchmark_version=benchmark.version,
            cleaner_version=cleaner_version,
            judge_version=JUDGE_VERSION,
            stage=stage,
            total=samples,
        )
        for stage, (benchmark, cleaner_version) in enumerate(plan)
    ]


@transaction.atomic
def resume(evaluation: Evaluation) -> None:
    """Gives a failed evaluation a new set of attempts. Its verdicts so far are kept."""
    failed = Evaluation.objects.filter(pk=evaluation.pk, status=Evaluation.Status.FAILED)
    if failed.update(status=Evaluation.Status.RUNNING, error=""):
        evaluation.batches.update(attempts=0, lease_until=timezone.now())


def restart_outdated() -> None:
    """After an upgrade, unfinished evaluations start again, so that none mixes two versions."""
    outdated = Q(judge_version__lt=JUDGE_VERSION)
    outdated |= Q(cleaner_version__gt=AS_SUBMITTED, cleaner_version__lt=CLEANER_VERSION)
    for benchmark in BENCHMARKS.values():
        outdated |= Q(benchmark=benchmark.name) & ~Q(benchmark_version=benchmark.version)
    stale = Evaluation.objects.filter(outdated, benchmark__in=BENCHMARKS, finished_at=None)
    for old in stale.select_related("submission"):
        with transaction.atomic():
            if stale.filter(pk=old.pk).delete()[0]:
                for new in _evaluations_for(old.submission, old.total):
                    if (new.benchmark, new.cleaned) == (old.benchmark, old.cleaned):
                        new.save()
