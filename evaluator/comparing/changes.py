"""What changed from each checkpoint to the next, and from the first to the last."""

from dataclasses import dataclass, replace
from itertools import pairwise

from evaluator.comparing.comparison import Comparison, Contender, compare
from evaluator.metrics.many_tests import with_holms_correction
from evaluator.metrics.paired import PairedTest


@dataclass(frozen=True)
class Change:
    # Places in the list of checkpoints.
    before: int
    after: int
    # Of the later score less the earlier. Its p-value allows for all the changes that are tested.
    test: PairedTest
    gained: list[str]
    lost: list[str]

    @property
    def direction(self) -> str:
        """One of "better", "worse" and "noise"."""
        if not self.test.significant:
            return "noise"
        return "better" if self.test.difference.value > 0 else "worse"


def changes_along(checkpoints: list[Contender], k: int) -> list[Change]:
    """The last one is from the first checkpoint to the last, which shows a slow drift."""
    pairs = list(pairwise(range(len(checkpoints))))
    if len(checkpoints) > 2:
        pairs.append((0, len(checkpoints) - 1))
    changes = []
    for before, after in pairs:
        [later] = compare([checkpoints[before], checkpoints[after]], k, has_baseline=True).others
        assert later.test
        changes.append(Change(before, after, later.test, later.gained, later.lost))
    tests = with_holms_correction([change.test for change in changes])
    return [replace(change, test=test) for change, test in zip(changes, tests, strict=True)]


def in_sequence(checkpoints: list[Contender], steps: list[int], k: int) -> Comparison:
    """Each against the one before it, with the p-values of `changes_along`."""
    against_first = compare(checkpoints, k, has_baseline=True)
    later = [
        replace(standing, test=change.test, gained=change.gained, lost=change.lost)
        for standing, change in zip(
            against_first.others, changes_along(checkpoints, k), strict=False
        )
    ]
    return replace(against_first, standings=[against_first.reference, *later], steps=steps)
