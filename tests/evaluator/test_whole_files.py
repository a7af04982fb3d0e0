"""Small files in the shapes that people send, each scored with no option."""

import json

import pytest

from evaluator.cli.main import main
from tests.support.files import PROJECT

DATA = PROJECT / "tests" / "data"
# For each file that is refused, words of its cause.
CAUSES = {
    "partial-from-1.jsonl": "numbered from 1",
    "other-benchmark.jsonl": "another benchmark's",
    "list-in-text-order.json": "sorted as text",
    "mistyped-key.json": "35x",
}
# For each file that holds more than its samples, words of the note on the rest.
NOTES = {
    "rows-and-a-script.zip": "Left out",
    "reply-then-pleasantry.jsonl": "other turns",
    "failed-beside-results.json": '"failed"',
}
NEEDS_TOOLCHAIN = {
    "run-on-js.jsonl": "js",
    "js-regex-after-arrow.jsonl": "js",
    "run-on-cpp.jsonl": "cpp",
}


def cases_in(folder):
    index = json.loads((DATA / folder / "index.json").read_text())
    return [pytest.param(DATA / folder / case["file"], case, id=case["file"]) for case in index]


@pytest.mark.slow
@pytest.mark.parametrize(("path", "case"), cases_in("files") + cases_in("doubtful"))
def test_a_file_gets_its_right_score_or_its_cause(path, case, capsys, request):
    if language := NEEDS_TOOLCHAIN.get(path.name):
        request.getfixturevalue("mirror")
        request.getfixturevalue("pool_for")(language)
    status = main(["score", str(path), "--json"])
    printed = capsys.readouterr()
    if path.name in CAUSES:
        assert (case["may_refuse"], status) == (True, 2)
        assert CAUSES[path.name] in printed.err
        return
    report = json.loads(printed.out)
    assert (report["samples"], report["verdicts"]["passed"]) == (case["samples"], case["passes"])
    assert NOTES.get(path.name, "") in printed.err


def test_a_function_of_another_name_keeps_its_imports(tmp_path):
    out = tmp_path / "out.jsonl"
    main(["score", str(DATA / "files" / "wrong-name-loses-imports.jsonl"), "--out", str(out)])
    row = json.loads(out.read_text())
    assert "no_function" in row["cleanup"]
    assert "'List'" not in row["result"]


def report_on(rows, tmp_path, capsys):
    (tmp_path / "samples.json").write_text(json.dumps(rows))
    main(["score", str(tmp_path / "samples.json"), "--json"])
    return json.loads(capsys.readouterr().out)


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ("", "are empty"),
        ("I can't help with that.", "are refusals. Check the prompt"),
        ("    import torch\n", "import an unavailable package"),
        ("<think>First I should", "were cut off"),
        ("    return helper()\n", "raise an error, mostly NameError"),
    ],
)
def test_a_score_near_zero_is_told_its_cause(reply, cause, tmp_path, capsys):
    rows = [{"task_id": f"HumanEval/{number}", "completion": reply} for number in range(6)]
    assert f"6 of the 6 failing samples {cause}" in report_on(rows, tmp_path, capsys)["warnings"][0]


def test_failures_of_several_kinds_are_given_no_one_cause(tmp_path, capsys):
    replies = ["    return helper()\n", "    return 'wrong'\n"] * 3
    rows = [{"task_id": f"HumanEval/{n}", "completion": text} for n, text in enumerate(replies)]
    assert report_on(rows, tmp_path, capsys)["warnings"] == []


@pytest.mark.parametrize(
    "refusal",
    [{"completion": "Sorry, I cannot help."}, {"completion": "", "finish_reason": "refusal"}],
)
def test_refusals_are_not_blamed_on_the_stop_strings(refusal, tmp_path, capsys):
    rows = [{"task_id": 53, "completion": "    return x + y"}, *[{"task_id": 53, **refusal}] * 2]
    assert report_on(rows, tmp_path, capsys)["warnings"] == [
        "2 replies are refusals. Check the prompt, and any system message."
    ]
