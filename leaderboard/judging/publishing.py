"""Folds an evaluation's verdicts into tallies, once every sample has one."""

import logging
from collections import Counter, defaultdict

from django.db import transaction
from django.db.models import Count, F, QuerySet
from django.dispatch import Signal
from django.utils import timezone

from leaderboard.configuration.logs import event
from leaderboard.judging import rejudging
from leaderboard.judging.models import Evaluation
from leaderboard.library import shelf

logger = logging.getLogger(__name__)
score_published = Signal()


def ready_to_publish() -> QuerySet[Evaluation]:
    return Evaluation.objects.filter(status__in=Evaluation.UNFINISHED, judged=F("total"))


def publish(evaluation_id: int) -> None:
    ready = ready_to_publish().filter(pk=evaluation_id)
    evaluation = ready.first()
    if evaluation is None:
        return
    benchmark = shelf.at_version(evaluation.benchmark, evaluation.benchmark_version)
    problems = benchmark.outline if benchmark else {}
    tallies: dict[str, dict[str, int]] = defaultdict(dict)
    counts = evaluation.verdicts.values_list("sample__task_id", "kind").annotate(Count("pk"))
    for task_id, kind, count in counts:
        if task_id in problems:
            tallies[task_id][kind] = count
    if not tallies:
        error = "None of the problems that it answers is in this version of the benchmark."
        ready.update(status=Evaluation.Status.FAILED, error=error)
        return
    steps: Counter[str] = Counter()
    for taken, count in evaluation.verdicts.values_list("cleanup").annotate(Count("pk")):
        steps.update(dict.fromkeys(taken.split(), count))
    complete = tallies.keys() == problems.keys()

    siblings = Evaluation.objects.filter(
        submission=evaluation.submission_id, benchmark=evaluation.benchmark, published=True
    )
    same_mode = (siblings.exclude if evaluation.cleaned else siblings.filter)(cleaner_version=0)
    replaced = same_mode.filter(from_snapshot=False).first()
    with transaction.atomic():
        if not ready.update(
            status=Evaluation.Status.DONE,
            finished_at=timezone.now(),
            tallies=tallies,
            cleanup=steps,
            complete=complete,
            changes=replaced
            and rejudging.changes(
                replaced, evaluation, {task: tallies[task] for task in problems if task in tallies}
            ),
            published=True,
        ):
            return
        same_mode.exclude(pk=evaluation.pk).update(published=False)
    score_published.send(Evaluation, evaluation=evaluation)
    fields = event(
        "scored",
        submission=evaluation.submission_id,
        evaluation=evaluation.pk,
        benchmark=evaluation.benchmark,
        spent_seconds=round(evaluation.spent_seconds, 1),
    )
    logger.info("Scored %s on %s", evaluation.submission, evaluation, extra=fields)
