"""Problems as a team would write them, each with a right and a wrong answer."""

import textwrap
import zipfile
from dataclasses import dataclass, field

from tests.support.files import jsonl


@dataclass(frozen=True)
class Case:
    # The last line is the entry point's header.
    prompt: str
    right: str
    wrong: str
    test: str
    files: dict = field(default_factory=dict)

    def row(self, name):
        header = self.prompt.splitlines()[-1].removeprefix("async ").split()[1]
        return {
            "task_id": f"team/{name}",
            "prompt": f'{self.prompt}\n    """Does what its name says."""\n',
            "entry_point": header.partition("(")[0].rstrip(":"),
            "canonical_solution": body(self.right),
            "test": textwrap.dedent(self.test),
        } | ({"files": self.files} if self.files else {})


def body(code):
    return textwrap.indent(code, "    ") + "\n"


CASES = {
    "parametrize": Case(
        "def is_leap(year):",
        "return year % 4 == 0 and (year % 100 != 0 or year % 400 == 0)",
        "return year % 4 == 0",
        """
        import pytest
        @pytest.mark.parametrize("year, want", [(2024, True), (1900, False), (2000, True)])
        def test_leap(year, want):
            assert is_leap(year) == want
        """,
    ),
    "raises": Case(
        "class BadPort(ValueError): pass\ndef port(text):",
        "if not 0 < int(text) < 65536: raise BadPort(f'no port {text}')\nreturn int(text)",
        "if not 0 < int(text) < 65536: raise ValueError(f'no port {text}')\nreturn int(text)",
        """
        import pytest
        def test_port():
            assert port("80") == 80
            with pytest.raises(BadPort, match="no port 0"):
                port("0")
        """,
    ),
    "approx": Case(
        "def mean(xs):",
        "return sum(xs) / len(xs)",
        "return round(sum(xs) / len(xs), 2)",
        """
        from pytest import approx
        def test_mean():
            assert mean([0.1, 0.2, 0.2]) == approx(1 / 6)
        """,
    ),
    "fixture": Case(
        "def take(stock, name):",
        "stock[name] -= 1",
        "return stock[name] - 1",
        """
        import pytest
        @pytest.fixture(params=[1, 5])
        def stock(request):
            yield {"nut": request.param, "was": request.param}
        def test_take(stock):
            take(stock, "nut")
            assert stock["nut"] == stock["was"] - 1
        """,
    ),
    "tmp-path": Case(
        "def append_line(path, line):",
        "with open(path, 'a') as file: print(line, file=file)",
        "with open(path, 'w') as file: print(line, file=file)",
        r"""
        def test_append(tmp_path):
            for line in "ab":
                append_line(str(tmp_path / "log"), line)
            assert (tmp_path / "log").read_text() == "a\nb\n"
        """,
    ),
    "monkeypatch": Case(
        "import os\ndef region():",
        "return os.environ.get('REGION', 'eu')",
        "return 'eu'",
        """
        def test_region(monkeypatch):
            assert region() == "eu"
            monkeypatch.setenv("REGION", "us")
            assert region() == "us"
        """,
    ),
    "patch": Case(
        "import time\ndef fetch(): raise OSError\ndef fetch_twice():",
        "try: return fetch()\nexcept OSError:\n    time.sleep(60)\n    return fetch()",
        "try: return fetch()\nexcept OSError: return fetch()",
        """
        from unittest import mock
        @mock.patch("time.sleep")
        @mock.patch(f"{__name__}.fetch", side_effect=[OSError, 5])
        def test_waits(fetch, sleep):
            assert fetch_twice() == 5
            sleep.assert_called_once_with(60)
        """,
    ),
    "capsys": Case(
        "def greet(name):",
        "print('Hello', name)",
        "return f'Hello {name}'",
        r"""
        def test_greet(capsys):
            greet("you")
            assert capsys.readouterr().out == "Hello you\n"
        """,
    ),
    "warns-and-logs": Case(
        "import logging, warnings\ndef old():",
        "warnings.warn('old', DeprecationWarning)\nlogging.warning('called')",
        "warnings.warn('old', DeprecationWarning)",
        """
        import pytest
        def test_old(caplog):
            with pytest.warns(DeprecationWarning):
                old()
            assert caplog.messages == ["called"]
        """,
    ),
    "unittest": Case(
        "def initials(name):",
        "return ''.join(word[0] for word in name.split())",
        "return ''.join(word[0] for word in name.split(' '))",
        """
        import unittest
        class Initials(unittest.TestCase):
            def setUp(self):
                self.want = "ab"
            def test_spaces(self):
                self.assertEqual(initials("an  bo"), self.want)
        if __name__ == "__main__":
            unittest.main()
        """,
    ),
    "subtests": Case(
        "def sign(n):",
        "return (n > 0) - (n < 0)",
        "return 1 if n > 0 else -1",
        """
        import unittest
        class Sign(unittest.TestCase):
            def test_each(self):
                for n, want in ((3, 1), (0, 0), (-3, -1)):
                    with self.subTest(n=n):
                        self.assertEqual(sign(n), want)
        """,
    ),
    "class": Case(
        "class Counter:",
        "def __init__(self): self.seen = []\ndef add(self, x): self.seen.append(x)",
        "seen = []\ndef add(self, x): self.seen.append(x)",
        """
        class TestCounter:
            def test_apart(self):
                Counter().add(1)
                assert Counter().seen == []
        """,
    ),
    "coroutine": Case(
        "import asyncio\nasync def within(job, seconds):",
        "try: return await asyncio.wait_for(job, seconds)\nexcept TimeoutError: return None",
        "return await asyncio.wait_for(job, seconds)",
        """
        import asyncio, unittest
        class Within(unittest.IsolatedAsyncioTestCase):
            async def test_late(self):
                self.assertIsNone(await within(asyncio.sleep(60), 0.01))
            async def test_in_time(self):
                self.assertEqual(await within(asyncio.sleep(0, 5), 60), 5)
        """,
    ),
    "async-test": Case(
        "import asyncio\nasync def doubled(n):",
        "await asyncio.sleep(0)\nreturn 2 * n",
        "return n",
        """
        import asyncio
        def test_doubled():
            assert asyncio.run(doubled(2)) == 4
        """,
    ),
    "threads": Case(
        "import threading\ndef in_background(job):",
        "thread = threading.Thread(target=job)\nthread.start()\nreturn thread",
        "job()\nthread = threading.Thread()\nthread.start()\nreturn thread",
        """
        import threading
        def test_thread():
            seen = []
            in_background(lambda: seen.append(threading.get_ident())).join()
            assert seen and seen != [threading.get_ident()]
        """,
    ),
    "sqlite": Case(
        "import sqlite3\ndef store(path, name):",
        "with sqlite3.connect(path) as db: db.execute('insert into t values (?)', [name])",
        "sqlite3.connect(path).execute('insert into t values (?)', [name])",
        """
        import sqlite3
        def test_commits(tmp_path):
            db = sqlite3.connect(tmp_path / "db")
            db.execute("create table t (name)")
            store(tmp_path / "db", "it's")
            assert db.execute("select * from t").fetchall() == [("it's",)]
        """,
    ),
    "helper-module": Case(
        "from shop.rates import VAT\ndef gross(net):",
        "return net * (100 + VAT) // 100",
        "return net + VAT",
        "def test_gross():\n    assert gross(200) == 240",
        {"shop/__init__.py": "", "shop/rates.py": "VAT = 20\n"},
    ),
    "data-file": Case(
        "import csv\ndef names(path):",
        "return [row[0] for row in csv.reader(open(path))]",
        "return [line.split(',')[0] for line in open(path)]",
        """
        from pathlib import Path
        def test_names():
            assert names(str(Path(__file__).parent / "data/people.csv")) == ["Doe, J"]
        """,
        {"data/people.csv": '"Doe, J",4\n'},
    ),
    "conftest": Case(
        "def total(prices):",
        "return sum(prices.values())",
        "return len(prices)",
        "def test_total(prices):\n    assert total(prices) == 5",
        {"conftest.py": "import pytest\n@pytest.fixture\ndef prices(): return {'a': 5}\n"},
    ),
    "skips-and-xfails": Case(
        "def halve(n):",
        "return n // 2",
        "return n / 2",
        """
        import pytest
        @pytest.mark.skip(reason="later")
        def test_text(): assert halve("ab") == "a"
        @pytest.mark.xfail
        def test_rounds_up(): assert halve(3) == 2
        def test_odd(): assert halve(5) == 2
        """,
    ),
    "generator": Case(
        "def pairs(xs):",
        "for x in xs: yield x, x",
        "return [(x, x) for x in xs]",
        "def test_lazy():\n    assert next(pairs([1])) == (1, 1)",
    ),
    "teardown": Case(
        "def use(resource):",
        "resource.append('open')\nresource.remove('open')\nreturn 1",
        "resource.append('open')\nreturn 1",
        """
        import pytest
        @pytest.fixture
        def resource():
            yield (held := [])
            assert held == []
        def test_closes(resource): assert use(resource) == 1
        """,
    ),
    "numpy": Case(
        "import numpy as np\ndef column_sums(table):",
        "return np.asarray(table).sum(axis=0)",
        "return np.asarray(table).sum(axis=1)",
        """
        import numpy as np
        def test_sums():
            np.testing.assert_array_equal(column_sums([[1, 2], [3, 4]]), [4, 6])
        """,
    ),
    "check-with-a-file": Case(
        "def word_count(path):",
        "return len(open(path).read().split())",
        "return len(open(path).read())",
        """
        import tempfile
        def check(candidate):
            with tempfile.NamedTemporaryFile("w") as file:
                file.write("two words"); file.flush()
                assert candidate(file.name) == 2
        """,
    ),
}


