"""Charts in which each mark is a model."""

from itertools import cycle

import plotly.graph_objects as go

from evaluator.statistics.wording import percent
from leaderboard.rankings.board import Row
from leaderboard.rankings.charts.colours import colour_of
from leaderboard.rankings.charts.drawing import (
    Figure,
    error_bars,
    figure,
    label,
    point_labels,
    row_axis,
)
from leaderboard.rankings.scores import Scores

_CURVE_POINTS = 10
_DASHES = ("solid", "dash", "dot", "dashdot", "longdash", "longdashdot")


def _colours(rows: list[Row]) -> list[str]:
    return [colour_of(row.model.organisation) for row in rows]


def _hover_text(row: Row) -> str:
    lines = [f"{label(row.title)}: {percent(row.score.value)}"]
    return "<br>".join(lines + [sign.label for sign in row.signs])


def scores_with_intervals(rows: list[Row], k: int, query: str) -> Figure:
    scores = [row.score for row in rows]
    dots = go.Scatter(
        x=[100 * score.value for score in scores],
        y=list(range(len(rows))),
        error_x=error_bars([(100 * s.value, 100 * s.low, 100 * s.high) for s in scores]),
        mode="markers",
        marker={"color": _colours(rows), "size": 10},
        hovertext=list(map(_hover_text, rows)),
        hoverinfo="text",
        customdata=[row.model_url(query) for row in rows],
    )
    x_axis = {"title": {"text": f"pass@{k}, in %"}, "zeroline": False}
    names = row_axis([row.title for row in rows]) | {"showgrid": True}
    return figure([dots], 70 + 22 * len(rows), xaxis=x_axis, yaxis=names)


def pass_at_k_curves(curves: list[tuple[str, str, Scores]]) -> Figure | None:
    """Each is a name, an organisation and scores. None if none has more than one sample."""
    if all(scores.largest_k == 1 for _, _, scores in curves):
        return None
    traces = []
    for (name, organisation, scores), dash in zip(curves, cycle(_DASHES), strict=False):
        most = scores.largest_k
        # Closer together at small k, where the curve bends most.
        ks = sorted({round(most ** (step / _CURVE_POINTS)) for step in range(_CURVE_POINTS + 1)})
        traces.append(
            go.Scatter(
                name=label(name),
                x=ks,
                y=[100 * scores.at(k).value for k in ks],
                mode="lines+markers",
                line={"color": colour_of(organisation), "dash": dash},
                hovertemplate="pass@%{x}: %{y:.1f}<extra></extra>",
            )
        )
    x_axis = {"title": {"text": "k, the tries allowed"}, "tickformat": "d"}
    y_axis = {"title": {"text": "pass@k, in %"}}
    ends = [(name, s.largest_k, 100 * s.at(s.largest_k).value) for name, _, s in curves]
    return figure(traces, 320, xaxis=x_axis, yaxis=y_axis, meta=point_labels(ends))
