"""Folds an evaluation's verdicts into tallies, once every sample has one."""

import logging
from collections import Counter, defaultdict
from collections.abc import Mapping

from django.db import transaction
from django.db.models import Count, F, QuerySet
from django.dispatch import Signal
from django.utils import timezone

from evaluator.statistics.pass_at_k import Tally
from leaderboard.accounts import notices
from leaderboard.benchmarks import registry
from leaderboard.configuration.logs import event
from leaderboard.judging import rejudging
from leaderboard.judging.models import Evaluation
from leaderboard.submissions import managing
from leaderboard.submissions.models import Submission
from leaderboard.work import revision

logger = logging.getLogger(__name__)
score_published = Signal()
Status = Evaluation.Status
_NO_PROBLEMS = "None of the problems that it answers is in this version of the benchmark."


def _ready() -> QuerySet[Evaluation]:
    return Evaluation.objects.filter(status__in=Evaluation.UNFINISHED, judged=F("total"))


def _others_like(evaluation: Evaluation) -> QuerySet[Evaluation]:
    return Evaluation.objects.filter(
        submission=evaluation.submission_id, benchmark=evaluation.benchmark_id, mode=evaluation.mode
    ).exclude(pk=evaluation.pk)


def publish_all_ready() -> None:
    """Publish those whose worker died just after their last verdict."""
    for evaluation_id in list(_ready().values_list("pk", flat=True)):
        publish(evaluation_id)


def publish(evaluation_id: int) -> None:
    """Count its verdicts and publish the score, if every sample has a verdict."""
    if (evaluation := _ready().filter(pk=evaluation_id).first()) is None:
        return
    tallies: dict[str, dict[str, int]] = defaultdict(dict)
    counts = evaluation.verdicts.values_list("sample__task_id", "kind").annotate(Count("pk"))
    for task_id, kind, count in counts:
        tallies[task_id][kind] = count
    steps: Counter[str] = Counter()
    for taken, count in evaluation.verdicts.values_list("cleanup").annotate(Count("pk")):
        steps.update(dict.fromkeys(taken.split(), count))
    causes: dict[str, dict[str, int]] = defaultdict(dict)
    failing = evaluation.verdicts.exclude(cause=None).values_list("cause", "sample__task_id")
    for cause, task_id, count in failing.annotate(Count("pk")):
        causes[cause][task_id] = count
    publish_tallies(evaluation, tallies, steps, causes)


def publish_tallies(
    evaluation: Evaluation,
    tallies: Mapping[str, Tally],
    cleanup_steps: Mapping[str, int],
    causes: Mapping[str, Mapping[str, int]],
) -> None:
    """Make them the score that pages show, in place of any earlier one."""
    ready = Evaluation.objects.filter(pk=evaluation.pk, status__in=Evaluation.UNFINISHED)
    benchmark = registry.at_version(evaluation.benchmark_id, evaluation.benchmark_version)
    problems = benchmark.outline if benchmark else {}
    in_order = {task_id: tallies[task_id] for task_id in problems if task_id in tallies}
    if not in_order:
        ready.update(status=Status.NO_PROBLEMS, error=_NO_PROBLEMS)
        return
    with transaction.atomic():
        if not managing.locked(evaluation.submission) or not ready.select_for_update().exists():
            return
        # These are over too. With that status and no score to show, the sweeper removes them.
        _others_like(evaluation).filter(status__in=Evaluation.STOPPED).update(status=Status.DONE)
        replaced = _others_like(evaluation).filter(published=True, from_snapshot=False).first()
        _others_like(evaluation).update(published=False)
        ready.update(
            status=Status.DONE,
            finished_at=timezone.now(),
            tallies=in_order,
            causes=causes,
            cleanup=cleanup_steps,
            complete=len(in_order) == len(problems) and not evaluation.submission.second_try_of,
            changes=replaced and rejudging.changes(replaced, evaluation, in_order),
            published=True,
        )
        if replaced and replaced.complete and len(in_order) < len(problems):
            _tell_it_is_partial(evaluation, len(problems) - len(in_order))
        if Submission.objects.listed().filter(pk=evaluation.submission_id).exists():
            revision.advance()
    score_published.send(Evaluation, evaluation=evaluation)
    fields = event(
        "scored",
        submission=evaluation.submission_id,
        evaluation=evaluation.pk,
        benchmark=evaluation.benchmark_id,
        spent_seconds=round(evaluation.spent_seconds, 1),
    )
    logger.info("Scored %s on %s", evaluation.submission, evaluation, extra=fields)


def _tell_it_is_partial(evaluation: Evaluation, unanswered: int) -> None:
    submission = evaluation.submission
    if not (evaluation.is_main and submission.owner):
        return
    # One who has left its team learns nothing more of a private benchmark.
    if evaluation.benchmark_id in registry.open_to(submission.owner):
        text = (
            f"Your submission of {submission.model.name} is now partial, and is not ranked. It "
            f"lacks {unanswered} of the problems in the new {evaluation.benchmark_title}."
        )
        notices.tell(submission.owner, text, submission.get_absolute_url())
