"""Chooses which of an evaluation's programs a measure looks at."""

from collections.abc import Iterator

from django.db.models import F, Window
from django.db.models.functions import Random, RowNumber

from evaluator.benchmarks import Benchmark
from evaluator.measures import copying, traces
from evaluator.measures.answer import MAX_CHARACTERS, SAMPLES_PER_PROBLEM, Answer
from leaderboard.benchmarks import files
from leaderboard.judging.models import Evaluation, Verdict

# Few, since each may hold a megabyte.
_ROWS_PER_QUERY = 20


def first_verdicts(evaluation: Evaluation, most: int, **which: object) -> list[int]:
    return _verdicts(evaluation, most, "sample__position", **which)


def _verdicts(evaluation: Evaluation, most: int, order: str | Random, **which: object) -> list[int]:
    """Return the first few verdicts for each problem, in that order."""
    place = Window(RowNumber(), partition_by=F("sample__task_id"), order_by=order)
    numbered = evaluation.verdicts.filter(**which).annotate(place=place)
    return list(numbered.filter(place__lte=most).values_list("pk", flat=True))


def first_answers(evaluation: Evaluation, benchmark: Benchmark) -> list[Answer]:
    chosen = first_verdicts(evaluation, SAMPLES_PER_PROBLEM)
    return list(_answers(chosen, benchmark, MAX_CHARACTERS + 1))


def answers_to_compare(evaluation: Evaluation, benchmark: Benchmark) -> Iterator[Answer]:
    """Passing ones are drawn at random, so that no place in a file is safe from the check."""
    passing = _verdicts(evaluation, copying.ANSWERS_PER_PROBLEM, Random(), kind="passed")
    chosen = sorted({*passing, *first_verdicts(evaluation, 1)})
    return _answers(chosen, benchmark, traces.MAX_CHARACTERS + 1)


def one_passing_answer_each(evaluation: Evaluation, benchmark: Benchmark) -> Iterator[Answer]:
    return _answers(_verdicts(evaluation, 1, Random(), kind="passed"), benchmark, None)


def _answers(verdicts: list[int], benchmark: Benchmark, longest: int | None) -> Iterator[Answer]:
    problems = files.with_texts(benchmark).problems
    columns = ("sample__task_id", "kind", "program__code", "program__prompt_length")
    for at in range(0, len(verdicts), _ROWS_PER_QUERY):
        rows = Verdict.objects.filter(pk__in=verdicts[at : at + _ROWS_PER_QUERY])
        for task_id, kind, code, start in rows.values_list(*columns):
            if task_id in problems:
                yield Answer(
                    problems[task_id], (code or "")[:longest], start or 0, kind == "passed"
                )
