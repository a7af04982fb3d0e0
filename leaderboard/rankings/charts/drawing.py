"""The parts that every chart is made of."""

import html
from collections.abc import Sequence
from typing import Any

import plotly.graph_objects as go

from evaluator.statistics.intervals import Estimate
from leaderboard.rankings.charts.colours import GREY

Figure = dict[str, Any]


_LABEL_CHARACTERS, _MOST_LABELS = 28, 60


def label(text: str) -> str:
    """Escape text for Plotly, which reads some HTML but would show `&quot;` as it is."""
    return html.escape(text, quote=False)


def short_label(text: str) -> str:
    """Shorten a name in the middle, since names tend to differ at their ends."""
    half = _LABEL_CHARACTERS // 2
    is_long = len(text) > _LABEL_CHARACTERS
    return label(f"{text[: half - 1]}…{text[-half:]}" if is_long else text)


def figure(traces: list[Any], height: int, **layout: Any) -> Figure:
    # The top margin holds the button that saves a picture.
    margin = {"l": 8, "r": 8, "t": 28, "b": 8}
    legend = {"orientation": "h", "x": 0, "y": 1.02, "yanchor": "bottom"}
    defaults = {"height": height, "margin": margin, "legend": legend}
    # Not through go.Figure, which would copy and check every point a second time.
    data = [trace.to_plotly_json() for trace in traces]
    return {"data": data, "layout": go.Layout({**defaults, **layout}).to_plotly_json()}


def point_labels(points: Sequence[tuple[str, Any, float]]) -> dict[str, Any]:
    """Pass each point's name, x and y to charts.js, which places them in this order."""
    return {"labels": [[short_label(name), x, y] for name, x, y in points[:_MOST_LABELS]]}


def row_axis(names: list[str]) -> dict[str, Any]:
    """Return an axis that goes by position, since two rows may have one name."""
    return {
        "tickvals": list(range(len(names))),
        "ticktext": [short_label(name) for name in names],
        "range": [len(names) - 0.5, -0.5],
        "showgrid": False,
        "zeroline": False,
    }


def axis(title: str, **options: Any) -> dict[str, Any]:
    return {"title": {"text": title}, **options}


def in_percent(score: Estimate) -> Estimate:
    return Estimate(100 * score.value, 100 * score.low, 100 * score.high)


def error_bars(estimates: list[Estimate]) -> dict[str, Any]:
    return {
        "array": [estimate.high - estimate.value for estimate in estimates],
        "arrayminus": [estimate.value - estimate.low for estimate in estimates],
        "color": GREY,
        "thickness": 1.2,
        "width": 0,
    }
