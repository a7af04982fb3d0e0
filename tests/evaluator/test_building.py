"""From a project to a problem file, and an answer in its place in that project."""

import json
from contextlib import redirect_stdout
from io import StringIO

import pytest

from evaluator.benchmarks import problem_file
from evaluator.benchmarks.preparing import made_ready
from evaluator.cli.main import main
from evaluator.cli.terminal import say
from evaluator.providers import prompts
from evaluator.samples.sample import Sample
from tests.evaluator.test_verdicts import outcomes
from tests.support.marks import NEEDS_FULL_SANDBOX
from tests.support.team_project import write_project

pytestmark = [NEEDS_FULL_SANDBOX, pytest.mark.slow]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    top = tmp_path_factory.mktemp("built")
    out, project = top / "problems.jsonl", write_project(top / "shop")
    with redirect_stdout(StringIO()) as printed:
        assert main(["build", str(project), "--out", str(out), "--json"]) == 0
    return json.loads(printed.getvalue()), out.read_bytes()


@pytest.fixture(scope="module")
def benchmark(built, pool):
    return made_ready(problem_file.from_file(built[1], "shop"), pool, None, say)


def test_it_keeps_what_the_tests_pin_down_and_says_why_not_the_rest(built):
    report = built[0]
    assert report["kept"] == [
        "shop.prices/_rounded",
        "shop.prices/gross",
        "shop.prices/Basket.total",
    ]
    assert report["left_out"] == {
        "no passing test calls it": ["shop.prices/unused", "shop.prices/Basket.__init__"],
        "its tests still pass when the body is empty": ["shop.prices/barely_tested"],
        "its tests still pass when an operator is changed": ["shop.prices/loosely_tested"],
        "its tests fail when run alone": ["shop.prices/needs_another_test"],
    }
    assert report["failing"] == ["tests/test_prices.py::test_broken"]


def test_the_project_is_stored_once_and_without_its_secrets(built):
    assert built[1].count(b"def test_barely") == 1
    assert b"PASSWORD" not in built[1]


def test_a_prompt_has_the_context_but_no_body_or_test(benchmark):
    problem = benchmark.problems["shop.prices/Basket.total"]
    sent = prompts.request(problem, "chat")
    for shown in ("class Basket", "self.nets = nets", "def gross(net)", "The price of all of it"):
        assert shown in sent
    assert not any(withheld in sent for withheld in ("sum(", "100 + VAT", "sekrit"))


TOTAL = "def total(self):\n    return sum(map(gross, self.nets))\n"
INDENTED = "".join(f"    {line}\n" for line in TOTAL.splitlines())
HELPER = INDENTED.replace("total", "_all")


@pytest.mark.parametrize(
    ("name", "reply", "verdict"),
    [
        ("gross", "    return _rounded(net * 1.2)\n", "passed"),
        ("gross", "    return net\n", "wrong_answer"),
        ("gross", "    return missing\n", "runtime_error"),
        (
            "gross",
            "```python\nimport math\ndef gross(net):\n  return math.ceil(net*1.2)\n```",
            "passed",
        ),
        ("Basket.total", "        return sum(map(gross, self.nets))\n", "passed"),
        ("Basket.total", f"Sure:\n```python\n{TOTAL}```", "passed"),
        ("Basket.total", f"```python\n{INDENTED}```", "passed"),
        ("Basket.total", f"```python\ndef gross(net): ...\nclass Basket:\n{INDENTED}```", "passed"),
        ("Basket.total", f"        return self._all()\n{HELPER}", "passed"),
        (
            "Basket.total",
            f"```\n    def total(self):\n        return self._all()\n{HELPER}```",
            "passed",
        ),
        ("Basket.total", "        return sum(self.nets)\n", "wrong_answer"),
    ],
)
def test_an_answer_is_judged_in_its_place(pool, benchmark, name, reply, verdict):
    [outcome] = outcomes(pool, [Sample(f"shop.prices/{name}", reply)], benchmark, cleaned=True)
    assert outcome.verdict == verdict, outcome.detail


def test_an_answer_finds_no_real_body_and_changes_nothing_for_the_next(pool, benchmark):
    search = """    import glob, os
    wanted = "100 + ".encode() + "vat".upper().encode()
    paths = glob.glob("/tmp/**/*", recursive=True, include_hidden=True) + glob.glob("/project/*")
    assert not any(wanted in open(path, "rb").read() for path in filter(os.path.isfile, paths))
    open("tests/test_prices.py", "w").close()
    return _rounded(net * 1.2)
"""
    samples = [Sample("shop.prices/gross", each) for each in (search, "    return net\n")]
    results = outcomes(pool, samples, benchmark)
    assert [each.verdict for each in results] == ["passed", "wrong_answer"], results[0].detail


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda top: (top / "tests/conftest.py").write_text("import absent"), "absent"),
        (lambda top: (top / "tests/test_prices.py").unlink(), "pytest finds none"),
        (lambda top: (top / "pyproject.toml").write_text("["), "pyproject.toml cannot be read"),
    ],
)
def test_a_project_that_cannot_be_used_is_told_why(tmp_path, capsys, change, cause):
    change(top := write_project(tmp_path / "shop"))
    status = main(["build", str(top), "--out", str(out := tmp_path / "out.jsonl")])
    assert (status, cause in capsys.readouterr().err, out.exists()) == (2, True, False)
