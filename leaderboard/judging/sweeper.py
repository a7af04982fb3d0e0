"""Finds work that a crash or a lost message left behind. Any number may run at once."""

import logging
from collections.abc import Callable
from datetime import timedelta

from django.conf import settings
from django.db import Error, close_old_connections, transaction
from django.utils import timezone

from leaderboard.accounts.rate_limits import forget_old_attempts
from leaderboard.celery import send
from leaderboard.configuration.logs import event
from leaderboard.judging import heartbeats, intake, leases, quotas, rejudging, tasks
from leaderboard.judging.models import Batch, Evaluation, Sweep, Worker
from leaderboard.judging.publishing import publish, ready_to_publish
from leaderboard.judging.purging import purge
from leaderboard.library import versions
from leaderboard.submissions.models import Upload
from leaderboard.submissions.reading import unread_drafts

logger = logging.getLogger(__name__)

INTERVAL_SECONDS = min(5, settings.LEASE.total_seconds() / 4)
_FORGET_HOSTS_AFTER = timedelta(hours=1)


def sweep() -> None:
    for step in _STEPS:
        step()


def sweep_and_survive(*further_steps: Callable[[], None]) -> None:
    """One step's failure does not keep the others from running."""
    for step in (*_STEPS, *further_steps):
        try:
            close_old_connections()
            step()
        except Error as error:
            logger.warning("The sweep will be tried again. The database said: %s", error)
        except Exception:
            logger.exception("A step of the sweep failed, and will be tried again.")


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
    for batch in exhausted.select_related("evaluation"):
        error = f"{batch}: {batch.error or 'The worker stopped each time it took these samples.'}"
        unfinished = Evaluation.objects.filter(
            pk=batch.evaluation_id, status__in=Evaluation.UNFINISHED
        )
        with transaction.atomic():
            if unfinished.update(status=Evaluation.Status.FAILED, error=error):
                quotas.refund(batch.evaluation.submission_id)
                fields = event("failed", evaluation=batch.evaluation_id)
                logger.error("Gave up on an evaluation. %s", error, extra=fields)


def _publish() -> None:
    for evaluation_id in list(ready_to_publish().values_list("pk", flat=True)):
        publish(evaluation_id)


def _take_up_drafts() -> None:
    for upload in unread_drafts():
        tasks.ask_to_read(upload)
    ready = Upload.objects.filter(submission=None, state=Upload.State.READY)
    for upload in ready.filter(submit_as__isnull=False):
        intake.submit_unattended(upload)


def _take_up_versions() -> None:
    for version_id in versions.unchecked().values_list("pk", flat=True):
        send(tasks.check_version, version_id)


def _wake_workers() -> None:
    """A call also makes a worker that failed its self-test try again."""
    if heartbeats.heard_lately().exclude(problem="").exists() or leases.claimable().exists():
        tasks.wake_workers()


def _report() -> None:
    now, host = timezone.now(), heartbeats.host_name()
    if not Sweep.objects.filter(host=host, seen_at__gt=now - heartbeats.HEARTBEAT).exists():
        Sweep.objects.update_or_create(host=host, defaults={"seen_at": now})
        for kind in (Sweep, Worker):
            kind.objects.filter(seen_at__lt=now - _FORGET_HOSTS_AFTER).delete()


_STEPS = (
    rejudging.restart_outdated,
    rejudging.rejudge_outdated,
    _fail_exhausted_evaluations,
    _publish,
    _take_up_drafts,
    _take_up_versions,
    _wake_workers,
    purge,
    forget_old_attempts,
    quotas.forget_old_charges,
    _report,
)
