"""A recommendation in words."""

from evaluator.statistics.comparison import Standing
from evaluator.statistics.recommendation import Recommendation, Rival
from evaluator.text import listed


def advice_on(found: Recommendation) -> tuple[str, list[str]]:
    """Return the recommendation in a sentence, and the sentences that qualify it."""
    best, name = found.best, found.best.contender.name
    if best.score.value == 0:
        return "No model solved any problem, so none can be recommended.", []
    if not found.rivals:
        return f"{name} solved {_share(best)} of the problems.", ["No other model was tried."]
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
    start = f"Choose {found.best.contender.name}: it solved the most, {_share(found.best)}"
    close = [rival for rival in found.rivals if not rival.is_clearly_worse]
    if not close:
        second = found.rivals[0]
        return (
            f"{start}, and the next best, {second.name}, is {_points(second.behind)} behind, which "
            "is more than noise."
        ), []
    names = listed([rival.name for rival in close])
    return f"{start}, and no cheaper model is good enough.", [
        f"Its lead over {names} could be noise, but choosing otherwise would save nothing."
    ]


def _undecided(found: Recommendation) -> tuple[str, list[str]]:
    name, rivals = found.best.contender.name, found.open_rivals
    sentence = (
        f"The evidence cannot decide between {listed([name, *(rival.name for rival in rivals)])}"
    )
    if unsettled := [rival.more_problems for rival in rivals if rival.is_unsettled]:
        sentence += f": that would take about {max(unsettled):,} more problems"
    details = [f"{name} solved the most, {_share(found.best)}."]
    details += [_how_it_stands(rival, found.best) for rival in rivals]
    return f"{sentence}.", details


def _how_it_stands(rival: Rival, best: Standing) -> str:
    start = f"{rival.name} solved {_share(rival.standing)}"
    gap = f"It could be as good, or as much as {_points(rival.behind_at_most)} worse."
    if None in (rival.standing.contender.cost_usd, best.contender.cost_usd):
        return f"{start}. {gap} Without both prices, it is not known which is cheaper."
    return f"{start} at {_price_against(rival.standing, best)}. {gap}"


def _share(standing: Standing) -> str:
    return f"{standing.score.value:.0%}"


def _points(share: float) -> str:
    points = max(1, round(100 * share))
    return f"{points} point{'' if points == 1 else 's'}"


def _price_against(cheaper: Standing, dearer: Standing) -> str:
    ratio = (cheaper.contender.cost_usd or 0) / (dearer.contender.cost_usd or 1)
    return f"{ratio:.0%} of the cost" if ratio >= 0.01 else "under 1% of the cost"
