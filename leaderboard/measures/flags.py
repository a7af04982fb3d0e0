"""Holds a copy of the references, or of a listed submission, for staff to look at."""

import logging

from django.db.models import Q
from django.dispatch import receiver
from django.utils import timezone

from evaluator.measures import memorisation
from evaluator.metrics.wording import percent
from leaderboard.configuration.logs import event
from leaderboard.measures.models import Measure
from leaderboard.submissions.managing import edited
from leaderboard.submissions.models import Submission, Visibility

logger = logging.getLogger(__name__)
REFERENCES = "Most of its answers are the reference solutions, up to names, comments and layout."
UNCHECKED = "The site failed to compare its answers with others."


def raise_flag(submission_id: int, reason: str) -> None:
    own = Submission.objects.filter(pk=submission_id)
    own.update(flag=reason, updated_at=timezone.now())
    own.filter(visibility=Visibility.LISTED).update(visibility=Visibility.REVIEW)
    logger.warning(
        "Flagged a submission. %s", reason, extra=event("flagged", submission=submission_id)
    )


def copied_from(submission: Submission, prints: memorisation.Prints) -> str:
    """A sentence on the listed submission that it copies, or nothing."""
    others = Measure.objects.filter(
        ~Q(submission__owner=submission.owner_id, submission__model=submission.model_id),
        kind=Measure.Kind.MEMORISATION,
        submission__benchmark=submission.benchmark,
        submission__visibility=Visibility.LISTED,
        submission__flag="",
    )
    for pk, theirs in others.values_list("submission", "by_problem").iterator(100):
        if memorisation.is_copy(prints, theirs):
            share, other = (
                percent(memorisation.shared_share(prints, theirs)),
                Submission.with_deleted.get(pk=pk),
            )
            where = other.get_absolute_url()
            return f"{share}% of its longer answers are those of {other.title}, at {where}."
    return ""


@receiver(edited)
def _check_again(submission: Submission, **_: object) -> None:
    """Its original may have been listed since, or it may now go by another name."""
    if submission.flag or submission.visibility not in (Visibility.LISTED, Visibility.REVIEW):
        return
    screened = submission.measures.filter(kind=Measure.Kind.MEMORISATION, is_done=True).last()
    if (
        screened
        and submission.owner_id
        and (reason := copied_from(submission, screened.by_problem))
    ):
        raise_flag(submission.pk, reason)
