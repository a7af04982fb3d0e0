"""Declares a benchmark whose problems describe a whole program in words."""

import ast
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from evaluator.benchmarks.benchmark import Benchmark
from evaluator.benchmarks.problem import Problem
from evaluator.benchmarks.pytest_suites import PytestSetup, script_for_pytest
from evaluator.benchmarks.shapes import WHOLE_PROGRAM
from evaluator.sandbox.full.workspace import Workspace
from evaluator.sandbox.jobs import Limits

_LIMITS = Limits(cpu_seconds=10, wall_seconds=50)


def benchmark_of_programs(
    load_rows: Callable[[], Iterable[Mapping[str, str]]],
    packages: tuple[str, ...] = (),
    **declared: Any,
) -> Benchmark:
    """Return a benchmark whose answers and tests run under pytest, and may import the packages.

    Each row has a `task_id`, a `description`, an `entry_point`, a `reference` and a `test`.
    `declared` has the other fields of `Benchmark`.
    """
    workspace = Workspace(packages)
    return Benchmark(
        load=lambda: [_problem(row, workspace) for row in load_rows()],
        packages=packages,
        needs_full_sandbox=True,
        **declared,
    )


def _problem(row: Mapping[str, str], workspace: Workspace) -> Problem:
    entry_point, test = row["entry_point"], row["test"]
    setup = PytestSetup(
        workspace, entry_point, script_for_pytest(test, ast.parse(test), entry_point)
    )
    return Problem(
        task_id=row["task_id"],
        prompt="",
        instruction=row["description"],
        entry_point=entry_point,
        reference=row["reference"],
        test=test,
        suite=setup.suite(),
        limits=_LIMITS,
        shape=WHOLE_PROGRAM,
        shares_process=True,
        pytest_setup=setup,
    )
