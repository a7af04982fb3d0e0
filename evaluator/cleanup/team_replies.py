"""Clean-up for a team's problem, whose prompt may end in a class, or be a part of a project."""

import ast
import re
from functools import lru_cache
from typing import Any

from evaluator.cleanup.parsing import Function, parsed, with_empty_body
from evaluator.cleanup.parts import Parts
from evaluator.cleanup.reply import clean

_LONGEST_PARSED = 24_000


def clean_for_team(text: str, prompt: str, entry_point: str, *, keeps_definitions: bool) -> Parts:
    """Clean an answer to a prompt that ends in a function, or inside a class."""
    prompt = prompt.rstrip(" \t")
    class_name, last_name, last_alone = _end_of(prompt)
    if class_name and _continues(prompt, text, last_name):
        return Parts(prompt, text)
    is_bare_method = last_alone and f"class {class_name}" not in text
    if class_name == entry_point and is_bare_method and re.search(rf"def {last_name}\b", text):
        code, steps = clean(text, last_alone, last_name, keeps_definitions=True, context=prompt)
        methods = re.findall(r"^(?:async )?def (\w+)\(\s*self\b", last_alone + code, re.MULTILINE)
        into_class = "".join(f"\n{class_name}.{name} = {name}" for name in dict.fromkeys(methods))
        return Parts(f"{with_empty_body(prompt)}\n{last_alone}", f"{code}{into_class}\n", steps)
    return Parts(prompt, *clean(text, prompt, entry_point, keeps_definitions=keeps_definitions))


def clean_for_project(text: str, prompt: str, entry_point: str) -> Parts:
    """Clean an answer down to its function, since the project has all that is around it."""
    prompt = prompt.rstrip(" \t")
    class_name, last_name, last_alone = _end_of(prompt)
    if not last_alone or (class_name and _continues(prompt, text, last_name)):
        return clean_for_team(text, prompt, entry_point, keeps_definitions=True)
    code, steps = clean(text, last_alone, entry_point, keeps_definitions=True, context=prompt)
    return Parts(last_alone, code, steps)


def _continues(prompt: str, text: str, last_name: str) -> bool:
    """Whether all of it is indented code that follows the prompt as it stands."""
    if len(text) > _LONGEST_PARSED or re.search(r"^\S", text, re.MULTILINE):
        return False
    is_repeat = re.match(rf"\s*(?:@.*\s*)*(?:async )?def {last_name}\b", text)
    return bool(text.strip()) and not is_repeat and parsed(prompt + text) is not None


@lru_cache(maxsize=1024)
def _end_of(prompt: str) -> tuple[str, str, str]:
    """Return the names of the class and the function that it ends in, and that function's stub."""
    node: Any = ast.parse(with_empty_body(prompt) or "")
    class_name = ""
    while isinstance(node, ast.Module | ast.ClassDef) and node.body:
        class_name, node = getattr(node, "name", ""), node.body[-1]
    if not isinstance(node, Function):
        return class_name, "", ""
    summary = (ast.get_docstring(node) or "").partition("\n")[0]
    node.body, node.decorator_list = [ast.Expr(ast.Constant(summary))], []
    return class_name, node.name, f"{ast.unparse(node)}\n"
