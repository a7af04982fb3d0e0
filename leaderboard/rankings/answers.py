"""The samples behind a tally: one submission's answers to one problem."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate
from typing import Any

from evaluator.benchmarks import Problem
from evaluator.cleanup import STEPS
from evaluator.measures import answer as code
from evaluator.measures import quality
from evaluator.sandbox.verdicts import Verdict as Kind
from evaluator.sandbox.verdicts import official_result
from leaderboard.judging.models import Evaluation, Verdict
from leaderboard.judging.samples import samples_between
from leaderboard.submissions.models import Sample

_CHOICES_SHOWN = 200
_ROWS_PER_QUERY, _CHARACTERS_PER_QUERY = 200, 2 * 2**20


class ResultsGone(Exception):
    """They were replaced or deleted in mid-download, which must break off and not seem whole."""


@dataclass(frozen=True)
class Answer:
    sample: Sample
    verdict: Verdict
    # Counted from 1 among the answers to this problem.
    number: int
    count: int
    # The number and verdict of this answer and of those around it.
    choices: list[tuple[int, str]]

    @property
    def steps(self) -> list[str]:
        return [STEPS.get(step, step) for step in self.verdict.cleanup.split()]


def find_answer(
    evaluation: Evaluation,
    task_id: str,
    number: int | None = None,
    verdict_kind: str = "",
    cause: str = "",
) -> Answer | None:
    """Return that answer, or the first with that cause or verdict, or with the commonest one."""
    samples = Sample.objects.filter(upload=evaluation.submission.upload_id, task_id=task_id)
    verdicts = evaluation.verdicts.filter(sample__in=samples)
    listed = list(verdicts.order_by("sample__position").values_list("pk", "kind", "cause"))
    if not listed or (number and number > len(listed)):
        return None
    kinds = [kind for _, kind, _ in listed]
    causes = [stored for _, _, stored in listed]
    if number is None and cause in causes:
        number = causes.index(cause) + 1
    elif number is None:
        commonest = max(dict.fromkeys(kinds), key=kinds.count)
        number = kinds.index(verdict_kind if verdict_kind in kinds else commonest) + 1
    verdict = Verdict.objects.select_related("sample", "program").get(pk=listed[number - 1][0])
    start = max(0, min(number - _CHOICES_SHOWN // 2, len(kinds) - _CHOICES_SHOWN))
    choices = list(enumerate(kinds[start : start + _CHOICES_SHOWN], start=start + 1))
    return Answer(verdict.sample, verdict, number, len(listed), choices)


def analysis_of(answer: Answer, problem: Problem) -> quality.Analysis | None:
    program = answer.verdict.program
    if program is None or len(program.code) > code.MAX_CHARACTERS:
        return None
    return _analysed(code.Answer(problem, program.code, program.prompt_length))


@lru_cache(maxsize=256)
def _analysed(written: code.Answer) -> quality.Analysis | None:
    return quality.analyse([written])[0]


def sample_results(
    evaluation: Evaluation, start: int, stop: int, *, with_code: bool
) -> Iterator[dict[str, Any]]:
    """Yield the results at those positions in the file, in the shape of `score --out`.

    They are fetched a few megabytes at a time, and no query stays open while a visitor reads.
    """
    stop = min(stop, evaluation.total)
    while start < stop:
        ahead = samples_between(evaluation, start, min(stop, start + _ROWS_PER_QUERY))
        lengths = dict(ahead.values_list("pk", "length"))
        count = max(1, bisect_right(list(accumulate(lengths.values())), _CHARACTERS_PER_QUERY))
        rows = _results_of(evaluation, list(lengths)[:count], with_code=with_code)
        if len(rows) < count:
            raise ResultsGone
        yield from rows
        start += count


def _results_of(
    evaluation: Evaluation, sample_ids: list[int], *, with_code: bool
) -> list[dict[str, Any]]:
    verdicts = evaluation.verdicts.filter(sample__in=sample_ids)
    return [
        {
            "task_id": verdict.sample.task_id,
            "passed": verdict.kind == Kind.PASSED,
            "verdict": verdict.kind,
            "cause": verdict.cause,
            "result": official_result(Kind(verdict.kind), verdict.detail),
            "cleanup": verdict.cleanup.split(),
            # Stored as 0 where nothing ran, or the tests are hidden.
            "cpu_seconds": verdict.cpu_seconds or None,
            "peak_memory_bytes": verdict.peak_memory_bytes or None,
            "usage": verdict.sample.usage,
            "ending": verdict.sample.ending or None,
        }
        | ({"tests": verdict.tests} if verdict.tests else {})
        | ({"completion": verdict.sample.text, "detail": verdict.detail} if with_code else {})
        for verdict in verdicts.select_related("sample").order_by("sample__position")
    ]
