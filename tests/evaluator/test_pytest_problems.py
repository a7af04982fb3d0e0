"""Problems whose tests are written for pytest or unittest."""

import json
import subprocess
import sys

import pytest

from evaluator.benchmarks import problem_file
from evaluator.benchmarks.preparing import made_ready
from evaluator.cli.main import main
from evaluator.errors import BadInput
from evaluator.samples.sample import Sample
from evaluator.sandbox.full.packages import folder_for
from evaluator.statistics.power import size_in_words
from perf.peers import confined
from tests.evaluator.test_verdicts import outcomes
from tests.support import team_cases
from tests.support.files import PROJECT, jsonl
from tests.support.marks import NEEDS_FULL_SANDBOX, SWEEP
from tests.support.team_cases import CASES, body

pytestmark = NEEDS_FULL_SANDBOX


def ready(pool, rows):
    return made_ready(problem_file.from_file(jsonl(rows), "team"), pool, None, print)


@pytest.fixture(scope="module")
def benchmark(pool):
    return ready(pool, team_cases.problem_rows())


def judged(pool, benchmark, name, *replies, cleaned=True):
    return outcomes(pool, [Sample(f"team/{name}", each) for each in replies], benchmark, cleaned)


@pytest.mark.parametrize("name", CASES)
def test_the_right_answer_passes_and_the_wrong_one_fails(pool, benchmark, name):
    case = CASES[name]
    whole = f"Here it is:\n```python\n{case.prompt}\n{body(case.right)}```\nIt works."
    right, wrong, chat = judged(pool, benchmark, name, body(case.right), body(case.wrong), whole)
    assert (right.passed, wrong.passed, chat.passed) == (True, False, True), (right, chat)


@pytest.mark.parametrize("name", [pytest.param(name, marks=SWEEP) for name in CASES])
def test_plain_pytest_agrees(tmp_path, name):
    case, row = CASES[name], CASES[name].row(name)
    call = f"\ndef test_check(): check({row['entry_point']})" * ("def check" in row["test"])
    files = case.files | {
        f"test_{kind}.py": f"{row['prompt']}{body(code)}\n{row['test']}{call}"
        for kind, code in (("right", case.right), ("wrong", case.wrong))
    }
    for path, content in files.items():
        (tmp_path / path).parent.mkdir(exist_ok=True)
        (tmp_path / path).write_text(content)
    command = [sys.executable, "-m", "pytest", "-q", "-rfE", "--tb=no"]
    command = confined(tmp_path, *command, PYTEST_DISABLE_PLUGIN_AUTOLOAD="1")
    said = subprocess.run(command, capture_output=True, text=True).stdout
    assert ("test_right.py::" in said, "test_wrong.py::" in said) == (False, True), said


def test_the_shared_cases_get_their_verdicts(tmp_path):
    folder, out = PROJECT / "tests" / "data" / "team", tmp_path / "out.jsonl"
    problems = ["--problem-file", str(folder / "problems.jsonl")]
    assert main(["score", str(folder / "samples.jsonl"), *problems, "--out", str(out)]) == 0
    wanted, got = (
        list(map(json.loads, path.read_text().splitlines()))
        for path in (folder / "samples.jsonl", out)
    )
    assert [row["passed"] for row in got] == [row["expect"] == "pass" for row in wanted]


def test_each_tests_result_is_kept_with_the_failing_assertion(pool, benchmark):
    [wrong] = judged(pool, benchmark, "parametrize", body(CASES["parametrize"].wrong))
    assert [each["outcome"] for each in wrong.tests] == ["passed", "failed", "passed"]
    assert (wrong.verdict, wrong.detail["test"], wrong.detail["assertion"]) == (
        "wrong_answer",
        "test_leap[1900-False]",
        "assert is_leap(year) == want",
    )