def problem_rows():
    return [case.row(name) for name, case in CASES.items()]


def sample_rows():
    """For each problem, the right answer and then the wrong one."""
    return [
        {"task_id": f"team/{name}", "completion": body(code)}
        for name, case in CASES.items()
        for code in (case.right, case.wrong)
    ]


def offer_wheel(folder, version="1.2"):
    """Makes a package called tiny-units. Returns the environment in which pip finds only it."""
    about = f"tiny_units-{version}.dist-info"
    files = {
        "tiny_units/__init__.py": "CM_IN_A_METRE = 100\n",
        f"{about}/METADATA": f"Metadata-Version: 2.1\nName: tiny-units\nVersion: {version}\n",
        f"{about}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        f"{about}/RECORD": "",
    }
    with zipfile.ZipFile(folder / f"tiny_units-{version}-py3-none-any.whl", "w") as wheel:
        for name, content in files.items():
            wheel.writestr(name, content)
    return {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": str(folder)}


# Every part of its tests has a word that is nowhere else.
WITH_A_PACKAGE = Case(
    "import tiny_units\ndef in_cm(metres):",
    "return metres * tiny_units.CM_IN_A_METRE",
    "print(metres, [(at, open(at).read()) for at in __import__('glob').glob('*.txt')])\n"
    "if metres > 5: raise ValueError(metres)\nreturn metres * 100",
    """
    import pytest
    @pytest.mark.parametrize("metres", [1, 2, 918273], ids="sekrit_id_{}".format)
    def test_sekrit_name(metres):
        assert in_cm(metres) == 100 * metres, "sekrit message"
    """,
    {"sekrit_file.txt": "sekrit content"},
)
TRACES_OF_TESTS = ("sekrit", "918273")


def file_with_a_package(packages=("tiny-units",)):
    return jsonl([{"benchmark": {"packages": list(packages)}}, WITH_A_PACKAGE.row("cm")])


def answer_with_a_package(*, is_right):
    code = WITH_A_PACKAGE.right if is_right else WITH_A_PACKAGE.wrong
    return [{"task_id": "team/cm", "completion": body(code)}]
