"""Puts an answer in its place in a project's file.

The answer's imports, helpers, constants and decorators mean what they meant in the reply. They get
names of their own, so the rest of the project means what it meant too. The answer stays in the
project's module, since tests may replace that module's globals.
"""

import ast
import builtins
import re
import shutil
import textwrap
from collections import defaultdict
from importlib.util import decode_source
from pathlib import Path
from typing import Any

from . import own_code
from .renaming import (
    Function,
    bound_by,
    bound_by_any,
    evaluated_at_definition,
    names_in,
    rename_globals,
    rename_members,
)

_ENCODING_COMMENT = re.compile(r"\A((?:.*\n)??[ \t\f]*#.*?coding[:=][ \t]*)[-\w.]+")


def put_in_place(program: str, name: str, place: dict[str, Any]) -> None:
    """Write the answer into the project's file, keeping the function's decorators and docstring."""
    path, class_name = Path(place["path"]), place["class_name"]
    source = _ENCODING_COMMENT.sub(r"\1utf-8", decode_source(path.read_bytes()))
    module, answer = ast.parse(source), ast.parse(program)
    original, existing_members = _find(module, name, class_name)
    assert original
    function, members = _find(answer, name, class_name)
    if function and _accessors(function) != _accessors(original):  # A property's getter and setter.
        namesakes = (node for node in members if isinstance(node, Function) and node.name == name)
        alike = [node for node in namesakes if _accessors(node) == _accessors(original)]
        function = alike[-1] if alike else function
    function = function or _raising_name_error(name)
    function.decorator_list = own_code.own_decorators(function, original)
    _copy_docstring(original, function)
    if any(getattr(statement, "module", "") == "__future__" for statement in answer.body):
        _quote_annotations(answer)

    prompt = ast.parse(place["prompt"])
    others = [
        statement for statement in answer.body if not _is_the_function(statement, name, class_name)
    ]
    if class_name:  # A reply often gives a method's helpers without their class.
        members = [*members, *filter(_is_method, others)]
        others = [statement for statement in others if not _is_method(statement)]
    members = _own_members(members, name, _find(prompt, name, class_name)[1], existing_members)
    helpers = _own_helpers(others, names_in(answer), prompt, module, place["path"])
    outer = next(statement for statement in module.body if original in ast.walk(statement))
    helpers_by_line = _by_line(helpers, module, outer)

    rename_members([*members, function], _members_to_prefix(members, module), class_name)
    new_globals = _names_to_prefix(helpers, module) - (set() if class_name else {name})
    for helper in helpers:
        rename_globals(helper, new_globals)
    for member in (*members, function):
        rename_globals(member, new_globals, frozenset() if class_name else None)
    _write(path, source, original, [*members, function], helpers_by_line)


def _find(tree: ast.Module, name: str, class_name: str) -> tuple[Function | None, list[ast.stmt]]:
    """Return the last function of that name, and all that is in its class."""
    found: tuple[Function | None, list[ast.stmt]] = None, []
    for node in tree.body:
        members = node.body if isinstance(node, ast.ClassDef) and node.name == class_name else []
        for member in (node, *members):
            is_named_so = isinstance(member, Function) and member.name == name
            if is_named_so and (members or not found[1] or _is_method(member)):
                found = member, members  # type: ignore[assignment]
    return found


def _accessors(function: Function) -> set[str]:
    return {getattr(node, "attr", "") for node in function.decorator_list} & {"setter", "deleter"}


def _raising_name_error(name: str) -> Function:
    [function] = ast.parse(
        f"def {name}(*_, **__): raise NameError('the answer has no {name}')"
    ).body
    assert isinstance(function, Function)
    return function


def _copy_docstring(original: Function, function: Function) -> None:
    if docstring := ast.get_docstring(original, clean=False):
        if ast.get_docstring(function) is not None:
            del function.body[0]
        function.body.insert(0, ast.Expr(ast.Constant(docstring)))


def _quote_annotations(answer: ast.Module) -> None:
    """Do for the answer alone what `from __future__ import annotations` does for a file."""
    for node in list(ast.walk(answer)):
        for field in ("annotation", "returns"):
            if annotation := getattr(node, field, None):
                setattr(node, field, ast.Constant(ast.unparse(annotation)))


def _is_the_function(statement: ast.stmt, name: str, class_name: str) -> bool:
    """Whether it is the function, its class, or clean-up's own `name = Class().name`."""
    match statement:
        case ast.FunctionDef() | ast.AsyncFunctionDef():
            return statement.name == name
        case ast.ClassDef():
            return statement.name == class_name
        case ast.Assign(targets=[ast.Name(id=target)], value=ast.Attribute(attr=attribute)):
            return bool(class_name) and target == name and attribute == name
    return False


def _is_method(node: ast.stmt) -> bool:
    if not isinstance(node, Function):
        return False
    signs = [*map(ast.unparse, node.decorator_list), *(first.arg for first in node.args.args[:1])]
    return not {"self", "classmethod", "staticmethod"}.isdisjoint(signs)


