"""Which of a project's files are for its tests, and a test's source, to show to a model."""

import ast
import copy
import re
from collections.abc import Mapping
from functools import lru_cache

from evaluator.cleanup.parsing import FILE_NAME, PARSE_ERRORS, Function

_IS_FOR_TESTS = re.compile(
    r"(^|/)(tests?|testing)/|^(docs?|examples?)/"
    r"|(^|/)(test_[^/]*|[^/]*_test|tests?|conftest|setup|noxfile)\.py$"
)


def is_for_tests(path: str) -> bool:
    """Whether the module is for tests, examples or building, and so no part of the product."""
    return bool(_IS_FOR_TESTS.search(path))


def definition_at(files: Mapping[str, bytes], path: str, names: list[str]) -> ast.stmt | None:
    """Return the definition that the names lead to, such as a class's and then its method's."""
    node: ast.AST | None = _module(files.get(path, b""))
    for name in names:
        members = reversed(getattr(node, "body", []))
        node = next((member for member in members if getattr(member, "name", "") == name), None)
    return node if isinstance(node, ast.stmt) else None


def shown_alone(definition: ast.stmt) -> str:
    """Return its source without the lists of its parameters, which are other tests."""
    shown = copy.copy(definition)
    if isinstance(shown, Function):
        shown.decorator_list = [
            ast.Name("pytest.fixture") if "fixture" in ast.unparse(decorator)[:30] else decorator
            for decorator in shown.decorator_list
            if "paramet" not in ast.unparse(decorator)[:30]
        ]
    return ast.unparse(shown)


def source_of_test(files: Mapping[str, bytes], test_id: str) -> str:
    """Return the source of the test with that id of pytest's, or nothing if it is not found."""
    path, *names = test_id.partition("[")[0].split("::")
    definition = definition_at(files, path, names)
    if definition is None and len(names) > 1:  # Its class may inherit it.
        classes = (getattr(node, "name", "") for node in _module(files.get(path, b"")).body)
        inherited = (definition_at(files, path, [owner, names[-1]]) for owner in classes)
        definition = next(filter(None, inherited), None)
    return shown_alone(definition) if definition else ""


@lru_cache(maxsize=256)
def _module(source: bytes) -> ast.Module:
    try:
        return ast.parse(source, FILE_NAME)
    except PARSE_ERRORS:
        return ast.Module([], [])
