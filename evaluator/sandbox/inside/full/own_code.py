"""Tells what an answer brings of its own from what it only repeats of the prompt or the project."""

import ast
import importlib
import sys
from contextlib import suppress

from .renaming import Function, bound_by, bound_by_any, names_in


def is_repeat(
    statement: ast.stmt, shown: list[ast.stmt], existing: list[ast.stmt], *, in_class: bool = False
) -> bool:
    """Whether it stands for something in the project.

    `shown` is what the prompt has in the same module or class, and `existing` what the project has.
    """
    names = bound_by(statement)
    if isinstance(statement, ast.Pass) or _is_constant(statement):
        return True
    if _is_stub(statement):
        return names <= bound_by_any([*shown, *existing])
    # A field's declaration, which would otherwise give a data class a second field.
    is_field = isinstance(statement, ast.AnnAssign) and not any(map(str.isupper, names))
    if is_field and in_class and names <= bound_by_any(existing):
        return True
    if not names or not names <= bound_by_any(shown):
        return False
    # The tests and the rest of the project would not know a second class of that name.
    if isinstance(statement, ast.ClassDef):
        return True
    return _without_type(statement) in map(_without_type, [*shown, *existing])


def _without_type(statement: ast.stmt) -> str:
    """Return its text, in which `RATE: int = 2` is `RATE = 2`."""
    if isinstance(statement, ast.AnnAssign) and statement.value:
        return f"{ast.unparse(statement.target)} = {ast.unparse(statement.value)}"
    return ast.unparse(statement)


def _is_constant(statement: ast.stmt) -> bool:
    """Whether it is only a value, as a docstring and `...` are."""
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)


def _is_stub(statement: ast.stmt) -> bool:
    match statement:
        case ast.FunctionDef() | ast.AsyncFunctionDef():
            return all(map(_does_nothing, statement.body))
        case ast.AnnAssign(value=None):
            return True
        case (
            ast.Assign(value=ast.Constant(value=value))
            | ast.AnnAssign(value=ast.Constant(value=value))
        ):
            return value is ...
    return False


def _does_nothing(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.Raise):
        return "NotImplementedError" in names_in(statement)
    return isinstance(statement, ast.Pass) or _is_constant(statement)


def own_decorators(function: Function, original: Function) -> list[ast.expr]:
    """Return those that the project's function lacks. `wraps` and `functools.wraps` are one."""

    def last_name(decorator: ast.expr) -> str:
        return ast.unparse(decorator).partition("(")[0].rpartition(".")[2]

    existing = set(map(last_name, original.decorator_list))
    return [found for found in function.decorator_list if last_name(found) not in existing]


def own_imports(
    statement: ast.Import | ast.ImportFrom, module: ast.Module, path: str, used: set[str]
) -> list[ast.stmt]:
    """Return a statement for each name that the project's module does not import alike.

    One that it does stays the module's, so that a test which replaces it reaches the answer too.
    """
    source = getattr(statement, "module", None) or ""
    module_path = "/" + path.removesuffix(".py").removesuffix("/__init__")
    is_from_itself = module_path.endswith("/" + source.replace(".", "/"))
    if source == "__future__":
        return []
    if is_from_itself and source not in sys.stdlib_module_names:
        renamed = (f"{alias.asname} = {alias.name}" for alias in statement.names if alias.asname)
        return ast.parse("\n".join(renamed)).body
    always = set(_imports_among(module.body))
    anywhere = set(_imports_among(list(ast.walk(module))))
    kept = []
    for line in _one_by_one(statement, used):
        package = line.removeprefix("import ").partition(".")[0]
        if line in always:
            continue
        if line.startswith("import ") and "." in line and " as " not in line:
            # `import os.path` binds `os`, and cannot be given another name with `as`.
            target = "" if f"import {package}" in always else f"{package} = "
            line = f"{target}__import__({line.removeprefix('import ')!r})"
        elif line in anywhere:  # The project may put it off because it would be circular.
            line = f"try: {line}\nexcept ImportError: pass"
        kept += ast.parse(line).body
    return kept


def _imports_among(nodes: list[ast.stmt] | list[ast.AST]) -> list[str]:
    imports = (node for node in nodes if isinstance(node, ast.Import | ast.ImportFrom))
    return [line for node in imports for line in _one_by_one(node, set())]


def _one_by_one(statement: ast.Import | ast.ImportFrom, used: set[str]) -> list[str]:
    """Return a line for each name that it imports. A star stands for those of `used`."""
    if isinstance(statement, ast.Import):
        return [f"import {ast.unparse(alias)}" for alias in statement.names]
    source = "." * statement.level + (statement.module or "")
    names = [ast.unparse(alias) for alias in statement.names]
    if names == ["*"] and used:
        with suppress(ImportError, TypeError):
            offered = vars(importlib.import_module(source))
            public = offered.get("__all__", [name for name in offered if name[0] != "_"])
            names = sorted(used.intersection(public))
    return [f"from {source} import {name}" for name in names]
