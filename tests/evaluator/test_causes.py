"""Why samples fail."""

import json

import pytest

import evaluator
from evaluator.cli.main import main
from evaluator.sandbox.verdicts import Verdict
from evaluator.scoring.causes import cause_of
from tests.support.files import PROJECT, answers, jsonl

ADD = "HumanEval/53"


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ("    return x + y", None),
        ("```python\ndef add(x, y):\n    total = (x +", "cut_off"),
        ("", "no_code"),
        ('```python\ndef two():\n    return 2\ndef add(x, y):\n    """Adds."""\n```', "no_code"),
        ("Adding is a fine thing to do.", "no_code"),
        ("I'm sorry, but I can't help with that.", "refusal"),
        ("I apologize, but I cannot help with that request.", "refusal"),
        ("As an AI language model, I cannot write this code.", "refusal"),
        ("I’m not able to help with that.", "refusal"),
        ("I must decline this request.", "refusal"),
        (
            "```python\ndef plus(a, b):\n    return a + b\ndef minus(a):\n    return a\n```",
            "wrong_name",
        ),
        ("    return operator.add(x, y)", "missing_import"),
        ("    return reduce(max, [x, y])", "missing_import"),
        ("    return helper(x, y)", "exception:NameError"),
        ("    import sympy", "unavailable_package"),
        ("    return x +* y\n    return 1\n", "syntax_error"),
        ("    return [][x]", "exception:IndexError"),
        ("    raise type('Mine', (Exception,), {})()", "exception:another exception"),
        ("    import os; os._exit(1)", "crash"),
        ("    return bytes(2**33)", "out_of_memory"),
        ("    return str(x + y)", "wrong_type"),
        ("    return x - y", "wrong_value"),
    ],
)
def test_each_failure_has_the_cause_that_was_seen(reply, cause):
    assert evaluator.check(ADD, reply).cause == cause


def test_a_providers_stop_explains_only_a_reply_that_could_not_run():
    rows = [
        {"task_id": ADD, "completion": text, "finish_reason": "length"}
        for text in ("", "    return x - y\n")
    ]
    assert [each.cause for each in evaluator.evaluate(rows).results] == ["cut_off", "wrong_value"]


def test_a_limit_that_cut_only_run_on_text_is_not_the_cause():
    cause = cause_of(Verdict.SYNTAX_ERROR, {}, steps=["tail"], finish_reason="length")
    assert cause == "syntax_error"


def test_gos_panic_is_a_crash():
    assert cause_of(Verdict.RUNTIME_ERROR, {"message": "panic: runtime error"}) == "crash"


def test_only_the_added_inputs_are_edge_cases(mirror):
    replies = ("    return x + y if abs(x) < 10**4 else 0", "    return x")
    causes = [evaluator.check(ADD, each, benchmark="humaneval-plus").cause for each in replies]
    assert causes == ["edge_cases", "wrong_value"]


def test_points_weigh_each_problem_alike():
    rows = answers({0}, [0, 0, 0]) + answers(set(), [0]) + [{"task_id": ADD, "completion": ""}]
    groups = evaluator.evaluate(rows).failures
    assert [(each.cause, each.kind, each.points) for each in groups] == [
        ("no_code", "form", 50),
        ("wrong_value", "code", 12.5),
    ]


def test_the_causes_of_a_real_file_account_for_every_failure(tmp_path, capsys):
    rows = (PROJECT / "examples/smollm2-360m-instruct.jsonl").read_text().splitlines()[:40]
    (path := tmp_path / "samples.jsonl").write_bytes(jsonl(map(json.loads, rows)))
    main(["score", str(path), "--json", "--out", str(out := tmp_path / "out.jsonl")])
    report, results = json.loads(capsys.readouterr().out), out.read_text().splitlines()
    causes = [json.loads(line)["cause"] for line in results]
    assert {each["cause"]: each["count"] for each in report["failures"]} == {
        cause: causes.count(cause) for cause in set(causes) - {None}
    }
    points = sum(each["points"] for each in report["failures"])
    assert points == pytest.approx(100 - 100 * report["pass_at_k"]["1"])
