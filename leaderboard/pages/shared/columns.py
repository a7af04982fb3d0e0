"""How a page shows the fields of a row: each column's heading, its unit and its order."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from evaluator.benchmarks import Benchmark
from evaluator.providers.wording import cost
from leaderboard.benchmarks import registry
from leaderboard.rankings.board import Row
from leaderboard.rankings.fields import value_of
from leaderboard.rankings.figures import dollars, exactly, points

USUAL = ("companion", "problems", "price")
OF_COSTS = ("cost", "cost_per_solved")
OF_MEASURES = ("time", "timed", "findings", "complexity", "references")


@dataclass(frozen=True)
class Column:
    # In an address.
    name: str
    heading: str
    unit: str
    field: str
    write: Callable[[Any], str] = str
    # The order that a first click on its heading gives. Blank if it has none.
    sort: str = ""
    # The class of its cells.
    style: str = "number"

    def text(self, row: Row) -> str | None:
        if (value := value_of(row, self.field)) is None:
            return None
        if self.field == "n":  # It sorts by the fewest, and shows the range.
            return row.result.scores.samples_per_problem
        if self.write is cost and row.result.is_cost_stated:
            return f"{cost(value)} (stated)"
        return self.write(value)


def _ranks(ends: tuple[int, int]) -> str:
    best, worst = ends
    return str(best) if best == worst else f"{best}–{worst}"


_tenths, _times, _month = "{:.1f}".format, "{:.1f}×".format, "{:%b %Y}".format
_solved = "{solved} of {set_size}".format_map
_RELATIVE = "against an efficient solution"

# The heading of the first two is the other benchmark's title.
_BASE = Column("companion", "", "% with fewer tests", "base_score", points, "-base")
_PLUS = Column("companion", "", "% with more tests", "plus_score", points, "-plus")
_COLUMNS = (
    Column("drop", "Lost to more tests", "points", "drop_to_plus", points, "-drop"),
    # The row's template draws it.
    Column("problems", "Problems", "easy to hard; failures in orange", "score", style="picture"),
    Column(
        "price", "Price", "a million tokens out", "usd_per_million_tokens_out", dollars, "price"
    ),
    Column("cost", "Cost", "of all its answers", "cost_usd", cost, "cost"),
    Column(
        "cost_per_solved",
        "Cost to solve",
        "one problem",
        "usd_per_solved_problem",
        cost,
        "cost_per_solved",
    ),
    Column("ranks", "Possible ranks", "allowing for noise", "rank_range", _ranks),
    Column("raw", "Before clean-up", "% solved as sent", "as_submitted", points),
    Column("time", "Run time", _RELATIVE, "time_ratio", _times, "time"),
    Column("timed", "Timed problems", "solved", "efficiency", _solved),
    Column("memory", "Memory", _RELATIVE, "memory_ratio", _times, "memory"),
    Column(
        "findings", "Linter warnings", "in 100 lines", "findings_per_100_lines", _tenths, "findings"
    ),
    Column(
        "complexity",
        "Complexity",
        "paths through an answer",
        "mean_complexity",
        _tenths,
        "complexity",
    ),
    Column("lines", "Length", "lines in an answer", "mean_lines", _tenths, "lines"),
    Column(
        "references",
        "Same as the solution",
        "% of answers",
        "reference_share",
        points,
        "-references",
    ),
    Column("n", "Answers", "to each problem", "n", sort="-n"),
    Column("temperature", "Temperature", "0 is greedy", "temperature", exactly, "temperature"),
    Column("released", "Released", "", "release_date", _month, "-released"),
    Column("source", "Source", "of the answers", "source", style=""),
)
# From an address's `sort`, without its minus, to the field that it orders by.
SORTS = {"rank": "shortfall", "model": "name", "organisation": "organisation", "score": "score"}
SORTS |= {
    column.sort.removeprefix("-"): column.field
    for column in (_BASE, _PLUS, *_COLUMNS)
    if column.sort
}


def with_values(benchmark: Benchmark, rows: list[Row]) -> list[Column]:
    """Return the columns in which any of the rows has a value."""
    offered = list(_COLUMNS)
    if companion := registry.companion_of(benchmark):
        offered.insert(0, replace(_BASE if benchmark.extends else _PLUS, heading=companion.title))
    return [column for column in offered if any(column.text(row) is not None for row in rows)]
