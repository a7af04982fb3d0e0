"""Which evaluations a submission gets."""

import logging
from itertools import product
from typing import Any

from django.db import transaction

from evaluator.benchmarks import judged_on
from evaluator.judge import JUDGE_VERSION
from evaluator.samples.cleanup import CLEANER_VERSION
from leaderboard.configuration.logs import event
from leaderboard.judging import quotas
from leaderboard.judging.budget import budget_for
from leaderboard.judging.models import Evaluation
from leaderboard.library import shelf
from leaderboard.submissions import managing
from leaderboard.submissions.models import Submission, Upload

logger = logging.getLogger(__name__)

AS_SUBMITTED = 0


def accept(upload: Upload, details: dict[str, Any]) -> Submission | None:
    """Makes a ready draft a submission, and queues it. A second call returns the first's.

    Raises LimitReached, and then leaves the draft as it was.
    """
    with transaction.atomic():
        ready = Upload.objects.select_for_update().filter(pk=upload.pk, state=Upload.State.READY)
        if ready.first() is None:
            return None
        submission = Submission.objects.filter(upload=upload).first()
        if submission is None:
            submission = _attach(upload, details)
            quotas.charge(submission, upload.sample_count)
            Evaluation.objects.bulk_create(evaluations_for(submission, upload.sample_count))
            fields = event("accepted", submission=submission.pk, samples=upload.sample_count)
            logger.info("Accepted %s", submission, extra=fields)
    return submission


def _attach(upload: Upload, details: dict[str, Any]) -> Submission:
    """A catalogue file joins the submission that its snapshot made, whose address then lasts."""
    source = details.get("source")
    if source and (waiting := Submission.objects.filter(source=source, upload=None).first()):
        waiting.upload = upload
        waiting.save()
        return waiting
    return Submission.objects.create(
        **managing.resolve(details, upload.owner, upload.owner),
        upload=upload,
        key=upload.key,
        owner=upload.owner,
        benchmark=upload.benchmark,
        is_screened=upload.owner is None,
        cpu_budget=budget_for(upload.owner, upload.sample_count),
    )


def evaluations_for(submission: Submission, samples: int) -> list[Evaluation]:
    """The ranked score comes first. One whose data no worker has yet simply waits for it."""
    answered = shelf.find(submission.benchmark)
    plan = product(judged_on(answered) if answered else (), (CLEANER_VERSION, AS_SUBMITTED))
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
