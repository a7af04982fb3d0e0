"""A run's second tries: once its answers are judged, it asks again about each that failed."""

from typing import NamedTuple

from django.db import transaction
from django.db.models import QuerySet

from evaluator.benchmarks import Benchmark, Problem
from evaluator.errors import CannotJudge
from evaluator.providers import second_try
from evaluator.sandbox import verdicts
from leaderboard.benchmarks.models import StoredBenchmark
from leaderboard.judging.models import Evaluation
from leaderboard.runs.models import Part, Run
from leaderboard.submissions.models import Sample


class _FirstTry(NamedTuple):
    """A value of `Part.first_tries`, where it is stored as a list."""

    sample_id: int
    verdict: str
    detail: verdicts.Detail


def objection(run: Run, benchmark: Benchmark) -> str:
    """Return why the run may not have a second try on that benchmark, or else nothing."""
    owned = StoredBenchmark.objects.filter(name=benchmark.name, owner=run.owner_id)
    if benchmark.hides_tests and not owned.exists():
        return (
            f"A second try shows the provider a test, and {benchmark.title} hides those that its "
            "prompts do not show. Only its owner can start such a run."
        )
    return second_try.objection_to(benchmark, run.mode, run.n)


@transaction.atomic
def add_parts(run: Run) -> bool:
    """Give each judged part that has failures a second part. Return False if any is unjudged."""
    begun = run.parts.filter(is_second_try=True).values("benchmark")
    first_parts = list(run.parts.filter(is_second_try=False).exclude(benchmark__in=begun))
    if any(_evaluations(part).filter(status__in=Evaluation.UNFINISHED) for part in first_parts):
        return False
    for part in first_parts:
        if (scored := _evaluations(part).filter(published=True).first()) is None:
            raise CannotJudge(
                f"Its answers to {part} have no score, so it is not known which need a second try. "
                "Resume their judging, and then this run."
            )
        failures = scored.verdicts.exclude(kind=verdicts.Verdict.PASSED).select_related("sample")
        first_tries = {
            failure.sample.task_id: _FirstTry(
                failure.sample_id, failure.kind, failure.withheld_detail or failure.detail
            )
            for failure in failures
        }
        failures.update(withheld_detail=None)
        if first_tries:
            run.parts.create(
                benchmark_id=part.benchmark_id,
                benchmark_version=part.benchmark_version,
                is_second_try=True,
                total=len(first_tries),
                first_tries=first_tries,
            )
    return True


def to_ask_again(part: Part, benchmark: Benchmark) -> list[Problem]:
    if refusal := objection(part.run, benchmark):
        raise CannotJudge(refusal)
    first_tries = {task_id: _FirstTry(*stored) for task_id, stored in part.first_tries.items()}
    samples = Sample.objects.in_bulk([first.sample_id for first in first_tries.values()])
    if len(samples) < part.total:
        raise CannotJudge("Its first answers have been deleted, so they can have no second try.")
    return [
        second_try.asked_again(
            benchmark.problems[task_id],
            samples[first.sample_id].text,
            verdicts.Verdict(first.verdict),
            first.detail,
        )
        for task_id, first in first_tries.items()
    ]


def _evaluations(part: Part) -> QuerySet[Evaluation]:
    return Evaluation.objects.filter(
        submission=part.submission_id,
        submission__is_deleted=False,
        is_main=True,
        benchmark_version=part.benchmark_version,
    )
