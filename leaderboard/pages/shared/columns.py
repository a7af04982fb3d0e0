"""The columns that a reader can add to a board, each with its heading, its unit and its order."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from evaluator.benchmarks import Benchmark
from evaluator.providers.wording import cost
from leaderboard.benchmarks import registry
from leaderboard.rankings.board import Row, unranked_row
from leaderboard.rankings.figures import dollars, points
from leaderboard.rankings.filters import SORTS
from leaderboard.rankings.measures import efficiency_of, source_of
from leaderboard.rankings.results import Result

USUAL = ("companion", "problems", "price")
OF_MEASURES = ("time", "timed", "findings", "complexity", "references")


@dataclass(frozen=True)
class Column:
    name: str
    heading: str
    unit: str
    # Its text for a row, or None where the row has no such value.
    text: Callable[[Row], str | None]
    # The order that a first click on its heading gives. Blank if it has none.
    sort: str = ""
    # The class of its cells.
    style: str = "number"


def _sorted_by(
    name: str, heading: str, unit: str, sort: str, write: Callable[[Any], str]
) -> Column:
    """A column that shows the value by which it sorts."""

    def text(row: Row) -> str | None:
        value = SORTS[sort.removeprefix("-")](row)
        return None if value is None else write(value)

    return Column(name, heading, unit, text, sort)


def _one_decimal(number: float) -> str:
    return f"{number:.1f}"


def _multiple(ratio: float) -> str:
    return f"{ratio:.1f}×"


def _cost_text(amount_of: Callable[[Row], float | None]) -> Callable[[Row], str | None]:
    def text(row: Row) -> str | None:
        if (amount := amount_of(row)) is None:
            return None
        return f"{cost(amount)} (stated)" if row.result.is_cost_stated else cost(amount)

    return text


def _ranks(row: Row) -> str:
    is_certain = row.best_rank == row.worst_rank
    return str(row.best_rank) if is_certain else f"{row.best_rank}–{row.worst_rank}"


def _timed_problems(row: Row) -> str | None:
    found = efficiency_of(row.result.measures)
    return found and f"{found['solved']} of {found['set_size']}"


def _before_cleaning(row: Row) -> str | None:
    if not row.result.as_submitted:
        return None
    return points(row.score.value if row.as_submitted is None else row.as_submitted)


def _released(row: Row) -> str | None:
    return f"{row.model.release_date:%b %Y}" if row.model.release_date else None


def _of_companion(benchmark: Benchmark) -> list[Column]:
    if (companion := registry.companion_of(benchmark)) is None:
        return []
    unit, sort = (
        ("% with fewer tests", "-base") if benchmark.extends else ("% with more tests", "-plus")
    )
    return [
        _sorted_by("companion", companion.title, unit, sort, points),
        _sorted_by("drop", "Lost to more tests", "points", "-drop", points),
    ]


def all_columns(benchmark: Benchmark) -> list[Column]:
    return [
        *_of_companion(benchmark),
        # Its cell is a picture, which the row's template draws.
        Column(
            "problems",
            "Problems",
            "easy to hard; failures in orange",
            lambda _: "",
            style="picture",
        ),
        _sorted_by("price", "Price", "a million tokens out", "price", dollars),
        Column("cost", "Cost", "of all its answers", _cost_text(SORTS["cost"]), "cost"),
        Column(
            "cost_per_solved",
            "Cost to solve",
            "one problem",
            _cost_text(SORTS["cost_per_solved"]),
            "cost_per_solved",
        ),
        Column("ranks", "Possible ranks", "allowing for noise", _ranks),
        Column("raw", "Before clean-up", "% solved as sent", _before_cleaning),
        _sorted_by("time", "Run time", "against an efficient solution", "time", _multiple),
        Column("timed", "Timed problems", "solved", _timed_problems),
        _sorted_by("memory", "Memory", "against an efficient solution", "memory", _multiple),
        _sorted_by("findings", "Linter warnings", "in 100 lines", "findings", _one_decimal),
        _sorted_by(
            "complexity", "Complexity", "paths through an answer", "complexity", _one_decimal
        ),
        _sorted_by("lines", "Length", "lines in an answer", "lines", _one_decimal),
        _sorted_by("references", "Same as the solution", "% of answers", "-references", points),
        Column(
            "n",
            "Answers",
            "to each problem",
            lambda row: row.result.scores.samples_per_problem,
            "-n",
        ),
        _sorted_by("temperature", "Temperature", "0 is greedy", "temperature", "{:g}".format),
        Column("released", "Released", "", _released, "-released"),
        Column(
            "source", "Source", "of the answers", lambda row: source_of(row.result), style="text"
        ),
    ]


def of_measures(results: list[Result]) -> list[tuple[Column, list[str | None]]]:
    """Each measure that any of them has, and its text for each."""
    rows = [unranked_row(result) for result in results]
    return [
        (column, [column.text(row) for row in rows])
        for column in with_values(results[0].benchmark, rows)
        if column.name in OF_MEASURES
    ]


def with_values(benchmark: Benchmark, rows: Iterable[Row]) -> list[Column]:
    """Without those that are empty for every row."""
    return [
        column
        for column in all_columns(benchmark)
        if any(column.text(row) is not None for row in rows)
    ]
