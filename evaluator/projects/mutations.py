"""Small slips in a function's body. Tests that miss one would pass a wrong answer too."""

import ast
import copy
from collections.abc import Callable, Iterator

from evaluator.benchmarks.pytest_suites import Function

MOST_TRIED = 3
_OTHER_OPERATOR: dict[type, Callable[[], ast.operator]] = {
    ast.Add: ast.Sub,
    ast.Sub: ast.Add,
    ast.Mult: ast.Add,
    ast.Div: ast.Mult,
    ast.FloorDiv: ast.Mult,
}


def _negate_condition(node: ast.AST) -> bool:
    if not isinstance(node, ast.If | ast.IfExp):
        return False
    node.test = ast.UnaryOp(ast.Not(), node.test)
    return True


def _change_arithmetic(node: ast.AST) -> bool:
    if not isinstance(node, ast.BinOp | ast.AugAssign) or type(node.op) not in _OTHER_OPERATOR:
        return False
    node.op = _OTHER_OPERATOR[type(node.op)]()
    return True


def _lose_result(node: ast.AST) -> bool:
    if not isinstance(node, ast.Return | ast.Yield) or node.value is None:
        return False
    if isinstance(node.value, ast.Constant) and not node.value.value:
        return False  # Tests seldom tell None from False.
    node.value = ast.Constant(None)
    return True


def _lose_assignment(node: ast.AST) -> bool:
    if not isinstance(node, ast.Assign) or isinstance(node.value, ast.Constant):
        return False
    node.value = ast.Constant(None)
    return True


_SLIPS = {
    "a condition is reversed": _negate_condition,
    "an operator is changed": _change_arithmetic,
    "a result is lost": _lose_result,
    "a value is lost": _lose_assignment,
}


def mutations_of(function: Function) -> list[tuple[str, str]]:
    """Return each slip's description, and the whole function with that slip in it."""
    return list(_all_mutations(function))[:MOST_TRIED]


def _all_mutations(function: Function) -> Iterator[tuple[str, str]]:
    for description, make in _SLIPS.items():
        mutant = copy.deepcopy(function)
        nodes = (node for statement in mutant.body for node in ast.walk(statement))
        if any(map(make, nodes)):
            yield description, ast.unparse(ast.fix_missing_locations(mutant))
