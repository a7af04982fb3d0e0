"""A prompt states what its tests demand, shows what a colleague would have open, and no more."""

import json
from contextlib import redirect_stdout
from io import StringIO

import pytest

from evaluator.cli.main import main
from evaluator.providers import prompts
from evaluator.providers.second_try import asked_again
from evaluator.samples.sample import Sample
from tests.evaluator.test_answers_in_projects import ready
from tests.evaluator.test_verdicts import outcomes
from tests.support.marks import NEEDS_FULL_SANDBOX
from tests.support.team_project import write_files

pytestmark = [NEEDS_FULL_SANDBOX, pytest.mark.slow]
KEY = "sk-live-madeUpKey4f8Zq1Lr7TnB2xWc"
FILES = {
    "shop/__init__.py": "",
    "shop/base.py": '''
class Stored:
    def __init__(self):
        self._digest = "cached"

def in_cents(amount: float) -> int:
    """The amount in whole cents."""
    return round(amount * 100.0)
''',
    "shop/orders.py": f'''
import json
import os
from .base import Stored, in_cents

API_KEY = "{KEY}"

def is_paused():
    """Whether the shop has been paused."""
    value = os.environ.get("SHOP_PAUSED", "")
    return value.lower() == "yes"

def exported(order):
    """The order as JSON."""
    if not order:
        raise LookupError("nothing to export")
    return json.dumps(order, indent=3)

def signed(text):
    """The text, followed by the key."""
    return text + API_KEY

def knows(word):
    """Whether it is the master password."""
    password = "open-sesame-4711"
    return word.strip() == password

def _postage(grams):
    # A remark on how it works.
    if grams > 500:
        return grams // 100
    return grams // 250

def bill(grams):
    return f"Postage: {{_postage(grams)}} coins for this parcel"

def only_once(n):
    return n * n

def same_input(n):
    return n * 7

class Order(Stored):
    def priced(self, amount):
        """Take a new price, and return it in cents."""
        self._digest = None
        return in_cents(amount)
''',
    "test_orders.py": """
import pytest
from shop import orders

@pytest.mark.parametrize("value, paused", [("yes", True), ("YES", True), ("no", False)])
def test_paused(monkeypatch, value, paused):
    monkeypatch.setenv("SHOP_PAUSED", value)
    assert orders.is_paused() is paused

def test_exported(): assert orders.exported([1]) == "[\\n   1\\n]"
def test_nothing():
    with pytest.raises(LookupError, match="nothing to export"): orders.exported([])
def test_signed(): assert orders.signed("a") == "a" + orders.API_KEY
def test_knows(): assert orders.knows("open-sesame-4711")

@pytest.mark.parametrize("grams, coins", [(260, 1), (900, 9), (500, 2), (7700, 77), (10, 0)])
def test_postage(grams, coins): assert orders._postage(grams) == coins
def test_bill(): assert "3 coins" not in orders.bill(260)
def test_once(): assert orders.only_once(3) == 9
def test_same(): assert orders.same_input(2) == 14
def test_same_again(): assert orders.same_input(2) > 13
def test_priced():
    order = orders.Order()
    assert order.priced(2) == 200
    assert order._digest is None
""",
}


@pytest.fixture(scope="module")
def built(tmp_path_factory, pool):
    top = tmp_path_factory.mktemp("fair")
    project, out = write_files(top / "shop", FILES), top / "problems.jsonl"
    with redirect_stdout(StringIO()) as printed:
        assert main(["build", str(project), "--out", str(out), "--json"]) == 0
    left_out = json.loads(printed.getvalue())["left_out"]
    reasons = {task_id: reason for reason, task_ids in left_out.items() for task_id in task_ids}
    return ready(out.read_bytes(), pool), reasons


def test_a_prompt_says_what_nobody_could_guess_and_never_the_body(built):
    expected = {
        "is_paused": ["'SHOP_PAUSED'", "'yes'", "lower"],
        "exported": ["raise LookupError", "'nothing to export'", "pass indent=3 to json.dumps"],
        "Order.priced": ["_digest to None", "class Stored", "def in_cents(amount: float) -> int"],
        "_postage": ["def bill(grams)", "With grams=260, coins=1", "With grams=900, coins=9"],
    }
    for name, parts in expected.items():
        problem = built[0].problems[f"shop.orders/{name}"]
        assert [part for part in parts if part not in problem.prompt] == [], problem.prompt
        body = [line.strip() for line in problem.reference.splitlines()]
        assert [line for line in body if line in problem.prompt] == []
    assert not any(KEY in problem.prompt for problem in built[0].problems.values())


def test_what_cannot_be_asked_fairly_is_left_out_with_the_reason(built):
    reasons = built[1]
    assert "secret" in reasons["shop.orders/knows"]
    assert "hard-coding" in reasons["shop.orders/only_once"]
    assert "hard-coding" in reasons["shop.orders/same_input"]


def test_an_answer_that_hard_codes_the_tests_shown_fails(built, pool):
    problem = built[0].problems["shop.orders/_postage"]
    cases = {260: 1, 900: 9, 500: 2, 7700: 77, 10: 0}
    shown = {grams: coins for grams, coins in cases.items() if f"grams={grams}," in problem.prompt}
    replies = [f"    return {shown}.get(grams, {usual})\n" for usual in shown.values()]
    replies.append("```python\ndef _postage(g):\n    return g // (100 if g > 500 else 250)\n```")
    samples = [Sample(problem.task_id, reply) for reply in replies]
    passed = [outcome.passed for outcome in outcomes(pool, samples, built[0], cleaned=True)]
    assert passed == [False] * len(shown) + [True]


def test_a_second_try_shows_the_failing_test_but_no_secret_from_its_error(built, pool):
    problem, reply = built[0].problems["shop.orders/signed"], "    return API_KEY\n"
    [outcome] = outcomes(pool, [Sample(problem.task_id, reply)], built[0])
    assert KEY[-8:] in outcome.detail["message"]
    sent = prompts.request(asked_again(problem, reply, outcome.verdict, outcome.detail), "chat")
    assert "def test_signed():" in sent
    assert "return API_KEY" in sent
    assert not any(KEY[at : at + 8] in sent for at in range(len(KEY) - 7))
