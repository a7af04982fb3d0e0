"""Tests that run in the sample's own process, where they see changed arguments and shared state.

They pass only if the process gives back a word that it is told with them. An early exit cannot,
but a sample written against this protocol can, and can read the tests.
"""

import ast
import marshal
import os
from typing import Any

from . import equality, frames, wire
from .child import Child
from .failure import Failure, protocol_failure

# Classes of unittest.mock that equal many things, and the names by which tests come to have one.
_MOCK_WILDCARDS = {
    "_ANY": {"ANY"},
    "_Call": {"call", "call_args", "call_args_list", "mock_calls", "method_calls"},
}


class CheckComparedValues(ast.NodeTransformer):
    """Turns `a == b` into `checked(a) == checked(b)`, and likewise `assertEqual(a, b)`."""

    def __init__(self, tests: ast.Module) -> None:
        names = {
            getattr(node, field, "") for node in ast.walk(tests) for field in ("id", "attr", "name")
        }
        self._mocks = tuple(kind for kind, signs in _MOCK_WILDCARDS.items() if names & signs)

    def visit_Compare(self, node: ast.Compare) -> ast.Compare:
        self.generic_visit(node)
        if not all(isinstance(operator, (ast.Is, ast.IsNot)) for operator in node.ops):
            node.left = self._checked(node.left)
            node.comparators = [
                self._checked(value, is_searched=isinstance(operator, (ast.In, ast.NotIn)))
                for operator, value in zip(node.ops, node.comparators, strict=True)
            ]
        return node

    def visit_Call(self, node: ast.Call) -> ast.Call:
        self.generic_visit(node)
        name = getattr(node.func, "attr", None) or getattr(node.func, "id", "")
        if name.startswith("assert"):
            node.args = list(map(self._checked, node.args))
            for keyword in node.keywords:
                keyword.value = self._checked(keyword.value)
        return node

    def _checked(self, value: ast.expr, is_searched: bool = False) -> ast.expr:
        if isinstance(value, (ast.Constant, ast.Starred)):
            return value
        check = ast.Name(equality.CHECK_NAME, ast.Load())
        mocks = ast.Tuple([ast.Constant(kind) for kind in self._mocks], ast.Load())
        call = ast.Call(check, [value, mocks, ast.Constant(is_searched)], [])
        return ast.copy_location(call, value)


class SharedSuite:
    newly_prepared = None

    def __init__(self, definition: dict[str, Any]) -> None:
        self.entry_point: str = definition["entry_point"]
        self._source: str = definition["script"]
        tests = ast.parse(self._source)
        tree = CheckComparedValues(tests).visit(tests)
        ast.fix_missing_locations(tree)
        self._code = marshal.dumps(
            compile(tree, equality.TESTS_FILE_NAME, "exec", dont_inherit=True)
        )

    def examine(self, child: Child) -> None:
        """Return if the sample passes, and raise Failure if it does not."""
        child.await_loaded()
        proof = os.urandom(16).hex()
        child.send(frames.pack(frames.TESTS, wire.encode([self._code, proof])))
        kind, content = child.receive()
        try:
            answer = child.read_value(kind, content)
        except Failure as failure:
            if kind != frames.RAISED:
                raise
            explained = _as_wrong_answer(failure) or failure
            explained.detail.update(self._failing_assertion(content))
            raise explained from None
        if type(answer) is not str or answer != proof:
            raise protocol_failure()

    def _failing_assertion(self, report: bytes) -> dict[str, str]:
        try:
            line = int(wire.decode(report)["test_line"])
        except Exception:
            return {}  # The report is the sample's, and may be anything.
        for node in ast.walk(ast.parse(self._source)):
            if isinstance(node, ast.Assert) and node.lineno <= line <= (node.end_lineno or 0):
                return {"assertion": f"assert {ast.unparse(node.test)}"}
        return {}


def _as_wrong_answer(failure: Failure) -> Failure | None:
    error = failure.detail.get("error")
    if error == "AssertionError":
        said = failure.detail["message"].partition(": ")[2]
        return Failure("wrong_answer", f"It failed a test. {said}".strip())
    if error == equality.EqualsEverything.__name__:
        return Failure("wrong_answer", "It gave a value that claims to equal everything.")
    return None
