"""Allowing for many comparisons, of which some would seem real by luck."""

from collections.abc import Sequence
from dataclasses import replace

from evaluator.metrics.paired import PairedTest


def with_holms_correction(tests: Sequence[PairedTest]) -> list[PairedTest]:
    """The p-values rise, so that one false alarm among them all is as rare as for a single test.

    The intervals stay those of each test alone.
    """
    corrected, highest = list(tests), 0.0
    for rank, at in enumerate(sorted(range(len(tests)), key=lambda at: tests[at].p_value)):
        highest = max(highest, min(1.0, (len(tests) - rank) * tests[at].p_value))
        corrected[at] = replace(tests[at], p_value=highest)
    return corrected
