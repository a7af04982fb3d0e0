"""From samples to results, and from results to a scorecard."""

from evaluator.scoring.in_order import judge_samples
from evaluator.scoring.scorecard import Scorecard

__all__ = ["Scorecard", "judge_samples"]
