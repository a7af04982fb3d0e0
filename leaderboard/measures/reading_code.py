"""The measures that only read the code."""

from functools import partial

from django.db.models import F, Window
from django.db.models.functions import RowNumber

from evaluator.benchmarks import HUMANEVAL, HUMANEVAL_PLUS, Benchmark
from evaluator.measures import memorisation, quality
from evaluator.measures.answer import MAX_CHARACTERS, SAMPLES_PER_PROBLEM, Answer
from leaderboard.judging import heartbeats
from leaderboard.judging.models import Evaluation, Verdict
from leaderboard.library import files, shelf
from leaderboard.measures import claims, flags
from leaderboard.measures.models import Measure

KINDS = (Measure.Kind.MEMORISATION, Measure.Kind.QUALITY)
_ROWS_PER_QUERY = 50


def take_one() -> bool:
    """False if it took none. Only screening may crowd the readers, which uploads need too."""
    claims.plan()
    hosts = heartbeats.heard_lately().values("host").distinct().count()
    measure = claims.claim(KINDS, only_screening=claims.under_way(KINDS) >= max(hosts, 1))
    if measure is None:
        return False
    evaluation = measure.evaluation
    assert evaluation
    if (benchmark := shelf.at_version(evaluation.benchmark, evaluation.benchmark_version)) is None:
        claims.finish(measure, None, {})
    elif measure.kind == Measure.Kind.QUALITY:
        claims.finish(measure, quality.measure(_answers(evaluation, benchmark)), {})
    else:
        _screen(measure, benchmark, _answers(evaluation, benchmark))
    return True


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
    also = HUMANEVAL_PLUS.problems if has_plus else None
    result, prints = memorisation.measure(answers, also, partial(claims.renew, measure))
    flag = flags.REFERENCES * result["mostly_references"]
    if not flag and not measure.submission.is_screened:
        flag = flags.copied_from(measure.submission, prints)
    # Likeness to a hidden reference would tell of it.
    claims.finish(measure, None if benchmark.hides_tests else result, prints, flag)
