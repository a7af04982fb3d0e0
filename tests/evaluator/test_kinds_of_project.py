"""`build` on projects as people keep them."""

import json
import signal
import subprocess
import sys

import pytest

from evaluator.cli.main import main
from evaluator.samples.sample import Sample
from tests.evaluator.test_answers_in_projects import ready
from tests.evaluator.test_verdicts import outcomes
from tests.support.files import PROJECT
from tests.support.machine import wait_until
from tests.support.marks import NEEDS_FULL_SANDBOX
from tests.support.team_project import write_files

pytestmark = [NEEDS_FULL_SANDBOX, pytest.mark.slow]
DOUBLE = 'def double(n):\n    """Twice n."""\n    return n * 2\n'
TEST = "from util import double\ndef test_double(): assert double(4) == 8\n"


def build(capsys, tmp_path, *arguments):
    out = tmp_path / "problems.jsonl"
    status = main(["build", *map(str, arguments), "--out", str(out), "--json"])
    printed = capsys.readouterr()
    assert status == 0, printed.err
    return json.loads(printed.out), printed.err


def test_its_settings_commands_doctests_and_unittests_count(tmp_path, capsys, monkeypatch, pool):
    files = {
        "pyproject.toml": '[project]\nname = "tool"\nversion = "2"\n'
        '[project.scripts]\ntool = "tool:main"\n'
        "[tool.pytest.ini_options]\ntimeout = 5\n"
        "addopts = \"--cov tool -n auto -x --strict-config --strict-markers -m 'not live' "
        "--doctest-glob=*.txt tests gone\"\nmarkers = ['live']\n",
        "tool.py": "def main():\n    print('hello')\n\n"
        'def halve(n):\n    """Half of n.\n\n    >>> halve(4)\n    2\n    """\n'
        "    return n // 2\n\n" + DOUBLE,
        "tests/halving.txt": ">>> from tool import halve\n>>> halve(10)\n5\n",
        "tests/tests.py": "import unittest, tool\nclass Doubling(unittest.TestCase):\n"
        "    def test_each(self):\n        for n in (0, 4):\n            with self.subTest(n):\n"
        "                self.assertEqual(tool.double(n), n + n)\n",
        "tests/test_running.py": "import os, subprocess, pytest\n"
        "@pytest.mark.timeout(9)\n"
        "def test_command(): assert subprocess.check_output(['tool']) == b'hello\\n'\n"
        "def test_variables(): assert (os.environ['REGION'], os.getenv('OWN')) == ('eu', None)\n"
        "@pytest.mark.live\ndef test_live(): assert False\n",
    }
    monkeypatch.setenv("REGION", "eu")
    monkeypatch.setenv("OWN", "not for the sandbox")
    report, said = build(capsys, tmp_path, write_files(tmp_path / "tool", files), "--env=REGION")
    assert "tool: 4 of its 4 tests passed in the sandbox. So did the examples in 1" in said
    assert report["kept"] == ["tool/halve", "tool/double"]
    answers = [("halve", "return 2"), ("halve", "return n >> 1"), ("double", "return 0")]
    samples = [Sample(f"tool/{name}", f"    {body}\n") for name, body in answers]
    judged = outcomes(pool, samples, ready((tmp_path / "problems.jsonl").read_bytes(), pool))
    assert [outcome.verdict for outcome in judged] == ["wrong_answer", "passed", "wrong_answer"]
    assert "Expected 5, but got 2" in judged[0].detail["message"]


