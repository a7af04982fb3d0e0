"""The one comparison of models: who is behind whom by more than noise.

Each pair gets a paired test. Ryan's step-down method then allows for there being many pairs, and
for the best having been picked after the scores were seen. docs/scoring.md explains it.
"""

from collections.abc import Collection, Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from evaluator.statistics.paired import PairedTest, describe_pair
from evaluator.statistics.student import SIGNIFICANCE, student_p

Table = NDArray[np.float64]
# Sums that are equal on paper can differ in a float's last bits.
_DIGITS = 9


class Ranking:
    """`scores` has a row for each model, and a column for each problem. Models go by row number.

    Nobody is said to beat a model that is `understated`, whose score is known to be too low.
    """

    def __init__(
        self, scores: Sequence[Sequence[float]], understated: Collection[int] = ()
    ) -> None:
        self._scores, self._understated = scores, set(understated)
        table = np.array(scores, dtype=float)
        totals = table.sum(axis=1).round(_DIGITS)
        self._p_values = _allowing_for_many(_p_values_alone(table), totals)
        is_ahead = (self._p_values < SIGNIFICANCE) & (totals[:, None] > totals[None, :])
        self._is_leader = ~is_ahead.any(axis=0)
        is_ahead[:, list(understated)] = False
        self._beaten_by, self._beats = is_ahead.sum(axis=0), is_ahead.sum(axis=1)
        self._totals = totals

    def is_leader(self, model: int) -> bool:
        """Whether it is too close to the best to separate. So then is every model above it."""
        return bool(self._is_leader[model])

    def is_behind(self, model: int) -> bool:
        """Whether another really beats it. That is never said of an understated model."""
        return bool(self._beaten_by[model])

    def rank_range(self, model: int) -> tuple[int, int]:
        """Return the best and the worst rank that the model may really have."""
        return 1 + int(self._beaten_by[model]), len(self._scores) - int(self._beats[model])

    def test(self, first: int, second: int) -> PairedTest:
        lower = min(first, second, key=lambda model: self._totals[model])
        is_tied = self._totals[first] == self._totals[second]
        return describe_pair(
            self._scores[first],
            self._scores[second],
            float(self._p_values[first, second]),
            is_lower_understated=lower in self._understated and not is_tied,
        )


def _allowing_for_many(p_values: Table, totals: Table) -> Table:
    """Raise each pair's p-value by Ryan's method. The result is symmetric."""
    # Models with one score share a level. Level 0 is the best.
    _, level_of, sizes = np.unique(-totals, return_inverse=True, return_counts=True)
    by_level = np.zeros((len(sizes), len(sizes)))
    np.maximum.at(by_level, (level_of[:, None], level_of[None, :]), p_values)

    # How many models stand from one level down to another, both included.
    spans = np.cumsum(sizes)[None, :] - np.cumsum(sizes)[:, None] + sizes[:, None]
    ryans_factor = len(totals) * (spans - 1) / 2
    raised = np.triu(np.minimum(1, by_level * ryans_factor), 1)

    # A pair differs only if every pair around it does. A row is the pair's higher level.
    with_any_higher = np.maximum.accumulate(raised, axis=0)
    with_any_lower = np.maximum.accumulate(with_any_higher[:, ::-1], axis=1)[:, ::-1]
    raised = np.triu(with_any_lower, 1)
    symmetric = raised + raised.T + np.eye(len(sizes))
    return np.asarray(symmetric[level_of[:, None], level_of[None, :]])


def _p_values_alone(table: Table) -> Table:
    """Test each pair: by exact McNemar where every score is 0 or 1, and else by the t-test."""
    models, problems = table.shape
    p_values = np.ones((models, models))
    if problems < 2:
        return p_values
    first, second = np.triu_indices(models, 1)
    totals, products = table.sum(axis=1), table @ table.T
    # For each pair, the sum of its problems' gaps and the sum of their squares.
    sums = np.abs(totals[first] - totals[second])
    squares = products[first, first] + products[second, second] - 2 * products[first, second]

    is_binary = np.asarray(np.isin(table, (0, 1)).all(axis=1))
    is_exact = is_binary[first] & is_binary[second]
    found = np.empty(len(first))
    found[is_exact] = _by_mcnemar(sums[is_exact], squares[is_exact])
    # One sample's rare failures may not have shown yet. Against many samples, allow for one more.
    squares = np.where(is_binary[first] != is_binary[second], squares + 1, squares)
    if not is_exact.all():
        found[~is_exact] = _by_student(sums[~is_exact], squares[~is_exact], problems)
    p_values[first, second] = p_values[second, first] = found
    return p_values


def _by_mcnemar(sums: Table, squares: Table) -> Table:
    differing = np.rint(squares).astype(int)
    losses = np.rint((squares - sums) / 2).astype(int)
    p_values = np.empty(len(sums))
    for count in np.unique(differing).tolist():
        pairs = differing == count
        p_values[pairs] = _mcnemar_p_values(count)[losses[pairs]]
    return p_values


@lru_cache(maxsize=2048)
def _mcnemar_p_values(differing: int) -> Table:
    """Return the two-sided p-value for each number of those problems that the leader may lose."""
    ways, tail, p_values = 1, 0, []
    for losses in range(differing // 2 + 1):
        tail += ways
        p_values.append(min(1.0, 2 * tail / 2**differing))
        ways = ways * (differing - losses) // (losses + 1)
    return np.array(p_values)


def _by_student(sums: Table, squares: Table, problems: int) -> Table:
    spread = np.maximum(squares - sums**2 / problems, 1e-18) * problems / (problems - 1)
    p_values = student_p(sums.round(_DIGITS) / np.sqrt(spread), problems - 1, np)
    # A few gaps that happen to be alike have no spread, yet all may point one way by chance.
    return np.asarray(np.clip(p_values, 0.5 ** (problems - 1), 1))
