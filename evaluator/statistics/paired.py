"""The difference between two models that answered the same problems."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import fsum, sqrt

from evaluator.statistics.intervals import Z_95, Estimate
from evaluator.statistics.student import SIGNIFICANCE, student_critical


@dataclass(frozen=True, slots=True)
class PairedTest:
    # The first model's score less the second's.
    difference: Estimate
    # It allows for all the models that were compared with these two.
    p_value: float
    method: str
    # The lower of the two scores is known to be too low, so the gap proves nothing.
    is_lower_understated: bool = False

    @property
    def significant(self) -> bool:
        return self.p_value < SIGNIFICANCE and not self.is_lower_understated


def describe_pair(
    first: Sequence[float], second: Sequence[float], p_value: float, *, is_lower_understated: bool
) -> PairedTest:
    """Add the difference, its interval and the test's name to a p-value from `Ranking`."""
    gaps = [one - other for one, other in zip(first, second, strict=True)]
    count = len(gaps)
    mean = fsum(gaps) / count
    if count < 2 or all(score in (0, 1) for score in (*first, *second)):
        # Bonett and Price's interval, which holds its level when few problems differ.
        ahead = (sum(gap > 0 for gap in gaps) + 1) / (count + 2)
        behind = (sum(gap < 0 for gap in gaps) + 1) / (count + 2)
        centre = ahead - behind
        half = Z_95 * sqrt((ahead + behind - centre**2) / (count + 2))
        method = "exact McNemar test"
    else:
        error = sqrt(fsum((gap - mean) ** 2 for gap in gaps) / (count - 1) / count)
        centre, half = mean, student_critical(count - 1) * error
        method = "paired t-test"
    low, high = max(-1.0, centre - half), min(1.0, centre + half)
    if p_value >= SIGNIFICANCE:  # The test is the more cautious, and the two must agree.
        low, high = min(low, 0.0), max(high, 0.0)
    return PairedTest(Estimate(mean, low, high), p_value, method, is_lower_understated)