def test_it_says_why_each_test_did_not_run_and_goes_on_after_a_crash(tmp_path, capsys):
    files = {
        "util.py": DOUBLE,
        "test_absent.py": "import absent\ndef test_a(): pass\ndef test_b(): pass\n",
        "test_util.py": "import os, socket\ndef test_crash(): os._exit(1)\n"
        "def test_variable(): os.environ['SHOP_URL']\n"
        "def test_server(): socket.create_connection(('127.0.0.1', 5432))\n" + TEST,
    }
    report, said = build(capsys, tmp_path, write_files(tmp_path / "shop", files))
    for sentence in (
        "shop: 1 of its 6 tests passed",
        "2  import absent, which the project does not declare. Name its package with --package.",
        "1  ended the whole process.",
        "Pass it with --env SHOP_URL",
        "1  need the network or a server",
        "warning: only 1 of shop's 6 tests passed",
    ):
        assert sentence in said
    assert report["kept"] == ["util/double"]


def test_several_projects_make_one_benchmark_and_keep_their_own_files(tmp_path, capsys, pool):
    triple = {"util.py": DOUBLE.replace("2", "3"), "test_util.py": TEST.replace("8", "12")}
    first = write_files(tmp_path / "first", {"util.py": DOUBLE, "test_util.py": TEST})
    report, _ = build(capsys, tmp_path, first, write_files(tmp_path / "second", triple))
    assert report["kept"] == ["util/double", "second.util/double"]
    samples = [Sample(task_id, "    return n + n\n") for task_id in report["kept"]]
    judged = outcomes(pool, samples, ready((tmp_path / "problems.jsonl").read_bytes(), pool))
    assert [outcome.passed for outcome in judged] == [True, False]


@pytest.mark.sweep
def test_setup_py_runs_only_in_the_sandbox_and_djangos_settings_are_found(tmp_path, capsys):
    files = {
        "setup.py": "import contextlib, setuptools\n"
        f"with contextlib.suppress(OSError): open({str(tmp_path / 'ran')!r}, 'w')\n"
        "setuptools.setup(name='notes', install_requires=['dj' + 'ango~=5.2'])",
        "runtests.py": "import os\nos.environ.setdefault('DJANGO_SETTINGS_MODULE', 'options')",
        "options.py": "INSTALLED_APPS = ['notes']\n"
        "DATABASES = {'default': {'ENGINE': 'django.db.backends.sqlite3'}}",
        "notes/__init__.py": "",
        "notes/models.py": "from django.db import models\nclass Note(models.Model):\n"
        "    def others(self):\n        'How many other notes there are.'\n"
        "        return Note.objects.count() - 1\n",
        "notes/tests.py": "from django.test import TestCase\nfrom notes.models import Note\n"
        "class Notes(TestCase):\n    def test_others(self):\n        Note.objects.create()\n"
        "        self.assertEqual(Note.objects.create().others(), 1)\n",
    }
    report, _ = build(capsys, tmp_path, write_files(tmp_path / "project", files))
    assert report["kept"] == ["notes.models/Note.others"]
    assert not (tmp_path / "ran").exists()


def test_a_killed_build_goes_on_where_it_was(tmp_path, capsys):
    names = [f"double{number}" for number in range(6)]
    files = {
        "util.py": "".join(DOUBLE.replace("double", name) for name in names),
        "test_util.py": "".join(TEST.replace("double", name) for name in names),
    }
    top, journal = write_files(tmp_path / "shop", files), tmp_path / ".problems.jsonl.progress"
    command = [sys.executable, "-m", "evaluator", "build", top, "-o", tmp_path / "problems.jsonl"]
    with subprocess.Popen([*command, "--workers=1"], cwd=PROJECT) as first:
        wait_until(lambda: journal.exists() and "util/double" in journal.read_text(), every=0.01)
        first.send_signal(signal.SIGKILL)
    report, said = build(capsys, tmp_path, top)
    assert "Running the tests" not in said
    assert "Function 1 of" not in said
    assert len(report["kept"]) == len(names)
    assert not journal.exists()


def test_an_option_that_is_given_twice_is_refused(capsys):
    with pytest.raises(SystemExit):
        main(["build", ".", "--out", "a.jsonl", "--out", "b.jsonl"])
    assert "--out is given twice" in capsys.readouterr().err
