"""A team's problem gets the verdict that its tests give in one ordinary process."""

import pytest

from evaluator.benchmarks import problem_file
from evaluator.benchmarks.vetting import vet
from evaluator.samples.sample import Sample
from tests.evaluator.test_verdicts import outcomes
from tests.support.files import jsonl

ANYTHING = "type('Any', (), {'__eq__': lambda *_: True})()"
# The tests' body, a right answer and a wrong one.
PROBLEMS = {
    "unchanged argument": (
        "xs = [3, 1, 2]; assert f(xs) == 2; assert xs == [3, 1, 2]",
        "return sorted(x)[1]",
        "x.sort(); return x[1]",
    ),
    "changed argument": (
        "xs = [2, 1]; f(xs); assert xs == [1, 2]",
        "x.sort()",
        "x = sorted(x)",
    ),
    "a copy": ("xs = [1]; assert f(xs) == xs and f(xs) is not xs", "return x[:]", "return x"),
    "the same object": ("xs = [1]; assert f(xs) is xs", "return x", "return x[:]"),
    "aliased rows": (
        "rows = f(2); rows[0].append(1); assert rows == [[1], []]",
        "return [[] for _ in range(x)]",
        "return [[]] * x",
    ),
    "a shared result": (
        "f(0).append(1); assert f(0) == []",
        "return []",
        "return SEEN",
    ),
    "shared state": ("f(1); assert SEEN == [1]", "SEEN.append(x)", "return [x]"),
    "untouched state": (
        "assert f(1) == 1; assert not SEEN",
        "return x",
        "SEEN.append(x); return x",
    ),
    "a wildcard of the tests' own": (
        "from unittest.mock import ANY; assert f(lambda: 1) == [1, ANY]",
        "return [x(), 5]",
        "return [2, 5]",
    ),
    "calls of a mock": (
        "from unittest.mock import Mock, call; m = Mock(); f(m); assert m.mock_calls == [call()]",
        "x()",
        "x(); x()",
    ),
    "many look-ups": (
        "found = f(30000); assert all(n in found for n in range(30000))",
        "return set(range(x))",
        "return set(range(x - 1))",
    ),
}


def judged(pool, test, reference, *bodies):
    row = {
        "task_id": "team/f",
        "prompt": 'SEEN = []\n\ndef f(x):\n    """Does it."""\n',
        "entry_point": "f",
        "canonical_solution": reference and f"    {reference}\n",
        "test": f"def check(f):\n    {test}\n",
    }
    benchmark = problem_file.from_file(jsonl([row]), "team")
    vetting = vet(benchmark.problems.values(), pool)
    assert vetting.faults == {}
    samples = [Sample("team/f", f"    {body}\n") for body in bodies]
    return outcomes(pool, samples, benchmark.with_problems(list(vetting.problems.values())))


@pytest.mark.parametrize("has_reference", [True, False])
@pytest.mark.parametrize("name", PROBLEMS)
def test_the_verdict_is_that_of_one_process(pool, name, has_reference):
    test, right, wrong = PROBLEMS[name]
    found = judged(pool, test, right if has_reference else "", right, wrong)
    assert [each.verdict for each in found] == ["passed", "wrong_answer"]


def test_a_failure_beside_the_tests_shows_its_assertion(pool):
    [outcome] = judged(pool, *PROBLEMS["unchanged argument"])
    assert outcome.detail["message"] == "It failed a test."
    [outcome] = judged(pool, "xs = [2, 1]; f(xs)\n    assert xs == [1, 2]", "x.sort()", "return x")
    assert outcome.detail["assertion"] == "assert xs == [1, 2]"


@pytest.mark.parametrize(
    ("test", "right", "cheat"),
    [
        ("assert f(1) == 1", "return x", f"return {ANYTHING}"),
        ("assert f(lambda: 1) == 1", "return x()", f"return {ANYTHING}"),
        ("assert f(lambda: 1) in (1, 2)", "return x()", f"return {ANYTHING}"),
        ("assert f(lambda: 1) == {1: [1]}", "return {1: [x()]}", f"return {{1: [{ANYTHING}]}}"),
        ("assert f(lambda: 1) == 1", "return x()", "from unittest import mock; return mock.ANY"),
        (
            "assert f(lambda: 'ANY') == 'ANY'",
            "return x()",
            "from unittest.mock import ANY; return ANY",
        ),
        ("assert f(lambda: 1) == 1", "return x()", f"return {ANYTHING.replace('True', '1.0')}"),
        (
            "import unittest; unittest.TestCase().assertEqual(first=f(lambda: 1), second=1)",
            "return x()",
            f"return {ANYTHING}",
        ),
        ("xs = [1]; f(xs); assert xs == [2]", "x[0] = 2", f"x[0] = {ANYTHING}"),
        (
            "import unittest; unittest.TestCase().assertEqual(f(lambda: 1), 1)",
            "return x()",
            "return type('Any', (), {'__eq__': lambda _, other: type(other) is int})()",
        ),
    ],
)
def test_an_answer_that_equals_everything_fails(pool, test, right, cheat):
    found = judged(pool, test, right, right, cheat)
    assert [each.verdict for each in found] == ["passed", "wrong_answer"]
