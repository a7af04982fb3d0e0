"""A series' score against its step."""

import plotly.graph_objects as go

from evaluator.statistics.wording import percent, signed_percent
from leaderboard.rankings.charts.drawing import Figure, error_bars, figure, point_labels
from leaderboard.rankings.series import Checkpoint, Training

_BLUE, _ORANGE = "#3b74d9", "#e08a1e"
# A mark's shape, colour and size, by the change that led to it.
_MARKS = {
    "noise": ("circle", _BLUE, 8),
    "better": ("triangle-up", _BLUE, 16),
    "worse": ("triangle-down", _ORANGE, 16),
}


def _direction(checkpoint: Checkpoint) -> str:
    return checkpoint.change.direction if checkpoint.change else "noise"


def scores_by_step(training: Training, query: str) -> Figure | None:
    if len(checkpoints := training.checkpoints) < 2:
        return None
    scores = [each.score for each in checkpoints]
    symbols, colours, sizes = zip(*(_MARKS[_direction(each)] for each in checkpoints), strict=True)
    line = go.Scatter(
        x=[each.step for each in checkpoints],
        y=[100 * score.value for score in scores],
        error_y=error_bars(
            [(100 * each.value, 100 * each.low, 100 * each.high) for each in scores]
        ),
        mode="lines+markers",
        line={"color": _BLUE},
        marker={"symbol": symbols, "color": colours, "size": sizes, "opacity": 1},
        hovertext=[f"{each.label}: {percent(each.score.value)}" for each in checkpoints],
        hoverinfo="text",
        customdata=[each.result.submission.get_absolute_url() + query for each in checkpoints],
    )
    real_changes = [
        (
            f"Really {each.change.direction}: {signed_percent(each.change.test.difference.value)}",
            each.step,
            100 * each.score.value,
        )
        for each in checkpoints
        if each.change and each.change.test.significant
    ]
    x_axis = {"title": {"text": "Step"}, "zeroline": False}
    y_axis = {"title": {"text": f"pass@{training.k}, in %"}, "zeroline": False}
    return figure([line], 340, xaxis=x_axis, yaxis=y_axis, meta=point_labels(real_changes))
