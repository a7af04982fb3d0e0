"""When a test runs: always, in `make verify`, or there and in CI too."""

import pytest

from evaluator.sandbox.full.workspace import unavailable

NEEDS_FULL_SANDBOX = pytest.mark.skipif(bool(unavailable()), reason=unavailable())
SWEEP = [pytest.mark.sweep]
SWEEP_IN_CI = [pytest.mark.sweep, pytest.mark.subset]


def tiers(always="", in_ci="", in_verify=""):
    """Parameters, from three lists of names."""
    groups = (always, []), (in_ci, SWEEP_IN_CI), (in_verify, SWEEP)
    return [pytest.param(name, marks=marks) for names, marks in groups for name in names.split()]