def _is_special(name: str) -> bool:
    return name.startswith("__") and name.endswith("__")


def _own_members(
    members: list[ast.stmt], name: str, shown: list[ast.stmt], existing: list[ast.stmt]
) -> list[ast.stmt]:
    """Return the answer's own methods and constants. The class keeps `__init__` and its like."""
    untouchable = {name, *filter(_is_special, bound_by_any(existing))}
    return [
        member
        for member in members
        if untouchable.isdisjoint(bound_by(member))
        and not own_code.is_repeat(member, shown, existing, in_class=True)
    ]


def _own_helpers(
    statements: list[ast.stmt], used: set[str], prompt: ast.Module, module: ast.Module, path: str
) -> list[ast.stmt]:
    helpers = []
    for statement in statements:
        if isinstance(statement, ast.Import | ast.ImportFrom):
            helpers += own_code.own_imports(statement, module, path, used)
        elif not own_code.is_repeat(statement, prompt.body, module.body):
            helpers.append(statement)
    return helpers


def _members_to_prefix(members: list[ast.stmt], module: ast.Module) -> set[str]:
    """Return the private or taken names. Not every use of a public one can be recognised."""
    classes = (node for node in module.body if isinstance(node, ast.ClassDef))
    taken = {name for node in classes for name in bound_by_any(node.body)}
    taken |= {
        node.attr
        for node in ast.walk(module)
        if isinstance(node, ast.Attribute) and ast.unparse(node.value) == "self"
    }
    names = (name for name in bound_by_any(members) if not _is_special(name))
    return {name for name in names if name.startswith("_") or name in taken}


def _names_to_prefix(helpers: list[ast.stmt], module: ast.Module) -> set[str]:
    """Return the helpers' names, less those of classes that are free: messages show them."""
    classes = {helper.name for helper in helpers if isinstance(helper, ast.ClassDef)}
    taken = bound_by_any(module.body) | names_in(module) | set(dir(builtins))
    # Within a `try` or an `if`, `import os.path` cannot be given another name.
    aliases = (
        node for helper in helpers for node in ast.walk(helper) if isinstance(node, ast.alias)
    )
    packages = bound_by_any(alias for alias in aliases if "." in alias.name and not alias.asname)
    return bound_by_any(helpers) - (classes - taken) - packages


def _by_line(
    helpers: list[ast.stmt], module: ast.Module, outer: ast.stmt
) -> dict[int, list[ast.stmt]]:
    """Return the helpers by the line of the file after which they go.

    That is just above the function or its class, unless they need something from further down.
    """
    decorators = getattr(outer, "decorator_list", [])
    above = min(node.lineno for node in (outer, *decorators)) - 1
    # By name, the line after which it can be used.
    ready_after: dict[str, int] = {}
    for statement in reversed(module.body):
        ready_after |= dict.fromkeys(bound_by(statement), statement.end_lineno or 0)
    own = bound_by_any(helpers) - bound_by(outer)
    ready_after = {name: line for name, line in ready_after.items() if name not in own}

    def line_for(names: set[str]) -> int:
        return max([above, *(ready_after.get(name, 0) for name in names)])

    by_line = defaultdict(list)
    for helper in helpers:
        by_line[line_for(_needed_at_once(helper))].append(helper)
        ready_after |= dict.fromkeys(bound_by(helper), line_for(names_in(helper)))
    return by_line


def _needed_at_once(node: ast.AST) -> set[str]:
    """Return the names that are looked up when a statement runs, and not in a later call."""
    if isinstance(node, ast.Name):
        return {node.id}
    is_function = isinstance(node, Function | ast.Lambda)
    parts = evaluated_at_definition(node) if is_function else ast.iter_child_nodes(node)  # type: ignore[arg-type]
    return {name for part in parts for name in _needed_at_once(part)}


def _write(
    path: Path,
    source: str,
    original: Function,
    definitions: list[ast.stmt],
    helpers_by_line: dict[int, list[ast.stmt]],
) -> None:
    """Write the file with the last definition in the original's place, and the others above."""
    lines = ["", *(f"{line}\n" for line in source.split("\n"))]  # So that they count from 1.
    indent = lines[original.lineno][: original.col_offset]
    *members, function = definitions

    def written(nodes: list[ast.stmt], margin: str) -> str:
        return "".join(textwrap.indent(ast.unparse(node), margin) + "\n" for node in nodes)

    for number in range(original.lineno, (original.end_lineno or 0) + 1):
        lines[number] = ""
    lines[original.lineno] = written([function], indent)
    first_line = min(node.lineno for node in (original, *original.decorator_list))
    lines[first_line - 1] += written(members, indent)
    for number, helpers in helpers_by_line.items():
        lines[number] += written(helpers, "")
    path.write_text("".join(lines), "utf-8")
    for cached in path.parent.glob(f"__pycache__/{path.stem}.*"):  # It has the real body.
        if cached.is_file():
            cached.unlink()
        else:
            shutil.rmtree(cached)
