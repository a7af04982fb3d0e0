"""What judging says about one sample."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import TypedDict


class Verdict(StrEnum):
    PASSED = "passed"
    WRONG_ANSWER = "wrong_answer"
    RUNTIME_ERROR = "runtime_error"
    SYNTAX_ERROR = "syntax_error"
    NO_CODE = "no_code"
    TIMEOUT = "timeout"
    OUT_OF_MEMORY = "out_of_memory"
    JUDGE_ERROR = "judge_error"  # Our fault: retried, never scored.

    @property
    def label(self) -> str:
        return self.value.replace("_", " ").capitalize()


SCORED_VERDICTS = tuple(verdict for verdict in Verdict if verdict is not Verdict.JUDGE_ERROR)


class Detail(TypedDict, total=False):
    """Why a sample failed. Every part is bounded in length."""

    message: str
    call: str
    assertion: str
    expected: str
    returned: str
    traceback: str
    output: str
    # Where pytest ran the tests: the first that did not pass.
    test: str
    # On HumanEval+: "added" if it got every original input right, and failed on an added one.
    inputs: str
    # The limit that it passed: the size of a "result" or of its "output", or the "sandbox" itself.
    limit: str
    # The class of the exception that it raised, and any name or module that this says is missing.
    error: str
    missing_name: str
    missing_module: str
    # "wrong_value", "skipped" (a test was), or "missing_import" (in a compiled language).
    reason: str


class TestResult(TypedDict):
    name: str
    # "passed", "failed", "skipped" or "not run".
    outcome: str
    # Only for the first few that did not pass.
    message: str


@dataclass(frozen=True, slots=True)
class Outcome:
    verdict: Verdict
    detail: Detail = field(default_factory=lambda: Detail())
    cpu_seconds: float = 0.0
    peak_memory_bytes: int = 0
    # False where the wall clock or a fault of ours decided, so another run might differ.
    reusable: bool = True
    # How long it held a sandbox. 0 for an outcome that was taken from an earlier run.
    wall_seconds: float = field(default=0.0, compare=False)
    # Each test that it had to pass, where pytest ran them.
    tests: Sequence[TestResult] = ()

    @property
    def passed(self) -> bool:
        return self.verdict is Verdict.PASSED

    @property
    def was_refused(self) -> bool:
        """Whether it asked for something that only the full sandbox gives."""
        return self.detail.get("limit") == "sandbox"


def judge_error(message: str) -> Outcome:
    return Outcome(Verdict.JUDGE_ERROR, {"message": message}, reusable=False)


def official_result(verdict: Verdict, detail: Detail) -> str:
    """Return the verdict in the words of openai/human-eval's `result` field."""
    if verdict is Verdict.PASSED:
        return "passed"
    if verdict is Verdict.TIMEOUT:
        return "timed out"
    if detail.get("reason") == "wrong_value":
        return "failed: "  # A bare assertion has no message.
    # The official harness gives an exception's message without its class.
    message = detail.get("message", "").removeprefix(detail.get("error", "")).removeprefix(": ")
    return f"failed: {message}"
