"""What a verdict keeps of each test's result."""

from collections.abc import Sequence
from typing import Any

from evaluator.sandbox.verdicts import TestResult

_MOST_KEPT, _LONGEST_NAME = 100, 300


def as_record(tests: Sequence[TestResult], *, are_hidden: bool) -> dict[str, Any] | None:
    """Return the counts, and unless the tests are hidden their results, failures first."""
    if not tests:
        return None
    counts = {"passed": sum(test["outcome"] == "passed" for test in tests), "total": len(tests)}
    kept = [] if are_hidden else sorted(tests, key=lambda test: test["outcome"] == "passed")
    return counts | {
        "results": [{**test, "name": test["name"][:_LONGEST_NAME]} for test in kept[:_MOST_KEPT]]
    }
