"""Python programs: the prompt, followed by the sample's text or by its cleaned code."""

import ast
import re
from functools import lru_cache
from typing import Any

from evaluator.benchmarks import Problem
from evaluator.benchmarks.humaneval_x import python_imports
from evaluator.benchmarks.team_problems import with_empty_body
from evaluator.languages.program import Program, joined
from evaluator.samples.cleanup import clean
from evaluator.samples.cleanup.official_v import extract
from evaluator.samples.cleanup.syntax import split_statements

_FUTURE_IMPORTS_WITHIN = 4000


def build_program(problem: Problem, text: str, *, cleaned: bool, imports: str = "") -> Program:
    top, steps = "", tuple[str, ...]()
    prompt = (
        _function_alone(problem.prompt) if cleaned and problem.is_in_project else problem.prompt
    )
    if cleaned:
        text, steps = clean(text, prompt, problem.entry_point)
        top, text = _future_imports_apart(text)
    elif problem.harness == "x":  # It ends an answer at its first line with no indentation.
        text = re.split(r"^[^ \t\n](?=[^\S\n]*\S|(?<=\S))", text, maxsplit=1, flags=re.MULTILINE)[0]
    elif problem.harness == "v":
        text = extract(text, problem.prompt)
    if problem.harness == "x":
        top += python_imports(problem.prompt + text)
    return joined(top + (imports and imports + "\n") + prompt, text, steps)


@lru_cache(maxsize=1024)
def _function_alone(prompt: str) -> str:
    """The prompt's last function, at the margin. The project itself has all that is around it."""
    function: Any = ast.parse(with_empty_body(prompt) or "")
    while isinstance(function, (ast.Module, ast.ClassDef)) and function.body:
        function = function.body[-1]
    if not isinstance(function, (ast.FunctionDef, ast.AsyncFunctionDef)):
        return prompt
    summary = (ast.get_docstring(function) or "").partition("\n")[0]
    function.body, function.decorator_list = [ast.Expr(ast.Constant(summary))], []
    return f"{ast.unparse(function)}\n"


def _future_imports_apart(text: str) -> tuple[str, str]:
    """They are allowed only at the very top."""
    if "__future__" not in text[:_FUTURE_IMPORTS_WITHIN]:
        return "", text
    statements = split_statements(text[:_FUTURE_IMPORTS_WITHIN])
    top = "".join(each.text for each in statements[:-1] if each.imports == "__future__")
    rest = "".join(each.text for each in statements[:-1] if each.imports != "__future__")
    return top, rest + statements[-1].text + text[_FUTURE_IMPORTS_WITHIN:]
