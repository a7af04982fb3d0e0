"""A run's second tries: once its answers are judged, it asks again about each that failed."""

from django.db import transaction
from django.db.models import QuerySet

from evaluator.benchmarks import Benchmark, Problem
from evaluator.errors import CannotJudge
from evaluator.providers import second_try
from evaluator.sandbox import verdicts
from leaderboard.benchmarks.models import StoredBenchmark
from leaderboard.judging.models import Evaluation, Verdict
from leaderboard.runs.models import Part, Run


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
    first_parts = list(run.parts.filter(is_second_try=False))
    if any(_evaluations(part).filter(status__in=Evaluation.UNFINISHED) for part in first_parts):
        return False
    for part in first_parts:
        if count := _failures(part).count():
            run.parts.get_or_create(
                benchmark_id=part.benchmark_id,
                is_second_try=True,
                defaults={"benchmark_version": part.benchmark_version, "total": count},
            )
    return True


def to_ask_again(part: Part, benchmark: Benchmark) -> list[Problem]:
    if refusal := objection(part.run, benchmark):
        raise CannotJudge(refusal)
    first = part.run.parts.get(benchmark=part.benchmark_id, is_second_try=False)
    failures = _failures(first).select_related("sample").order_by("sample__position")
    if len(failures) != part.total:
        raise CannotJudge("Its first answers have been deleted or judged anew. Start a new run.")
    return [
        second_try.asked_again(
            benchmark.problems[failure.sample.task_id],
            failure.sample.text,
            verdicts.Verdict(failure.kind),
            failure.withheld_detail or failure.detail,
        )
        for failure in failures
    ]


def _evaluations(part: Part) -> QuerySet[Evaluation]:
    return Evaluation.objects.filter(
        submission=part.submission_id,
        submission__is_deleted=False,
        is_main=True,
        benchmark_version=part.benchmark_version,
    )


def _failures(part: Part) -> QuerySet[Verdict]:
    scored = _evaluations(part).filter(published=True)
    return Verdict.objects.filter(evaluation__in=scored).exclude(kind=verdicts.Verdict.PASSED)
