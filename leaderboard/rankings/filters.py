"""Narrowing and ordering the table. Ranks stay those of the whole of it."""

from collections.abc import Callable
from dataclasses import astuple, dataclass
from functools import reduce
from typing import Any

from leaderboard.rankings.board import Row
from leaderboard.rankings.measures import efficiency_of
from leaderboard.rankings.results import Result
from leaderboard.rankings.search import is_found_by

SIZES = {
    "small": ("Under 10B", 0, 10),
    "medium": ("10B to 40B", 10, 40),
    "large": ("40B and over", 40, float("inf")),
}
SORTS: dict[str, Callable[[Row], Any]] = {
    "rank": lambda row: row.rank,
    "model": lambda row: row.model.name.casefold(),
    "organisation": lambda row: row.model.organisation.casefold() or None,
    "score": lambda row: row.score.value,
    "base": lambda row: row.base,
    "plus": lambda row: row.plus,
    "drop": lambda row: row.drop,
    "price": lambda row: row.model.output_price,
    "cost": lambda row: row.result.cost,
    "cost_per_solved": lambda row: row.result.cost_per_solved,
    "released": lambda row: row.model.release_date,
    "time": lambda row: _efficiency(row, "time"),
    "memory": lambda row: _efficiency(row, "memory"),
    "findings": lambda row: _measure(row, "quality", "findings_per_100_lines"),
    "complexity": lambda row: _measure(row, "quality", "mean_complexity"),
    "lines": lambda row: _measure(row, "quality", "mean_lines"),
    "references": lambda row: _measure(row, "memorisation", "reference_share"),
    "n": lambda row: row.result.scores.largest_k,
    "temperature": lambda row: row.result.submission.temperature,
}


def _efficiency(row: Row, name: str) -> float | None:
    found = efficiency_of(row.result.measures)
    return found[name]["ratio"] if found and found[name] else None


def _measure(row: Row, *path: str) -> Any:
    return reduce(lambda found, name: found and found.get(name), path, row.result.measures or None)


@dataclass(frozen=True)
class Filters:
    """Blank means any. A model whose size or weights are not known matches no filter on them."""

    q: str = ""
    organisation: str = ""
    weights: str = ""
    size: str = ""
    provenance: str = ""
    origin: str = ""

    def admit(
        self,
        name: str,
        organisation: str,
        open_weights: bool | None,
        size: float | None,
        provenance: str,
        origin: str = "",
    ) -> bool:
        _, low, high = SIZES.get(self.size, ("", 0, 0))
        return (
            is_found_by(self.q, f"{name} {organisation}")
            and self.organisation in ("", organisation)
            and self.weights in ("", {True: "open", False: "closed", None: None}[open_weights])
            and (not self.size or (size is not None and low <= size < high))
            and self.provenance in ("", provenance)
            and self.origin in ("", origin)
        )

    def narrow(self, rows: list[Row]) -> list[Row]:
        if not any(astuple(self)):
            return rows
        return [row for row in rows if self.admits_result(row.result)]

    def admits_result(self, result: Result) -> bool:
        model = result.submission.model
        return self.admit(
            model.name,
            model.organisation,
            model.open_weights,
            model.parameters_b,
            result.evaluation.provenance,
            result.submission.origin,
        )


def in_order(rows: list[Row], sort: str) -> list[Row]:
    """A leading minus reverses it. Rows that lack the value come last either way."""
    value = SORTS.get(sort.removeprefix("-"), SORTS["rank"])
    known = [row for row in rows if value(row) is not None]
    return sorted(known, key=value, reverse=sort.startswith("-")) + [
        r for r in rows if value(r) is None
    ]
