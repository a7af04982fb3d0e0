"""Problems that describe a whole program in words. Their tests run under pytest."""

import ast

from evaluator.benchmarks.problem import Problem
from evaluator.benchmarks.pytest_suites import PytestSetup, script_for_pytest
from evaluator.benchmarks.shapes import WHOLE_PROGRAM
from evaluator.sandbox.full.workspace import Workspace
from evaluator.sandbox.jobs import Limits

_LIMITS = Limits(cpu_seconds=10, wall_seconds=50)


def whole_program(
    task_id: str,
    description: str,
    entry_point: str,
    reference: str,
    test: str,
    workspace: Workspace,
) -> Problem:
    """Make a problem whose answers and tests may import the workspace's packages."""
    script = script_for_pytest(test, ast.parse(test), entry_point)
    setup = PytestSetup(workspace, entry_point, script)
    return Problem(
        task_id,
        "",
        entry_point,
        reference,
        test,
        setup.suite(),
        _LIMITS,
        WHOLE_PROGRAM,
        instruction=description,
        shares_process=True,
        pytest_setup=setup,
    )
