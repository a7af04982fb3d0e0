"""Where each model stands in a chart of score against cost. The report's template draws it."""

import math
from dataclasses import dataclass

from evaluator.providers.wording import cost
from evaluator.statistics.comparison import Standing

WIDTH, HEIGHT = 720, 330
LEFT, RIGHT, TOP, BOTTOM = 52, WIDTH - 16, 14, HEIGHT - 46
_LINE_HEIGHT, _CHARACTER_WIDTH = 15, 7


@dataclass(frozen=True)
class Point:
    standing: Standing
    x: float
    y: float
    # The ends of its interval.
    top: float
    bottom: float
    label_y: float
    is_label_on_left: bool


@dataclass(frozen=True)
class Chart:
    points: list[Point]
    # Each tick's position and label.
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]


def chart_of(standings: list[Standing]) -> Chart | None:
    """Return None unless two models have a cost. The axis of costs is logarithmic."""
    priced = [standing for standing in standings if standing.contender.cost_usd]
    priced.sort(key=lambda standing: -standing.score.value)
    if len(priced) < 2:
        return None
    powers = [math.log10(100 * (standing.contender.cost_usd or 0)) for standing in priced]
    least, most = min(powers) - 0.35, max(powers) + 0.35
    lowest = 10 * math.floor(10 * min(standing.score.low for standing in priced))
    highest = 10 * math.ceil(10 * max(standing.score.high for standing in priced))

    def x(power: float) -> float:
        return round(LEFT + (RIGHT - LEFT) * (power - least) / (most - least), 1)

    def y(share: float) -> float:
        return round(BOTTOM - (BOTTOM - TOP) * (100 * share - lowest) / (highest - lowest), 1)

    points: list[Point] = []
    for standing, power in zip(priced, powers, strict=True):
        score, width = standing.score, _CHARACTER_WIDTH * len(standing.contender.name) + 12
        near = (point.label_y for point in points if abs(point.x - x(power)) < 2 * width)
        label_y = max(y(score.value) + 4, max(near, default=-math.inf) + _LINE_HEIGHT)
        is_on_left = x(power) + width > WIDTH
        top, bottom = y(score.high), y(score.low)
        points.append(Point(standing, x(power), y(score.value), top, bottom, label_y, is_on_left))
    steps = (1, 2, 5) if most - least < 3 else (1,)
    amounts = (
        step * 10.0**power for power in range(math.floor(least), math.ceil(most)) for step in steps
    )
    return Chart(
        points,
        [(x(math.log10(usd)), cost(usd)) for usd in amounts if least <= math.log10(usd) <= most],
        [(y(share / 100), f"{share}%") for share in range(lowest, highest + 1, 10)],
    )
