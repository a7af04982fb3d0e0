"""Python programs: the prompt, followed by the sample's text or by its cleaned code."""

import re
from dataclasses import dataclass

from evaluator.benchmarks import Problem
from evaluator.samples.cleanup import clean

_FUTURE_IMPORT = re.compile(r"^from __future__ import [\w, ]+\n", re.MULTILINE)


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
    # These are only allowed at the very top.
    futures = "".join(_FUTURE_IMPORT.findall(text))
    return Program(futures + problem.prompt + _FUTURE_IMPORT.sub("", text), steps)
