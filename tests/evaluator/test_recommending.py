"""What a trial's report recommends, from results that are given."""

from datetime import date

import pytest

from evaluator.benchmarks import HUMANEVAL
from evaluator.providers.usage import Usage
from evaluator.reports.trial import Entrant, Report, Try


def report_of(size, **models):
    """Each model is the problems that it fails, and what a reply costs."""
    entrants = [
        Entrant(
            name,
            "",
            {
                str(number): Try("wrong_value" if number in failed else None, Usage(cost_usd=usd))
                for number in range(size)
            },
        )
        for name, (failed, usd) in models.items()
    ]
    topics = {str(number): f"module{number % 3}" for number in range(size)}
    return Report([HUMANEVAL], topics, entrants, date(2026, 1, 1))


def test_the_cheapest_that_is_good_enough_is_chosen():
    found = report_of(
        200, dear=(range(20), 0.01), fair=(range(2, 26), 0.002), poor=(range(90), 0.001)
    ).as_json()
    assert found["recommended"] == "fair"
    assert found["conclusion"] == (
        "Choose fair: it solved 88% at 20% of the cost of the best model, dear, which solved 90%, "
        "and it could be at most 5 points worse."
    )


def test_the_best_is_chosen_if_the_cheaper_is_clearly_worse():
    found = report_of(200, poor=(range(90), 0.001), dear=(range(20), 0.01)).as_json()
    assert found["recommended"] == "dear"
    assert "35 points behind, which is more than noise" in found["conclusion"]


def test_the_best_is_chosen_if_it_is_also_the_cheapest():
    found = report_of(200, dear=(range(21), 0.01), cheap=(range(20), 0.001)).as_json()
    assert found["recommended"] == "cheap"
    assert "could be at most 1 point worse" in found["conclusion"]


def test_a_tie_on_three_problems_decides_nothing():
    assert report_of(3, dear=([0], 0.01), cheap=([1], 0.001)).as_json()["recommended"] is None


def test_a_cheap_model_that_is_only_a_little_behind_is_named():
    found = report_of(160, dear=(range(10), 0.1), cheap=(range(20), 0.001)).as_json()
    assert found["recommended"] == "dear"
    assert "cheap solved 88% at 1% of the cost" in found["conclusion"]


def test_with_too_few_problems_it_says_how_many_would_decide_and_that_many_do():
    def with_copies(count):
        dear = {number for number in range(30 * count) if number % 30 < 5}
        cheap = {number for number in range(30 * count) if 3 <= number % 30 < 9}
        return report_of(30 * count, dear=(dear, 0.01), cheap=(cheap, 0.001)).as_json()

    assert with_copies(1)["recommended"] is None
    assert "cannot decide between dear and cheap" in with_copies(1)["conclusion"]
    assert "about 380 more problems" in with_copies(1)["conclusion"]
    assert with_copies(14)["recommended"] == "cheap"


def test_no_price_is_never_taken_for_a_low_one():
    close = report_of(200, hosted=(range(20), 0.01), local=(range(21), None)).as_json()
    assert close["recommended"] is None
    assert "not known which is cheaper" in close["conclusion"]
    apart = report_of(200, hosted=(range(20), 0.01), local=(range(90), None)).as_json()
    assert apart["recommended"] == "hosted"


@pytest.mark.parametrize(("usd", "words"), [(0.003, "a higher cost"), (0, "the same cost")])
def test_no_model_is_said_to_cost_less_than_a_free_one(usd, words):
    found = report_of(10, free=([0, 1], 0), other=([2, 3, 4], usd)).as_json()
    assert f"other solved 70% at {words}" in found["conclusion"]


def test_nothing_is_recommended_if_nothing_was_solved():
    assert report_of(9, one=(range(9), 1), other=(range(9), 2)).as_json()["recommended"] is None


def test_the_page_fetches_nothing_and_keeps_a_name_as_text():
    page = report_of(30, **{"<script>a": (range(3), 0.01), "b": (range(20), 0.001)}).as_html()
    assert "&lt;script&gt;a" in page
    assert not any(part in page for part in ("<script", "src=", "http", "url("))
