"""How far a score might move on another draw of problems like these."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import fsum, sqrt

Z_95 = 1.959963984540054


@dataclass(frozen=True, slots=True)
class Estimate:
    """A value with its 95% interval."""

    value: float
    low: float
    high: float


def score_with_interval(scores: Sequence[float]) -> Estimate:
    """Return the mean of per-problem scores, with Wilson's interval.

    Scores between 0 and 1 vary less than passes and failures do, so they count as a larger number
    of trials: as many as give the same variance. With one sample a problem, that changes nothing.
    """
    count = len(scores)
    mean = fsum(scores) / count
    variance = fsum((score - mean) ** 2 for score in scores) / count
    trials = count * mean * (1 - mean) / variance if variance > 1e-12 else count
    pull = Z_95**2 / trials
    centre = (mean + pull / 2) / (1 + pull)
    half = Z_95 * sqrt(mean * (1 - mean) / trials + pull / (4 * trials)) / (1 + pull)
    return Estimate(mean, max(0.0, min(mean, centre - half)), min(1.0, max(mean, centre + half)))
