"""A small project with a pytest suite. Each function meets another fate in `humaneval build`."""

_PRICES = """\
VAT = 20
SEEN = []


def _rounded(amount):
    return round(amount)


def gross(net):
    \"""The price with tax, to the nearest whole number.\"""
    return _rounded(net * (100 + VAT) / 100)


def unused(net):
    \"""No test calls it.\"""
    return net + 1


def barely_tested(net):
    \"""A test calls it, and checks nothing.\"""
    return net + 1


def loosely_tested(net, tip):
    \"""It is only tried with no tip.\"""
    return net + tip


def needs_another_test():
    \"""Its test depends on an earlier one.\"""
    return len(SEEN) + 1


class Basket:
    def __init__(self, nets):
        self.nets = nets

    def total(self):
        \"""The price of all of it, with tax.\"""
        return sum(gross(net) for net in self.nets)
"""
_TESTS = """\
import pytest
from shop import prices

@pytest.mark.parametrize("net, want", [(100, 120), (5, 6)])
def test_sekrit_gross(net, want): assert prices.gross(net) == want
def test_sekrit_total(basket): assert basket.total() == 132
def test_barely(): prices.barely_tested(1)
def test_loosely(): assert prices.loosely_tested(3, 0) == 3
def test_first(): prices.SEEN.append(1)
def test_second(): assert prices.needs_another_test() == 2
def test_broken(): assert prices.unused(1) == 0
"""
_FIXTURES = """\
import pytest
from shop.prices import Basket

@pytest.fixture
def basket(): return Basket([100, 10])
"""


def write_project(top):
    files = {
        "pyproject.toml": '[project]\nname = "shop"\nversion = "1"\n',
        ".env": "PASSWORD=1",
        "src/shop/__init__.py": "",
        "src/shop/prices.py": _PRICES,
        "tests/conftest.py": _FIXTURES,
        "tests/test_prices.py": _TESTS,
    }
    return write_files(top, files)


def write_files(top, files):
    for path, content in files.items():
        (top / path).parent.mkdir(parents=True, exist_ok=True)
        (top / path).write_text(content)
    return top
