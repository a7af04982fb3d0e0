"""A recommendation in words."""

from evaluator.statistics.comparison import Standing
from evaluator.statistics.recommendation import Recommendation, Rival, is_cheaper
from evaluator.text import counted, listed


def advice_on(found: Recommendation) -> tuple[str, list[str]]:
    """Return the recommendation in a sentence, and the sentences that qualify it."""
    best, name = found.best, found.best.contender.name
    if best.score.value == 0:
        return "No model solved any problem, so none can be recommended.", []
    if not found.rivals:
        return f"{name} solved {_share(best)} of the problems.", [
            "There is no other model to compare it with."
        ]
    if found.chosen is None:
        return _undecided(found)
    if found.chosen is best:
        return _for_the_best(found)
    rival = next(rival for rival in found.rivals if rival.standing is found.chosen)
    sentence = (
        f"Choose {rival.name}: it solved {_share(rival.standing)} at "
        f"{_price_against(rival.standing, best)} of the best model, {name}, which solved "
        f"{_share(best)}, and it could be at most {_points(rival.behind_at_most)} worse."
    )
    return sentence, [
        f"{rival.name} may be cheaper still, but could be {_points(rival.behind_at_most)} "
        "worse than the best."
        for rival in found.open_rivals
    ]


def _for_the_best(found: Recommendation) -> tuple[str, list[str]]:
    best = found.best
    start = f"Choose {best.contender.name}: it solved {_share(best)}"
    near_misses = [
        f"{rival.name} solved {_share(rival.standing)} at {_price_against(rival.standing, best)}. "
        f"It is really behind, by as much as {_points(rival.behind_at_most)}, so choose it only "
        "if that is good enough for you."
        for rival in found.rivals
        if is_cheaper(rival.standing, best) and rival.behind <= found.margin
    ]
    if close := [rival for rival in found.rivals if not rival.is_clearly_worse]:
        names = listed([rival.name for rival in close])
        at_most = _points(max(rival.ahead_at_most for rival in close))
        sentence = (
            f"{start}, at no higher cost than {names}, and it could be at most {at_most} worse."
        )
        return sentence, near_misses
    second = found.rivals[0]
    return (
        f"{start}, and the next best, {second.name}, is {_points(second.behind)} behind, which is "
        "more than noise."
    ), near_misses


def _undecided(found: Recommendation) -> tuple[str, list[str]]:
    name, rivals = found.best.contender.name, found.open_rivals
    sentence = (
        f"The evidence cannot decide between {listed([name, *(rival.name for rival in rivals)])}"
    )
    prices_alone_decide = [
        rival.is_good_enough and rival.ahead_at_most <= found.margin for rival in rivals
    ]
    if not all(prices_alone_decide):
        more = max(rival.more_problems for rival in rivals)
        sentence += f": that would take about {more:,} more problems"
    details = [f"{name} solved {_share(found.best)}."]
    details += [_how_it_stands(rival, found.best) for rival in rivals]
    return f"{sentence}.", details


def _how_it_stands(rival: Rival, best: Standing) -> str:
    start = f"{rival.name} solved {_share(rival.standing)}"
    ahead, behind = _points(rival.ahead_at_most), _points(rival.behind_at_most)
    gap = f"It could be anywhere from {ahead} better to {behind} worse."
    if rival.ahead_at_most <= 0:
        gap = "On so few problems, even that gap could be noise."
    if None in (rival.standing.contender.cost_usd, best.contender.cost_usd):
        return f"{start}. {gap} Without both prices, it is not known which is cheaper."
    return f"{start} at {_price_against(rival.standing, best)}. {gap}"


def _share(standing: Standing) -> str:
    return f"{standing.score.value:.0%}"


def _points(share: float) -> str:
    return counted(max(1, round(100 * share)), "point")


def _price_against(standing: Standing, best: Standing) -> str:
    own_usd, best_usd = standing.contender.cost_usd or 0, best.contender.cost_usd
    if not best_usd:
        return "a higher cost" if own_usd else "the same cost"
    ratio = own_usd / best_usd
    if ratio >= 1:
        return "the same cost" if ratio < 1.05 else f"{ratio:.1f} times the cost"
    return f"{ratio:.0%} of the cost" if ratio >= 0.01 else "under 1% of the cost"
