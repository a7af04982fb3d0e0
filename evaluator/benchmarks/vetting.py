"""Checks imported problems in the sandbox: each reference must pass, and an empty body fail."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from evaluator.benchmarks import Problem
from evaluator.benchmarks.team_problems import in_one_process, with_pytest, with_tests_in_its_module
from evaluator.sandbox.full import workspace
from evaluator.sandbox.jobs import Job
from evaluator.sandbox.pool import Pool
from evaluator.sandbox.verdicts import Outcome

_UNSTEADY = "Its reference passes only sometimes. Seed the parameters of its tests."
Run = Callable[[Iterable[Problem], Callable[[Problem], str]], dict[str, Outcome]]


@dataclass
class Vetting:
    # Every problem, each set up in the way in which its reference passes.
    problems: dict[str, Problem]
    # By task_id. A problem with no reference is checked only with an empty body.
    faults: dict[str, str] = field(default_factory=dict)
    # By task_id, a module that its own code imports and that the benchmark does not offer.
    missing_modules: dict[str, str] = field(default_factory=dict)

    def blame(self, task_id: str, fault: str, outcome: Outcome) -> None:
        if module := outcome.detail.get("missing_module"):
            self.missing_modules[task_id] = module
            fault = (
                f"It imports {module}, which is not among the benchmark's packages. Name it in a "
                f'line such as {{"benchmark": {{"packages": ["{module}"]}}}}.'
            )
        self.faults[task_id] = fault


def vet(
    problems: Iterable[Problem], pool: Pool, tick: Callable[[], object] = lambda: None
) -> Vetting:
    """Raise BadInput if the benchmark's packages cannot be had."""

    def run(chosen: Iterable[Problem], code: Callable[[Problem], str]) -> dict[str, Outcome]:
        jobs = {
            problem.task_id: Job(code(problem), problem.suite, problem.limits) for problem in chosen
        }
        return dict(zip(jobs, pool.run_all(list(jobs.values()), tick), strict=True))

    found = Vetting({problem.task_id: problem for problem in problems})
    _vet_strict(found, run)
    _try_failures_with_pytest(found, run)
    _vet_full(found, run)
    sound = (problem for problem in found.problems.values() if problem.task_id not in found.faults)
    for task_id, outcome in run(sound, _empty_program).items():
        if outcome.passed or "missing_module" in outcome.detail:
            found.blame(task_id, "An empty body passes its tests.", outcome)
    # In the order of the problems.
    found.faults = {task: found.faults[task] for task in found.problems if task in found.faults}
    return found


def _reference(problem: Problem) -> str:
    return problem.reference_program


def _empty_program(problem: Problem) -> str:
    return problem.shape.empty_program(problem)


def _can_use_pytest(problem: Problem) -> bool:
    return problem.pytest_setup is not None and not workspace.unavailable()


def _vet_strict(found: Vetting, run: Run) -> None:
    problems = [problem for problem in found.problems.values() if not problem.suite.workspace]
    for problem in problems:
        # With no reference, nothing shows that a right answer can pass isolated from the tests.
        if not problem.reference.strip() and problem.has_check:
            found.problems[problem.task_id] = in_one_process(problem)
    isolated = run((problem for problem in problems if problem.reference.strip()), _reference)
    # Tests that pass functions or objects, or look at a changed argument, need the same process.
    retried = {
        task_id: in_one_process(found.problems[task_id])
        for task_id, outcome in isolated.items()
        if not outcome.passed
    }
    for task_id, outcome in run(retried.values(), _reference).items():
        if outcome.passed:
            found.problems[task_id] = retried[task_id]
        else:
            found.blame(
                task_id, f"Its reference fails. {_reason(outcome, isolated[task_id])}", outcome
            )


def _try_failures_with_pytest(found: Vetting, run: Run) -> None:
    """Try each failure under pytest, since a `check` may need pytest, files or processes."""
    failed = (found.problems[task_id] for task_id in found.faults)
    under_pytest = {
        problem.task_id: with_pytest(problem) for problem in failed if _can_use_pytest(problem)
    }
    for task_id, outcome in run(under_pytest.values(), _reference).items():
        if outcome.passed or found.missing_modules.get(task_id) == "pytest":
            found.problems[task_id] = under_pytest[task_id]
            del found.faults[task_id]
            found.missing_modules.pop(task_id, None)


def _vet_full(found: Vetting, run: Run) -> None:
    problems = [problem for problem in found.problems.values() if problem.suite.workspace]
    outcomes = run((problem for problem in problems if problem.reference.strip()), _reference)
    # A test may read a global that the answer rebinds.
    joined = {
        problem.task_id: with_tests_in_its_module(problem)
        for problem in problems
        if problem.task_id in outcomes
        and not (_is_sound(outcomes[problem.task_id]) or problem.is_in_project)
    }
    for task_id, outcome in run(joined.values(), _reference).items():
        if _is_sound(outcome):
            found.problems[task_id], outcomes[task_id] = joined[task_id], outcome
    isolated, with_parameters = {}, {}
    for task_id, outcome in outcomes.items():
        if not _is_sound(outcome):
            found.blame(task_id, f"Its reference fails. {_reason(outcome, outcome)}", outcome)
            continue
        problem = found.problems[task_id]
        passed = [test["name"] for test in outcome.tests if test["outcome"] == "passed"]
        found.problems[task_id] = with_pytest(problem, required=passed)
        if any("[" in name for name in passed):
            with_parameters[task_id] = found.problems[task_id]
        if problem.pytest_setup and problem.pytest_setup.could_be_isolated:
            isolated[task_id] = with_pytest(problem, required=passed, is_isolated=True)
    for task_id, outcome in run(isolated.values(), _reference).items():
        if outcome.passed:
            found.problems[task_id] = isolated[task_id]
            with_parameters.pop(task_id, None)
    for task_id, outcome in run(with_parameters.values(), _reference).items():
        if not outcome.passed:
            found.blame(task_id, _UNSTEADY, outcome)


def _is_sound(outcome: Outcome) -> bool:
    """Whether the reference passed every test that it did not skip."""
    only_skips = {test["outcome"] for test in outcome.tests} == {"passed", "skipped"}
    return outcome.passed or (only_skips and outcome.detail.get("reason") == "skipped")


def _reason(together: Outcome, isolated: Outcome) -> str:
    """Say why it failed. The isolated run says more, unless isolation is what made it fail."""
    says_more = isolated.verdict is together.verdict and "call" in isolated.detail
    detail = isolated.detail if says_more else together.detail
    labels = {"test": "Test", "call": "Call", "expected": "Expected", "returned": "Returned"}
    parts = [f"{label}: {text}." for name, label in labels.items() if (text := detail.get(name))]
    message = " ".join(detail.get("message", "").split())
    return " ".join([f"{message.rstrip('.')}.", *parts])
