"""What `evaluate` returns."""

from dataclasses import dataclass, field
from html import escape
from typing import Any, Self

from evaluator.scoring import Scorecard
from evaluator.scoring.causes import Group
from evaluator.scoring.results import Result
from evaluator.statistics.wording import percent


@dataclass(frozen=True)
class Report:
    benchmark: str
    # By k, as shares. An interval is the 95% one.
    pass_at_k: dict[int, float]
    intervals: dict[int, tuple[float, float]]
    # False if it lacks some problems, and so cannot be compared with a full run.
    complete: bool
    warnings: list[str]
    failures: list[Group] = field(repr=False)
    # In the order of the samples.
    results: list[Result] = field(repr=False)
    # As `score --json` prints it.
    summary: dict[str, Any] = field(repr=False)

    @classmethod
    def of(
        cls, card: Scorecard, ks: list[int], summary: dict[str, Any], results: list[Result]
    ) -> Self:
        scores = {k: card.score(k) for k in ks}
        return cls(
            card.benchmark.name,
            {k: score.value for k, score in scores.items()},
            {k: (score.low, score.high) for k, score in scores.items()},
            not card.missing,
            summary["warnings"],
            card.failures_by_cause,
            results,
            summary,
        )

    def to_pandas(self) -> Any:
        """Return a data frame with a row for each sample. pandas must be installed."""
        import pandas  # type: ignore[import-untyped,import-not-found,unused-ignore]

        return pandas.DataFrame([result.row for result in self.results])

    def _repr_html_(self) -> str:
        """Return the report as a notebook shows it."""
        size = f"{len(self.results):,} samples for {self.summary['problems']:,} problems"
        scores = [
            (f"pass@{k}", f"{percent(score)}%", " to ".join(map(percent, self.intervals[k])))
            for k, score in self.pass_at_k.items()
        ]
        failures = [
            (
                failure.label,
                failure.count,
                f"{failure.points:.1f}",
                ", ".join(failure.examples),
                failure.advice,
            )
            for failure in self.failures
        ]
        partial = [] if self.complete else ["Partial: not comparable with a full run."]
        return "".join(
            [
                f"<p><strong>{escape(self.benchmark)}</strong>: {size}</p>",
                _table(("", "Score", "95% interval"), scores),
                _table(("Why it fails", "Samples", "Points", "For example", "Try"), failures),
                *(f"<p>{escape(warning)}</p>" for warning in (*partial, *self.warnings)),
            ]
        )


def _table(headings: tuple[str, ...], rows: list[Any]) -> str:
    def line(tag: str, cells: tuple[object, ...]) -> str:
        return f"<tr>{''.join(f'<{tag}>{escape(str(cell))}</{tag}>' for cell in cells)}</tr>"

    body = "".join(line("td", row) for row in rows)
    return f"<table>{line('th', headings)}{body}</table>" if rows else ""
