"""Deletes submissions: one, a series, or all those of a deleted benchmark."""

import logging

from django.db import transaction
from django.db.models import Q, QuerySet
from django.db.models.signals import post_delete, pre_delete
from django.dispatch import Signal, receiver
from django.urls import reverse

from leaderboard.accounts import notices
from leaderboard.accounts.models import User
from leaderboard.benchmarks.models import StoredBenchmark
from leaderboard.configuration.logs import event
from leaderboard.submissions import drafts
from leaderboard.submissions.managing import tell_owner
from leaderboard.submissions.models import Series, Submission, Upload, Visibility, new_key

logger = logging.getLogger(__name__)
# Sent with `submission_ids`, in the transaction that deletes them. Judging stops their work.
deleted = Signal()


def delete_series(series: Series, editor: User) -> None:
    """Delete it with its checkpoints, and any that are on their way."""
    for draft in series.drafts():
        drafts.discard(draft)
    _delete_all(Submission.objects.filter(series=series))
    if editor != series.owner:
        notices.tell(
            series.owner, f"Staff deleted your series {series}.", reverse("own-submissions")
        )
    # Whoever was given its link must not see a later series of the same name.
    Series.objects.filter(pk=series.pk).update(key=new_key())


def delete(submission: Submission, editor: User) -> None:
    _delete_all(Submission.objects.filter(pk=submission.pk))
    tell_owner(submission, editor, "deleted your submission of {}", reverse("own-submissions"))
    logger.info("Deleted %s", submission, extra=event("deleted", submission=submission.pk))


@transaction.atomic
def _delete_all(submissions: QuerySet[Submission]) -> None:
    """Hide them from everyone at once, and stop their work. The sweeper removes their rows."""
    doomed = list(submissions)
    for submission in doomed:
        _discard_upload(submission)
    submissions.update(is_deleted=True, visibility=Visibility.PRIVATE, source=None)
    deleted.send(Submission, submission_ids=[submission.pk for submission in doomed])


@receiver(post_delete, sender=Submission)
def _discard_upload(instance: Submission, **_: object) -> None:
    """Discard its upload, which the sweeper would otherwise submit again."""
    its_own = Q(pk=instance.upload_id or 0)
    if instance.source:  # Its file may still be on the way.
        its_own |= Q(owner=None, submit_as__source=instance.source)
    Upload.objects.filter(its_own).update(state=Upload.State.DISCARDED)


@receiver(pre_delete, sender=StoredBenchmark)
def _delete_answers(instance: StoredBenchmark, **_: object) -> None:
    name = instance.name
    rejected = drafts.closed(Upload.State.REJECTED, ["Its benchmark was deleted."])
    Upload.objects.filter(benchmark=name).update(**rejected, findings={})
    answers = Submission.objects.filter(benchmark=name)
    for user in User.objects.filter(pk__in=answers.exclude(owner=instance.owner).values("owner")):
        text = f"The benchmark {instance} was deleted, and with it your submissions to it."
        notices.tell(user, text, reverse("own-submissions"))
    _delete_all(answers)
