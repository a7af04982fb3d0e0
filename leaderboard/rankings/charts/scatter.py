"""Charts of each model's score against one other fact, with every point named."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import plotly.graph_objects as go

from evaluator.providers.wording import cost
from leaderboard.rankings.board import Row
from leaderboard.rankings.charts.colours import GREY, colour_of
from leaderboard.rankings.charts.drawing import Figure, figure, label, point_labels
from leaderboard.rankings.figures import points

_HEIGHT, _FEWEST_POINTS = 480, 2
_DOTTED = {"color": GREY, "width": 1.5, "dash": "dot"}
_ROUND_NUMBERS = [step * 10**power for power in range(-5, 4) for step in (1, 2, 5)]


def best_value(rows: list[Row]) -> list[Row]:
    """Cheapest first: those that score higher than every model that costs as much or less."""
    priced = [row for row in rows if row.model.output_price]
    frontier: list[Row] = []
    for row in sorted(priced, key=lambda row: (row.model.output_price, -row.score.value)):
        if not frontier or row.score.value > frontier[-1].score.value:
            frontier.append(row)
    return frontier


@dataclass(frozen=True)
class ModelPlot:
    """Each chart is of the models for which its fact is known, and is None if too few are."""

    rows: list[Row]
    k: int
    # What a link to a model's page carries.
    query: str

    def against_price(self) -> Figure | None:
        frontier = best_value(self.rows)
        line = go.Scatter(
            x=list(map(_price, frontier)),
            y=list(map(_score, frontier)),
            mode="lines",
            line=_DOTTED,
            hoverinfo="skip",
        )
        axis = _log_axis("US dollars for a million tokens out") | {"tickprefix": "$"}
        return self._plot(_price, axis, beneath=[line], first=frontier)

    def against_cost(self) -> Figure | None:
        """A price is for a token, and models differ widely in how many they spend."""
        axis = _log_axis("US dollars for each solved problem") | {"tickprefix": "$"}
        return self._plot(lambda row: row.result.cost_per_solved or None, axis)

    def against_size(self) -> Figure | None:
        return self._plot(
            lambda row: row.model.parameters_b or None, _log_axis("Billions of parameters")
        )

    def against_date(self) -> Figure | None:
        axis = {"title": {"text": "Release date"}, "type": "date"}
        return self._plot(lambda row: row.model.release_date, axis)

    def base_against_harder(self, base_title: str, harder_title: str) -> Figure | None:
        """How much of each score the further tests take away."""
        axis = {"title": {"text": f"{label(base_title)} pass@{self.k}, in %"}}
        return self._plot(
            lambda row: None if row.drop is None else 100 * (row.base or 0),
            axis,
            y=lambda row: 100 * (row.drop or 0),
            y_title=f"Points lost on {label(harder_title)}",
        )

    def _plot(
        self,
        x: Callable[[Row], Any],
        x_axis: dict[str, Any],
        *,
        y: Callable[[Row], float] | None = None,
        y_title: str = "",
        beneath: list[Any] | None = None,
        first: list[Row] | None = None,
    ) -> Figure | None:
        """The rows in `first` get their labels before the others, which may find no room."""
        y = y or _score
        rows = [row for row in self.rows if x(row) is not None]
        if len(rows) < _FEWEST_POINTS:
            return None
        dots = go.Scatter(
            x=list(map(x, rows)),
            y=list(map(y, rows)),
            mode="markers",
            marker={"size": 10},
            hoverinfo="text",
        )
        preferred = {id(row) for row in first or ()}
        in_order = sorted(rows, key=lambda row: (id(row) not in preferred, row.rank))
        drawn = figure(
            [*(beneath or ()), dots],
            _HEIGHT,
            xaxis={"zeroline": False, **x_axis},
            yaxis={"title": {"text": y_title or f"pass@{self.k}, in %"}, "zeroline": False},
            showlegend=False,
            meta=point_labels([(row.title, x(row), y(row)) for row in in_order]),
        )
        # Added afterwards, since Plotly would check each of hundreds of colours.
        drawn["data"][-1] |= {
            "marker": {"size": 10, "color": [colour_of(row.model.organisation) for row in rows]},
            "hovertext": list(map(_hover_text, rows)),
            "customdata": [row.model_url(self.query) for row in rows],
        }
        return drawn


def _hover_text(row: Row) -> str:
    text, result = f"{label(row.title)}: {points(row.score.value)}%", row.result
    text += "".join(f"<br>{sign.label}" for sign in row.signs)
    if result.cost is None:
        return text
    stated = ", as its file states" if result.is_cost_stated else ""
    each = f"{cost(result.cost_per_solved)} for each solved problem"
    return f"{text}<br>{cost(result.cost)} in all, and {each}{stated}"


def _price(row: Row) -> float | None:
    return float(row.model.output_price) if row.model.output_price else None


def _score(row: Row) -> float:
    return 100 * row.score.value


def _log_axis(title: str) -> dict[str, Any]:
    return {"title": {"text": title}, "type": "log", "tickvals": _ROUND_NUMBERS, "tickformat": "~f"}
