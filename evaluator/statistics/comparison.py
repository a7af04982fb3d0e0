"""Several models' results on the problems that all of them answer."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from evaluator.errors import BadInput
from evaluator.statistics import wording
from evaluator.statistics.intervals import Estimate, score_with_interval
from evaluator.statistics.paired import PairedTest
from evaluator.statistics.pass_at_k import per_problem

if TYPE_CHECKING:
    from evaluator.statistics.ranks import Ranking


@dataclass(frozen=True)
class Contender:
    name: str
    # By task_id, and then by verdict.
    tallies: Mapping[str, Counter[str]]
    # The number of failing samples, by cause, where that is known.
    causes: Mapping[str, int] = field(default_factory=dict)
    # What a reader of its score must know, in a few words for each thing.
    signs: tuple[str, ...] = ()
    is_understated: bool = False
    # Of one reply on average, where every reply states it.
    cost_usd: float | None = None
    seconds: float | None = None

    def with_totals(self, cost_usd: float | None, seconds: float | None) -> "Contender":
        """Return it with what all of its replies together cost and took."""
        count = sum(tally.total() for tally in self.tallies.values()) or 1
        return replace(
            self, cost_usd=cost_usd and cost_usd / count, seconds=seconds and seconds / count
        )

    @property
    def name_with_signs(self) -> str:
        return f"{self.name} ({'; '.join(self.signs)})" if self.signs else self.name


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
    ranking: "Ranking"
    # Each contender's pass@k on each problem.
    scores: list[list[float]]
    # Of a training run's checkpoints. Each of those is tested against the one before it instead.
    steps: list[int] | None = None

    @property
    def others(self) -> list[Standing]:
        return [standing for standing in self.standings if standing is not self.reference]

    def standing_against(self, place: int, reference: int) -> Standing:
        """Return the standing of the contender at `place`, tested against another."""
        pairs = zip(self.task_ids, self.scores[place], self.scores[reference], strict=True)
        gaps = {task: own - other for task, own, other in pairs}
        # The largest change first. With one sample each, that is the problems' own order.
        by_change = sorted(gaps, key=lambda task: -abs(gaps[task]))
        return replace(
            self.standings[place],
            test=self.ranking.test(place, reference),
            gained=[task for task in by_change if gaps[task] > 0],
            lost=[task for task in by_change if gaps[task] < 0],
        )

    def sample_counts(self, task_id: str) -> set[int]:
        return {standing.contender.tallies[task_id].total() for standing in self.standings}


def compare(contenders: list[Contender], k: int, *, has_baseline: bool) -> Comparison:
    """Compare them on the problems that all answer. With a baseline, that is the first."""
    from evaluator.statistics.ranks import Ranking  # It loads numpy, which `score` has no use for.

    shared = [task for task in contenders[0].tallies if all(task in c.tallies for c in contenders)]
    if not shared:
        raise BadInput("The files have no problem in common.")
    for task_id in shared:
        if (fewest := min(contender.tallies[task_id].total() for contender in contenders)) < k:
            raise BadInput(f"pass@{k} cannot be computed: {task_id} has only {fewest} in one file.")
    scores = [
        per_problem([contender.tallies[task] for task in shared], k) for contender in contenders
    ]
    understated = [place for place, contender in enumerate(contenders) if contender.is_understated]
    solver_counts = [sum(map(bool, column)) for column in zip(*scores, strict=True)]
    untested = []
    for contender, own in zip(contenders, scores, strict=True):
        rows = zip(shared, own, solver_counts, strict=True)
        only_solves = [task for task, score, solvers in rows if score and solvers == 1]
        untested.append(Standing(contender, score_with_interval(own), only_solves, None, [], []))

    places = range(len(contenders))
    chosen = 0 if has_baseline else max(places, key=lambda place: sum(scores[place]))
    whole = Comparison(k, shared, untested, untested[chosen], Ranking(scores, understated), scores)
    standings = [
        untested[place] if place == chosen else whole.standing_against(place, chosen)
        for place in places
    ]
    return replace(whole, standings=standings)


def verdict_on(comparison: Comparison, *, has_baseline: bool) -> str:
    first, others = comparison.reference.contender.name, comparison.others
    if len(others) == 1 and others[0].test:
        return wording.conclusion(others[0].test, others[0].contender.name, first)
    if has_baseline:
        worse = ", ".join(other.contender.name for other in others if other.is_worse)
        return f"Worse than {first} by more than noise: {worse or 'none'}."
    understated = [other for other in others if other.test and other.test.is_lower_understated]
    close = [other for other in others if not other.is_worse and other not in understated]
    if close:
        names = ", ".join(other.contender.name for other in close)
        return f"{first} scores highest, but these are too close to separate from it: {names}."
    if understated:
        names = ", ".join(other.contender.name for other in understated)
        return f"{first} scores highest, but these scores are known to be understated: {names}."
    return f"{first} leads all the others by more than noise."
