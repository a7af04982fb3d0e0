"""Benchmarks and their problems."""

from typing import Any

from django.http import Http404, HttpRequest
from ninja import Field, Query, Router, Schema

from evaluator.benchmarks import BENCHMARKS, HUMANEVAL, Benchmark
from leaderboard.api.conventions import Page, Paging, benchmark_named, or_error, paged
from leaderboard.rankings.listing import current_listing
from leaderboard.rankings.problems import Difficulty, difficulties

router = Router()


class BenchmarkRow(Schema):
    name: str
    title: str
    version: str
    problems: int
    extends: str | None = Field(description="The benchmark whose answers this one tests further.")


class ProblemRow(Schema):
    task_id: str
    entry_point: str
    prompt: str
    topic: str = Field(description="Model-labelled.")
    erratum: str
    pass_rate: float = Field(description="The mean of the ranked models' pass@1.")
    solvers: int


def _benchmark(benchmark: Benchmark) -> dict[str, Any]:
    return {
        "name": benchmark.name,
        "title": benchmark.title,
        "version": benchmark.version,
        "problems": len(benchmark.outline),
        "extends": benchmark.extends and benchmark.extends.name,
    }


def _problem(found: Difficulty) -> dict[str, Any]:
    return {
        **{name: getattr(found.problem, name) for name in ("task_id", "entry_point", "prompt")},
        **{name: getattr(found, name) for name in ("topic", "erratum", "pass_rate", "solvers")},
    }


def _problems(name: str) -> dict[str, Difficulty]:
    benchmark = benchmark_named(name)
    found = {each.problem.task_id: each for each in difficulties(current_listing(), benchmark)}
    return {task_id: found[task_id] for task_id in benchmark.outline}


@router.get("/benchmarks", response=or_error({200: Page[BenchmarkRow]}))
def list_benchmarks(request: HttpRequest, paging: Query[Paging]) -> object:
    return paged(request, paging, list(BENCHMARKS.values()), _benchmark)


@router.get("/problems", response=or_error({200: Page[ProblemRow]}))
def list_problems(
    request: HttpRequest, paging: Query[Paging], benchmark: str = HUMANEVAL.name
) -> object:
    return paged(request, paging, list(_problems(benchmark).values()), _problem)


@router.get("/problems/{path:task_id}", response=or_error({200: ProblemRow}))
def get_problem(request: HttpRequest, task_id: str, benchmark: str = HUMANEVAL.name) -> object:
    if (found := _problems(benchmark).get(task_id)) is None:
        raise Http404
    return _problem(found)
