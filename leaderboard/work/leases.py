"""Claiming, renewing, releasing, retrying and giving up, for every kind of background work.

    unfinished ──claim──▶ held ──finish──▶ done
        ▲                  │ release, retry, or the holder dies and the lease runs out
        └──────────────────┘ (after MAX_ATTEMPTS claims with no progress, it is given up)

A claim is a conditional UPDATE, so two workers never both win one. Every write of the holder's is
conditional too, so a worker that has lost its lease changes nothing.
"""

import logging
import secrets
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from threading import Event, Thread
from types import TracebackType
from typing import Any, Generic, Self, TypeVar

from django.conf import settings
from django.db import Error, connection, transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from evaluator.errors import EvaluatorError
from leaderboard.work.models import Leased

logger = logging.getLogger(__name__)
Row = TypeVar("Row", bound=Leased)

MAX_ATTEMPTS = 5
_RETRY_DELAY = timedelta(seconds=3)
_RENEWALS_PER_LEASE = 4
_WORKER_DIED = "The worker stopped each time that it took this up."


class LeaseLost(Exception):
    """The work has passed to another worker, or its subject was deleted or cancelled."""


def unclaimed() -> dict[str, Any]:
    """Return the columns of work that any worker may take at once, with all its attempts."""
    return {"lease": "", "claimable_at": timezone.now(), "attempts": 0, "last_fault": ""}


@dataclass(frozen=True)
class WorkKind(Generic[Row]):
    name: str
    # The rows that are still wanted. Ask about other tables by subquery, and never by a join:
    # with a join, PostgreSQL would not test the row again after waiting for its lock.
    unfinished: Callable[[], QuerySet[Row]]
    # Takes a row out of `unfinished`, with the reason. It runs in a transaction.
    give_up: Callable[[Row, str], None]
    # Sends a message for whatever is due.
    wake: Callable[[], None]

    def due(self) -> QuerySet[Row]:
        return self.unfinished().filter(claimable_at__lte=timezone.now(), attempts__lt=MAX_ATTEMPTS)

    def under_way(self) -> QuerySet[Row]:
        return self.unfinished().filter(claimable_at__gt=timezone.now()).exclude(lease="")

    def claim(self, pk: object, **changes: object) -> "Lease[Row] | None":
        token = secrets.token_hex(10)
        row = self.due().filter(pk=pk)
        until = timezone.now() + settings.LEASE
        if not row.update(**changes, lease=token, claimable_at=until, attempts=F("attempts") + 1):
            return None
        claimed = self.unfinished().filter(pk=pk, lease=token).first()
        return Lease(self, claimed) if claimed else None

    def give_up_exhausted(self) -> None:
        exhausted = self.unfinished().filter(
            claimable_at__lte=timezone.now(), attempts__gte=MAX_ATTEMPTS
        )
        for pk in list(exhausted.values_list("pk", flat=True)):
            with transaction.atomic():
                if row := exhausted.filter(pk=pk).first():
                    reason = row.last_fault or _WORKER_DIED
                    self.give_up(row, reason)
                    logger.error("Gave up on %s %s. %s", self.name, pk, reason)

    def release_all(self) -> None:
        """Free all work, for a start at which no worker can be running."""
        self.unfinished().update(**unclaimed())


class Lease(Generic[Row]):
    """Inside `with`, it is renewed by the clock, however slow the work is.

    Losing the lease ends the block quietly. Any other exception has the work tried again.
    """

    def __init__(self, kind: WorkKind[Row], row: Row) -> None:
        self.row, self._kind = row, kind
        self._is_lost = False
        self._stopped = Event()

    def __enter__(self) -> Self:
        # Until its transaction commits, nobody else sees the claim, and so nobody can take it over.
        if not connection.in_atomic_block:
            Thread(target=self._keep_renewing, daemon=True).start()
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> bool:
        self.stop_renewing()
        if isinstance(error, LeaseLost):
            return True
        if isinstance(error, Exception):
            # Any other error's text may quote a hidden test, or someone's file.
            is_for_users = isinstance(error, EvaluatorError)
            with suppress(Error):
                self.retry(str(error) if is_for_users else f"{type(error).__name__} in a worker.")
        return False

    def stop_renewing(self) -> None:
        self._stopped.set()

    def check(self) -> None:
        """Raise LeaseLost if a renewal has failed. It makes no query, so call it often."""
        if self._is_lost:
            raise LeaseLost

    def write(self, **changes: object) -> None:
        """Renews the lease and changes its row, or raises LeaseLost.

        In a transaction it locks the row, so what follows is written under the lease.
        """
        if not self._update(**{"claimable_at": timezone.now() + settings.LEASE, **changes}):
            raise LeaseLost

    def record_progress(self) -> None:
        self.write(attempts=1, last_fault="")

    def release(self, **changes: object) -> None:
        """End the lease. Unless the changes finish the work, any worker may go on with it."""
        self.write(**changes, **unclaimed())

    def postpone(self, pause: timedelta) -> None:
        """End the lease, for work that waits on something else. The attempt does not count."""
        self.write(**unclaimed() | {"claimable_at": timezone.now() + pause})

    def retry(self, fault: str) -> None:
        """End the lease. The attempt counts, and each pause is longer than the last."""
        again_at = timezone.now() + self.row.attempts * _RETRY_DELAY
        self._update(lease="", claimable_at=again_at, last_fault=fault)

    def _update(self, **changes: object) -> int:
        held = self._kind.unfinished().filter(pk=self.row.pk, lease=self.row.lease)
        return held.update(**changes)

    def _keep_renewing(self) -> None:
        pause = usual_pause = settings.LEASE.total_seconds() / _RENEWALS_PER_LEASE
        while not self._stopped.wait(pause):
            try:
                self.write()
                pause = usual_pause
            except LeaseLost:
                self._is_lost = True
                return
            except Error as error:
                if pause == usual_pause:
                    logger.warning("A lease could not be renewed. The database said: %s", error)
                # As soon as the database is back, and so before another worker takes the work.
                pause = usual_pause / 20
            finally:
                connection.close()  # This thread's own.
