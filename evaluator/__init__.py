"""Scores model-written code on HumanEval. A library and a command line; it needs no database."""

from importlib import import_module
from typing import TYPE_CHECKING

from evaluator.library.forking import without_forks

if TYPE_CHECKING:
    from evaluator.library.calls import BadInput, CannotJudge, Report, Result, check, evaluate

__all__ = ["BadInput", "CannotJudge", "Report", "Result", "check", "evaluate"]
__version__ = "1.2.0"


def __getattr__(name: str) -> object:
    """On first use, since a sandbox's own processes import this package too, and need none."""
    if name not in __all__:
        raise AttributeError(f"module 'evaluator' has no attribute {name!r}")
    with without_forks():
        return getattr(import_module("evaluator.library.calls"), name)
