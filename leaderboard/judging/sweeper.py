"""Finds work that a crash or a lost message left behind. Any number may run at once."""

import logging
from datetime import timedelta

from django.db.models import Q
from django.utils import timezone

from leaderboard.judging import leases, planning, tasks
from leaderboard.judging.models import Batch, Evaluation, Worker
from leaderboard.judging.publishing import publish, ready_to_publish
from leaderboard.judging.workers import HEARTBEAT
from leaderboard.submissions import storage
from leaderboard.submissions.models import Upload
from leaderboard.submissions.reading import unread_drafts

logger = logging.getLogger(__name__)

INTERVAL_SECONDS = 5
DRAFT_LIFETIME = timedelta(days=1)
# Long enough for the uploader to read why it was rejected, or for a slow upload to end.
FAILED_DRAFT_LIFETIME = timedelta(hours=1)


def sweep() -> None:
    planning.restart_outdated()
    _fail_exhausted_evaluations()
    for evaluation_id in list(ready_to_publish().values_list("pk", flat=True)):
        publish(evaluation_id)
    _sweep_drafts()
    heard_lately = Worker.objects.filter(seen_at__gte=timezone.now() - HEARTBEAT).exists()
    if not heard_lately or leases.claimable().exists():
        tasks.wake_workers()


def release_all_leases() -> None:
    """For a start at which no worker can be running: nothing need wait for a lease to run out."""
    now = timezone.now()
    Batch.objects.update(lease="", lease_until=now, attempts=0)
    Upload.objects.filter(state=Upload.State.READING).update(lease="", lease_until=now, attempts=0)
    Worker.objects.all().delete()


def _fail_exhausted_evaluations() -> None:
    exhausted = Batch.objects.filter(
        attempts__gte=leases.MAX_ATTEMPTS,
        lease_until__lte=timezone.now(),
        evaluation__status__in=Evaluation.UNFINISHED,
    )
    for batch in exhausted:
        error = batch.error or "The worker stopped each time it took these samples."
        unfinished = Evaluation.objects.filter(
            pk=batch.evaluation_id, status__in=Evaluation.UNFINISHED
        )
        if unfinished.update(status=Evaluation.Status.FAILED, error=f"{batch}: {error}"):
            logger.error("Gave up on evaluation %s. %s: %s", batch.evaluation_id, batch, error)


def _sweep_drafts() -> None:
    for upload in unread_drafts():
        tasks.ask_to_read(upload)
    drafts = Upload.objects.filter(submission=None)
    for upload in drafts.filter(state=Upload.State.READY, submit_as__isnull=False):
        tasks.submit(upload, upload.submit_as or {})
    now = timezone.now()
    failed = Q(
        state__in=(Upload.State.RECEIVING, Upload.State.REJECTED),
        created_at__lt=now - FAILED_DRAFT_LIFETIME,
    )
    abandoned = Q(state=Upload.State.READY, lease_until__lt=now - DRAFT_LIFETIME)
    for upload in drafts.filter(failed | abandoned):
        storage.discard_draft(upload)
