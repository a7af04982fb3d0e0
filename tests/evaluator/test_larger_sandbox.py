"""An answer that the strict sandbox refuses something is run again in the full one."""

import pytest

from evaluator.benchmarks import BENCHMARKS, HUMANEVAL
from evaluator.errors import CannotJudge
from evaluator.samples.sample import Sample
from evaluator.sandbox.pool import Pool
from evaluator.scoring import judge_samples
from tests.support.files import cases
from tests.support.marks import NEEDS_FULL_SANDBOX
from tests.support.team_cases import body

OPENS_A_FILE = "open('scratch', 'w')\n"


def judged(pool, code, on=HUMANEVAL):
    [result] = judge_samples([Sample("HumanEval/53", body(code))], on, pool)
    return result


@NEEDS_FULL_SANDBOX
@pytest.mark.parametrize("cleaned", [True, False])
@pytest.mark.parametrize("case", cases("ordinary-answers"))
def test_an_ordinary_answer_passes(pool, case, cleaned):
    samples = [Sample(case["task_id"], case["completion"])]
    [result] = judge_samples(samples, HUMANEVAL, pool, cleaned=cleaned)
    assert result.outcome.verdict in case["expect"], result.outcome.detail


@NEEDS_FULL_SANDBOX
@pytest.mark.parametrize(
    "code",
    [
        "try: __import__('temp' + 'file').TemporaryFile()\nexcept Exception: return None\nreturn x + y",
        "import os\nreturn x + y + os.system('true')",
        "import os\nreturn x + y + len(os.listdir('.'))",
        "import sqlite3\nwith sqlite3.connect('a.db') as db: db.execute('create table if not exists t(a)')\n"
        "return x + y",
        "return x + y + 0 * len(open('/dev/urandom', 'rb').read(1))",
        "import multiprocessing\nif x > 9: return x + y\n"
        "with multiprocessing.Pool(1) as pool: return pool.apply(add, (x + 10, y - 10))",
    ],
    ids=["a hidden refusal", "a shell", "its folder", "a database", "a device", "processes"],
)
def test_whatever_was_refused_is_given(pool, code):
    outcome = judged(pool, code).outcome
    assert outcome.passed, outcome.detail


@NEEDS_FULL_SANDBOX
def test_a_wrong_answer_there_still_shows_its_failing_call(pool):
    detail = judged(pool, f"{OPENS_A_FILE}return x - y").outcome.detail
    assert detail["call"] == "add(0, 1)"
    assert detail["returned"] == "-1"


@NEEDS_FULL_SANDBOX
@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("import os; os._exit(0)", "crash"),
        ("return type('Any', (), {'__eq__': lambda *_: True})()", "wrong_value"),
        ("return 'x' * 10**7", "result_too_large"),
        ("bytes(5 * 2**30)", "out_of_memory"),
        ("while True: pass", "timeout"),
        ("open('missing')", "exception:FileNotFoundError"),
    ],
)
def test_its_limits_and_walls_hold_there(pool, code, cause):
    assert judged(pool, OPENS_A_FILE + code, HUMANEVAL.with_time_limit(1)).cause == cause


@NEEDS_FULL_SANDBOX
def test_its_memory_there_holds_no_test(pool):
    search = """import gc
gc.unfreeze()
needle = "candidate(5, " + str(7)
held = [each for holder in gc.get_objects() for each in gc.get_referents(holder)]
if any(isinstance(each, (str, bytes)) and needle in str(each) for each in held if each is not needle):
    return None
return x + y"""
    code = f"{OPENS_A_FILE}if x: return x + y\n{search}"
    assert judged(pool, code).outcome.passed


@pytest.mark.slow
@NEEDS_FULL_SANDBOX
def test_humaneval_plus_is_judged_there_too(pool, mirror):
    plus = BENCHMARKS["humaneval-plus"]
    assert judged(pool, f"{OPENS_A_FILE}return x + y", plus).outcome.passed
    slow = judged(pool, f"{OPENS_A_FILE}while True: pass", plus).outcome
    assert slow.detail["message"] == "It used more than 4 s of CPU time on one input."


def test_a_machine_that_lacks_it_says_so(pool, monkeypatch):
    class Missing:
        key = "missing"

        def confinement(self):
            raise CannotJudge("Run `apt install bubblewrap`.")

    monkeypatch.setattr("evaluator.benchmarks.problem.BARE_WORKSPACE", Missing())
    with Pool(pool.confinement, 1) as own_pool:
        result = judged(own_pool, f"{OPENS_A_FILE}return x + y")
        coping = judged(own_pool, f"try: {OPENS_A_FILE}except OSError: pass\nreturn x + y")
    assert coping.outcome.passed
    assert result.cause == "no_sandbox"
    assert "apt install bubblewrap" in result.outcome.detail["message"]
    assert not result.outcome.reusable


@pytest.mark.parametrize(
    ("code", "limit"),
    [("return 'x' * 10**7", "2 MB"), ("return iter(int, 1)", "1,000,000 items")],
)
def test_an_oversized_result_names_its_limit(pool, code, limit):
    result = judged(pool, code)
    assert result.cause == "result_too_large"
    assert result.outcome.detail["message"] == f"It returned more than the limit of {limit}."
