"""Figures in the words that both the site and the command line use."""

import math

from evaluator.metrics.paired import PairedTest
from evaluator.usage import Usage


def percent(share: float) -> str:
    """One decimal, or two under 10."""
    value = 100 * share
    return f"{value:.2f}" if abs(round(value, 2)) < 10 else f"{value:.1f}"


def signed_percent(share: float) -> str:
    size = percent(abs(share))
    return size if float(size) == 0 else f"{'+' if share > 0 else '−'}{size}"


def signed_points(share: float) -> str:
    """Always with one decimal, for a table's column."""
    size = f"{100 * abs(share):.1f}"
    return size if float(size) == 0 else f"{'+' if share > 0 else '−'}{size}"


def p_value(p: float) -> str:
    return "p < 0.00001" if p < 0.00001 else f"p = {p:.5f}" if p < 0.001 else f"p = {p:.2g}"


def conclusion(test: PairedTest, first: str, second: str) -> str:
    gap = test.difference.value
    if abs(gap) < 1e-12:
        return f"{first} and {second} have the same score."
    leader, other = (first, second) if gap > 0 else (second, first)
    lead = f"{leader} leads {other} by {percent(abs(gap))} points"
    if test.is_lower_understated:
        return f"{lead}, but the lower score is known to be understated."
    if test.significant:
        return f"{lead}, which is more than noise."
    return f"{lead}, but a gap this small could be noise."


def multiple(ratio: float) -> str:
    return f"{ratio:.{2 if ratio < 10 else 0}f}×"


def cost(usd: float | None) -> str:
    """With two significant digits at least, since one reply costs a fraction of a cent."""
    if usd is None:
        return "–"
    decimals = 2 if usd == 0 else min(max(2, 1 - math.floor(math.log10(usd))), 6)
    return f"${usd:,.{decimals}f}"


def spending(usage: Usage) -> str:
    """As in: 900 tokens in and 300 out (200 of them reasoning), at $0.0041. Blank if unknown."""
    parts = []
    if usage.tokens is not None:
        cached = f" ({usage.cached_tokens:,} of them cached)" if usage.cached_tokens else ""
        thought = (
            f" ({usage.reasoning_tokens:,} of them reasoning)" if usage.reasoning_tokens else ""
        )
        parts.append(
            f"{usage.input_tokens:,} tokens in{cached} and {usage.output_tokens:,} out{thought}"
        )
    if usage.cost_usd is not None:
        parts.append(cost(usage.cost_usd))
    return ", at ".join(parts)
