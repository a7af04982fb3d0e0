"""This process's sandbox, and what the site knows of every worker's."""

import logging
import socket
import time
from datetime import timedelta

from django.utils import timezone

from evaluator.benchmarks import BENCHMARKS, Benchmark
from evaluator.errors import CannotJudge
from evaluator.sandbox.pool import Pool
from evaluator.sandbox.selftest import open_pool
from leaderboard.judging.models import Worker

logger = logging.getLogger(__name__)

HEARTBEAT = timedelta(seconds=30)
_RETEST_SECONDS = 10


class Bench:
    """Starts its sandbox on first use, which is after Celery has forked this process."""

    def __init__(self) -> None:
        self._pool: Pool | None = None
        self._problem = ""
        self._test_at = self._report_at = 0.0

    def pool(self) -> Pool | None:
        """None if this machine cannot judge. It is tried again later, so a fix needs no restart."""
        now = time.monotonic()
        if self._pool is None and now >= self._test_at:
            try:
                self._pool, self._problem = open_pool(workers=1), ""
                self._report_at = 0
            except CannotJudge as error:
                self.give_up(error)
        if now >= self._report_at:
            self._report()
        return self._pool

    def benchmarks(self) -> list[Benchmark]:
        return [benchmark for benchmark in BENCHMARKS.values() if benchmark.problems]

    def give_up(self, error: CannotJudge) -> None:
        if str(error) != self._problem:
            logger.warning("Uploads will wait. %s", error)
        self.close()
        self._problem = str(error)
        self._test_at = time.monotonic() + _RETEST_SECONDS
        self._report()

    def close(self) -> None:
        if self._pool:
            self._pool.close()
        self._pool = None

    def _report(self) -> None:
        self._report_at = time.monotonic() + HEARTBEAT.total_seconds() / 2
        Worker.objects.update_or_create(
            name=socket.gethostname(),
            defaults={
                "confinement": self._pool.confinement.name if self._pool else "",
                "problem": self._problem,
                "seen_at": timezone.now(),
            },
        )


def judging_problem() -> str:
    """Why uploads are waiting, if the workers heard from lately all failed their self-tests."""
    recent = Worker.objects.filter(seen_at__gte=timezone.now() - 4 * HEARTBEAT)
    problems = list(recent.values_list("problem", flat=True))
    return problems[0] if problems and all(problems) else ""
