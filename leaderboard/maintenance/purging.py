"""Removes what is no longer wanted, a little at a time, so that no lock is held for long."""

import time
from collections.abc import Iterable, Iterator
from datetime import timedelta

from django.db import transaction
from django.db.models import Exists, Model, OuterRef, Q, QuerySet
from django.utils import timezone

from leaderboard.accounts.models import AttemptCount
from leaderboard.forms.models import Sending
from leaderboard.judging.models import Evaluation, Program, Verdict, Worker
from leaderboard.maintenance.models import Sweep
from leaderboard.measures.models import Measure
from leaderboard.quotas.models import Charge
from leaderboard.submissions import drafts, storage
from leaderboard.submissions.managing import forget_unused_model
from leaderboard.submissions.models import Chunk, Sample, Series, Submission, Upload

DRAFT_LIFETIME = timedelta(days=1)
_SLOWEST_UPLOAD = timedelta(hours=1)
_SECONDS, _ROWS = 2, 900
# Rows that go once this column's time is that long ago.
_EXPIRING: tuple[tuple[type[Model], str, timedelta], ...] = (
    (AttemptCount, "ends_at", timedelta(hours=1)),
    (Sending, "created_at", timedelta(days=7)),
    (Charge, "created_at", timedelta(days=1)),
    (Sweep, "seen_at", timedelta(hours=1)),
    (Worker, "seen_at", timedelta(hours=1)),
)
_last_program_seen = ""


def forget_expired() -> None:
    for model, column, lifetime in _EXPIRING:
        old = model._base_manager.filter(**{f"{column}__lt": timezone.now() - lifetime})
        if old.exists():  # Even an empty DELETE would take SQLite's lock.
            old.delete()


def purge() -> None:
    deadline = time.monotonic() + _SECONDS
    for _ in _steps():
        if time.monotonic() > deadline:
            return


def _steps() -> Iterator[None]:
    deleted = Q(submission__is_deleted=True)
    replaced = Q(status=Evaluation.Status.DONE, published=False)
    for evaluation in Evaluation.objects.filter(deleted | replaced).only("pk", "published"):
        yield from _verdicts(evaluation)
        # Its measures are shown until those of the score that replaced it have been taken.
        shown = Measure.objects.filter(is_done=True, submission__is_deleted=False)
        if not shown.filter(evaluation=evaluation).exists():
            evaluation.delete()
    for submission in Submission.with_deleted.filter(is_deleted=True).select_related("upload"):
        if submission.upload:
            yield from _samples(submission.upload)
        submission.delete()
        forget_unused_model(submission.model_id)
    yield from _drafts()
    _empty_series()
    _orphaned_programs()


def _drafts() -> Iterator[None]:
    State, now = Upload.State, timezone.now()
    unsubmitted = Upload.objects.filter(submission=None)
    broken_off = Q(state=State.RECEIVING, created_at__lt=now - _SLOWEST_UPLOAD)
    abandoned = Q(
        state__in=(State.READY, State.QUESTION, *Upload.CLOSED), settled_at__lt=now - DRAFT_LIFETIME
    )
    for upload in unsubmitted.filter(broken_off | abandoned | Q(state=State.DISCARDED)):
        if drafts.close(upload, State.DISCARDED, []):
            yield from _samples(upload)
            storage.remove(upload)
    # Of one that was rejected, only the reason is kept.
    for stored in (Chunk, Sample):
        has_rows = Exists(stored.objects.filter(upload=OuterRef("pk")))
        for upload in unsubmitted.filter(has_rows, state__in=Upload.CLOSED):
            yield from _samples(upload)
            storage.delete_bytes(upload)


def _empty_series() -> None:
    is_old = Q(created_at__lt=timezone.now() - DRAFT_LIFETIME)
    for series in Series.objects.filter(is_old, submissions=None):
        if not series.drafts().exists():
            series.delete()


def _orphaned_programs() -> None:
    """Look at the next few programs, and delete those that no verdict has any more."""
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
