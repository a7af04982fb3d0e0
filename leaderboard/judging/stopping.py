"""Cancelling a submission's judging, and taking it up again."""

import logging

from django.db import transaction
from django.db.models import F, QuerySet
from django.dispatch import receiver

from leaderboard.accounts.models import User
from leaderboard.configuration.logs import event
from leaderboard.judging import batches
from leaderboard.judging.models import Evaluation
from leaderboard.quotas import allowance
from leaderboard.submissions import deleting, managing
from leaderboard.submissions.models import Submission
from leaderboard.work.leases import unclaimed

logger = logging.getLogger(__name__)
Status = Evaluation.Status


def _managed_by(submission: Submission, user: User) -> QuerySet[Evaluation]:
    """Return its evaluations. Only staff get a rejudge, or an owner could keep an old score."""
    own = Evaluation.objects.filter(submission=submission)
    return own if user.is_staff else own.filter(is_rejudge=False)


def cancellable(submission: Submission, user: User) -> QuerySet[Evaluation]:
    return _managed_by(submission, user).filter(status__in=Evaluation.UNFINISHED)


def resumable(submission: Submission, user: User) -> QuerySet[Evaluation]:
    stopped = _managed_by(submission, user).filter(status__in=Evaluation.STOPPED)
    return stopped if user.is_staff else stopped.exclude(status=Status.OVER_BUDGET)


@transaction.atomic
def cancel(submission: Submission, user: User) -> bool:
    """Cancel its judging, from the workers' next write. It costs nothing if nothing was judged."""
    if not cancellable(submission, user).update(status=Status.CANCELLED):
        return False
    if not submission.evaluations.filter(judged__gt=0).exists():
        allowance.refund(submission.pk)
    logger.info("Cancelled %s", submission, extra=event("cancelled", submission=submission.pk))
    return True


@receiver(deleting.deleted)
def _stop_deleted(submission_ids: list[int], **_: object) -> None:
    own = Evaluation.objects.filter(submission__in=submission_ids)
    own.filter(status__in=Evaluation.UNFINISHED).update(status=Status.CANCELLED)


def resume(submission: Submission, user: User) -> bool:
    """Go on from the verdicts so far. When staff resume one over its budget, that doubles."""
    stopped = list(resumable(submission, user).defer(*Evaluation.LARGE).order_by("pk"))
    if not stopped:
        return False
    allowance.count_attempt(user)
    statuses = {evaluation.status for evaluation in stopped}
    with transaction.atomic():
        if not managing.locked(submission):
            return False
        if Status.CANCELLED in statuses and not user.is_staff:
            allowance.charge(submission.owner, submission.pk, stopped[0].total)
        if Status.OVER_BUDGET in statuses:
            Submission.objects.filter(pk=submission.pk).update(cpu_budget=2 * F("cpu_budget"))
        for evaluation in stopped:
            row = Evaluation.objects.filter(pk=evaluation.pk, status=evaluation.status)
            if row.update(status=Status.WAITING, error="", started_at=None):
                evaluation.batches.update(**unclaimed())
        batches.wake_workers()
    return True
