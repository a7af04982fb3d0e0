"""Clean-up for a team's problem, whose prompt may end in a class, or be a part of a project."""

import ast
import re
from functools import lru_cache
from typing import Any

from evaluator.benchmarks import Problem
from evaluator.benchmarks.team_problems import parsed, with_empty_body
from evaluator.cleanup.reply import clean

_LONGEST_PARSED = 24_000
_Function = ast.FunctionDef | ast.AsyncFunctionDef


def clean_for_team(text: str, problem: Problem) -> tuple[str, str, tuple[str, ...]]:
    """The start of the program, the text that follows it, and the steps taken."""
    prompt, entry_point = problem.prompt.rstrip(" \t"), problem.entry_point
    class_name, last_name, last_alone = _end_of(prompt)
    keeps = problem.suite.workspace is not None
    if class_name and _continues(prompt, text, last_name):
        return prompt, text, ()
    if problem.is_in_project and last_alone:  # The project has all that is around the function.
        return last_alone, *clean(
            text, last_alone, entry_point, keeps_definitions=keeps, context=prompt
        )
    is_bare_method = last_alone and f"class {class_name}" not in text
    if class_name == entry_point and is_bare_method and re.search(rf"def {last_name}\b", text):
        code, steps = clean(text, last_alone, last_name, keeps_definitions=True, context=prompt)
        methods = re.findall(r"^(?:async )?def (\w+)\(\s*self\b", last_alone + code, re.MULTILINE)
        into_class = "".join(f"\n{class_name}.{name} = {name}" for name in dict.fromkeys(methods))
        return f"{with_empty_body(prompt)}\n{last_alone}", f"{code}{into_class}\n", steps
    return prompt, *clean(text, prompt, entry_point, keeps_definitions=keeps)


def _continues(prompt: str, text: str, last_name: str) -> bool:
    """Whether all of it is indented code that follows the prompt as it stands."""
    if len(text) > _LONGEST_PARSED or re.search(r"^\S", text, re.MULTILINE):
        return False
    is_repeat = re.match(rf"\s*(?:@.*\s*)*(?:async )?def {last_name}\b", text)
    return bool(text.strip()) and not is_repeat and parsed(prompt + text) is not None


@lru_cache(maxsize=1024)
def _end_of(prompt: str) -> tuple[str, str, str]:
    """The class that it ends in, and its last function: by name, and alone at the margin."""
    node: Any = ast.parse(with_empty_body(prompt) or "")
    class_name = ""
    while isinstance(node, ast.Module | ast.ClassDef) and node.body:
        class_name, node = getattr(node, "name", ""), node.body[-1]
    if not isinstance(node, _Function):
        return class_name, "", ""
    summary = (ast.get_docstring(node) or "").partition("\n")[0]
    node.body, node.decorator_list = [ast.Expr(ast.Constant(summary))], []
    return class_name, node.name, f"{ast.unparse(node)}\n"
