"""Everything that a board's row can say. Pages, filters, downloads and the API choose by name."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from leaderboard.catalogue.models import ReportedScore
from leaderboard.rankings.board import Band, Row, rounded
from leaderboard.rankings.scores import Scores

# A table can mix the site's own rows with scores that others report.
Entry = Row | ReportedScore


@dataclass(frozen=True)
class Field:
    """How to read one value from each kind of entry. None where that kind has no such value."""

    measured: Callable[[Row], Any] | None = None
    reported: Callable[[ReportedScore], Any] | None = None


def _measure(*path: str) -> Field:
    """Return the field for a value inside the measures, which is None until they are taken."""

    def read(row: Row) -> Any:
        found: Any = row.result.measures
        for name in path:
            found = found.get(name) if found else None
        return found

    return Field(read)


def _pass_at_k(scores: Scores | None, k: int) -> float | None:
    return scores.at(k).value if scores else None


def _as_submitted(row: Row) -> float | None:
    return row.result.as_submitted.scores.at(row.k).value if row.result.as_submitted else None


def _price(row: Row) -> float | None:
    return None if row.model.output_price is None else float(row.model.output_price)


FIELDS = {
    "rank": Field(lambda row: row.rank),
    "rank_range": Field(lambda row: row.rank_range),
    "best_rank": Field(lambda row: row.rank_range[0]),
    "worst_rank": Field(lambda row: row.rank_range[1]),
    "band": Field(lambda row: row.band.value),
    "among_leaders": Field(lambda row: row.band is Band.LEADERS),
    # What the order by rank follows, so that a reported score has a place in it too.
    "shortfall": Field(lambda row: -rounded(row.score), lambda claim: -(claim.share or 0)),
    "name": Field(lambda row: row.model.name, lambda claim: claim.name),
    "model": Field(lambda row: row.submission.model_name, lambda claim: claim.name),
    "model_slug": Field(lambda row: row.model.slug),
    "organisation": Field(lambda row: row.model.organisation, lambda claim: claim.organisation),
    "parameters_b": Field(lambda row: row.model.parameters_b, lambda claim: claim.parameters_b),
    "open_weights": Field(lambda row: row.model.open_weights, lambda claim: claim.open_weights),
    "release_date": Field(lambda row: row.model.release_date),
    "usd_per_million_tokens_out": Field(_price),
    "priced_on": Field(lambda row: row.model.priced_on),
    "score": Field(lambda row: row.score.value, lambda claim: claim.share),
    "interval_low": Field(lambda row: row.score.low),
    "interval_high": Field(lambda row: row.score.high),
    "pass_at_k": Field(lambda row: row.result.pass_at_k(row.k), lambda claim: claim.pass_at_k),
    "intervals": Field(lambda row: row.result.intervals(row.k)),
    "as_submitted": Field(_as_submitted),
    "base_score": Field(lambda row: _pass_at_k(row.result.base, row.k)),
    "plus_score": Field(lambda row: _pass_at_k(row.result.plus, row.k)),
    "drop_to_plus": Field(lambda row: row.result.drop(row.k)),
    "signs": Field(lambda row: row.signs),
    "submission": Field(lambda row: row.submission.key),
    "uploader": Field(lambda row: row.submission.uploader),
    "attempts": Field(lambda row: row.attempts),
    "provenance": Field(lambda row: row.result.evaluation.provenance, lambda claim: "reported"),
    "origin": Field(lambda row: row.submission.origin.value),
    "source": Field(lambda row: row.result.source),
    "n": Field(lambda row: row.result.scores.largest_k),
    "temperature": Field(lambda row: row.submission.temperature),
    "settings": Field(lambda row: row.submission.settings_used),
    "usage": Field(lambda row: row.submission.usage or None),
    "input_tokens": Field(lambda row: row.submission.total_usage.input_tokens),
    "output_tokens": Field(lambda row: row.submission.total_usage.output_tokens),
    "cost_usd": Field(lambda row: row.result.cost),
    "usd_per_solved_problem": Field(lambda row: row.result.cost_per_solved),
    "efficiency": _measure("efficiency"),
    "time_ratio": _measure("efficiency", "time", "ratio"),
    "memory_ratio": _measure("efficiency", "memory", "ratio"),
    "time_noise": _measure("efficiency", "noise"),
    "quality": _measure("quality"),
    "findings_per_100_lines": _measure("quality", "findings_per_100_lines"),
    "mean_complexity": _measure("quality", "mean_complexity"),
    "mean_lines": _measure("quality", "mean_lines"),
    "memorisation": _measure("memorisation"),
    "reference_share": _measure("memorisation", "reference_share"),
    "benchmark": Field(reported=lambda claim: claim.benchmark_id),
    "reported_by": Field(reported=lambda claim: claim.reported_by),
    "caveat": Field(reported=lambda claim: claim.caveat),
    "source_url": Field(reported=lambda claim: claim.source_url),
    "seen_in": Field(reported=lambda claim: claim.seen_in),
}


def value_of(entry: Entry, name: str) -> Any:
    field = FIELDS[name]
    if isinstance(entry, Row):
        return field.measured(entry) if field.measured else None
    return field.reported(entry) if field.reported else None


def values_of(entry: Entry, names: Iterable[str]) -> dict[str, Any]:
    return {name: value_of(entry, name) for name in names}
