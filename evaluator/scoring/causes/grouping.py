"""A file's failures, grouped by cause. Every failing sample is in exactly one group."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

from evaluator.scoring.causes.names import described

_EXAMPLES = 3


@dataclass(frozen=True)
class Group:
    cause: str
    label: str
    # "form" where a setting may mend it, and otherwise "code".
    kind: str
    count: int
    # What pass@1 would gain if all of them passed.
    points: float
    # The ids of its first few problems.
    examples: list[str]
    advice: str


@dataclass
class Failures:
    # By cause, and then by task_id.
    counts: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))

    def add(self, cause: str, task_id: str) -> None:
        self.counts[cause][task_id] += 1

    @property
    def totals(self) -> dict[str, int]:
        return {cause: counts.total() for cause, counts in self.counts.items()}

    def groups(self, samples_per_problem: Mapping[str, int]) -> list[Group]:
        """Return the groups: those of the reply's form first, and then the costliest first."""
        found = [_group(*pair, samples_per_problem) for pair in self.counts.items()]
        return sorted(found, key=lambda group: (group.kind != "form", -group.points, group.cause))


def _group(cause: str, counts: Counter[str], samples_per_problem: Mapping[str, int]) -> Group:
    words = described(cause)
    problems_lost = sum(count / samples_per_problem[task_id] for task_id, count in counts.items())
    return Group(
        cause,
        words.label,
        "form" if words.is_form else "code",
        counts.total(),
        100 * problems_lost / len(samples_per_problem),
        [task_id for task_id in samples_per_problem if task_id in counts][:_EXAMPLES],
        words.advice,
    )
