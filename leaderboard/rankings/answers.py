"""The samples behind a tally: one submission's answers to one problem."""

from dataclasses import dataclass
from typing import Any

from evaluator.samples.cleanup import STEPS
from evaluator.verdicts import Verdict as Kind
from evaluator.verdicts import official_result
from leaderboard.judging.models import Evaluation, Verdict
from leaderboard.submissions.models import Sample

_CHOICES_SHOWN = 200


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


def find_answer(evaluation: Evaluation, task_id: str, number: int | None = None) -> Answer | None:
    """With no number, the first that has the commonest verdict, as the most typical."""
    samples = Sample.objects.filter(upload=evaluation.submission.upload_id, task_id=task_id)
    verdicts = evaluation.verdicts.filter(sample__in=samples)
    listed = list(verdicts.order_by("sample__position").values_list("pk", "kind"))
    if not listed or (number is not None and not 1 <= number <= len(listed)):
        return None
    kinds = [kind for _, kind in listed]
    if number is None:
        number = kinds.index(max(dict.fromkeys(kinds), key=kinds.count)) + 1
    verdict = Verdict.objects.select_related("sample", "program").get(pk=listed[number - 1][0])
    start = max(0, min(number - _CHOICES_SHOWN // 2, len(kinds) - _CHOICES_SHOWN))
    choices = list(enumerate(kinds[start : start + _CHOICES_SHOWN], start=start + 1))
    return Answer(verdict.sample, verdict, number, len(listed), choices)


def sample_results(
    evaluation: Evaluation, start: int, stop: int, *, with_code: bool
) -> list[dict[str, Any]]:
    """For the samples at those positions in the file, in the shape of `score --out`."""
    verdicts = evaluation.verdicts.filter(
        sample__upload=evaluation.submission.upload_id,
        sample__position__gte=start,
        sample__position__lt=stop,
    )
    return [
        {
            "task_id": verdict.sample.task_id,
            "passed": verdict.kind == Kind.PASSED,
            "verdict": verdict.kind,
            "result": official_result(Kind(verdict.kind), verdict.detail),
            "cleanup": verdict.cleanup.split(),
            "cpu_seconds": verdict.cpu_seconds,
            "peak_memory_bytes": verdict.peak_memory_bytes,
        }
        | ({"completion": verdict.sample.text, "detail": verdict.detail} if with_code else {})
        for verdict in verdicts.select_related("sample").order_by("sample__position")
    ]
