"""The measures that only read the code, and the flags that follow from them."""

import logging

from django.db import transaction
from django.db.models import F, Q, Window
from django.db.models.functions import RowNumber
from django.utils import timezone

from evaluator.benchmarks import HUMANEVAL, HUMANEVAL_PLUS, Benchmark
from evaluator.measures import memorisation, quality
from evaluator.measures.answer import MAX_CHARACTERS, SAMPLES_PER_PROBLEM, Answer
from evaluator.metrics.wording import percent
from leaderboard.configuration.logs import event
from leaderboard.judging.models import Evaluation, Verdict
from leaderboard.library import files, shelf
from leaderboard.measures import claims
from leaderboard.measures.models import Measure
from leaderboard.submissions.models import Submission, Visibility

logger = logging.getLogger(__name__)
KINDS = (Measure.Kind.MEMORISATION, Measure.Kind.QUALITY)
_ROWS_PER_QUERY = 50


def take_all() -> None:
    claims.plan()
    while measure := claims.claim(KINDS):
        evaluation = measure.evaluation
        assert evaluation
        benchmark = shelf.at_version(evaluation.benchmark, evaluation.benchmark_version)
        # Likeness to a hidden reference would tell of it.
        is_secret = (
            measure.kind == Measure.Kind.MEMORISATION and benchmark and benchmark.hides_tests
        )
        if benchmark is None or is_secret:
            claims.finish(measure, None, {})
        elif measure.kind == Measure.Kind.QUALITY:
            claims.finish(measure, quality.measure(_answers(evaluation, benchmark)), {})
        else:
            _screen(measure, benchmark, _answers(evaluation, benchmark))


def first_verdicts(evaluation: Evaluation, most: int, **which: object) -> list[int]:
    place = Window(RowNumber(), partition_by=F("sample__task_id"), order_by="sample__position")
    numbered = evaluation.verdicts.filter(**which).annotate(place=place)
    return list(numbered.filter(place__lte=most).values_list("pk", flat=True))


def _answers(evaluation: Evaluation, benchmark: Benchmark) -> list[Answer]:
    problems, answers = files.with_texts(benchmark).problems, []
    chosen = first_verdicts(evaluation, SAMPLES_PER_PROBLEM)
    columns = ("sample__task_id", "kind", "program__code", "program__prompt_length")
    for at in range(0, len(chosen), _ROWS_PER_QUERY):
        rows = Verdict.objects.filter(pk__in=chosen[at : at + _ROWS_PER_QUERY]).values_list(
            *columns
        )
        answers += [
            Answer(
                problems[task_id], (code or "")[: MAX_CHARACTERS + 1], start or 0, kind == "passed"
            )
            for task_id, kind, code, start in rows
            if task_id in problems
        ]
    return answers


def _screen(measure: Measure, benchmark: Benchmark, answers: list[Answer]) -> None:
    has_plus = benchmark is HUMANEVAL and files.gather(HUMANEVAL_PLUS.sources)
    result, prints = memorisation.measure(answers, HUMANEVAL_PLUS.problems if has_plus else None)
    submission = measure.submission
    flag = "" if submission.is_screened else flag_for(submission, result, prints)
    with transaction.atomic():
        if claims.finish(measure, result, prints) and flag:
            own = Submission.objects.filter(pk=submission.pk)
            own.update(flag=flag, updated_at=timezone.now())
            own.filter(visibility=Visibility.LISTED).update(visibility=Visibility.REVIEW)
            logger.warning(
                "Flagged %s", submission, extra=event("flagged", submission=submission.pk)
            )


def flag_for(
    submission: Submission, result: memorisation.Memorisation, prints: memorisation.Prints
) -> str:
    """Why staff should look at it before it is listed, or nothing."""
    if result["mostly_references"]:
        return "Most of its answers are the reference solutions, up to names, comments and layout."
    others = Measure.objects.filter(
        ~Q(submission__owner=submission.owner_id, submission__model=submission.model_id),
        kind=Measure.Kind.MEMORISATION,
        submission__benchmark=submission.benchmark,
        submission__visibility=Visibility.LISTED,
    )
    for key, theirs in others.values_list("submission__key", "by_problem").iterator(100):
        if memorisation.is_copy(prints, theirs):
            share = percent(memorisation.shared_share(prints, theirs))
            return f"{share}% of its longer answers are those of the listed submission {key}."
    return ""
