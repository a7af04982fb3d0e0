from evaluator.benchmarks import HUMANEVAL
from evaluator.benchmarks.notes import ERRATA, TOPICS


def test_every_problem_has_a_topic():
    assert TOPICS.keys() == set(range(164))


def test_each_erratum_is_really_there():
    # What the prompt says, and what its own code or the tests say instead.
    evidence = {
        "HumanEval/32": ("xs[1] * x^2", "coeff * math.pow(x, i) for i, coeff in enumerate(xs)"),
        "HumanEval/47": ("20])\n    15.0", "([-10, 4, 6, 1000, 10, 20]) == 8.0"),
        "HumanEval/116": ("== [1, 2, 3, 4, 5]", "([1,5,2,3,4]) == [1, 2, 4, 3, 5]"),
        "HumanEval/148": ('==> ("Venus")', '== ("Venus",)'),
    }
    assert evidence.keys() == ERRATA.keys() & HUMANEVAL.problems.keys()
    for task_id, (claim, truth) in evidence.items():
        problem = HUMANEVAL.problems[task_id]
        assert claim in problem.prompt
        assert truth in problem.prompt + problem.test
