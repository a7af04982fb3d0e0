"""How often the comparison finds a lead that is not there, and how large a lead it finds.

Run it with `python -m perf.leads`. It is seeded, and times nothing.
"""

from collections.abc import Iterable
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from evaluator.statistics.ranks import Ranking

_PROBLEMS, _USUAL_SCORE = 164, 0.8
# The shares of a sample's luck that come from its problem, and from how that suits its model.
# Two equal models then disagree on about one problem in six.
_OF_THE_PROBLEM, _OF_THE_MODEL = 0.7, 0.2


def simulated_scores(
    draw: np.random.Generator, skills: Iterable[float], n: int
) -> NDArray[np.float64]:
    """Return each model's pass rate on each problem. A skill is the score that it expects."""
    thresholds = np.array([NormalDist().inv_cdf(skill) for skill in skills])[:, None, None]
    models = len(thresholds)
    difficulty = (
        _OF_THE_PROBLEM**0.5 * draw.standard_normal((1, _PROBLEMS, 1))
        + _OF_THE_MODEL**0.5 * draw.standard_normal((models, _PROBLEMS, 1))
        + (1 - _OF_THE_PROBLEM - _OF_THE_MODEL) ** 0.5
        * draw.standard_normal((models, _PROBLEMS, n))
    )
    return np.asarray((difficulty < thresholds).mean(axis=2))


def _share_of_boards(models: int, n: int, gap: float, boards: int) -> float:
    """With no gap, that on which anyone is behind. Otherwise that on which the worse model is."""
    draw, found = np.random.default_rng(0), 0
    skills = [_USUAL_SCORE] * (models - 1) + [_USUAL_SCORE - gap]
    for _ in range(boards):
        ranking = Ranking(simulated_scores(draw, skills, n).tolist())
        found += (
            ranking.is_behind(models - 1) if gap else any(map(ranking.is_behind, range(models)))
        )
    return found / boards


def main() -> None:
    print("models   n   false leads   gap found four times in five")
    for models in (2, 10, 43):
        for n in (1, 10):
            false_leads = _share_of_boards(models, n, 0, 4000)
            gaps = range(5, 40)
            gap = next(at for at in gaps if _share_of_boards(models, n, at / 100, 500) >= 0.8)
            print(f"{models:6} {n:3} {false_leads:13.1%}   {gap} points")


if __name__ == "__main__":
    main()
