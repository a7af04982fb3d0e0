"""A score against the tries allowed, and against a series' steps."""

from itertools import cycle

import plotly.graph_objects as go

from evaluator.statistics.wording import signed_percent
from leaderboard.rankings import figures
from leaderboard.rankings.charts.colours import BLUE, ORANGE, colour_of
from leaderboard.rankings.charts.drawing import (
    Figure,
    axis,
    error_bars,
    figure,
    in_percent,
    label,
    point_labels,
)
from leaderboard.rankings.scores import Scores
from leaderboard.rankings.series import Training

_CURVE_POINTS = 10
_DASHES = ("solid", "dash", "dot", "dashdot", "longdash", "longdashdot")
# A mark's shape, colour and size, by the change that led to it.
_MARKS = {
    "noise": ("circle", BLUE, 8),
    "better": ("triangle-up", BLUE, 16),
    "worse": ("triangle-down", ORANGE, 16),
}


def scores_by_k(curves: list[tuple[str, str, Scores]]) -> Figure | None:
    """Draw a curve for each name, organisation and scores, unless all have only one sample."""
    if all(scores.largest_k == 1 for _, _, scores in curves):
        return None
    traces, ends = [], []
    for (name, organisation, scores), dash in zip(curves, cycle(_DASHES), strict=False):
        most = scores.largest_k
        # Closer together at small k, where the curve bends most.
        ks = sorted({round(most ** (step / _CURVE_POINTS)) for step in range(_CURVE_POINTS + 1)})
        curve = go.Scatter(
            name=label(name),
            x=ks,
            y=[100 * scores.at(k).value for k in ks],
            mode="lines+markers",
            line={"color": colour_of(organisation), "dash": dash},
            hovertemplate="pass@%{x}: %{y:.1f}<extra></extra>",
        )
        traces.append(curve)
        ends.append((name, most, 100 * scores.at(most).value))
    x_axis = axis("k, the tries allowed", tickformat="d")
    return figure(traces, 320, xaxis=x_axis, yaxis=axis("pass@k, in %"), meta=point_labels(ends))


def scores_by_step(training: Training, query: str) -> Figure | None:
    points = training.checkpoints
    if len(points) < 2:
        return None
    marks, real_changes = [], []
    for point in points:
        marks.append(_MARKS[point.change.direction if point.change else "noise"])
        if point.change and point.change.test.significant:
            size = signed_percent(point.change.test.difference.value)
            text = f"Really {point.change.direction}: {size}"
            real_changes.append((text, point.step, 100 * point.score.value))
    symbols, colours, sizes = zip(*marks, strict=True)
    line = go.Scatter(
        x=[point.step for point in points],
        y=[100 * point.score.value for point in points],
        error_y=error_bars([in_percent(point.score) for point in points]),
        mode="lines+markers",
        line={"color": BLUE},
        marker={"symbol": symbols, "color": colours, "size": sizes, "opacity": 1},
        hovertext=[f"{point.label}: {figures.points(point.score.value)}" for point in points],
        hoverinfo="text",
        customdata=[point.submission.get_absolute_url() + query for point in points],
    )
    x_axis, y_axis = axis("Step", zeroline=False), axis(f"pass@{training.k}, in %", zeroline=False)
    return figure([line], 340, xaxis=x_axis, yaxis=y_axis, meta=point_labels(real_changes))
