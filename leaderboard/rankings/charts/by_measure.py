"""Charts of efficiency, code quality and likeness to the reference."""

from collections.abc import Iterable
from typing import Any

import plotly.graph_objects as go

from evaluator.measures.memorisation import BINS
from evaluator.measures.quality import FAMILIES
from evaluator.sandbox.verdicts import Verdict
from evaluator.statistics.wording import multiple, percent
from leaderboard.rankings.board import Row
from leaderboard.rankings.charts.colours import GREY, VERDICT_COLOURS, colour_of
from leaderboard.rankings.charts.drawing import Figure, error_bars, figure, label, row_axis
from leaderboard.rankings.filters import SORTS, in_order

_FAMILY_COLOURS = ("#c8452d", "#e08a1e", "#9a5fb5", GREY)
_TICKS = [0.5, 1, 2, 3, 5, 10, 20, 50, 100]


def _having(rows: list[Row], sort: str) -> list[Row]:
    return in_order([row for row in rows if SORTS[sort.removeprefix("-")](row) is not None], sort)


def _by_model(
    rows: list[Row], traces: list[Any], x_axis: dict[str, Any], **layout: Any
) -> Figure | None:
    names = row_axis([row.title for row in rows]) | {"showgrid": True}
    return (
        figure(traces, 100 + 22 * len(rows), xaxis=x_axis, yaxis=names, **layout) if rows else None
    )


def _marks(rows: list[Row], query: str, texts: Iterable[str]) -> dict[str, Any]:
    return {
        "y": list(range(len(rows))),
        "hovertext": [f"{label(row.title)}: {text}" for row, text in zip(rows, texts, strict=True)],
        "hoverinfo": "text",
        "customdata": [
            f"{row.result.submission.get_absolute_url()}{query}#measures" for row in rows
        ],
    }


def time_against_reference(rows: list[Row], query: str) -> Figure | None:
    rows = _having(rows, "time")
    found = [row.result.measures["efficiency"]["time"] for row in rows]
    ends = [(each["ratio"], *(each["interval"] or [each["ratio"]] * 2)) for each in found]
    dots = go.Scatter(
        x=[ratio for ratio, _, _ in ends],
        error_x=error_bars(ends),
        mode="markers",
        marker={"color": [colour_of(row.model.organisation) for row in rows], "size": 10},
        **_marks(
            rows,
            query,
            (f"{multiple(each['ratio'])} on {each['problems']} problems" for each in found),
        ),
    )
    x_axis = {
        "title": {"text": "CPU time, where an efficient solution’s is 1"},
        "type": "log",
        "tickvals": _TICKS,
    }
    return _by_model(rows, [dots], x_axis)


def findings_by_family(rows: list[Row], query: str) -> Figure | None:
    rows, bars = _having(rows, "findings"), []
    for (name, title), colour in zip(FAMILIES.items(), _FAMILY_COLOURS, strict=True):
        rates = [row.result.measures["quality"]["by_family"][name] for row in rows]
        marks = _marks(rows, query, (f"{title}, {rate:.2f}" for rate in rates))
        bars.append(go.Bar(name=title, x=rates, orientation="h", marker={"color": colour}, **marks))
    legend = {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "traceorder": "normal"}
    x_axis = {"title": {"text": "Findings in 100 lines"}}
    return _by_model(rows, bars, x_axis, barmode="stack", showlegend=True, legend=legend)


def reference_shares(rows: list[Row], query: str) -> Figure | None:
    rows = _having(rows, "-references")
    shares = [row.result.measures["memorisation"]["reference_share"] for row in rows]
    bars = go.Bar(
        x=[100 * share for share in shares],
        orientation="h",
        marker={"color": [colour_of(row.model.organisation) for row in rows]},
        **_marks(rows, query, (f"{percent(share)}%" for share in shares)),
    )
    return _by_model(rows, [bars], {"title": {"text": "% of answers that are the reference"}})


def similarity_counts(rows: list[Row]) -> dict[str, list[int]]:
    own = [
        found["similarity"] for row in rows if (found := row.result.measures.get("memorisation"))
    ]
    return {
        name: [sum(each[name][at] for each in own) for at in range(BINS)]
        for name in ("passed", "failed")
    }


def similarity(rows: list[Row]) -> Figure | None:
    counts = similarity_counts(rows)
    colours = VERDICT_COLOURS[Verdict.PASSED], VERDICT_COLOURS[Verdict.WRONG_ANSWER]
    bars = [
        go.Bar(
            name=f"{name.capitalize()} ({sum(own):,})",
            x=[f"{100 * at // BINS}–{100 * (at + 1) // BINS}" for at in range(BINS)],
            y=[100 * count / sum(own) for count in own],
            marker={"color": colour, "pattern": {"shape": "" if name == "passed" else "/"}},
            hovertemplate="%{y:.1f}%<extra></extra>",
        )
        for (name, own), colour in zip(counts.items(), colours, strict=True)
        if any(own)
    ]
    x_axis = {"title": {"text": "Text shared with the reference, %"}, "type": "category"}
    y_axis = {"title": {"text": "% of those answers"}}
    return figure(bars, 360, xaxis=x_axis, yaxis=y_axis, showlegend=True) if bars else None
