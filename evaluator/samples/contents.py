"""What a text in a file is: code, tests, a problem's prompt or its reference. Nothing is run."""

import re
from collections.abc import Collection
from functools import lru_cache
from itertools import pairwise

from evaluator.benchmarks import Problem
from evaluator.cleanup.code_text import DOCUMENTATION, WORD, parameters_in

_ASSERTION = re.compile(r"\bassert[ (.]|AssertionError\(")
_DEFINITION = re.compile(
    r"^(?:(?:async )?(?:def|func|function) +(\w+) *\("
    r"|(?:const|let|var) +(\w+) *= *(?:function\b|\(|\w+ *=>)"
    r"|(?: {4}(?:public|private|static) |(?!else|return)\w)"
    r"[\w<>,:\[\]*& ]{1,80}[ *&>](\w+) ?\([^;{}\n]{0,200}\)\s{0,9}\{)",
    re.MULTILINE,
)
_STARTS_AS_BODY = re.compile(r"\s*?^[ \t]{2,}(?!\s|public |private |static )", re.MULTILINE)
_MARKUP = re.compile(r"```|</?think>|<\||^[A-Z][a-z']+ [a-z]+ [a-z]+ [a-z]+", re.MULTILINE)


def has_markup(text: str) -> bool:
    """Fences, reasoning or prose, which a raw reply has and an extract of it lacks."""
    return bool(_MARKUP.search(text))


def lines_of(text: str) -> frozenset[str]:
    return frozenset(line.strip() for line in text.split("\n")) - {""}


@lru_cache(maxsize=1024)
def _given_lines(prompt: str, instruction: str) -> frozenset[str]:
    return lines_of(f"{prompt}\n{instruction}")


def own_part(text: str, problem: Problem | None, boilerplate: Collection[str] = ()) -> str:
    """The text without its documentation, the lines that a model was given, and `boilerplate`."""
    given = _given_lines(problem.prompt, problem.instruction) if problem else frozenset()
    lines = DOCUMENTATION.sub("", text).split("\n")
    return "\n".join(
        line for line in lines if line.strip() not in given and line.strip() not in boilerplate
    )


def word_pairs(text: str) -> set[tuple[str, str]]:
    """What stays the same in code when its layout and quotes change."""
    words = (WORD.findall(line) for line in text.split("\n"))
    return {pair for line in words for pair in pairwise(line)}


def is_tests(text: str, problem: Problem | None) -> bool:
    if not _ASSERTION.search(text):
        return False
    is_an_answer = problem is not None and problem.entry_point in defined_functions(text)
    return "def check(" in text or not (is_an_answer or _STARTS_AS_BODY.match(text))


def holds_prompt(text: str, problem: Problem) -> bool:
    lines = [line for line in _given_lines(problem.prompt, "") if len(line) > 12]
    return bool(lines) and 2 * sum(line in text for line in lines) >= len(lines)


def rewrites_function(text: str, problem: Problem) -> bool:
    """Whether it defines the problem's function, and not by quoting the prompt."""
    return problem.entry_point in defined_functions(text) and not holds_prompt(text, problem)


def without_spaces(text: str) -> str:
    return "".join(text.split())


def is_reference(text: str, problem: Problem, *, with_any_header: bool) -> bool:
    reference = without_spaces(problem.reference)
    code = without_spaces(text).removeprefix("```python").removesuffix("```")
    if not reference or not code.endswith(reference):
        return False
    return with_any_header or code.removesuffix(reference) in ("", without_spaces(problem.prompt))


def defined_functions(text: str) -> list[str]:
    """Those at the margin. A body that continues the prompt defines none: the rest is run-on."""
    if _STARTS_AS_BODY.match(text):
        return []
    return ["".join(groups) for groups in _DEFINITION.findall(text)]


def uses_parameters(text: str, problem: Problem) -> bool:
    return not parameters_of(problem).isdisjoint(WORD.findall(text))


def parameters_of(problem: Problem) -> frozenset[str]:
    return parameters_in(problem.prompt, problem.entry_point)
