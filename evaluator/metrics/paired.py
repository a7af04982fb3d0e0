"""Whether two models differ by more than noise, judged on the same problems."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from math import atan, comb, cos, fsum, pi, sin, sqrt

from evaluator.metrics.intervals import Z_95, Estimate

SIGNIFICANCE = 0.05


@dataclass(frozen=True, slots=True)
class PairedTest:
    # The first model's score less the second's.
    difference: Estimate
    p_value: float
    method: str

    @property
    def significant(self) -> bool:
        return self.p_value < SIGNIFICANCE


@cache
def mcnemar_p(first_only: int, second_only: int) -> float:
    """Exact and two-sided."""
    split = first_only + second_only
    tail = sum(comb(split, count) for count in range(min(first_only, second_only) + 1))
    return min(1.0, 2 * tail / (1 << split))


def student_p(t: float, degrees: int) -> float:
    """Two-sided, by the finite series for whole degrees of freedom."""
    angle = atan(abs(t) / sqrt(degrees))
    odd = degrees % 2
    term, total = cos(angle) if odd else 1.0, 0.0
    for power in range(odd, degrees - 1, 2):
        total += term
        term *= cos(angle) ** 2 * (power + 1) / (power + 2)
    inside = 2 / pi * (angle + sin(angle) * total) if odd else sin(angle) * total
    return max(0.0, 1 - inside)


@cache
def student_critical(degrees: int) -> float:
    """The t at which `student_p` is SIGNIFICANCE."""
    low, high = 0.0, 20.0
    for _ in range(50):
        middle = (low + high) / 2
        low, high = (middle, high) if student_p(middle, degrees) > SIGNIFICANCE else (low, middle)
    return high


def paired_test(first: Sequence[float], second: Sequence[float]) -> PairedTest:
    """Exact McNemar where every score is 0 or 1, and otherwise the paired t-test."""
    gaps = [one - other for one, other in zip(first, second, strict=True)]
    count = len(gaps)
    mean = fsum(gaps) / count
    ahead, behind = sum(gap > 0 for gap in gaps), sum(gap < 0 for gap in gaps)
    if count < 2 or all(score in (0, 1) for score in (*first, *second)):
        # Bonett and Price's interval, which holds its level when few problems differ.
        one, other = (ahead + 1) / (count + 2), (behind + 1) / (count + 2)
        centre = one - other
        half = Z_95 * sqrt((one + other - centre**2) / (count + 2))
        p_value, method = mcnemar_p(ahead, behind), "exact McNemar test"
    else:
        error = sqrt(fsum((gap - mean) ** 2 for gap in gaps) / (count - 1) / count)
        centre, half = mean, student_critical(count - 1) * error
        p_value = student_p(mean / error, count - 1) if error else float(mean == 0)
        method = "paired t-test"
    low, high = max(-1.0, centre - half), min(1.0, centre + half)
    if p_value >= SIGNIFICANCE:  # The exact test is the more cautious, and the two must agree.
        low, high = min(low, 0.0), max(high, 0.0)
    return PairedTest(Estimate(mean, low, high), p_value, method)
