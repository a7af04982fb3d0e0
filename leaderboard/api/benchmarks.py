"""Benchmarks and their problems."""

from django.http import Http404, HttpRequest
from ninja import Field, Query, Router, Schema

from evaluator.benchmarks import Benchmark
from leaderboard.api.conventions import Page, Paging, benchmark_named, or_error, paged
from leaderboard.benchmarks import registry
from leaderboard.rankings.listing import current_listing
from leaderboard.rankings.problems import difficulties

router = Router()


class BenchmarkRow(Schema):
    name: str
    title: str
    version: str
    problems: int
    extends: str | None = Field(description="The benchmark whose answers this one tests further.")
    family: str
    track: str = Field(description="Tracks of one family are ranked apart.")
    language: str
    about: str
    hides_tests: bool

    @staticmethod
    def resolve_problems(benchmark: Benchmark) -> int:
        return len(benchmark.outline)

    @staticmethod
    def resolve_extends(benchmark: Benchmark) -> str | None:
        return benchmark.extends.name if benchmark.extends else None


class ProblemRow(Schema):
    task_id: str = Field(alias="problem.task_id")
    entry_point: str = Field(alias="problem.entry_point")
    prompt: str = Field(
        alias="problem.prompt", description="Blank until the site has fetched the benchmark's data."
    )
    instruction: str = Field(
        alias="problem.instruction",
        description="What a model is shown, where that is not the prompt.",
    )
    topic: str = Field(
        alias="problem.topic",
        description="Model-labelled, unless the benchmark's own file gives it.",
    )
    erratum: str = Field(alias="problem.erratum")
    pass_rate: float = Field(description="The mean of the ranked models' pass@1.")
    solvers: int


@router.get("/benchmarks", response=or_error({200: Page[BenchmarkRow]}))
def list_benchmarks(request: HttpRequest, paging: Query[Paging]) -> object:
    return paged(request, paging, list(registry.open_to(request.user).values()))


@router.get("/problems", response=or_error({200: Page[ProblemRow]}))
def list_problems(
    request: HttpRequest, paging: Query[Paging], benchmark: str = registry.DEFAULT.name
) -> object:
    named = benchmark_named(request, benchmark)
    found = difficulties(current_listing(), named)
    return paged(request, paging, [found[task_id] for task_id in named.outline])


@router.get("/problems/{path:task_id}", response=or_error({200: ProblemRow}))
def get_problem(
    request: HttpRequest, task_id: str, benchmark: str = registry.DEFAULT.name
) -> object:
    found = difficulties(current_listing(), benchmark_named(request, benchmark)).get(task_id)
    if found is None:
        raise Http404
    return found
