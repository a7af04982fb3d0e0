"""Scores that others report. They are shown with their sources, and never ranked."""

import csv

from django.db import transaction

from leaderboard.benchmarks import registry
from leaderboard.catalogue.entries import DATA, entries
from leaderboard.catalogue.models import ReportedScore, Seed


@transaction.atomic
def load() -> None:
    """Add each score once, so that staff's edits and deletions last."""
    seeded = set(Seed.objects.values_list("key", flat=True))
    with (DATA / "reported.csv").open(encoding="utf-8", newline="") as file:
        rows = {_mark(row): row for row in csv.DictReader(file)}
    new = {mark: row for mark, row in rows.items() if mark not in seeded}
    Seed.objects.bulk_create(Seed(key=mark) for mark in new)
    ReportedScore.objects.bulk_create(map(_score, new.values()))


def _mark(row: dict[str, str]) -> str:
    at_k = "" if row["k"] == "1" else f" pass@{row['k']}"
    return f"reported {row['reported_by']} {row['benchmark']} {row['name']}{at_k}"


def _score(row: dict[str, str]) -> ReportedScore:
    key = row.pop("catalogue_key")
    row["benchmark_id"] = registry.name_on_site(row.pop("benchmark"))
    typed: dict[str, object] = {
        "percent": float(row["percent"]) if row["percent"] else None,
        "parameters_b": float(row["parameters_b"]) if row["parameters_b"] else None,
        "open_weights": row["open_weights"] == "true" if row["open_weights"] else None,
        "is_unconfirmed": row["is_unconfirmed"] == "true",
    }
    return ReportedScore(**(row | typed), model=entries()[key].stored_model() if key else None)
