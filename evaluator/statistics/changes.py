"""What changed from each checkpoint to the next, and from the first to the last."""

from dataclasses import dataclass, replace

from evaluator.statistics.comparison import Comparison, Contender, compare
from evaluator.statistics.paired import PairedTest


@dataclass(frozen=True)
class Change:
    # Places in the list of checkpoints.
    before: int
    after: int
    # Of the later score less the earlier. Its p-value allows for all the checkpoints.
    test: PairedTest
    gained: list[str]
    lost: list[str]

    @property
    def direction(self) -> str:
        """One of "better", "worse" and "noise"."""
        if not self.test.significant:
            return "noise"
        return "better" if self.test.difference.value > 0 else "worse"


def change_between(comparison: Comparison, before: int, after: int) -> Change:
    later = comparison.standing_against(after, before)
    assert later.test
    return Change(before, after, later.test, later.gained, later.lost)


def in_sequence(checkpoints: list[Contender], steps: list[int], k: int) -> Comparison:
    """Compare checkpoints, with each one tested against the one before it."""
    comparison = compare(checkpoints, k, has_baseline=True)
    later = [comparison.standing_against(place, place - 1) for place in range(1, len(steps))]
    return replace(comparison, standings=[comparison.reference, *later], steps=steps)
