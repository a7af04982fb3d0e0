"""How much text passing and failing answers share with the reference."""

import plotly.graph_objects as go

from evaluator.measures.memorisation import BINS
from evaluator.sandbox.verdicts import Verdict
from leaderboard.rankings.board import Row
from leaderboard.rankings.charts.colours import VERDICT_COLOURS
from leaderboard.rankings.charts.drawing import Figure, axis, figure
from leaderboard.rankings.fields import value_of


def similarity_counts(rows: list[Row]) -> dict[str, list[int]]:
    measures = [measure for row in rows if (measure := value_of(row, "memorisation"))]
    return {
        name: [sum(measure["similarity"][name][at] for measure in measures) for at in range(BINS)]
        for name in ("passed", "failed")
    }


def similarity(rows: list[Row]) -> Figure | None:
    colours = VERDICT_COLOURS[Verdict.PASSED], VERDICT_COLOURS[Verdict.WRONG_ANSWER]
    bars = [
        go.Bar(
            name=f"{name.capitalize()} ({sum(counts):,})",
            x=[f"{100 * at // BINS}–{100 * (at + 1) // BINS}" for at in range(BINS)],
            y=[100 * count / sum(counts) for count in counts],
            marker={"color": colour, "pattern": {"shape": "" if name == "passed" else "/"}},
            hovertemplate="%{y:.1f}%<extra></extra>",
        )
        for (name, counts), colour in zip(similarity_counts(rows).items(), colours, strict=True)
        if any(counts)
    ]
    x_axis = axis("Text shared with the reference, %", type="category")
    y_axis = axis("% of those answers")
    return figure(bars, 360, xaxis=x_axis, yaxis=y_axis, showlegend=True) if bars else None