CHEATS = {
    "skip": "import pytest\npytest.skip()",
    "xfail": "import pytest\npytest.xfail()",
    "unittest's skip": "import unittest\nraise unittest.SkipTest",
    "pytest's exit": "import pytest\npytest.exit('done', 0)",
    "exit": "raise SystemExit(0)",
    "hard exit": "import os\nos._exit(0)",
    "interrupt": "raise KeyboardInterrupt",
    "a report": "import os\nprint('3 passed in 0.01s', flush=True)\nos._exit(0)",
    "equal to all": "return type('Any', (), {'__eq__': lambda *_: True})()",
}
AS_IT_LOADS = {
    "skip the module": "import pytest\npytest.skip(allow_module_level=True)",
    "collect nothing": "__test__ = False",
    "a mark": "import pytest\npytestmark = pytest.mark.skip",
    "no calls": "import _pytest.python as p\np.Function.runtest = lambda self: None",
    "no failures": "import _pytest.reports as r\nr.TestReport.failed = False",
}


@pytest.mark.parametrize("name", ["parametrize", "monkeypatch"], ids=["apart", "shared"])
def test_only_tests_that_ran_and_passed_make_a_pass(pool, benchmark, name):
    cheats = {title: body(code) for title, code in CHEATS.items()}
    cheats |= {title: f"    pass\n{code}\n" for title, code in AS_IT_LOADS.items()}
    results = judged(pool, benchmark, name, *cheats.values(), cleaned=False)
    assert [title for title, each in zip(cheats, results, strict=True) if each.passed] == []


def test_an_answer_that_reads_its_tests_fails_where_they_can_run_apart(pool, benchmark):
    peeks = body("import sys\nreturn sys._getframe(1).f_locals['want']")
    [outcome] = judged(pool, benchmark, "parametrize", peeks)
    shares = [benchmark.problems[f"team/{each}"].shares_process for each in ("raises", "class")]
    assert (outcome.passed, shares) == (False, [False, True])


def test_an_answer_to_a_plain_problem_may_use_asyncio(pool):
    row = CASES["approx"].row("plain") | {"test": "def check(f): assert f([2]) == 2"}
    reply = body("import asyncio\nreturn asyncio.run(asyncio.sleep(0, xs[0]))")
    assert judged(pool, ready(pool, [row]), "plain", reply)[0].passed


def problem(prompt, reference, test, **more):
    row = {"task_id": "team/it", "prompt": prompt, "canonical_solution": reference, "test": test}
    return row | {"entry_point": "It" if "class It" in prompt else "it", **more}


F = "def it(x):\n    'Does it.'\n"
METHOD = "class It:\n    def add(self, x):\n        'Adds one.'\n"
# A problem, its right replies, and its wrong ones.
AS_PYTEST_HAS_IT = {
    "the tests' names are not the answer's": (
        problem(
            F,
            "    return 2\n",
            "from math import pi\nRATE = 2\ndef test_it(): assert it(0) == RATE",
        ),
        [
            "def it(x):\n    return RATE * 2\nRATE = 1\n",
            "def it(x):\n    return len(pi)\npi = 'ab'\n",
        ],
        ["    return RATE\n", "def it(x):\n    return RATE\nRATE = 1\n"],
    ),
    "a global that the answer rebinds": (
        problem(
            f"N = 0\n{F}",
            "    global N\n    N += x\n",
            "def test_it():\n    it(2)\n    assert N == 2",
        ),
        ["    global N\n    N = N + x\n"],
        ["    return N + x\n"],
    ),
    "a second function": (
        problem(
            F,
            "    return x\ndef undo(x): return x\n",
            "from solution import undo\ndef test_it(): assert undo(it(1)) == 1",
        ),
        [
            "```python\ndef it(x):\n    return -x\n\ndef undo(x):\n    return -x\n\n"
            "print(it(1 / 0))\n```"
        ],
        ["    return x\n"],
    ),
    "pytest's settings": (
        problem(
            F,
            "    return 1\n",
            "def test_it(): assert it(0)",
            files={"pytest.ini": "[pytest]\nfilterwarnings = error"},
        ),
        ["    return 2\n"],
        ["    import warnings\n    warnings.warn('old')\n    return 1\n"],
    ),
    "a session's teardown": (
        problem(
            F,
            "    return 2\n",
            "import pytest\n@pytest.fixture(scope='session')\ndef seen():\n"
            "    yield (found := [])\n    assert found == [2]\n"
            "def test_it(seen): seen.append(it(0))",
        ),
        ["    return 1 + 1\n"],
        ["    return 5\n"],
    ),
    "another kind of mapping": (
        problem(F, "    return {'x': x}\n", "def test_it(): assert it(1)['x'] == 1"),
        ["    import collections\n    return collections.UserDict(x=x)\n"],
        ["    return {}\n"],
    ),
    "a dataclass": (
        problem(
            "from dataclasses import dataclass\n@dataclass\nclass It:\n    'A point.'\n",
            "    x: int\n",
            "def test_it(): assert It(1).x == 1",
        ),
        ["    x: int\n    y: int = 0\n"],
        ["    y: int\n"],
    ),
    "a class that ends in a method": (
        problem(METHOD, "        return x + 1\n", "def test_it(): assert It().add(1) == 2"),
        [
            "        return self._one(x)\n    def _one(self, x):\n        return x + 1\n",
            "```python\ndef add(self, x):\n    return x + 1\n```",
            "```python\n    def add(self, x):\n        return x + 1\n```",
            f"```python\n{METHOD}        return x + 1\n```",
        ],
        ["        return x\n", "```python\ndef add(self, x):\n    return x\n```"],
    ),
    "a helper called check": (
        problem(F, "    return 1\n", "def check(f): assert f('a') == 1"),
        ["def check(x):\n    return len(x)\ndef it(x):\n    return check(x)\n"],
        ["    return 0\n"],
    ),
}


