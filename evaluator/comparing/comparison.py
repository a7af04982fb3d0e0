"""Each contender against one of them, by the paired test."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

from evaluator.errors import BadInput
from evaluator.metrics import wording
from evaluator.metrics.intervals import Estimate, score_with_interval
from evaluator.metrics.many_tests import with_holms_correction
from evaluator.metrics.paired import PairedTest, paired_test
from evaluator.metrics.pass_at_k import per_problem


@dataclass(frozen=True)
class Contender:
    name: str
    # By task_id, and then by verdict.
    tallies: Mapping[str, Counter[str]]
    # The number of failing samples, by cause, where that is known.
    causes: Mapping[str, int] = field(default_factory=dict)


@dataclass(frozen=True)
class Standing:
    contender: Contender
    score: Estimate
    # Those that no other contender ever solves.
    only_solves: list[str]
    # The rest are against the reference, for which they are None and empty.
    test: PairedTest | None
    gained: list[str]
    lost: list[str]

    @property
    def is_worse(self) -> bool:
        return bool(self.test and self.test.significant and self.test.difference.value < 0)


@dataclass(frozen=True)
class Comparison:
    k: int
    task_ids: list[str]
    standings: list[Standing]
    # The one against which the others are tested: the baseline, or else the best.
    reference: Standing
    # Of a training run's checkpoints. Each of those is tested against the one before it instead.
    steps: list[int] | None = None

    @property
    def others(self) -> list[Standing]:
        return [each for each in self.standings if each is not self.reference]

    def sample_counts(self, task_id: str) -> set[int]:
        return {each.contender.tallies[task_id].total() for each in self.standings}


def compare(contenders: list[Contender], k: int, *, has_baseline: bool) -> Comparison:
    """On the problems that all answer. With a baseline, that is the first."""
    shared = [task for task in contenders[0].tallies if all(task in c.tallies for c in contenders)]
    if not shared:
        raise BadInput("The files have no problem in common.")
    for task_id in shared:
        if (fewest := min(each.tallies[task_id].total() for each in contenders)) < k:
            raise BadInput(f"pass@{k} cannot be computed: {task_id} has only {fewest} in one file.")
    scores = [per_problem([each.tallies[task] for task in shared], k) for each in contenders]
    places = range(len(contenders))
    chosen = 0 if has_baseline else max(places, key=lambda at: sum(scores[at]))
    others = [at for at in places if at != chosen]
    tests = with_holms_correction([paired_test(scores[at], scores[chosen]) for at in others])
    test_of = dict(zip(others, tests, strict=True))
    solved_by = [sum(map(bool, column)) for column in zip(*scores, strict=True)]

    def standing(at: int) -> Standing:
        rows = list(zip(shared, scores[at], scores[chosen], solved_by, strict=True))
        # The largest change first. With one sample each, that is the problems' own order.
        by_change = sorted(rows, key=lambda row: -abs(row[1] - row[2]))
        return Standing(
            contenders[at],
            score_with_interval(scores[at]),
            [task for task, own, _, solvers in rows if own and solvers == 1],
            test_of.get(at),
            [task for task, own, other, _ in by_change if own > other],
            [task for task, own, other, _ in by_change if own < other],
        )

    standings = list(map(standing, places))
    return Comparison(k, shared, standings, standings[chosen])


def verdict_on(comparison: Comparison, *, has_baseline: bool) -> str:
    first, others = comparison.reference.contender.name, comparison.others
    if len(others) == 1 and others[0].test:
        return wording.conclusion(others[0].test, others[0].contender.name, first)
    if has_baseline:
        worse = ", ".join(each.contender.name for each in others if each.is_worse)
        return f"Worse than {first} by more than noise: {worse or 'none'}."
    if close := ", ".join(each.contender.name for each in others if not each.is_worse):
        return f"{first} scores highest, but these are too close to separate from it: {close}."
    return f"{first} leads all the others by more than noise."
