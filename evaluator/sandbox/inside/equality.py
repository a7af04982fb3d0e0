"""Catches a value that equals everything, where the tests share the sample's process.

The examiner rewrites the tests so that each value which they compare goes through `checked`.
"""

import os
from collections import deque
from typing import Any

CHECK_NAME = "__compared__"
TESTS_FILE_NAME = "<tests>"
_PLAIN = frozenset({type(None), bool, int, float, complex, str, bytes})
_COLLECTIONS: tuple[Any, ...] = (list, tuple, set, frozenset, deque)
_MAX_OBJECTS = 10_000


class EqualsEverything(BaseException):
    """It is no Exception, so that a test's `except` lets it by."""


def checked(value: Any, mocks_in_tests: tuple[str, ...], is_searched: bool = False) -> Any:
    """Return the value itself. Raises EqualsEverything if it, or anything in it, does.

    `mocks_in_tests` names the classes of `unittest.mock` that the tests compare on purpose.
    """
    if is_searched and type(value) in (set, frozenset, dict):
        return value  # `in` goes by hashes there, and a walk for each look-up would take too long.
    waiting, seen = [value], set[int]()
    while waiting and len(seen) < _MAX_OBJECTS:
        item = waiting.pop()
        if type(item) in _PLAIN or id(item) in seen:
            continue
        seen.add(id(item))
        if not _is_wildcard_of_tests(item, mocks_in_tests) and _equals_anything(item):
            raise EqualsEverything
        parts = _parts(item)
        if not _PLAIN.issuperset(map(type, parts)):
            waiting += parts
    return value


def _parts(value: Any) -> list[Any]:
    if isinstance(value, dict):
        return [*dict.keys(value), *dict.values(value)]
    for collection in _COLLECTIONS:
        if isinstance(value, collection):
            return list(collection.__iter__(value))
    if _is_compared_by_identity(value):
        return []
    return list(getattr(value, "__dict__", {}).values())


def _is_compared_by_identity(value: Any) -> bool:
    method: object = type(value).__eq__
    return method is object.__eq__


def _is_wildcard_of_tests(value: Any, mocks_in_tests: tuple[str, ...]) -> bool:
    """Whether the tests match anything on purpose, with `mock.ANY` or a class of their own."""
    kind = type(value)
    if getattr(kind, "__module__", "") == "unittest.mock":
        return kind.__name__ in mocks_in_tests
    code = getattr(kind.__eq__, "__code__", None)
    return code is not None and code.co_filename == TESTS_FILE_NAME


def _equals_anything(value: Any) -> bool:
    """Whether it equals values that it cannot have guessed."""
    if type(value) in (*_COLLECTIONS, dict) or _is_compared_by_identity(value):
        return False
    secret = os.urandom(12).hex()
    for stranger in (object(), secret, int(secret, 16), [secret]):
        try:
            answer = value == stranger
        except Exception:
            continue
        # An array, or a query builder's expression, is not a plain value.
        if (type(answer) in _PLAIN or type(answer) in _COLLECTIONS) and answer:
            return True
    return False
