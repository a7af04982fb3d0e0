"""Asks again as a person would: with the model's answer, a test that it failed, and the error."""

from dataclasses import replace
from functools import lru_cache

from evaluator.benchmarks import Benchmark, Problem
from evaluator.benchmarks.problem import Message
from evaluator.benchmarks.project_tests import source_of_test
from evaluator.benchmarks.secrets_in_code import (
    secrets_of_project,
    text_without_secrets,
    without_secrets,
)
from evaluator.sandbox.full.workspace import Workspace
from evaluator.sandbox.verdicts import Detail, Verdict

_LONGEST_REPLY, _LONGEST_TEST, _SHORTEST_SECRET = 8000, 4000, 8
_LABELS = {
    "test": "Test",
    "assertion": "Failing line",
    "call": "Call",
    "expected": "Expected",
    "returned": "Returned",
    "message": "Error",
    "traceback": "Traceback",
}


def objection_to(benchmark: Benchmark, mode: str, n: int) -> str:
    """Return why there can be no second try with these settings, or else nothing."""
    if mode != "chat":
        return "A second try needs a chat prompt."
    if n > 1:
        return "A second try needs one answer to each problem."
    if benchmark.uses_descriptions:
        return f"{benchmark.title} has two steps of its own, and so no second try."
    return ""


def asked_again(problem: Problem, reply: str, verdict: Verdict, detail: Detail) -> Problem:
    """Return the problem with a request that also tells of the first reply's failure."""
    feedback = (
        f"Your first reply was:\n\n<reply>\n{reply.strip()[-_LONGEST_REPLY:]}\n</reply>\n\n"
        f"{_failure(problem, verdict, detail)}\n\nCorrect it. Answer with the code in one block."
    )

    def request(asked: Problem) -> Message:
        first = problem.shape.request(asked)
        if isinstance(first, str):
            return f"{first}\n\n{feedback}"
        return [*first, {"type": "text", "text": feedback}]

    return replace(problem, shape=replace(problem.shape, request=request))


def _failure(problem: Problem, verdict: Verdict, detail: Detail) -> str:
    facts = (f"{label}: {text}" for name, label in _LABELS.items() if (text := detail.get(name)))
    account = "\n".join(facts) or verdict.label
    test = _failing_test(problem, detail.get("test", ""))
    account = without_teams_secrets(account, problem)
    test = without_secrets(test, _secrets_of(problem))
    shown = f"\n\nThe test is:\n\n```python\n{test[:_LONGEST_TEST]}\n```" if test else ""
    return f"It failed.\n\n{account}{shown}"


def without_teams_secrets(text: str, problem: Problem) -> str:
    """Hide the team's secrets in an error's message, which can quote any value."""
    return text_without_secrets(text, _secrets_of(problem)) if problem.pytest_setup else text


def _secrets_of(problem: Problem) -> set[str]:
    if (setup := problem.pytest_setup) is None:
        return set()
    own = {"code.py": problem.reference_program.encode(), "test.py": problem.test.encode()}
    return _secrets_in(setup.workspace) | secrets_of_project({**setup.files, **own}, {})


def _failing_test(problem: Problem, test_id: str) -> str:
    setup = problem.pytest_setup
    if setup is None or not test_id or test_id == "test_check":
        return ""
    if problem.is_in_project:
        return source_of_test(setup.workspace.project, test_id)
    return source_of_test({"tests": setup.script.encode()}, f"tests::{test_id}")


@lru_cache(maxsize=16)
def _secrets_in(workspace: Workspace) -> set[str]:
    """Count each variable of the user's as a secret, whatever its name, unless it is very short."""
    values = {value for value in workspace.environment.values() if len(value) >= _SHORTEST_SECRET}
    return secrets_of_project(workspace.project, workspace.environment) | values
