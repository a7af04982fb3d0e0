"""Removes what is no longer wanted, a little at a time, so that no lock is held for long."""

import time
from collections.abc import Iterable, Iterator
from datetime import timedelta

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from leaderboard.judging.models import Evaluation, Program, Verdict
from leaderboard.submissions import storage
from leaderboard.submissions.managing import forget_unused_model
from leaderboard.submissions.models import Submission, Upload

DRAFT_LIFETIME = timedelta(days=1)
# Long enough for the uploader to read why it was rejected, or for a slow upload to end.
FAILED_DRAFT_LIFETIME = timedelta(hours=1)
_SECONDS, _ROWS = 2, 900
_last_program_seen = ""


def purge() -> None:
    deadline = time.monotonic() + _SECONDS
    for _ in _steps():
        if time.monotonic() > deadline:
            return


def _steps() -> Iterator[None]:
    deleted = Q(submission__is_deleted=True)
    if (running := Evaluation.objects.filter(deleted, status__in=Evaluation.UNFINISHED)).exists():
        running.update(status=Evaluation.Status.CANCELLED)
    replaced = Q(status=Evaluation.Status.DONE, published=False)
    for evaluation in Evaluation.objects.filter(deleted | replaced).only("pk"):
        yield from _verdicts(evaluation)
        evaluation.delete()
    for submission in Submission.with_deleted.filter(is_deleted=True).select_related("upload"):
        if submission.upload:
            yield from _samples(submission.upload)
        submission.delete()
        if submission.upload:
            storage.discard_draft(submission.upload)
        forget_unused_model(submission.model_id)
    now = timezone.now()
    failed = Q(
        state__in=(Upload.State.RECEIVING, Upload.State.REJECTED),
        created_at__lt=now - FAILED_DRAFT_LIFETIME,
    )
    abandoned = Q(state=Upload.State.READY, lease_until__lt=now - DRAFT_LIFETIME)
    for upload in Upload.objects.filter(failed | abandoned, submission=None):
        if storage.give_up(upload):
            yield from _samples(upload)
            storage.discard_draft(upload)
    _orphaned_programs()


def _orphaned_programs() -> None:
    """Deleting a user or an evaluation leaves these. Each sweep looks at the next few."""
    global _last_program_seen
    later = Program.objects.filter(pk__gt=_last_program_seen).order_by("pk")
    digests = list(later.values_list("pk", flat=True)[:_ROWS])
    _last_program_seen = digests[-1] if len(digests) == _ROWS else ""
    if (orphans := _unused(digests)).exists():
        orphans.delete()


def _unused(digests: Iterable[str]) -> QuerySet[Program]:
    is_used = Exists(Verdict.objects.filter(program=OuterRef("pk")))
    return Program.objects.filter(~is_used, pk__in=digests).only("pk")


def _verdicts(evaluation: Evaluation) -> Iterator[None]:
    while rows := dict(evaluation.verdicts.values_list("pk", "program")[:_ROWS]):
        with transaction.atomic():
            Verdict.objects.filter(pk__in=rows).delete()
            _unused(set(filter(None, rows.values()))).delete()
        yield


def _samples(upload: Upload) -> Iterator[None]:
    while ids := list(upload.samples.values_list("pk", flat=True)[:_ROWS]):
        upload.samples.filter(pk__in=ids).only("pk").delete()
        yield
