"""What hosted models cost, from the genai-prices library. Nothing is guessed."""

from dataclasses import dataclass
from datetime import UTC, date, datetime
from decimal import Decimal

from evaluator.providers.usage import Usage

LIBRARY = "genai-prices"
# The pinned version of the library, and the day on which it was the newest. Change them together.
LIBRARY_VERSION, PRICES_ON = "0.4.1", date(2026, 12, 27)
# So few that no surcharge for long prompts applies.
_TOKENS = 1000
_MILLION = 10**6


@dataclass(frozen=True)
class Price:
    """US dollars for a million tokens."""

    input: Decimal
    output: Decimal
    cached_input: Decimal
    cache_write: Decimal

    def cost_of(self, usage: Usage) -> float | None:
        if usage.input_tokens is None or usage.output_tokens is None:
            return None
        cached = min(usage.cached_tokens or 0, usage.input_tokens)
        written = min(usage.cache_write_tokens or 0, usage.input_tokens - cached)
        reading = (usage.input_tokens - cached - written) * self.input
        reading += cached * self.cached_input + written * self.cache_write
        return float((reading + usage.output_tokens * self.output) / _MILLION)


def list_price(provider: str, model: str, day: date = PRICES_ON) -> Price | None:
    """Return a model's price, by the library's id for its provider, or None if it is unknown.

    The library knows of changes that were announced, so a later day may have another price.
    """
    import genai_prices  # Slow to load, and seldom needed.

    def per_million(**tokens: int) -> Decimal:
        found = genai_prices.calc_price(
            genai_prices.Usage(**tokens),
            model,
            provider_id=provider,
            genai_request_timestamp=datetime.combine(day, datetime.min.time(), UTC),
        )
        return found.total_price * (_MILLION // _TOKENS)

    try:
        # Some charge for each request too, which is no part of a token's price.
        fee = per_million(input_tokens=0)
        return Price(
            per_million(input_tokens=_TOKENS) - fee,
            per_million(output_tokens=_TOKENS) - fee,
            per_million(input_tokens=_TOKENS, cache_read_tokens=_TOKENS) - fee,
            per_million(input_tokens=_TOKENS, cache_write_tokens=_TOKENS) - fee,
        )
    except LookupError:
        return None
