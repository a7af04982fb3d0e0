"""Costs and tokens in words."""

import math

from evaluator.providers.usage import Usage


def cost(usd: float | None) -> str:
    """Write dollars with two significant digits at least: a reply costs a fraction of a cent."""
    if usd is None:
        return "–"
    decimals = 2 if usd == 0 else min(max(2, 1 - math.floor(math.log10(usd))), 6)
    return f"${usd:,.{decimals}f}"


def spending(usage: Usage) -> str:
    """Write it as in "900 tokens in and 300 out, at $0.0041", or as nothing if it is unknown."""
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
