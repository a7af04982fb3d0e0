"""Staff's decision on a submission that waits to be listed."""

import logging

from django.db import transaction

from leaderboard.accounts import notices
from leaderboard.configuration.logs import event
from leaderboard.submissions.models import Submission, Visibility

logger = logging.getLogger(__name__)


@transaction.atomic
def review(submission: Submission, *, approve: bool, note: str = "") -> bool:
    """List or decline it, or return False if that cannot be. Its owner is told of the decision.

    Only one whose forgery check has ended can be listed, since that check may hold it.
    """
    waiting = Submission.objects.filter(pk=submission.pk, visibility=Visibility.REVIEW)
    if approve:
        waiting = waiting.filter(is_screened=True)
    if not waiting.update(
        visibility=Visibility.LISTED if approve else Visibility.LINK,
        review_decision=Submission.Decision.APPROVED if approve else Submission.Decision.DECLINED,
        review_note=note,
    ):
        return False
    if submission.owner:
        decision = "listed" if approve else "did not list"
        text = f"Staff {decision} your submission of {submission.model.name}."
        text += f" Their note: “{note}”" if note else ""
        notices.tell(submission.owner, text, submission.get_absolute_url())
    fields = event("reviewed", submission=submission.pk, approved=approve)
    logger.info("%s %s", "Listed" if approve else "Declined", submission, extra=fields)
    return True
