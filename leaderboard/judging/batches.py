"""Hands out batches of samples in a fair order, and wakes workers for them."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any

from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.db.models.functions import Coalesce, Greatest
from django.utils import timezone

from evaluator.benchmarks import Benchmark
from evaluator.cleanup import CLEANER_VERSION
from evaluator.languages.compiled import TOOLCHAINS
from evaluator.scoring.results import JUDGE_VERSION
from leaderboard.benchmarks import registry
from leaderboard.judging import heartbeats
from leaderboard.judging.models import Batch, Evaluation
from leaderboard.quotas import allowance
from leaderboard.work.leases import Lease, WorkKind
from leaderboard.work.models import LONG_AGO
from leaderboard.work.waking import Task, wake


def _unfinished_evaluations() -> QuerySet[Evaluation]:
    return Evaluation.objects.filter(status__in=Evaluation.UNFINISHED)


def _unfinished() -> QuerySet[Batch]:
    return Batch.objects.filter(Exists(_unfinished_evaluations().filter(pk=OuterRef("evaluation"))))


def _give_up(batch: Batch, reason: str) -> None:
    evaluation = _unfinished_evaluations().filter(pk=batch.evaluation_id)
    if evaluation.update(status=Evaluation.Status.FAILED, error=f"{batch}: {reason}"):
        allowance.refund(batch.evaluation.submission_id)


def _wake_if_needed() -> None:
    """Wake workers if there is work, or if one has failed its self-test and should try again."""
    if heartbeats.heard_lately().exclude(problem="").exists() or claimable().exists():
        wake_workers()


JUDGING: WorkKind[Batch] = WorkKind("judging batch", _unfinished, _give_up, _wake_if_needed)


def queue_of(language: str) -> str:
    return f"judging-{language}" if language in TOOLCHAINS else "judging"


def wake_for(language: str) -> None:
    wake(Task.JUDGE_BATCHES, language, queue=queue_of(language))


def wake_workers() -> None:
    """Wakes one for each language. If it finds more than a batch waiting, it wakes the next."""
    wake(Task.JUDGE_BATCHES)
    known = registry.built_in()
    waiting = claimable().filter(benchmark__in=known).values_list("benchmark", flat=True).distinct()
    compiled = [known[name] for name in waiting if known[name].language in TOOLCHAINS]
    # A queue that nobody listens to would only fill up.
    if compiled and heartbeats.heard_lately().exists():
        lacking = heartbeats.lacking_everywhere()
        languages = {benchmark.language for benchmark in compiled if benchmark.name not in lacking}
        for language in languages:
            wake_for(language)


def claimable() -> QuerySet[Evaluation]:
    has_batch = Q(pk__in=JUDGING.due().values("evaluation"))
    return _unfinished_evaluations().filter(has_batch | Q(dispatched_count__lt=F("total")))


def claim(
    benchmarks: Iterable[Benchmark], passing_over: Iterable[int | None] = ()
) -> Lease[Batch] | None:
    """Claim the next batch in a fair order, among the benchmarks that this worker can judge."""
    offered = {(benchmark.name, benchmark.version): benchmark for benchmark in benchmarks}
    known = Q(cleaner_version=None) | Q(cleaner_version=CLEANER_VERSION)
    known &= Q(judge_version=JUDGE_VERSION)
    for owner in passing_over:
        known &= ~Q(submission__owner=owner)
    while True:
        rows = claimable().filter(known).values_list("pk", "benchmark", "benchmark_version")
        waiting = {row[0]: offered[row[1:]] for row in rows if row[1:] in offered}
        if not waiting:
            return None
        for pk in in_turn(known & Q(benchmark__in={name for name, _ in offered})):
            lease = _claim_from(pk, waiting[pk].samples_per_batch) if pk in waiting else None
            if lease:
                return lease


def in_turn(among: Q) -> list[int]:
    """Order the unfinished evaluations. Uploaders take turns, and so do their submissions."""
    rows = list(
        Evaluation.objects.filter(among, status__in=Evaluation.UNFINISHED).values(
            "pk", "submission", "queue_order", "turn_at", "is_rejudge", owner=F("submission__owner")
        )
    )
    last_turn: dict[tuple[str, int | None], datetime] = {}
    for row in (row for row in rows if not row["is_rejudge"]):
        for party in (("owner", row["owner"]), ("submission", row["submission"])):
            last_turn[party] = max(last_turn.get(party, LONG_AGO), row["turn_at"])

    def place(row: Any) -> tuple[object, ...]:
        if row["owner"] is None or row["is_rejudge"]:  # The site's own work waits behind users'.
            return (1, row["queue_order"], row["pk"])
        turns = last_turn["owner", row["owner"]], last_turn["submission", row["submission"]]
        return (0, *turns, row["submission"], row["queue_order"])

    return [row["pk"] for row in sorted(rows, key=place)]


@transaction.atomic
def _claim_from(evaluation_id: int, size: int) -> Lease[Batch] | None:
    now = timezone.now()
    unfinished = Evaluation.objects.filter(pk=evaluation_id, status__in=Evaluation.UNFINISHED)
    # Every writer locks the evaluation before its batch, so that none can deadlock.
    if not unfinished.update(
        status=Evaluation.Status.RUNNING,
        turn_at=Greatest("turn_at", now),
        started_at=Coalesce("started_at", now),
    ):
        return None
    evaluation = unfinished.get()
    batch = JUDGING.due().filter(evaluation=evaluation).order_by("start").first()
    if batch is None:
        start = evaluation.dispatched_count
        stop = min(start + size, evaluation.total)
        if stop == start:
            return None
        unfinished.update(dispatched_count=stop)
        batch = Batch.objects.create(evaluation=evaluation, start=start, stop=stop)
    return JUDGING.claim(batch.pk)
