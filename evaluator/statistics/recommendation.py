"""Which model to choose: the cheapest that is shown to be nearly as good as the best."""

from dataclasses import dataclass

from evaluator.statistics.comparison import Comparison, Standing
from evaluator.statistics.power import problems_to_find

# As a share. A model is good enough if it is, with 95% confidence, no further behind the best.
USUAL_MARGIN = 0.1


@dataclass(frozen=True)
class Rival:
    """A model other than the best."""

    standing: Standing
    # As shares: how far it is behind the best, and how far it could be behind or ahead.
    behind: float
    behind_at_most: float
    ahead_at_most: float
    is_clearly_worse: bool
    is_good_enough: bool
    # How many further problems would usually settle how it stands.
    more_problems: int

    @property
    def name(self) -> str:
        return self.standing.contender.name


@dataclass(frozen=True)
class Recommendation:
    best: Standing
    # None if the evidence cannot decide.
    chosen: Standing | None
    # The best first.
    rivals: list[Rival]
    # Those that could take the chosen one's place, if there were more evidence or a price.
    open_rivals: list[Rival]
    margin: float


def recommend(comparison: Comparison, margin: float = USUAL_MARGIN) -> Recommendation:
    standings = comparison.standings
    places = sorted(
        range(len(standings)),
        key=lambda place: (-round(standings[place].score.value, 12), _cost(standings[place])),
    )
    best = standings[places[0]]
    rivals = [_rival(comparison, place, places[0], margin) for place in places[1:]]
    if best.score.value == 0:
        return Recommendation(best, None, rivals, [], margin)
    cheaper = [rival for rival in rivals if is_cheaper(rival.standing, best)]
    if good_enough := [rival.standing for rival in cheaper if rival.is_good_enough]:
        chosen = min(good_enough, key=_cost)
        close = [rival for rival in rivals if not rival.is_clearly_worse]
        still_cheaper = [rival for rival in close if is_cheaper(rival.standing, chosen)]
        return Recommendation(best, chosen, rivals, still_cheaper, margin)
    open_rivals = [rival for rival in rivals if _could_replace(rival, best, margin)]
    return Recommendation(best, None if open_rivals else best, rivals, open_rivals, margin)


def _could_replace(rival: Rival, best: Standing, margin: float) -> bool:
    """Whether it could yet turn out to be a better choice than the model with the best score."""
    if rival.is_clearly_worse:
        return False
    if not _have_costs(rival.standing, best) or is_cheaper(rival.standing, best):
        return True
    return rival.ahead_at_most > margin


def _rival(comparison: Comparison, place: int, best: int, margin: float) -> Rival:
    test, count = comparison.ranking.test(best, place), len(comparison.task_ids)
    gaps = zip(comparison.scores[best], comparison.scores[place], strict=True)
    disagreement = sum((one - other) ** 2 for one, other in gaps) / count
    standing, behind = comparison.standings[place], test.difference.value
    # It is settled once it is shown either to be behind, or to be within the margin.
    to_show = max(behind, margin - behind)
    if _cost(standing) >= _cost(comparison.standings[best]) and _have_costs(standing):
        to_show = margin + behind  # That it is not far ahead.
    return Rival(
        standing,
        behind,
        test.difference.high,
        -test.difference.low,
        test.significant,
        test.difference.high <= margin,
        max(10, round(problems_to_find(to_show, disagreement) - count, -1)),
    )


def _cost(standing: Standing) -> float:
    cost = standing.contender.cost_usd
    return float("inf") if cost is None else cost


def _have_costs(*standings: Standing) -> bool:
    return all(standing.contender.cost_usd is not None for standing in standings)


def is_cheaper(one: Standing, other: Standing) -> bool:
    return _have_costs(one, other) and _cost(one) < _cost(other)
