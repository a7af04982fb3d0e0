"""Gives an answer's own names a prefix, so that none takes the place of a name in the project."""

import ast
from collections.abc import Iterable, Iterator
from typing import Any

PREFIX = "_answer_"
Function = ast.FunctionDef | ast.AsyncFunctionDef


def bound_by(node: ast.AST) -> set[str]:
    """Return the names that a statement binds in the scope where it stands."""
    match node:
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
            return {node.name}
        case ast.alias():
            return {node.asname or node.name.partition(".")[0]}
        case ast.Name(ctx=ast.Store()):
            return {node.id}
        case ast.comprehension() | ast.Lambda():
            return set()
    names = bound_by_any(ast.iter_child_nodes(node))
    is_capture = isinstance(node, ast.ExceptHandler | ast.MatchAs | ast.MatchStar)
    if is_capture and (captured := getattr(node, "name", None)):
        names.add(captured)
    return names


def bound_by_any(nodes: Iterable[ast.AST]) -> set[str]:
    return {name for node in nodes for name in bound_by(node)}


def names_in(node: ast.AST) -> set[str]:
    return {inner.id for inner in ast.walk(node) if isinstance(inner, ast.Name)}


def evaluated_at_definition(definition: Function | ast.Lambda) -> Iterator[ast.AST]:
    """Yield its decorators, defaults and annotations, which belong to the scope around it."""
    yield definition.args
    if not isinstance(definition, ast.Lambda):
        yield from definition.decorator_list
        yield from [definition.returns] if definition.returns else []


def rename_globals(node: ast.AST, names: set[str], in_class: frozenset[str] | None = None) -> None:
    """Prefix those names wherever they mean the module's.

    For a statement of a class, `in_class` has the names that the class has bound above it.
    """
    if isinstance(node, Function | ast.Lambda):
        for part in evaluated_at_definition(node):
            rename_globals(part, names, in_class)
        body = [node.body] if isinstance(node, ast.Lambda) else node.body
        not_local = names - _locals_of(node, body)
        for statement in body:
            rename_globals(statement, not_local)
    elif isinstance(node, ast.ClassDef):
        for part in (*node.decorator_list, *node.bases, *node.keywords):
            rename_globals(part, names, in_class)
        for position, statement in enumerate(node.body):
            rename_globals(statement, names, frozenset(bound_by_any(node.body[:position])))
    else:
        # A comprehension's variables are renamed alike where they are bound and read.
        is_own_scope = isinstance(node, ast.comprehension)
        for child in ast.iter_child_nodes(node):
            rename_globals(child, names, None if is_own_scope else in_class)
    if in_class is None:
        _rename_one(node, names)
    elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
        _rename_one(node, names - in_class)


def _locals_of(function: Function | ast.Lambda, body: list[Any]) -> set[str]:
    parameters = {node.arg for node in ast.walk(function.args) if isinstance(node, ast.arg)}
    declared_global = {
        name for node in ast.walk(function) if isinstance(node, ast.Global) for name in node.names
    }
    return (parameters | bound_by_any(body)) - declared_global


def _rename_one(node: Any, names: set[str]) -> None:
    if isinstance(node, ast.Name) and node.id in names:
        node.id = PREFIX + node.id
    elif isinstance(node, ast.Global):
        node.names = [PREFIX + name if name in names else name for name in node.names]
    elif isinstance(node, ast.alias):
        if (bound := node.asname or node.name) in names:
            node.asname = PREFIX + bound
    elif getattr(node, "name", None) in names:  # A definition, or what `except` or `case` binds.
        node.name = PREFIX + node.name


def rename_members(members: list[ast.stmt], names: set[str], class_name: str) -> None:
    """Prefix those of a class's methods and constants, and each use of them."""
    for member in members:
        parts = evaluated_at_definition(member) if isinstance(member, Function) else [member]
        for part in parts:
            rename_globals(part, names)
        _rename_one(member, names)
        for node in ast.walk(member):
            is_use = isinstance(node, ast.Attribute) and node.attr in names
            if is_use and _is_of_class(node, class_name):  # type: ignore[arg-type]
                node.attr = PREFIX + node.attr  # type: ignore[attr-defined]


def _is_of_class(attribute: ast.Attribute, class_name: str) -> bool:
    """Whether it is the class's own. A public name may be another's, unless it follows `self`."""
    owners = ("self", "cls", class_name, "type(self)", "self.__class__")
    if ast.unparse(attribute.value) in owners:
        return True
    is_inherited = ast.unparse(attribute.value).startswith("super(")
    return attribute.attr.startswith("_") and not is_inherited
