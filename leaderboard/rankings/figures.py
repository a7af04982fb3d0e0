"""Figures as the site's tables write them, with the same decimals down a column."""

from decimal import Decimal

from evaluator.statistics.intervals import Estimate


def points(share: float) -> str:
    return f"{100 * share:.1f}"


def exactly(number: float | None) -> str:
    return "" if number is None else f"{number:g}"


def interval(score: Estimate) -> str:
    return f"{100 * score.low:.0f}–{100 * score.high:.0f}"


def tries(k: int) -> str:
    return "at the first try" if k == 1 else f"within {k} tries"


def dollars(price: Decimal | float | None) -> str:
    if price is None:
        return "–"
    price = Decimal(str(price))  # So that a float is rounded as it is written.
    return f"${price:,.2f}" if price == 0 or price >= Decimal("0.01") else f"${price:.4f}"
