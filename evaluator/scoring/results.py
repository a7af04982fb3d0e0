"""A sample that is ready to run, and its result."""

import hashlib
import sys
from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from evaluator.benchmarks import Problem
from evaluator.languages.program import Program
from evaluator.samples.sample import Sample
from evaluator.sandbox.verdicts import Detail, Outcome, Verdict, official_result
from evaluator.scoring.causes import cause_of

# Raise it with any change that could alter a verdict. Stored verdicts are then not reused.
JUDGE_VERSION = 3


@dataclass(frozen=True, repr=False)
class Result:
    sample: Sample
    program: Program
    outcome: Outcome
    # Why it failed. None for a pass.
    cause: str | None

    @property
    def task_id(self) -> str:
        return self.sample.task_id

    @property
    def passed(self) -> bool:
        return self.outcome.passed

    @property
    def verdict(self) -> Verdict:
        return self.outcome.verdict

    @property
    def code(self) -> str | None:
        """What ran, after clean-up. None if the reply holds no code."""
        return self.program.code

    @property
    def detail(self) -> Detail:
        return self.outcome.detail.copy()  # Samples with the same code share an outcome.

    @property
    def row(self) -> dict[str, Any]:
        """The result as `score --out` writes it, with the sample's own fields."""
        row = dict(self.sample.fields)
        if self.sample.text not in row.values():
            row.setdefault("completion", self.sample.text)
        row |= {
            "task_id": self.task_id,
            "passed": self.passed,
            "verdict": self.verdict.value,
            "cause": self.cause,
            "result": official_result(self.verdict, self.detail),
            "detail": self.detail,
            "cleanup": list(self.program.steps),
            "cpu_seconds": round(self.outcome.cpu_seconds, 6),
            "peak_memory_bytes": self.outcome.peak_memory_bytes,
        }
        if self.outcome.tests:
            row["tests"] = deepcopy(list(self.outcome.tests))
        return row

    def __getitem__(self, name: str) -> Any:
        return self.row[name]

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        shown = ("task_id", "passed", "verdict", "cause", "detail")
        return f"Result({', '.join(f'{name}={getattr(self, name)!r}' for name in shown)})"


class Attempt:
    """A sample that has been made into a program."""

    def __init__(self, position: int, problem: Problem, sample: Sample, *, cleaned: bool) -> None:
        """`position` is whatever number the caller knows the sample by."""
        self.position, self.sample = position, sample
        self.problem = problem.for_mode(cleaned=cleaned)
        self.program = problem.program_for(sample.text, cleaned=cleaned, imports=sample.imports)

    @cached_property
    def key(self) -> str | None:
        return self.key_with("")

    def key_with(self, toolchain: str) -> str | None:
        """Return a key that is the same only where one run's verdict holds for the other.

        Whoever keeps verdicts for longer than one pool must say which `toolchain` ran them.
        """
        if self.program.code is None:
            return None
        suite, limits = self.problem.suite, self.problem.limits
        setting = f"{JUDGE_VERSION} {sys.version_info[:2]} {suite.key} {limits} {toolchain}\n"
        content = (setting + self.program.code).encode(errors="surrogatepass")
        return hashlib.sha256(content).hexdigest()

    def result(self, outcome: Outcome) -> Result:
        cause = cause_of(
            outcome.verdict,
            outcome.detail,
            text=self.sample.text,
            steps=self.program.steps,
            finish_reason=self.sample.fields.get("finish_reason"),
            entry_point=self.problem.entry_point,
        )
        return Result(self.sample, self.program, outcome, cause)
