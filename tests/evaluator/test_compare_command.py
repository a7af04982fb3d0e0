import json

import pytest

from evaluator.cli.main import main
from tests.support.files import answers, jsonl, real_file
from tests.support.marks import SWEEP_IN_CI


@pytest.mark.parametrize(
    ("first", "second", "split", "p_value"),
    [
        pytest.param("claude-sonnet-4", "gpt-4o", [11, 0], 0.00098, marks=SWEEP_IN_CI),
        ("gpt-4o", "gemini-1.5-pro", [9, 5], 0.42),
    ],
)
def test_real_pairs(first, second, split, p_value, capsys):
    main(["compare", str(real_file(first)), str(real_file(second)), "--as-submitted", "--json"])
    report = json.loads(capsys.readouterr().out)
    assert [len(each["only_solves"]) for each in report["files"]] == split
    assert float(f"{report['p_value']:.2g}") == p_value


def test_partial_files_are_compared_on_what_they_share(tmp_path, capsys):
    (tmp_path / "a").write_bytes(jsonl(answers({0, 1, 2}, range(3))))
    (tmp_path / "b").write_bytes(jsonl(answers({0}, range(2))))
    assert main(["compare", str(tmp_path / "a"), str(tmp_path / "b")]) == 0
    text = capsys.readouterr().out
    assert "a leads b by 50.0 points, but a gap this small could be noise." in text
    assert "Solved only by a: HumanEval/1\n" in text
    assert "the 2 problems that both answer" in text
    assert main(["compare", str(tmp_path / "a"), str(tmp_path / "b"), "--k", "2"]) == 2
