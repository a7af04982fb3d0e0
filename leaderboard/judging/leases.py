"""Handing out batches. A claim is a conditional UPDATE, so two workers never both win one."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.db.models.functions import Coalesce, Greatest
from django.utils import timezone

from evaluator.benchmarks import Benchmark
from evaluator.judge import JUDGE_VERSION
from evaluator.samples.cleanup import CLEANER_VERSION
from leaderboard.judging.models import NEVER, Batch, Evaluation
from leaderboard.submissions.models import new_key

LEASE = settings.LEASE
MAX_ATTEMPTS = 5


def free_batches() -> QuerySet[Batch]:
    """Those that were handed back, or whose worker has stopped renewing its lease."""
    return Batch.objects.filter(lease_until__lte=timezone.now(), attempts__lt=MAX_ATTEMPTS)


def claimable() -> QuerySet[Evaluation]:
    has_work = Q(cut__lt=F("total")) | Q(pk__in=free_batches().values("evaluation"))
    return Evaluation.objects.filter(has_work, status__in=Evaluation.UNFINISHED)


def claim(benchmarks: Iterable[Benchmark], passing_over: Iterable[int | None] = ()) -> Batch | None:
    """The next batch in a fair order, among those of benchmarks that this worker can judge."""
    offered = {(each.name, each.version): each for each in benchmarks}
    known = Q(judge_version=JUDGE_VERSION, cleaner_version__in=(0, CLEANER_VERSION))
    for owner in passing_over:
        known &= ~Q(submission__owner=owner)
    while True:
        rows = claimable().filter(known).values_list("pk", "benchmark", "benchmark_version")
        waiting = {row[0]: offered[row[1:]] for row in rows if row[1:] in offered}
        if not waiting:
            return None
        for pk in in_turn(known & Q(benchmark__in={name for name, _ in offered})):
            if pk in waiting and (batch := _claim_from(pk, waiting[pk].samples_per_batch)):
                return batch


def in_turn(among: Q) -> list[int]:
    """Unfinished evaluations: uploaders take turns, and so do one uploader's submissions."""
    rows = list(
        Evaluation.objects.filter(among, status__in=Evaluation.UNFINISHED).values(
            "pk", "submission", "stage", "turn_at", "is_rejudge", owner=F("submission__owner")
        )
    )
    last_turn: dict[tuple[str, int | None], datetime] = {}
    for row in (row for row in rows if not row["is_rejudge"]):
        for party in (("owner", row["owner"]), ("submission", row["submission"])):
            last_turn[party] = max(last_turn.get(party, NEVER), row["turn_at"])

    def place(row: Any) -> tuple[object, ...]:
        if row["owner"] is None or row["is_rejudge"]:  # The site's own work waits behind users'.
            return (1, row["stage"], row["pk"])
        turns = last_turn["owner", row["owner"]], last_turn["submission", row["submission"]]
        return (0, *turns, row["submission"], row["stage"])

    return [row["pk"] for row in sorted(rows, key=place)]


@transaction.atomic
def _claim_from(evaluation_id: int, size: int) -> Batch | None:
    now, lease = timezone.now(), new_key()
    unfinished = Evaluation.objects.filter(pk=evaluation_id, status__in=Evaluation.UNFINISHED)
    # Every writer locks the evaluation before its batch, so that none can deadlock.
    if not unfinished.update(
        status=Evaluation.Status.RUNNING,
        turn_at=Greatest("turn_at", now),
        started_at=Coalesce("started_at", now),
    ):
        return None
    evaluation = unfinished.get()
    free = free_batches().filter(evaluation=evaluation)
    batch = free.order_by("start").first()
    if batch and free.filter(pk=batch.pk).update(
        lease=lease, lease_until=now + LEASE, attempts=F("attempts") + 1
    ):
        batch.lease, batch.evaluation = lease, evaluation
        return batch
    start = evaluation.cut
    stop = min(start + size, evaluation.total)
    if start == stop or not unfinished.filter(cut=start).update(cut=stop):
        return None
    return Batch.objects.create(
        evaluation=evaluation,
        start=start,
        stop=stop,
        lease=lease,
        lease_until=now + LEASE,
        attempts=1,
    )


def held(batch: Batch) -> QuerySet[Batch]:
    """Empty once the lease has passed to someone else."""
    return Batch.objects.filter(pk=batch.pk, lease=batch.lease)
