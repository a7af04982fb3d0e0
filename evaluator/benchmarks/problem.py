"""One task of a benchmark, and the shape that says how it is asked and answered."""

import ast
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from evaluator.benchmarks.pytest_suites import PytestSetup
from evaluator.cleanup.parsing import with_empty_body
from evaluator.cleanup.parts import Parts
from evaluator.languages.program import Program
from evaluator.languages.python import split_future_imports
from evaluator.sandbox.full.workspace import BARE_WORKSPACE
from evaluator.sandbox.jobs import Job, Limits, Suite

# A chat message: text, or a list of parts if it has an image.
Message = str | list[dict[str, Any]]


@dataclass(frozen=True)
class Shape:
    """All that differs between kinds of problem. `shapes.py` has one for each kind."""

    # What a chat model is asked.
    request: Callable[["Problem"], Message]
    # How a sample's text becomes a program, with clean-up and by the official harness's rule.
    cleaned: Callable[["Problem", str], Parts]
    as_submitted: Callable[["Problem", str], Parts] = lambda problem, text: Parts(
        problem.prompt, text
    )
    # An answer that does nothing. A problem's tests must fail it.
    empty_program: Callable[["Problem"], str] = lambda problem: (
        with_empty_body(problem.prompt) or ""
    )
    # Asked first, if given. The reply becomes the problem's `diagram_description`.
    description_request: Callable[["Problem"], Message] | None = None
    # Where a base model's reply is stopped, if not where a function in its language ends.
    stops: tuple[str, ...] = ()
    # The prompt as a provider may see it.
    without_secrets: Callable[[str], str] = str
    # From a program's new statements, those that are compared with other answers'.
    own_part: Callable[["Problem", list[ast.stmt]], list[ast.stmt]] = lambda problem, code: code


@dataclass(frozen=True)
class Problem:
    task_id: str
    # The code that an answer continues.
    prompt: str
    entry_point: str
    reference: str
    test: str
    suite: Suite
    limits: Limits
    shape: Shape
    # What Go's tests need above the prompt.
    setup: str = ""
    # What a model is shown, where that is not the prompt: a description, or code to translate.
    instruction: str = ""
    diagram: bytes = b""
    diagram_description: str = ""
    topic: str = ""
    erratum: str = ""
    # False where the tests start themselves, and are no `check(candidate)` function.
    has_check: bool = True
    # Its tests run in the answer's own process, where a determined answer could fake a pass.
    shares_process: bool = False
    # How pytest would run it. `suite` says whether it does.
    pytest_setup: PytestSetup | None = None
    # The official harness's limits, where ours give more time.
    official_limits: Limits | None = None

    @property
    def language(self) -> str:
        return self.suite.language

    @property
    def shown(self) -> str:
        """What a model is given to read."""
        return self.instruction or self.prompt

    @property
    def reference_program(self) -> str:
        return self.prompt + self.reference

    @property
    def is_in_project(self) -> bool:
        return bool(self.pytest_setup and self.pytest_setup.path)

    def program_for(self, text: str, *, cleaned: bool, imports: str = "") -> Program:
        """Put a sample's text together with the prompt. `imports` go above the prompt."""
        parts = self.shape.cleaned(self, text) if cleaned else self.shape.as_submitted(self, text)
        top, answer = "", parts.answer
        if cleaned and self.language == "python":
            top, answer = split_future_imports(answer)
        if not answer.strip():
            return Program(None, parts.steps)
        given = top + (f"{imports}\n" if imports else "") + parts.prompt
        return Program(given + answer, parts.steps, len(given))

    def job_for(self, code: str) -> Job:
        is_strict = self.language == "python" and self.suite.workspace is None
        return Job(code, self.suite, self.limits, BARE_WORKSPACE if is_strict else None)

    def for_mode(self, *, cleaned: bool) -> "Problem":
        """Return the problem with the limits that hold for cleaned samples, or as submitted."""
        if cleaned or self.official_limits is None:
            return self
        return replace(self, limits=self.official_limits)
