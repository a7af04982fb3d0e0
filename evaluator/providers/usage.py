"""What one reply took: its tokens, its cost and its time."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Any, Self


@dataclass(frozen=True, slots=True)
class Usage:
    """None means unknown, which is never the same as zero."""

    # All that the model read, cached tokens included.
    input_tokens: int | None = None
    # All that it wrote, reasoning included.
    output_tokens: int | None = None
    cached_tokens: int | None = None
    reasoning_tokens: int | None = None
    cost_usd: float | None = None
    latency_seconds: float | None = None
    # Those of the input that were written to a prompt cache, which can cost more.
    cache_write_tokens: int | None = None

    def __bool__(self) -> bool:
        return bool(self.as_record())

    def __add__(self, other: Self) -> Self:
        """Add them. A sum is known only if both of its parts are."""
        sums: dict[str, Any] = {}
        for name in _NAMES:
            own, theirs = getattr(self, name), getattr(other, name)
            if name in _SHARES_OF_OTHERS and (own or theirs):
                own, theirs = own or 0, theirs or 0
            sums[name] = None if own is None or theirs is None else own + theirs
        if sums["input_tokens"] is None or sums["output_tokens"] is None:
            sums |= dict.fromkeys(_SHARES_OF_OTHERS)
        return replace(self, **sums)

    @property
    def tokens(self) -> int | None:
        if self.input_tokens is None or self.output_tokens is None:
            return None
        return self.input_tokens + self.output_tokens

    def share(self, number: int, count: int) -> Self:
        """Return the usage of one of `count` replies to one request. The shares add up to it."""
        parts: dict[str, Any] = {
            name: amount // count + (1 if number < amount % count else 0)
            for name, amount in self.as_record().items()
            if name.endswith("_tokens")
        }
        return replace(self, **parts, cost_usd=self.cost_usd and self.cost_usd / count)

    def as_record(self) -> dict[str, Any]:
        """Return what is known of it, for JSON."""
        values = ((name, getattr(self, name)) for name in _NAMES)
        return {name: round(value, 10) for name, value in values if value is not None}

    @classmethod
    def from_record(cls, record: Mapping[str, Any] | None) -> Self:
        return cls(**(record or {}))


_NAMES = [field.name for field in fields(Usage)]
# Providers leave these out where they are zero.
_SHARES_OF_OTHERS = ("cached_tokens", "reasoning_tokens", "cache_write_tokens")
# Where a sum starts, and what a refused request takes.
NOTHING = Usage(0, 0, cost_usd=0, latency_seconds=0)
