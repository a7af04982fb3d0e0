"""pass@k: the chance that at least one of k samples passes."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from math import comb

# The count of each verdict, for one problem.
Tally = Mapping[str, int]


@lru_cache(maxsize=65536)
def estimate(samples: int, passed: int, k: int) -> float:
    """Return the unbiased estimator for one problem: 1 - C(n - c, k) / C(n, k)."""
    if not 1 <= k <= samples or not 0 <= passed <= samples:
        raise ValueError(f"pass@{k} is undefined for {passed} passes in {samples} samples")
    # C(n-c, k) / C(n, k) equals C(n-k, c) / C(n, c). The smaller of k and c is the cheaper.
    small, large = sorted((k, passed))
    total = comb(samples, small)
    return (total - comb(samples - large, small)) / total


def largest_k(tallies: Iterable[Tally]) -> int:
    return min((sum(tally.values()) for tally in tallies), default=0)


def per_problem(tallies: Iterable[Tally], k: int) -> list[float]:
    return [estimate(sum(tally.values()), tally.get("passed", 0), k) for tally in tallies]


def usual_ks(largest: int, also: Iterable[int] = ()) -> list[int]:
    """Return the values of k to show when nobody has chosen."""
    return [k for k in sorted({1, 5, 10, 20, 50, 100, 200, *also}) if k <= largest]
