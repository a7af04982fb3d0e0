"""Python programs: the prompt, followed by the sample's text or by its cleaned code."""

from dataclasses import dataclass

from evaluator.benchmarks import Problem
from evaluator.samples.cleanup import clean
from evaluator.samples.cleanup.syntax import split_statements

_FUTURE_IMPORTS_WITHIN = 4000


@dataclass(frozen=True, slots=True)
class Program:
    # None when the sample holds no code.
    code: str | None
    # What clean-up did, as keys of `cleanup.STEPS`.
    steps: tuple[str, ...] = ()


def build_program(problem: Problem, text: str, *, cleaned: bool) -> Program:
    if not cleaned:
        return Program(problem.prompt + text if text.strip() else None)
    text, steps = clean(text, problem.prompt, problem.entry_point)
    if not text:
        return Program(None, steps)
    top = ""
    if "__future__" in text[:_FUTURE_IMPORTS_WITHIN]:  # Only allowed at the very top.
        statements = split_statements(text[:_FUTURE_IMPORTS_WITHIN])
        top = "".join(each.text for each in statements[:-1] if each.imports == "__future__")
        rest = "".join(each.text for each in statements[:-1] if each.imports != "__future__")
        text = rest + statements[-1].text + text[_FUTURE_IMPORTS_WITHIN:]
    return Program(top + problem.prompt + text, steps)
