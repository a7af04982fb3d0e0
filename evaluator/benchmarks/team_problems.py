"""From a checked row of a problem file to a problem, in the sandbox that suits it."""

import ast
import re
import warnings
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from evaluator.benchmarks import team_settings
from evaluator.benchmarks.benchmark import Problem
from evaluator.benchmarks.humaneval import script_problem
from evaluator.benchmarks.pytest_suites import PytestSetup, has_pytest_tests, script_for_pytest
from evaluator.benchmarks.team_settings import TeamSettings
from evaluator.sandbox.full.workspace import Workspace
from evaluator.sandbox.jobs import Limits

Row = dict[str, Any]
_V_LIMITS = Limits(cpu_seconds=2, wall_seconds=15)
_NO_SETTINGS, _BARE_WORKSPACE = TeamSettings(), Workspace()
_IMPORTED = re.compile(r"^[ \t]*(?:import|from) (\w+)", re.MULTILINE)


def with_empty_body(prompt: str) -> str | None:
    endings = ("", "\n    pass", "\n        pass")
    return next((text for end in endings if parsed(text := prompt + end)), None)


def problems_from(
    rows: list[Row], settings: TeamSettings, installed: tuple[str, ...] = ()
) -> list[Problem]:
    """`installed` has the exact versions of the packages, once those are known."""
    workspace = Workspace(
        installed or settings.packages,
        team_settings.contents_of(settings.project),
        frozenset(name for row in rows for name in _IMPORTED.findall("\n".join(_code_of(row)))),
    )
    return [problem_from(row, settings=settings, workspace=workspace) for row in rows]


def _code_of(row: Row) -> list[str]:
    helpers = (text for path, text in row.get("files", {}).items() if path.endswith(".py"))
    return [row["prompt"], row["canonical_solution"], row["test"], *map(str, helpers)]


def problem_from(
    row: Row,
    *,
    is_v: bool = False,
    diagram: bytes = b"",
    settings: TeamSettings = _NO_SETTINGS,
    workspace: Workspace = _BARE_WORKSPACE,
) -> Problem:
    """From a row that `check_rows` gave, to which vetting may have added its `marks_of`."""
    row = row | {"prompt": _with_final_newline(row["prompt"], row["canonical_solution"])}
    problem = script_problem(
        row,
        _V_LIMITS if is_v else settings.limits(uses_pytest=False),
        with_empty_body(row["prompt"]),
        # HumanEval-V's tests start themselves.
        row["test"] + "\ndef check(candidate): pass\n" * is_v,
    )
    notes = {name: row.get(name, "") for name in ("topic", "diagram_description", "erratum")}
    problem = replace(problem, harness="v" if is_v else "openai", diagram=diagram, **notes)
    if is_v:
        return in_one_process(problem) if row.get("shares_process") else problem
    tests = parsed(row["test"])
    assert tests
    problem = replace(problem, pytest_setup=_pytest_setup(row, tests, settings, workspace))
    is_plain = not (has_pytest_tests(tests) or workspace.packages or row.keys() & {"files", "path"})
    if row.get("uses_pytest") or not is_plain:
        problem = replace(problem, limits=settings.limits(uses_pytest=not is_plain))
        is_apart = not row.get("shares_process", True)
        return with_pytest(problem, required=row.get("required"), runs_apart=is_apart)
    is_shared = row.get("shares_process")
    return in_one_process(problem) if is_shared else _with_suite_kind(problem, "both ways")


def _with_final_newline(prompt: str, reference: str) -> str:
    """Leaves it as it is if it ends in an indentation, or its reference ends its last line."""
    if not prompt.rpartition("\n")[2].strip():
        return prompt
    is_ended_by_reference = parsed(prompt + reference) and not parsed(f"{prompt}\n{reference}")
    return prompt if is_ended_by_reference else f"{prompt}\n"


def _pytest_setup(
    row: Row, tests: ast.Module, settings: TeamSettings, workspace: Workspace
) -> PytestSetup:
    return PytestSetup(
        workspace,
        row["entry_point"],
        script=script_for_pytest(row["test"], tests, row["entry_point"]),
        helpers=with_empty_body(row["prompt"]) or "",
        files=team_settings.contents_of(row.get("files", {})),
        path=row.get("path", ""),
        class_name=row.get("class_name", ""),
        selected=tuple(row.get("tests", ())),
        import_folders=settings.import_folders,
        in_one_module=bool(row.get("in_one_module")),
    )


def marks_of(problem: Problem) -> Row:
    """What vetting found out, to be kept in the problem's row."""
    setup = problem.pytest_setup
    return {
        "shares_process": problem.shares_process,
        "uses_pytest": problem.suite.workspace is not None,
        "in_one_module": bool(setup and setup.in_one_module),
        "required": setup and setup.required and list(setup.required),
    }


def with_pytest(
    problem: Problem, *, required: Iterable[str] | None = None, runs_apart: bool = False
) -> Problem:
    assert problem.pytest_setup
    names = None if required is None else tuple(required)
    setup = replace(problem.pytest_setup, required=names, runs_apart=runs_apart)
    return replace(problem, pytest_setup=setup, suite=setup.suite(), shares_process=not runs_apart)


def with_tests_in_its_module(problem: Problem) -> Problem:
    assert problem.pytest_setup
    setup = replace(problem.pytest_setup, in_one_module=True)
    return with_pytest(replace(problem, pytest_setup=setup))


def in_one_process(problem: Problem) -> Problem:
    """Its tests run only beside the answer, and not apart from it as well."""
    return replace(_with_suite_kind(problem, "shared"), shares_process=True)


def _with_suite_kind(problem: Problem, kind: str) -> Problem:
    define, key = problem.suite.define, f"{kind} {problem.suite.key}"
    suite = replace(problem.suite, key=key, define=lambda: define() | {"kind": kind})
    return replace(problem, suite=suite)


def parsed(code: str) -> ast.Module | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(code)
            compile(tree, "<problem>", "exec", dont_inherit=True)
            return tree
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None
