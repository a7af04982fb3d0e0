"""Charts with one line for each model: of its score, its speed and its code."""

from collections.abc import Iterable
from typing import Any

import plotly.graph_objects as go

from evaluator.benchmarks import Benchmark
from evaluator.measures.quality import FAMILIES
from evaluator.statistics.intervals import Estimate
from evaluator.statistics.wording import multiple
from leaderboard.benchmarks import registry
from leaderboard.rankings.board import Row
from leaderboard.rankings.charts.colours import GREY, colour_of
from leaderboard.rankings.charts.drawing import (
    Figure,
    axis,
    error_bars,
    figure,
    in_percent,
    label,
    row_axis,
)
from leaderboard.rankings.fields import value_of
from leaderboard.rankings.figures import points
from leaderboard.rankings.filters import in_order

_FAMILY_COLOURS = ("#c8452d", "#e08a1e", "#9a5fb5", GREY)
_TICKS = [0.5, 1, 2, 3, 5, 10, 20, 50, 100]


def scores_with_intervals(rows: list[Row], k: int, query: str) -> Figure | None:
    texts = [
        "<br>".join([points(row.score.value), *(sign.label for sign in row.signs)]) for row in rows
    ]
    marks = _marks(rows, query, texts) | {"customdata": [row.model_url(query) for row in rows]}
    dots = _dots(rows, [in_percent(row.score) for row in rows], marks)
    return _figure(rows, [dots], axis(f"pass@{k}, in %", zeroline=False), margins=70)


def points_lost(rows: list[Row], benchmark: Benchmark, query: str) -> Figure | None:
    """Draw what each model loses under the further tests, with the smallest loss first."""
    if (harder := registry.companion_of(benchmark.answered)) is None:
        return None
    rows = _having(rows, "drop_to_plus")
    scores = ((value_of(row, "base_score"), value_of(row, "plus_score")) for row in rows)
    texts = (f"from {points(base)}% to {points(plus)}%" for base, plus in scores)
    bars = go.Bar(
        x=[100 * value_of(row, "drop_to_plus") for row in rows],
        orientation="h",
        marker={"color": [colour_of(row.model.organisation) for row in rows]},
        **_marks(rows, query, texts) | {"customdata": [row.model_url(query) for row in rows]},
    )
    return _figure(rows, [bars], axis(f"Points lost on {label(harder.title)}"), margins=70)


def time_against_reference(rows: list[Row], query: str) -> Figure | None:
    rows = _having(rows, "time_ratio")
    times = [value_of(row, "efficiency")["time"] for row in rows]
    texts = [f"{multiple(time['ratio'])} on {time['problems']} problems" for time in times]
    ratios = [Estimate(time["ratio"], *(time["interval"] or [time["ratio"]] * 2)) for time in times]
    x_axis = axis("CPU time, where an efficient solution’s is 1", type="log", tickvals=_TICKS)
    return _figure(rows, [_dots(rows, ratios, _marks(rows, query, texts))], x_axis)


def findings_by_family(rows: list[Row], query: str) -> Figure | None:
    rows, bars = _having(rows, "findings_per_100_lines"), []
    for (name, title), colour in zip(FAMILIES.items(), _FAMILY_COLOURS, strict=True):
        rates = [value_of(row, "quality")["by_family"][name] for row in rows]
        marks = _marks(rows, query, (f"{title}, {rate:.2f}" for rate in rates))
        bars.append(go.Bar(name=title, x=rates, orientation="h", marker={"color": colour}, **marks))
    legend = {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "traceorder": "normal"}
    x_axis = axis("Findings in 100 lines")
    return _figure(rows, bars, x_axis, barmode="stack", showlegend=True, legend=legend)


def reference_shares(rows: list[Row], query: str) -> Figure | None:
    rows = _having(rows, "reference_share", descending=True)
    shares = [value_of(row, "reference_share") for row in rows]
    bars = go.Bar(
        x=[100 * share for share in shares],
        orientation="h",
        marker={"color": [colour_of(row.model.organisation) for row in rows]},
        **_marks(rows, query, (f"{points(share)}%" for share in shares)),
    )
    return _figure(rows, [bars], axis("% of answers that are the reference"))


def _having(rows: list[Row], field: str, *, descending: bool = False) -> list[Row]:
    known = (row for row in rows if value_of(row, field) is not None)
    return in_order(known, field, descending=descending)


def _marks(rows: list[Row], query: str, texts: Iterable[str]) -> dict[str, Any]:
    return {
        "y": list(range(len(rows))),
        "hovertext": [f"{label(row.title)}: {text}" for row, text in zip(rows, texts, strict=True)],
        "hoverinfo": "text",
        "customdata": [f"{row.submission.get_absolute_url()}{query}#measures" for row in rows],
    }


def _dots(rows: list[Row], estimates: list[Estimate], marks: dict[str, Any]) -> Any:
    return go.Scatter(
        x=[estimate.value for estimate in estimates],
        error_x=error_bars(estimates),
        mode="markers",
        marker={"color": [colour_of(row.model.organisation) for row in rows], "size": 10},
        **marks,
    )


def _figure(
    rows: list[Row], traces: list[Any], x_axis: dict[str, Any], margins: int = 100, **layout: Any
) -> Figure | None:
    if not rows:
        return None
    names = row_axis([row.title for row in rows]) | {"showgrid": True}
    return figure(traces, margins + 22 * len(rows), xaxis=x_axis, yaxis=names, **layout)
