"""Python programs: the prompt, followed by the sample's text or by its cleaned code."""

from dataclasses import dataclass

from evaluator.benchmarks import Problem
from evaluator.samples.cleanup import clean


@dataclass(frozen=True, slots=True)
class Program:
    # None when the sample holds no code.
    code: str | None
    # What clean-up did, as keys of `cleanup.STEPS`.
    steps: tuple[str, ...] = ()


def build_program(problem: Problem, text: str, *, cleaned: bool) -> Program:
    steps: tuple[str, ...] = ()
    if cleaned:
        text, steps = clean(text, problem.prompt, problem.entry_point)
    return Program(problem.prompt + text if text.strip() else None, steps)
