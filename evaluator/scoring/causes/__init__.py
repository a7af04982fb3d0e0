"""Why samples fail: one observed cause for each, and a file's failures grouped by cause."""

from evaluator.scoring.causes.finding import cause_of
from evaluator.scoring.causes.grouping import Failures, Group
from evaluator.scoring.causes.names import Cause, described

__all__ = ["Cause", "Failures", "Group", "cause_of", "described"]
