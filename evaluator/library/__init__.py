"""`evaluator.evaluate` and `evaluator.check`: what the command line does, with no set-up."""

from evaluator.errors import BadInput, CannotJudge
from evaluator.library.calls import check, evaluate
from evaluator.library.report import Report, Result

__all__ = ["BadInput", "CannotJudge", "Report", "Result", "check", "evaluate"]
