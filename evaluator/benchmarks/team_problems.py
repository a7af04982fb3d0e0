"""From a checked row of a problem file to a problem, in the sandbox that suits it."""

import ast
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from evaluator.benchmarks import shapes
from evaluator.benchmarks.humaneval import script_problem
from evaluator.benchmarks.problem import Problem
from evaluator.benchmarks.pytest_suites import (
    PROJECT_PROMPT_START,
    PytestSetup,
    has_pytest_tests,
    script_for_pytest,
)
from evaluator.benchmarks.stored_files import contents_of
from evaluator.benchmarks.team_settings import StoredProject, TeamSettings
from evaluator.cleanup.parsing import parsed, with_empty_body
from evaluator.sandbox.full.workspace import BARE_WORKSPACE, Workspace

Row = dict[str, Any]
_NO_SETTINGS = TeamSettings()
_IMPORTED = re.compile(r"^[ \t]*(?:import|from) (\w+)", re.MULTILINE)
_IMPORTED_WHOLE = re.compile(r"(?m)^[ \t]*(?:import|from) ([\w.]+)(?: import ([\w, ]+))?")


def problems_from(
    rows: list[Row], settings: TeamSettings, installed: Sequence[tuple[str, ...]] = ()
) -> list[Problem]:
    """Make the rows into problems. `installed` has the exact versions of each set of packages."""
    package_sets = installed or settings.package_sets
    workspaces = {
        name: workspace_of(project, packages)
        for (name, project), packages in zip(settings.projects.items(), package_sets, strict=False)
    }
    if not workspaces:
        code = "\n".join(text for row in rows for text in _code_of(row))
        workspaces[""] = Workspace(package_sets[0], imported=frozenset(_IMPORTED.findall(code)))
    return [
        problem_from(row, settings=settings, workspace=workspaces[row.get("project", "")])
        for row in rows
    ]


def workspace_of(project: StoredProject, packages: tuple[str, ...]) -> Workspace:
    modules = (str(text) for path, text in project.files.items() if path.endswith(".py"))
    return Workspace(
        packages,
        contents_of(project.files),
        frozenset(name for module in modules for name in _modules_named_in(module)),
        environment=project.environment,
    )


def _modules_named_in(code: str) -> Iterator[str]:
    """Yield each name that may be a module that the code imports, submodules too."""
    for module, names in _IMPORTED_WHOLE.findall(code):
        yield from (module.partition(".")[0], module)
        yield from (f"{module}.{name}" for name in re.findall(r"\w+", names))


def _code_of(row: Row) -> list[str]:
    helpers = (text for path, text in row.get("files", {}).items() if path.endswith(".py"))
    return [row["prompt"], row["canonical_solution"], row["test"], *map(str, helpers)]


def problem_from(
    row: Row, *, settings: TeamSettings = _NO_SETTINGS, workspace: Workspace = BARE_WORKSPACE
) -> Problem:
    """Make a problem from a row that `check_rows` gave, and that vetting may have marked."""
    row = row | {"prompt": _with_final_newline(row["prompt"], row["canonical_solution"])}
    tests = parsed(row["test"])
    assert tests
    needs_pytest = bool(
        has_pytest_tests(tests) or workspace.packages or row.keys() & {"files", "path"}
    )
    limits = settings.limits(uses_pytest=needs_pytest)
    is_in_project = "path" in row or row["prompt"].startswith(PROJECT_PROMPT_START)
    problem = replace(
        script_problem(row, limits, with_empty_body(row["prompt"])),
        shape=shapes.FUNCTION_IN_PROJECT if is_in_project else shapes.TEAMS_FUNCTION,
        topic=row.get("topic", ""),
        pytest_setup=_pytest_setup(row, tests, settings, workspace),
    )
    return with_marks(problem, row | {"uses_pytest": needs_pytest or row.get("uses_pytest")})


def with_marks(problem: Problem, marks: Row) -> Problem:
    """Set the problem up as vetting found that it must be, and as `marks_of` recorded."""
    if marks.get("in_one_module"):
        problem = with_tests_in_its_module(problem)
    if marks.get("uses_pytest"):
        is_isolated = not marks.get("shares_process", True)
        return with_pytest(problem, required=marks.get("required"), is_isolated=is_isolated)
    if marks.get("shares_process"):
        return in_one_process(problem)
    return _with_suite_kind(problem, "both ways")


def _with_final_newline(prompt: str, reference: str) -> str:
    """End the prompt's last line, unless that is only indentation or its reference ends it."""
    if not prompt.rpartition("\n")[2].strip():
        return prompt
    is_ended_by_reference = parsed(prompt + reference) and not parsed(f"{prompt}\n{reference}")
    return prompt if is_ended_by_reference else f"{prompt}\n"


def _pytest_setup(
    row: Row, tests: ast.Module, settings: TeamSettings, workspace: Workspace
) -> PytestSetup:
    project = settings.projects.get(row.get("project", ""), StoredProject())
    return PytestSetup(
        workspace,
        row["entry_point"],
        script=script_for_pytest(row["test"], tests, row["entry_point"]),
        helpers=with_empty_body(row["prompt"]) or "",
        files=contents_of(row.get("files", {})),
        path=row.get("path", ""),
        class_name=row.get("class_name", ""),
        selected=tuple(row.get("tests", ())),
        import_folders=project.import_folders,
        options=project.pytest_options,
    )


def marks_of(problem: Problem) -> Row:
    """Return what vetting found out, to be kept in the problem's row."""
    setup = problem.pytest_setup
    return {
        "shares_process": problem.shares_process,
        "uses_pytest": problem.suite.workspace is not None,
        "in_one_module": bool(setup and setup.in_one_module),
        "required": setup and setup.required and list(setup.required),
    }


def with_pytest(
    problem: Problem, *, required: Iterable[str] | None = None, is_isolated: bool = False
) -> Problem:
    assert problem.pytest_setup
    names = None if required is None else tuple(required)
    setup = replace(problem.pytest_setup, required=names, is_isolated=is_isolated)
    return replace(problem, pytest_setup=setup, suite=setup.suite(), shares_process=not is_isolated)


def with_tests_in_its_module(problem: Problem) -> Problem:
    assert problem.pytest_setup
    setup = replace(problem.pytest_setup, in_one_module=True)
    return with_pytest(replace(problem, pytest_setup=setup))


def in_one_process(problem: Problem) -> Problem:
    """Return the problem with its tests run only in the answer's own process."""
    return replace(_with_suite_kind(problem, "shared"), shares_process=True)


def _with_suite_kind(problem: Problem, kind: str) -> Problem:
    define, key = problem.suite.define, f"{kind} {problem.suite.key}"
    suite = replace(problem.suite, key=key, define=lambda: define() | {"kind": kind})
    return replace(problem, suite=suite)
