"""Finds which tests exercise each function, and keeps the functions that those tests pin down."""

import random
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from evaluator.benchmarks import team_settings
from evaluator.benchmarks.problem_rows import check_rows
from evaluator.benchmarks.pytest_suites import PytestSetup
from evaluator.benchmarks.team_problems import Row, problems_from
from evaluator.benchmarks.team_settings import TeamSettings
from evaluator.errors import BadInput
from evaluator.projects.folder import Project
from evaluator.projects.functions import SourceFunction, functions_in
from evaluator.projects.mutations import mutations_of
from evaluator.sandbox.full.workspace import Workspace
from evaluator.sandbox.inside import wire
from evaluator.sandbox.jobs import Job, Limits
from evaluator.sandbox.pool import Pool
from evaluator.sandbox.verdicts import Outcome

_WHOLE_SUITE = Limits(cpu_seconds=900, wall_seconds=1800)
# What one problem's tests may be, so that a sample is judged in a moment.
_MOST_TESTS, _SECONDS_OF_TESTS = 40, 1.0
_REPEATS = 2
# Functions are checked this many at a time, so that a limit on their number saves work.
_FUNCTIONS_AT_ONCE = 8


@dataclass
class Survey:
    """One run of the whole suite."""

    # Of each test that passed.
    seconds: dict[str, float] = field(default_factory=dict)
    # By test, each "path:name" that it calls.
    calls: dict[str, list[str]] = field(default_factory=dict)
    failed: list[str] = field(default_factory=list)
    # Why the run as a whole did not pass, if it did not.
    fault: str = ""


@dataclass
class Built:
    settings: TeamSettings
    survey: Survey
    rows: list[Row] = field(default_factory=list)
    # By reason, the functions that are not problems.
    left_out: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    # The paths of modules that are not valid Python here.
    unreadable: list[str] = field(default_factory=list)


def build(
    project: Project,
    settings: TeamSettings,
    pool: Pool,
    *,
    tests: tuple[str, ...] = (),
    most: int | None = None,
    on_progress: Callable[[int, int], object] = lambda done, total: None,
) -> Built:
    """Make problems of a project's functions. `tests` are paths for pytest, if it needs any."""
    stored = {path: team_settings.stored(content) for path, content in project.files.items()}
    settings = replace(settings, project=stored, import_folders=project.import_folders)
    TeamSettings.from_record(settings.as_record())  # Before any test runs, and not after them all.
    built = Built(settings, _survey(project, settings, tests, pool))
    candidates = _candidates(project, built)
    if most:  # From all over the project, and the same ones each time.
        random.Random(0).shuffle(candidates)
    for start in range(0, len(candidates), _FUNCTIONS_AT_ONCE):
        on_progress(start, len(candidates))
        group = candidates[start : start + _FUNCTIONS_AT_ONCE]
        reasons = [""] * len(group) if len(built.rows) == most else _faults(group, settings, pool)
        for (_, row), reason in zip(group, reasons, strict=True):
            if reason or len(built.rows) == most:
                built.left_out[reason or "there were enough problems"].append(row["task_id"])
            else:
                built.rows.append(row)
    return built


def _survey(project: Project, settings: TeamSettings, tests: tuple[str, ...], pool: Pool) -> Survey:
    workspace, survey = Workspace(settings.packages, project.files), Survey()

    def note(reports: bytes) -> None:
        for report in wire.decode(reports):
            if report["event"] == "calls":
                survey.calls[report["name"]] = report["functions"]
            elif report["outcome"] == "passed":
                survey.seconds[report["name"]] = report["seconds"]

    setup = PytestSetup(
        workspace, "", selected=tests, import_folders=settings.import_folders, surveys=True
    )
    [outcome] = pool.run_all([Job("", setup.suite(note), _WHOLE_SUITE)])
    survey.failed = [test["name"] for test in outcome.tests if test["outcome"] == "failed"]
    survey.fault = outcome.detail.get("message", "").partition("\n")[0]
    if not survey.seconds:
        raise BadInput(
            f"None of the project's tests passes in the sandbox. {survey.fault.rstrip('.')}. Name "
            "the packages that they need with --package, or their folder with --tests."
        )
    return survey


