"""Puts an answer in its place in a project's file."""

import ast
import re
import shutil
import textwrap
from pathlib import Path
from typing import Any

_Function = ast.FunctionDef | ast.AsyncFunctionDef


def put_in_place(program: str, name: str, place: dict[str, Any]) -> None:
    """The function keeps the project's decorators and docstring.

    What else the answer defines goes beside it, unless the project has something of that name.
    """
    path = Path(place["path"])
    lines = re.findall(r"[^\n]*\n|[^\n]+", path.read_text("utf-8"))
    start, stop, outer_start = place["line"] - 1, place["last_line"], place["outer_line"] - 1
    indent = lines[start][: len(lines[start]) - len(lines[start].lstrip())]
    tree = ast.parse(program)
    function, siblings = _find(tree, name, place["class_name"])
    others = [each for each in tree.body if each is not function]
    if place["class_name"]:  # A reply often gives a method's helpers without their class.
        siblings = [*siblings, *filter(_is_method, others)]
        others = [each for each in others if not _is_method(each)]

    def written(nodes: list[Any], margin: str) -> str:
        return "".join(textwrap.indent(ast.unparse(each), margin) + "\n" for each in nodes)

    replacement = f"{indent}def {name}(*_, **__): raise NameError('the answer has no {name}')\n"
    if function:
        function.decorator_list = []
        if place["docstring"]:
            has_own = ast.get_docstring(function) is not None
            function.body[:has_own] = [ast.Expr(ast.Constant(place["docstring"]))]
        methods = [each for each in siblings if _is_new(each, {name, *place["class_names"]})]
        replacement = written([function, *methods], indent)
    helpers = [each for each in others if _is_new(each, set(place["module_names"]))]
    lines[start:stop] = [replacement]
    lines.insert(outer_start, written(helpers, ""))
    path.write_text("".join(lines), "utf-8")
    for cached in path.parent.glob(f"__pycache__/{path.stem}.*"):  # It has the real body.
        cached.unlink() if cached.is_file() else shutil.rmtree(cached)


def _find(tree: ast.Module, name: str, class_name: str) -> tuple[_Function | None, list[ast.stmt]]:
    """The last function of that name, and the rest of its class."""
    found: tuple[_Function | None, list[ast.stmt]] = None, []
    for node in tree.body:
        is_its_class = isinstance(node, ast.ClassDef) and node.name == class_name
        members = node.body if is_its_class else []  # type: ignore[attr-defined]
        for each in (node, *members):
            if isinstance(each, _Function) and each.name == name:
                found = each, members
    return found


def _is_method(node: ast.stmt) -> bool:
    if not isinstance(node, _Function):
        return False
    signs = [*map(ast.unparse, node.decorator_list), *(each.arg for each in node.args.args[:1])]
    return not {"self", "classmethod", "staticmethod"}.isdisjoint(signs)


def _is_new(node: ast.stmt, taken: set[str]) -> bool:
    """A prompt shows parts of the file, and a reply often repeats them."""
    match node:
        case ast.Import() | ast.ImportFrom():
            # One of the file's own may be lower down, or under a condition, for a reason.
            bound = [each.asname or each.name for each in node.names]
            return getattr(node, "module", "") != "__future__" and not taken.issuperset(bound)
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
            return node.name not in taken
        case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
            # Clean-up's own `name = Class().name` is left out too.
            is_from_class = isinstance(node.value, ast.Attribute) and node.value.attr == name
            return name not in taken and not is_from_class
    return not isinstance(node, (ast.Expr, ast.Pass, ast.If))
