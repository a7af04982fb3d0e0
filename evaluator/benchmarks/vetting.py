"""Checks imported problems in the sandbox: each reference must pass, and an empty body fail."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from evaluator.benchmarks import Problem
from evaluator.benchmarks.team_problems import (
    in_one_process,
    with_empty_body,
    with_pytest,
    with_tests_in_its_module,
)
from evaluator.errors import CannotJudge
from evaluator.sandbox.full import workspace
from evaluator.sandbox.jobs import Job
from evaluator.sandbox.pool import Pool
from evaluator.sandbox.verdicts import Outcome, Verdict

_MISSING_MODULE = re.compile(r"No module named '(\w+)'")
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
        if module := _missing_module(outcome):
            self.missing_modules[task_id] = module
            fault = (
                f"It imports {module}, which is not among the benchmark's packages. Name it in a "
                f'line such as {{"benchmark": {{"packages": ["{module}"]}}}}.'
            )
        self.faults[task_id] = fault


def vet(
    problems: Iterable[Problem], pool: Pool, tick: Callable[[], object] = lambda: None
) -> Vetting:
    """Raises BadInput if the benchmark's packages cannot be had."""

    def run(chosen: Iterable[Problem], code: Callable[[Problem], str]) -> dict[str, Outcome]:
        jobs = {Job(code(each), each.suite, each.limits): each.task_id for each in chosen}
        return {jobs[job]: outcome for job, outcome in run_all(jobs, pool, tick).items()}

    found = Vetting({each.task_id: each for each in problems})
    _vet_strict(found, [each for each in found.problems.values() if not each.suite.workspace], run)
    _give_room_to_failures(found, run)
    _vet_full(found, [each for each in found.problems.values() if each.suite.workspace], run)
    sound = (each for each in found.problems.values() if each.task_id not in found.faults)
    for task_id, outcome in run(sound, lambda each: with_empty_body(each.prompt) or "").items():
        if outcome.passed or _missing_module(outcome):
            found.blame(task_id, "An empty body passes its tests.", outcome)
    found.faults = {each: found.faults[each] for each in found.problems if each in found.faults}
    return found


def run_all(jobs: Iterable[Job], pool: Pool, tick: Callable[[], object]) -> dict[Job, Outcome]:
    for job in jobs:
        pool.submit(job)
    outcomes: dict[Job, Outcome] = {}
    while pool.unfinished:
        outcomes.update(pool.collect())
        tick()
    for outcome in outcomes.values():
        if outcome.verdict is Verdict.JUDGE_ERROR:
            raise CannotJudge(f"The problems could not be checked. {outcome.detail['message']}")
    return outcomes


def _reference(problem: Problem) -> str:
    return problem.prompt + problem.reference


def _has_room(problem: Problem) -> bool:
    return problem.pytest_setup is not None and not workspace.unavailable()


def _vet_strict(found: Vetting, problems: list[Problem], run: Run) -> None:
    for problem in problems:
        # With no reference, nothing shows that a right answer can pass apart from the tests.
        if not problem.reference.strip() and problem.harness != "v":
            found.problems[problem.task_id] = in_one_process(problem)
    apart = run((each for each in problems if each.reference.strip()), _reference)
    # Tests that pass functions or objects, or look at a changed argument, need the same process.
    retried = {
        task_id: in_one_process(found.problems[task_id])
        for task_id, outcome in apart.items()
        if not outcome.passed
    }
    for task_id, outcome in run(retried.values(), _reference).items():
        if outcome.passed:
            found.problems[task_id] = retried[task_id]
        else:
            found.blame(
                task_id, f"Its reference fails. {_reason(outcome, apart[task_id])}", outcome
            )


def _give_room_to_failures(found: Vetting, run: Run) -> None:
    """Tests written as `check` may themselves need pytest, files or processes."""
    failed = (found.problems[task_id] for task_id in found.faults)
    with_room = {each.task_id: with_pytest(each) for each in failed if _has_room(each)}
    for task_id, outcome in run(with_room.values(), _reference).items():
        if outcome.passed or found.missing_modules.get(task_id) == "pytest":
            found.problems[task_id] = with_room[task_id]
            del found.faults[task_id]
            found.missing_modules.pop(task_id, None)


def _vet_full(found: Vetting, problems: list[Problem], run: Run) -> None:
    outcomes = run((each for each in problems if each.reference.strip()), _reference)
    # A test may read a global that the answer rebinds.
    joined = {
        each.task_id: with_tests_in_its_module(each)
        for each in problems
        if each.task_id in outcomes
        and not (_is_sound(outcomes[each.task_id]) or each.is_in_project)
    }
    for task_id, outcome in run(joined.values(), _reference).items():
        if _is_sound(outcome):
            found.problems[task_id], outcomes[task_id] = joined[task_id], outcome
    apart, with_parameters = {}, {}
    for task_id, outcome in outcomes.items():
        if not _is_sound(outcome):
            found.blame(task_id, f"Its reference fails. {_reason(outcome, outcome)}", outcome)
            continue
        problem = found.problems[task_id]
        passed = [each["name"] for each in outcome.tests if each["outcome"] == "passed"]
        found.problems[task_id] = with_pytest(problem, required=passed)
        if any("[" in name for name in passed):
            with_parameters[task_id] = found.problems[task_id]
        if problem.pytest_setup and problem.pytest_setup.could_run_apart:
            apart[task_id] = with_pytest(problem, required=passed, runs_apart=True)
    for task_id, outcome in run(apart.values(), _reference).items():
        if outcome.passed:
            found.problems[task_id] = apart[task_id]
            with_parameters.pop(task_id, None)
    for task_id, outcome in run(with_parameters.values(), _reference).items():
        if not outcome.passed:
            found.blame(task_id, _UNSTEADY, outcome)


def _is_sound(outcome: Outcome) -> bool:
    """What the reference skips is left out, however it comes to be skipped."""
    only_skips = {each["outcome"] for each in outcome.tests} == {"passed", "skipped"}
    return outcome.passed or (
        only_skips and outcome.detail["message"].startswith("A test was skip")
    )


def _missing_module(outcome: Outcome) -> str:
    found = _MISSING_MODULE.search(outcome.detail.get("message", ""))
    return found[1] if found else ""


def _reason(together: Outcome, apart: Outcome) -> str:
    """The run apart says more, unless being apart is what made it fail."""
    detail = (
        apart if apart.verdict is together.verdict and "call" in apart.detail else together
    ).detail
    labels = {"test": "Test", "call": "Call", "expected": "Expected", "returned": "Returned"}
    parts = [f"{label}: {text}." for name, label in labels.items() if (text := detail.get(name))]
    message = " ".join(detail.get("message", "").split())
    return " ".join([f"{message.rstrip('.')}.", *parts])