def _candidates(project: Project, built: Built) -> list[tuple[SourceFunction, Row]]:
    callers = defaultdict(list)
    for test in built.survey.seconds:
        for called in built.survey.calls.get(test, ()):
            callers[called].append(test)
    found = []
    for function in functions_in(project.files, built.unreadable.append):
        module = function.path.removeprefix("src/").removesuffix(".py").removesuffix("/__init__")
        task_id = f"{module.replace('/', '.')}/{function.qualified_name}"
        tests = callers[f"{function.path}:{function.qualified_name}"]
        chosen = _closest_tests(function, tests, built.survey)
        if reason := _why_unfit(function, task_id, tests, chosen):
            built.left_out[reason].append(task_id)
        else:
            found.append((function, _row(function, task_id, chosen)))
    return found


def _why_unfit(function: SourceFunction, task_id: str, tests: list[str], chosen: list[str]) -> str:
    if not function.is_documented:
        return "it has no docstring"
    if not tests:
        return "no passing test calls it"
    if function.node.name == "__init__":
        return "the prompts of its class's other methods show its body"
    if not chosen:
        return "its tests are too slow"
    if not (function.has_body_of_its_own and mutations_of(function.node)):
        return "it is too simple"
    try:
        check_rows([(task_id, _row(function, task_id, chosen))])
    except BadInput:
        return "no prompt could be made for it"
    return ""


def _closest_tests(function: SourceFunction, tests: list[str], survey: Survey) -> list[str]:
    """Choose its tests: first those named for it, and then those that call the least else."""
    name = function.node.name.replace("_", "").casefold()

    def distance(test: str) -> tuple[bool, int]:
        return name not in test.replace("_", "").casefold(), len(survey.calls[test])

    chosen, seconds = set[str](), 0.0
    for test in sorted(filter(str.isprintable, tests), key=distance):
        if len(chosen) < _MOST_TESTS and seconds + survey.seconds[test] <= _SECONDS_OF_TESTS:
            chosen.add(test)
            seconds += survey.seconds[test]
    return [test for test in tests if test in chosen]


def _row(function: SourceFunction, task_id: str, tests: list[str]) -> Row:
    return {
        "task_id": task_id,
        "prompt": function.prompt,
        "entry_point": function.node.name,
        "canonical_solution": function.reference,
        "test": "",
        "topic": task_id.partition("/")[0],
        "path": function.path,
        "class_name": function.class_name,
        "tests": tests,
    }


def _faults(
    group: list[tuple[SourceFunction, Row]], settings: TeamSettings, pool: Pool
) -> list[str]:
    """Return, for each function, why it would make a bad problem, or nothing."""
    problems = problems_from([row for _, row in group], settings)
    setups = [
        replace(problem.pytest_setup, required=problem.pytest_setup.selected, stops_early=True)
        for problem in problems
        if problem.pytest_setup
    ]
    reasons = [""] * len(group)

    def run(programs: list[tuple[int, str, Limits]]) -> list[Outcome]:
        return pool.run_all(
            [Job(code, setups[at].suite(), limits) for at, code, limits in programs]
        )

    real = [(at, problem.reference_program, problem.limits) for at, problem in enumerate(problems)]
    outcomes, wrong = run(real * _REPEATS), []
    for at, problem in enumerate(problems):
        own = outcomes[at :: len(problems)]
        if not all(outcome.passed for outcome in own):
            is_flaky = any(outcome.passed for outcome in own)
            reasons[at] = (
                f"its tests {'pass only sometimes' if is_flaky else 'fail when run alone'}"
            )
            continue
        # A slip often makes a loop endless, and there is no need to wait long for that.
        seconds = min(1 + 3 * own[0].cpu_seconds, problem.limits.cpu_seconds)
        limits = replace(problem.limits, cpu_seconds=seconds, wall_seconds=5 * seconds)
        slips = [("the body is empty", problem.prompt), *mutations_of(group[at][0].node)]
        wrong += [(slip, (at, code, limits)) for slip, code in slips]
    for (slip, (at, _, _)), outcome in zip(wrong, run([job for _, job in wrong]), strict=True):
        if outcome.passed:
            reasons[at] = reasons[at] or f"its tests still pass when {slip}"
    return reasons
