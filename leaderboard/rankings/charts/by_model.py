"""Charts in which each mark is a model."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any

import plotly.graph_objects as go

from evaluator.metrics.wording import percent
from leaderboard.rankings.board import Row
from leaderboard.rankings.charts.colours import GREY, colour_of
from leaderboard.rankings.charts.drawing import Figure, error_bars, figure, label, row_axis
from leaderboard.rankings.scores import Scores

_LEGEND_ENTRIES = 12
_CURVE_POINTS = 30
_DASHES = ("solid", "dash", "dot", "dashdot", "longdash", "longdashdot")


def _colours(rows: list[Row]) -> list[str]:
    return [colour_of(row.model.organisation) for row in rows]


def scores_with_intervals(rows: list[Row], k: int) -> Figure:
    scores = [row.score for row in rows]
    dots = go.Scatter(
        x=[100 * score.value for score in scores],
        y=list(range(len(rows))),
        error_x=error_bars([(100 * s.value, 100 * s.low, 100 * s.high) for s in scores]),
        mode="markers",
        marker={"color": _colours(rows), "size": 10},
        hovertext=[f"{label(row.title)}: {percent(row.score.value)}" for row in rows],
        hoverinfo="text",
        customdata=[row.model.get_absolute_url() for row in rows],
    )
    x_axis = {"title": {"text": f"pass@{k}"}, "range": [-2, 102], "zeroline": False}
    names = row_axis([row.title for row in rows]) | {"showgrid": True}
    return figure([dots], 70 + 22 * len(rows), xaxis=x_axis, yaxis=names)


def scatter(
    rows: list[Row],
    x: Callable[[Row], Any],
    y: Callable[[Row], float | None],
    x_axis: dict[str, Any],
    y_title: str,
    **layout: Any,
) -> Figure | None:
    """Of the models for which both are known. None if there are none."""
    groups: dict[str, list[Row]] = defaultdict(list)
    for row in rows:
        if x(row) is not None and y(row) is not None:
            name = row.model.organisation or "Other"
            groups[name if name in groups or len(groups) < _LEGEND_ENTRIES else "Other"].append(row)
    traces = [
        go.Scatter(
            name=label(name),
            x=[x(row) for row in group],
            y=[100 * (y(row) or 0) for row in group],
            mode="markers",
            marker={"color": _colours(group), "size": 10, "opacity": 0.9},
            hovertext=[f"{label(row.title)}: {percent(y(row) or 0)}" for row in group],
            hoverinfo="text",
            customdata=[row.model.get_absolute_url() for row in group],
        )
        for name, group in groups.items()
    ]
    y_axis = {"title": {"text": y_title}, "range": [-3, 103], "zeroline": False}
    return (
        figure(
            traces,
            420,
            xaxis={"zeroline": False, **x_axis},
            yaxis=y_axis,
            showlegend=True,
            **layout,
        )
        if traces
        else None
    )


def base_against_plus(rows: list[Row]) -> Figure | None:
    line = {"color": GREY, "width": 1, "dash": "dot"}
    return scatter(
        rows,
        lambda row: None if row.base is None else 100 * row.base,
        lambda row: row.plus,
        {"title": {"text": "HumanEval"}, "range": [-3, 103]},
        "HumanEval+",
        shapes=[
            {"type": "line", "x0": 0, "y0": 0, "x1": 100, "y1": 100, "line": line, "layer": "below"}
        ],
    )


def score_against_size(rows: list[Row], k: int) -> Figure | None:
    axis = {"title": {"text": "Parameters, in billions"}, "type": "log", "dtick": 1}
    return scatter(
        rows, lambda row: row.model.parameters_b, lambda row: row.score.value, axis, f"pass@{k}"
    )


def score_against_date(rows: list[Row], k: int) -> Figure | None:
    axis = {"title": {"text": "Release date"}, "type": "date"}
    return scatter(
        rows, lambda row: row.model.release_date, lambda row: row.score.value, axis, f"pass@{k}"
    )


def pass_at_k_curves(curves: list[tuple[str, str, Scores]]) -> Figure | None:
    """Each is a name, an organisation and scores. None if none has more than one sample."""
    if all(scores.largest_k == 1 for _, _, scores in curves):
        return None
    traces = []
    for (name, organisation, scores), dash in zip(curves, _DASHES, strict=False):
        most = scores.largest_k
        ks = sorted({*range(1, most, max(1, most // _CURVE_POINTS)), most})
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
    x_axis = {"title": {"text": "k, the attempts allowed"}, "tickformat": "d"}
    y_axis = {"title": {"text": "pass@k"}, "rangemode": "tozero"}
    return figure(traces, 320, xaxis=x_axis, yaxis=y_axis, showlegend=True)


def models_on_problem(rows: list[Row], task_id: str, links: list[str]) -> Figure:
    rates = [row.result.scores.per_problem()[task_id] for row in rows]
    dots = go.Scatter(
        x=[100 * row.score.value for row in rows],
        y=[100 * rate for rate in rates],
        mode="markers",
        marker={"color": _colours(rows), "size": 11, "opacity": 0.85},
        hovertext=[
            f"{label(row.title)}: {percent(rate)}% pass"
            for row, rate in zip(rows, rates, strict=True)
        ],
        hoverinfo="text",
        customdata=links,
    )
    x_axis = {
        "title": {"text": "The model’s pass@1 on all problems"},
        "range": [-3, 103],
        "zeroline": False,
    }
    y_axis = {
        "tickvals": [0, 50, 100],
        "ticktext": ["fails", "half", "passes"],
        "range": [-10, 110],
    }
    return figure([dots], 240, xaxis=x_axis, yaxis=y_axis)
