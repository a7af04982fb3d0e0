"""The command line on macOS and Windows, simulated by hiding what they lack."""

import subprocess
import sys

import pytest

from tests.support.files import PROJECT, answers, jsonl
from tests.support.provider import MODELS, mock_provider

_AS_IF_ELSEWHERE = """
import asyncio, ctypes, os, select, signal, subprocess, sys, tempfile, httpx
for module in ("fcntl", "resource", "pyseccomp", "pwd", "grp", "termios"):
    sys.modules[module] = None
for holder, names in (
    (os, "sched_getaffinity sysconf pipe2 killpg fork register_at_fork"),
    (signal, "SIGPIPE SIGKILL SIGRTMIN"),
    (select, "poll"),
):
    for name in names.split():
        delattr(holder, name)
def no_library(*_, **__): raise TypeError
ctypes.CDLL = ctypes.PyDLL = no_library
import evaluator
evaluator.evaluate
from evaluator.cli.main import main
sys.exit(main())
"""


def humaneval(*arguments):
    command = [sys.executable, "-c", _AS_IF_ELSEWHERE, *map(str, arguments)]
    done = subprocess.run(command, cwd=PROJECT, capture_output=True, text=True)
    assert "Traceback" not in done.stderr
    return done.returncode, done.stdout + done.stderr


@pytest.fixture
def samples(tmp_path):
    (path := tmp_path / "samples.jsonl").write_bytes(jsonl(answers({0}, [0, 1])))
    return path


def test_help_works():
    status, said = humaneval("--help")
    assert (status, "generate" in said) == (0, True)


def test_score_says_what_to_do_instead(samples):
    status, said = humaneval("score", samples)
    assert (status, "humaneval submit" in said, "--unconfined" in said) == (3, True, False)


def test_generate_works(tmp_path):
    with mock_provider() as provider:
        asked = ("--base-url", provider.url, "--model", MODELS[0], "--limit", 2)
        assert humaneval("generate", *asked, "--out", out := tmp_path / "out.jsonl")[0] == 0
    assert len(out.read_text().splitlines()) == 2


def test_results_files_are_compared(tmp_path):
    for name, passed in (("a", True), ("b", False)):
        row = {"task_id": "HumanEval/0", "completion": "    pass", "passed": passed}
        (tmp_path / name).write_bytes(jsonl([row]))
    status, said = humaneval("compare", tmp_path / "a", tmp_path / "b")
    assert (status, "a leads b by 100.0 points" in said) == (0, True)
