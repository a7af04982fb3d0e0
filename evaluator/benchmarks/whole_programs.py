"""Declares a benchmark whose problems describe a whole program in words."""

from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any

from evaluator.benchmarks.benchmark import Benchmark
from evaluator.benchmarks.problem import Problem, Shape
from evaluator.benchmarks.pytest_suites import PytestSetup
from evaluator.benchmarks.shapes import WHOLE_PROGRAM
from evaluator.sandbox.full.workspace import Workspace
from evaluator.sandbox.jobs import Limits

_LIMITS = Limits(cpu_seconds=20, wall_seconds=40)
_LIMITS_IF_SLOW = Limits(cpu_seconds=60, wall_seconds=120)


def benchmark_of_programs(
    load_rows: Callable[[], Iterable[Mapping[str, str]]],
    workspace: Workspace,
    shape: Shape = WHOLE_PROGRAM,
    **declared: Any,
) -> Benchmark:
    """Return a benchmark whose tests run under pytest, in the answer's own module.

    Each row has a `task_id`, a `description`, an `entry_point`, a `reference` and a `test`, and
    may have a `prompt`: the code that every answer starts with. `declared` has the other fields
    of `Benchmark`.
    """
    slow = declared.get("slow_task_ids", ())
    return Benchmark(
        load=lambda: [_problem(row, workspace, shape, slow) for row in load_rows()],
        workspaces=(workspace,),
        caveat="Its tests share the answer’s process, where a determined answer could fake a pass.",
        **declared,
    )


def _problem(
    row: Mapping[str, str], workspace: Workspace, shape: Shape, slow: Collection[str]
) -> Problem:
    entry_point, test = row["entry_point"], row["test"]
    setup = PytestSetup(workspace, entry_point, test, in_one_module=True, stops_early=True)
    return Problem(
        task_id=row["task_id"],
        prompt=row.get("prompt", ""),
        instruction=row["description"],
        entry_point=entry_point,
        reference=row["reference"],
        test=test,
        suite=setup.suite(),
        limits=_LIMITS_IF_SLOW if row["task_id"] in slow else _LIMITS,
        shape=shape,
        has_check=False,
        shares_process=True,
        pytest_setup=setup,
    )
