"""Finds the code in a reply. It is deterministic, blind to the tests, and never repairs logic."""

from evaluator.samples.cleanup.reply import clean
from evaluator.samples.cleanup.steps import CLEANER_VERSION, STEPS, warnings_for

__all__ = ["CLEANER_VERSION", "STEPS", "clean", "warnings_for"]