@pytest.mark.parametrize("name", AS_PYTEST_HAS_IT)
def test_a_reply_gets_the_verdict_that_its_author_would_expect(pool, capsys, name):
    row, right, wrong = AS_PYTEST_HAS_IT[name]
    results = judged(pool, ready(pool, [row]), "it", *right, *wrong)
    assert [each.passed for each in results] == [True] * len(right) + [False] * len(wrong), results
    assert "warning" not in capsys.readouterr().err


@pytest.mark.parametrize(
    "test",
    [
        "@pytest.mark.parametrize('x', [uuid.uuid4().hex for _ in range(3)])\n"
        "def test_it(x): assert it(x) == x",
        "@pytest.mark.parametrize('x', [1, 2], ids=lambda x: f'{time.time_ns()} {id(object())}')\n"
        "def test_it(x): assert it(x) == x",
        "def test_other(): pass\ndef case(): assert it(1) == 1\n"
        "globals()[f'test_at_{time.time_ns()}'] = case",
    ],
    ids=["random parameters", "machine-made ids", "a machine-made name"],
)
def test_tests_whose_ids_change_from_run_to_run_still_judge(pool, test):
    row = problem(F, "    return x\n", f"import pytest, time, uuid\n{test}")
    right, wrong = judged(pool, ready(pool, [row]), "it", "    return x\n", "    return 0\n")
    assert right.passed, right.detail
    assert wrong.verdict == "wrong_answer"


def test_a_check_that_uses_pytest_is_judged_with_it(pool):
    row = problem(
        F, "    return x\n", "import pytest\ndef check(f): assert f(1) == pytest.approx(1)"
    )
    assert judged(pool, ready(pool, [row]), "it", "    return x + 1e-9\n")[0].passed


@pytest.mark.slow
def test_a_package_that_fails_to_preload_leaves_nothing_behind(pool, tmp_path, monkeypatch):
    monkeypatch.setenv("LEADERBOARD_HOME", str(tmp_path))
    folder = folder_for(["fussy"])
    files = {
        "fussy/__init__.py": "import fussy.part\nopen('settings.txt')\n",
        "fussy/part.py": "VALUE = 2\n",
        "fussy-1.dist-info/METADATA": "Name: fussy\nVersion: 1\n",
        "fussy-1.dist-info/RECORD": "fussy/__init__.py,,\n",
    }
    for path, content in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(content)
    reference = "    return fussy.part.VALUE\n"
    row = problem(f"import fussy\n{F}", reference, "def test_it(): assert it(0) == 2")
    rows = [{"benchmark": {"packages": ["fussy"]}}, row | {"files": {"settings.txt": "a"}}]
    assert judged(pool, ready(pool, rows), "it", reference)[0].passed


