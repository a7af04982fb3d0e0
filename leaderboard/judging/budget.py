"""A submission's CPU budget, which keeps a file of endless loops from running for days."""

import logging

from django.db.models import F, Sum

from evaluator.sandbox.verdicts import Outcome
from leaderboard.configuration.logs import event
from leaderboard.judging.models import Evaluation
from leaderboard.submissions.models import Submission

logger = logging.getLogger(__name__)

# The wall limit is five times the CPU limit, so sleeping costs as much as spinning.
_WALL_SHARE = 1 / 5


def cost(outcome: Outcome) -> float:
    return outcome.wall_seconds and max(outcome.cpu_seconds, _WALL_SHARE * outcome.wall_seconds)


def enforce(submission: Submission) -> None:
    """Stop its judging if it is over its budget. Scores that are whole stay."""
    if submission.cpu_budget is None:
        return
    own = Evaluation.objects.filter(submission=submission, is_rejudge=False)
    spent = own.aggregate(total=Sum("spent_seconds"))["total"] or 0
    is_over = Submission.objects.filter(pk=submission.pk, cpu_budget__lt=spent)
    # With no join, or PostgreSQL would not look at the status again after waiting for a lock.
    unfinished = own.filter(status__in=Evaluation.UNFINISHED, judged__lt=F("total"))
    if (
        spent > submission.cpu_budget
        and is_over.exists()
        and unfinished.update(status=Evaluation.Status.OVER_BUDGET)
    ):
        fields = event("over_budget", submission=submission.pk, spent_seconds=spent)
        logger.warning("%s has used its CPU budget", submission, extra=fields)
