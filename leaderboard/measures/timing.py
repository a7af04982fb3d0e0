"""Times a submission's passing answers, in the gaps between judging."""

import time
from collections.abc import Callable

from django.utils import timezone

from evaluator.benchmarks import HUMANEVAL_PLUS
from evaluator.measures import efficiency
from evaluator.sandbox.pool import Pool
from leaderboard.judging.models import Verdict
from leaderboard.measures import claims
from leaderboard.measures.models import Measure
from leaderboard.measures.reading_code import first_verdicts

KINDS = (Measure.Kind.EFFICIENCY,)
_TURN_SECONDS, _LOOK_SECONDS, _SAVE_SECONDS = 20, 0.2, 5
_stopwatch = efficiency.Stopwatch()


class _GiveWay(Exception):
    pass


class _Turn:
    def __init__(self, measure: Measure, is_wanted_elsewhere: Callable[[], bool]) -> None:
        self._measure, self._is_wanted_elsewhere = measure, is_wanted_elsewhere
        self._looked_at = self._saved_at = self.started = time.monotonic()

    def tick(self) -> None:
        now = time.monotonic()
        if now - self._looked_at > _LOOK_SECONDS:
            self._looked_at = now
            if self._is_wanted_elsewhere():
                raise _GiveWay
        if now - self._saved_at > _SAVE_SECONDS:
            self._saved_at = now
            if not self.save(lease_until=timezone.now() + claims.LEASE):
                raise _GiveWay

    def save(self, **changes: object) -> int:
        return claims.held(self._measure).update(by_problem=self._measure.by_problem, **changes)


def take_turn(pool: Pool, is_wanted_elsewhere: Callable[[], bool]) -> bool:
    """False if there was nothing to do. What it has timed is kept when it gives way."""
    claims.plan()
    if is_wanted_elsewhere() or (measure := claims.claim(KINDS)) is None:
        return False
    assert measure.evaluation
    turn, timings = _Turn(measure, is_wanted_elsewhere), measure.by_problem
    try:
        for pk in first_verdicts(measure.evaluation, 1, kind="passed"):
            found = Verdict.objects.filter(pk=pk).exclude(sample__task_id__in=list(timings))
            for task_id, code in found.values_list("sample__task_id", "program__code"):
                if time.monotonic() - turn.started > _TURN_SECONDS:
                    raise _GiveWay
                problem = HUMANEVAL_PLUS.problems[task_id]
                timings[task_id] = _stopwatch.time(problem, code, pool, turn.tick)
                turn.tick()
    except _GiveWay:
        if pool.unfinished:
            pool.close()
        turn.save(lease_until=timezone.now(), attempts=0)
    else:
        timings = {task_id: timing for task_id, timing in timings.items() if timing}
        claims.finish(measure, efficiency.measure(timings), timings)
    return True
