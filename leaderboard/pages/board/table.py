"""The rows of a board's table as HTML."""

from collections.abc import Iterable
from typing import Any

from django.template.loader import render_to_string

from leaderboard.benchmarks import registry
from leaderboard.catalogue.models import ReportedScore
from leaderboard.pages.board.view import BoardView
from leaderboard.pages.shared.bands import in_bands
from leaderboard.pages.shared.links import kept_query
from leaderboard.pages.shared.parameters import ticked_elsewhere
from leaderboard.rankings.board import Row
from leaderboard.rankings.fields import Entry, value_of
from leaderboard.rankings.problems import difficulties


def table_of(view: BoardView, shown: Iterable[Entry], *, with_bands: bool) -> dict[str, Any]:
    """Return the context of the table. Without bands, its rows are one group with no title."""
    groups = [("", "", list(shown))]
    if with_bands:
        groups = in_bands(shown, view.board, len(view.benchmark.outline))
    return {
        "groups": [
            (band, title, [_drawn(view, entry) for entry in entries])
            for band, title, entries in groups
        ],
        "ticked": view.ticked,
        "ticked_elsewhere": ticked_elsewhere(view.ticked, shown),
    }


def _drawn(view: BoardView, entry: Entry) -> str:
    """Return an entry's HTML, which is kept until anything public changes."""
    names = tuple(column.name for column in view.columns)
    kept: dict[object, str] = view.listing.remember(
        ("rows", view.benchmark.key, view.k, names), dict
    )
    key = (entry, value_of(entry, "submission") in view.ticked)
    if key not in kept:
        kept[key] = _draw(view, entry)
    return kept[key]


def _draw(view: BoardView, entry: Entry) -> str:
    if isinstance(entry, ReportedScore):
        return render_to_string("board/claim.html", {"claim": entry, "view": view})
    page, query = entry.submission.get_absolute_url(), kept_query(view.benchmark, view.k)
    context = {
        "row": entry,
        "submission": entry.submission,
        "model_url": entry.model_url(query),
        "submission_url": page + query,
        "companion_url": page + kept_query(registry.companion_of(view.benchmark), view.k),
        "ticked": view.ticked,
        "cells": [(column, column.text(entry)) for column in view.columns],
        "failures": _failure_marks(view, entry),
    }
    return render_to_string("board/row.html", context)


def _failure_marks(view: BoardView, row: Row) -> str:
    """Return an SVG path with a bar for each problem, easiest first, as tall as its failures."""
    rates = row.result.scores.per_problem(view.k)
    easiest_first = reversed(difficulties(view.listing, view.benchmark))
    failed = (1 - rates.get(task_id, 1) for task_id in easiest_first)
    return "".join(
        f"M{place} 1h1v-{share:.2g}h-1z" for place, share in enumerate(failed) if share > 0.005
    )
