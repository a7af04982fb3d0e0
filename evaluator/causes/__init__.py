"""Why samples fail: one observed cause for each, and a file's failures grouped by cause."""

from evaluator.causes.finding import cause_of
from evaluator.causes.grouping import Failures, Group
from evaluator.causes.names import Cause, described

__all__ = ["Cause", "Failures", "Group", "cause_of", "described"]
