"""Real models' files get the verdicts that the reference tools give them."""

import json
import subprocess
import sys
from collections import defaultdict

import pytest

from evaluator.cli.main import main
from tests.reference.pinned import entry_named
from tests.support.files import PROJECT, expected, real_file
from tests.support.marks import tiers

pytestmark = pytest.mark.slow


def judged(path, folder, *options):
    out = folder / "out.jsonl"
    assert main(["score", str(path), "--out", str(out), *options]) == 0
    return [json.loads(line) for line in out.read_text().splitlines()]


def differences(rows, verdicts):
    ours = defaultdict(list)
    for row in rows:
        ours[row["task_id"]].append(row)
    return [
        (row["task_id"], row["result"], row["cpu_seconds"])
        for number, word in enumerate(verdicts.split())
        for row, theirs in zip(ours[f"HumanEval/{number}"], word, strict=True)
        if theirs != "?" and row["passed"] != (theirs == "1")
    ]


@pytest.mark.parametrize(
    "name",
    tiers(
        "gemini-1.5-pro-raw lm-eval-log",
        "gemini-1.5-pro gpt-4o bigcode-generations",
        """bard-2023 claude-3-haiku claude-opus-4 claude-plus-2023 claude-sonnet-4
        codegemma-7b-damaged deepseek-coder-33b gemini-pro gemma-4-31b gpt-3.5-turbo gpt-4-0613
        gpt-4-2023 gpt-4-turbo gpt-4o-mini gpt-neo-125m-n10 llama-3.1-n20 llama-3.3-70b o3-high
        o4-mini-high qwen2.5-coder-32b qwen2.5-coder-7b-base qwen2.5-coder-n20 qwen3.8-27b
        qwen3.8-27b-raw starcoder2-15b-instruct""",
    ),
)
def test_humaneval_as_submitted_and_cleaned(name, tmp_path):
    known = expected(name)
    raw = judged(real_file(name), tmp_path, "--as-submitted")
    if official := known.get("humaneval_as_submitted"):
        assert differences(raw, official["verdicts"]) == []
    cleaned = judged(real_file(name), tmp_path)
    floor = known.get("humaneval_after_evalplus_cleanup", {"passed": 0})["passed"]
    assert sum(row["passed"] for row in cleaned) >= floor
    pairs = zip(raw, cleaned, strict=True)
    assert [one["task_id"] for one, other in pairs if one["passed"] > other["passed"]] == []


@pytest.mark.parametrize(
    "name",
    tiers(
        "gpt-4.1",
        "claude-opus-5 qwen3-coder-30b-js-from-go",
        """gpt-5-nano gpt-5.4 gpt-5-mini o1-high o3-mini-medium claude-3.5-sonnet claude-3.5-haiku
        gemini-2.0-flash deepseek-v3 phi-4 qwen2.5-72b qwen3-coder-30b-n10 gemma-2-9b
        granite-4.1-30b claude-haiku-4.5-x-python gpt-4o-x-python qwen3-coder-30b-cpp-from-python
        qwen3-coder-30b-go-from-python qwen3-coder-30b-java-from-python
        qwen3-coder-30b-js-from-python qwen3-coder-30b-python-from-go qwen3-coder-30b-cpp-from-go
        qwen3-coder-30b-java-from-go""",
    ),
)
def test_a_recent_file_is_read_unaided_and_reaches_its_floor(name, tmp_path, mirror):
    entry = entry_named(name)
    options = ["--benchmark", entry["benchmark"]] if "-from-" in name else []
    if name in ("claude-opus-5", "gpt-5-nano"):  # They share a file.
        options = ["--select", entry["model"]]
    rows = judged(real_file(name), tmp_path, *options)
    assert sum(row["passed"] for row in rows) >= entry["passes_at_least"]


@pytest.mark.parametrize(
    ("name", "floor"), [("granite-4.0-350m", 54), ("smollm2-360m-instruct", 34)]
)
def test_the_examples_score_at_least_what_evalplus_finds(name, floor, tmp_path):
    rows = judged(PROJECT / "examples" / f"{name}.jsonl", tmp_path)
    assert sum(row["passed"] for row in rows) >= floor


@pytest.mark.parametrize(
    "name",
    tiers(
        "",
        "starcoder2-15b-instruct",
        """claude-opus-4 claude-sonnet-4 gemini-1.5-pro gpt-3.5-turbo gpt-4o qwen2.5-coder-7b-base
        qwen3.8-27b""",
    ),
)
def test_humaneval_plus_as_submitted(name, tmp_path, mirror):
    rows = judged(real_file(name), tmp_path, "--as-submitted", "--benchmark", "humaneval-plus")
    assert differences(rows, expected(name)["humaneval_plus_as_submitted"]["verdicts"]) == []


@pytest.mark.parametrize("name", tiers("gemini-1.5-pro", "", "gpt-neo-125m-n10 bard-2023"))
def test_verdicts_do_not_change_beside_four_busy_loops(name, tmp_path):
    path = real_file(name)
    quiet = judged(path, tmp_path, "--as-submitted")
    loops = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(4)]
    try:
        loaded = judged(path, tmp_path, "--as-submitted")
    finally:
        for loop in loops:
            loop.kill()
            loop.wait()
    assert [row["verdict"] for row in loaded] == [row["verdict"] for row in quiet]
