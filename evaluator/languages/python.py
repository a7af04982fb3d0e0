"""Python programs: the prompt, followed by the sample's text or by its cleaned code."""

import re

from evaluator.benchmarks import Problem
from evaluator.benchmarks.humaneval_x import python_imports
from evaluator.cleanup import clean
from evaluator.cleanup.official_v import extract
from evaluator.cleanup.syntax import split_statements
from evaluator.cleanup.team_replies import clean_for_team
from evaluator.languages.program import Program, joined

_FUTURE_IMPORTS_WITHIN = 4000


def build_program(problem: Problem, text: str, *, cleaned: bool, imports: str = "") -> Program:
    top, steps, prompt = "", tuple[str, ...](), problem.prompt
    if cleaned:
        if problem.pytest_setup:
            prompt, text, steps = clean_for_team(text, problem)
        else:
            text, steps = clean(text, prompt, problem.entry_point)
        top, text = _future_imports_apart(text)
    elif problem.harness == "x":  # It ends an answer at its first line with no indentation.
        text = re.split(r"^[^ \t\n](?=[^\S\n]*\S|(?<=\S))", text, maxsplit=1, flags=re.MULTILINE)[0]
    elif problem.harness == "v":
        text = extract(text, problem.prompt)
    if problem.harness == "x":
        top += python_imports(problem.prompt + text)
    return joined(top + (imports and imports + "\n") + prompt, text, steps)


def _future_imports_apart(text: str) -> tuple[str, str]:
    """They are allowed only at the very top."""
    if "__future__" not in text[:_FUTURE_IMPORTS_WITHIN]:
        return "", text
    statements = split_statements(text[:_FUTURE_IMPORTS_WITHIN])
    top = "".join(each.text for each in statements[:-1] if each.imports == "__future__")
    rest = "".join(each.text for each in statements[:-1] if each.imports != "__future__")
    return top, rest + statements[-1].text + text[_FUTURE_IMPORTS_WITHIN:]