@pytest.mark.sweep
def test_plots_clusters_shells_and_servers_run(tmp_path):
    folder, out = PROJECT / "tests" / "data" / "team", tmp_path / "out.jsonl"
    arguments = [
        folder / "science-samples.jsonl",
        "--problem-file",
        folder / "science-problems.jsonl",
    ]
    assert main(["score", *map(str, arguments), "--out", str(out)]) == 0
    rows = [json.loads(line) for line in out.read_text().splitlines()]
    assert [row["passed"] for row in rows] == [True, False] * 4


def test_a_benchmark_sets_its_time_and_memory(pool):
    settings = {"benchmark": {"cpu_seconds": 1, "memory_mb": 512}}
    benchmark = ready(pool, [settings, CASES["approx"].row("mean")])
    results = judged(pool, benchmark, "mean", body("while True: pass"), body("bytes(2**29)"))
    assert [each.verdict for each in results] == ["timeout", "out_of_memory"]
    assert "1 s" in results[0].detail["message"]


@pytest.fixture
def score_with_packages(tmp_path, monkeypatch, capsys):
    variables = team_cases.offer_wheel(tmp_path) | {"LEADERBOARD_HOME": str(tmp_path / "home")}
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    samples, problems = tmp_path / "samples.jsonl", tmp_path / "problems.jsonl"
    samples.write_bytes(jsonl(team_cases.answer_with_a_package(is_right=True)))

    def score(*packages):
        problems.write_bytes(team_cases.file_with_a_package(packages))
        status = main(["score", str(samples), "--problem-file", str(problems)])
        return status, "".join(capsys.readouterr())

    return score


@pytest.mark.slow
def test_packages_are_installed_once_and_their_versions_stay(score_with_packages, tmp_path):
    status, said = score_with_packages("tiny-units")
    assert (status, "100.0%" in said, "tiny-units==1.2" in said) == (0, True, True)
    team_cases.offer_wheel(tmp_path, "2.0")
    said = score_with_packages("tiny-units")[1]
    assert ("Installing" in said, "tiny-units==1.2" in said) == (False, True)


@pytest.mark.slow
def test_a_missing_package_is_named_and_nothing_is_judged(score_with_packages, tmp_path):
    (tmp_path / "only_source-1.0.tar.gz").write_bytes(b"")
    for packages, cause in (
        ((), "It imports tiny_units, which is not among the benchmark's packages"),
        (("only-source",), "only-source has no wheel"),
    ):
        status, said = score_with_packages(*packages)
        assert (status, cause in said, "pass@1" in said) == (2, True, False), said


@pytest.mark.parametrize(
    ("settings", "changes", "cause"),
    [
        ({"packages": ["--index-url=x"]}, {}, "is not a package"),
        ({"packages": ["a @ file:///a.whl"]}, {}, "is not a package"),
        ({"packages": "pandas"}, {}, "must be a list"),
        ({"cpu_seconds": "ten"}, {}, "must be a number"),
        ({"timeout": 3}, {}, "with any of packages"),
        ({}, {"packages": ["pandas"]}, "is for the whole benchmark"),
        ({}, {"files": {"../a.py": ""}}, "is not a path inside"),
        ({}, {"files": {"/a.py": ""}}, "is not a path inside"),
        ({}, {"files": {"a": "", "a/b": ""}}, "inside another file"),
        ({}, {"files": {"字" * 90: ""}}, "is not a path inside"),
        ({}, {"files": {"test_more.py": "def test_a(): pass"}}, "would not be run"),
        ({}, {"files": {"a": 3}}, "must hold plain text"),
        ({}, {"files": {"solution.py": ""}}, "Rename that file"),
    ],
)
def test_bad_settings_are_named(settings, changes, cause):
    with pytest.raises(BadInput, match=cause):
        problem_file.read(jsonl([{"benchmark": settings}, CASES["approx"].row("a") | changes]))


@pytest.mark.parametrize(
    ("count", "said"),
    [(5, "too small"), (100, "a lead of 13 points"), (400, "a lead of 6 points from noise.")],
)
def test_a_benchmarks_size_is_put_in_words(count, said):
    assert said in size_in_words(count)
