"""This process's sandbox, and what the site knows of every worker's."""

import logging
import socket
import time
from datetime import timedelta

from django.db.models import QuerySet
from django.utils import timezone

from evaluator.errors import CannotJudge
from evaluator.sandbox.pool import Pool
from evaluator.sandbox.selftest import open_pool
from leaderboard.judging.data import BenchmarkData
from leaderboard.judging.models import Worker

logger = logging.getLogger(__name__)

HEARTBEAT = timedelta(seconds=30)
_RETEST_SECONDS = 10


class Bench:
    """Starts its sandbox on first use, which is after Celery has forked this process."""

    def __init__(self) -> None:
        self.data = BenchmarkData()
        self._pool: Pool | None = None
        self._problem = ""
        self._reported: dict[str, object] = {}
        self._test_at = self._report_at = 0.0

    def pool(self) -> Pool | None:
        """None if this machine cannot judge. It is tried again later, so a fix needs no restart."""
        if self._pool is None and time.monotonic() >= self._test_at:
            try:
                self._pool, self._problem = open_pool(workers=1), ""
            except CannotJudge as error:
                self.give_up(error)
        return self._pool

    def give_up(self, error: CannotJudge) -> None:
        if self._pool:
            self._pool.close()
        self._pool, self._problem = None, str(error)
        self._test_at = time.monotonic() + _RETEST_SECONDS

    def report(self) -> None:
        """Tells the site how this worker stands, if that has changed or a heartbeat is due."""
        lacking = dict(self.data.lacking)
        state = {
            "confinement": self._pool.confinement.name if self._pool else "",
            "problem": self._problem,
            "lacking": lacking,
        }
        if state == self._reported and time.monotonic() < self._report_at:
            return
        self._reported = dict(state)
        self._report_at = time.monotonic() + HEARTBEAT.total_seconds() / 2
        name = socket.gethostname()
        before = Worker.objects.filter(name=name).first() or Worker()
        if not before.lacking.keys() <= lacking.keys() | {each.name for each in self.data.ready()}:
            state["lacking"] = before.lacking  # This process has not finished asking yet.
        Worker.objects.update_or_create(name=name, defaults={**state, "seen_at": timezone.now()})
        for news in {self._problem, *lacking.values()} - {
            before.problem,
            *before.lacking.values(),
            "",
        }:
            logger.warning("%s", news)


def _heard_lately() -> QuerySet[Worker]:
    return Worker.objects.filter(seen_at__gte=timezone.now() - 4 * HEARTBEAT)


def judging_problem() -> str:
    """Why uploads are waiting, if the workers heard from lately all failed their self-tests."""
    problems = list(_heard_lately().values_list("problem", flat=True))
    return problems[0] if problems and all(problems) else ""


def lacking_everywhere() -> dict[str, str]:
    """The benchmarks that no worker has the data for, each with the remedy."""
    reports: list[dict[str, str]] = list(_heard_lately().values_list("lacking", flat=True))
    first = reports[0] if reports else {}
    return {name: why for name, why in first.items() if all(name in each for each in reports)}
