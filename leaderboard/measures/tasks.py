"""Celery's entry points. Each is safe to lose, to delay and to deliver twice."""

from django.dispatch import receiver

from evaluator.benchmarks import HUMANEVAL_PLUS
from leaderboard.celery import app, send
from leaderboard.judging import leases
from leaderboard.judging.models import Evaluation
from leaderboard.judging.publishing import score_published
from leaderboard.judging.tasks import this_process
from leaderboard.library import versions
from leaderboard.measures import claims, reading_code, timing


@app.task  # type: ignore[untyped-decorator]
def read_code() -> None:
    if reading_code.take_one():
        send(read_code)


@app.task  # type: ignore[untyped-decorator]
def time_answers() -> None:
    if (pool := this_process.pool()) is None or HUMANEVAL_PLUS not in this_process.benchmarks():
        return
    with this_process.guarded():
        if timing.take_turn(pool, _has_judging_to_do):
            send(time_answers)


def _has_judging_to_do() -> bool:
    return (
        leases.claimable().exclude(benchmark__in=this_process.lacking()).exists()
        or versions.unchecked().exists()
    )


@receiver(score_published)
def _after_a_score(evaluation: Evaluation, **_: object) -> None:
    if evaluation.benchmark == HUMANEVAL_PLUS.name:
        send(time_answers)
    elif evaluation.cleaned:
        send(read_code)


def take_up_measures() -> None:
    """A step of the sweeper's."""
    claims.plan()
    for task, kinds in ((read_code, reading_code.KINDS), (time_answers, timing.KINDS)):
        if claims.due(kinds).exists():
            send(task)
