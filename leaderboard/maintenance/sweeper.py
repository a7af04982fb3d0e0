"""Finds work that a crash or a lost message left behind. Any number may run at once."""

import logging
from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.db import Error, close_old_connections
from django.utils import timezone

from leaderboard.benchmarks.checking import CHECKING
from leaderboard.catalogue.fetching import FETCHING
from leaderboard.judging import heartbeats, rejudging
from leaderboard.judging.batches import JUDGING
from leaderboard.judging.models import Worker
from leaderboard.judging.publishing import publish_all_ready
from leaderboard.maintenance.models import Sweep
from leaderboard.maintenance.purging import forget_expired, purge
from leaderboard.measures.planning import MEASURING, plan_measures
from leaderboard.runs import offers
from leaderboard.runs.control import RUNNING
from leaderboard.submissions import intake
from leaderboard.submissions.drafts import READING
from leaderboard.work import revision
from leaderboard.work.leases import WorkKind

logger = logging.getLogger(__name__)

INTERVAL_SECONDS = min(5, settings.LEASE.total_seconds() / 4)
KINDS_OF_WORK: tuple[WorkKind[Any], ...] = (
    READING,
    JUDGING,
    CHECKING,
    MEASURING,
    FETCHING,
    RUNNING,
)


def sweep() -> None:
    for step in _STEPS:
        step()


def sweep_and_survive() -> None:
    """Run every step, even if one of them fails."""
    for step in _STEPS:
        try:
            close_old_connections()
            step()
        except Error as error:
            logger.warning("The sweep will be tried again. The database said: %s", error)
        except Exception:
            logger.exception("A step of the sweep failed, and will be tried again.")


def release_all_leases() -> None:
    """Free all work, for a start at which no worker can be running."""
    for kind in KINDS_OF_WORK:
        kind.release_all()
    Worker.objects.all().delete()


def _report() -> None:
    now, host = timezone.now(), heartbeats.host_name()
    if not Sweep.objects.filter(host=host, seen_at__gt=now - heartbeats.HEARTBEAT).exists():
        Sweep.objects.update_or_create(host=host, defaults={"seen_at": now})


_STEPS: tuple[Callable[[], None], ...] = (
    rejudging.restart_outdated,
    rejudging.rejudge_outdated,
    publish_all_ready,
    intake.submit_all_unattended,
    plan_measures,
    *(kind.give_up_exhausted for kind in KINDS_OF_WORK),
    *(kind.wake for kind in KINDS_OF_WORK),
    offers.wake_for_old_lists,
    purge,
    revision.fold,
    forget_expired,
    _report,
)
