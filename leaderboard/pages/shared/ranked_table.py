"""The rows of a board's table, drawn once for each model and kept until anything public changes."""

from collections.abc import Iterable
from dataclasses import dataclass

from django.template.loader import render_to_string
from django.utils.safestring import SafeString

from leaderboard.benchmarks import registry
from leaderboard.catalogue.models import ReportedScore
from leaderboard.pages.shared.board_view import BoardView
from leaderboard.pages.shared.links import kept_query
from leaderboard.rankings.board import Band, Row
from leaderboard.rankings.problems import difficulties

Entry = Row | ReportedScore
_BAND_ORDER = [*Band, "reported"]


@dataclass(frozen=True)
class Group:
    """Rows under one band. A table in another order than by score has one, with no title."""

    kind: str
    title: str
    rows: list[SafeString]


def grouped(view: BoardView, shown: Iterable[Entry], *, with_bands: bool) -> list[Group]:
    problems = len(view.benchmark.outline)
    titles = {
        "leaders": f"The leaders · too close to separate on {problems} problems",
        "understated": "Understated, so not judged against the best",
        "behind": "Behind the best by more than noise",
        "reported": "Reported by others · not checked here, and not ranked",
        "": "",
    }
    if sum(row.is_among_leaders for row in view.board.rows) == 1:
        titles["leaders"] = "The leader" if len(view.board.rows) > 1 else ""
    groups: list[Group] = []
    if with_bands:
        shown = sorted(shown, key=lambda entry: _BAND_ORDER.index(_kind_of(entry)))
    for entry in shown:
        kind = _kind_of(entry) if with_bands else ""
        if not groups or groups[-1].kind != kind:
            groups.append(Group(kind, titles[kind], []))
        groups[-1].rows.append(_drawn(view, entry))
    return groups


def ticked_elsewhere(view: BoardView, shown: Iterable[Entry]) -> list[Row]:
    """Those with no row on this page, which need a hidden field to stay ticked."""
    here = {entry.result.submission.pk for entry in shown if isinstance(entry, Row)}
    return [row for row in view.ticked if row.result.submission.pk not in here]


def _kind_of(entry: Entry) -> str:
    if isinstance(entry, ReportedScore):
        return "reported"
    return entry.band


def _drawn(view: BoardView, entry: Entry) -> SafeString:
    names = tuple(column.name for column in view.columns)
    kept: dict[object, SafeString] = view.listing.remember(
        ("rows", view.benchmark.key, view.k, names), dict
    )
    if isinstance(entry, ReportedScore):
        key: object = ("reported", entry.pk)
    else:
        key = (entry.result.evaluation.pk, entry.result.submission.pk in view.ticked_ids)
    if key not in kept:
        kept[key] = _draw(view, entry)
    return kept[key]


def _draw(view: BoardView, entry: Entry) -> SafeString:
    if isinstance(entry, ReportedScore):
        return render_to_string("board/claim.html", {"claim": entry, "view": view})
    submission, query = entry.result.submission, kept_query(view.benchmark, view.k)
    companion = registry.companion_of(view.benchmark)
    context = {
        "row": entry,
        "submission": submission,
        "model_url": entry.model_url(query),
        "submission_url": submission.get_absolute_url() + query,
        "companion_url": submission.get_absolute_url() + kept_query(companion, view.k),
        "is_ticked": entry.result.submission.pk in view.ticked_ids,
        "cells": [(column, column.text(entry)) for column in view.columns],
        "failures": _failure_marks(view, entry),
    }
    return render_to_string("board/row.html", context)


def _failure_marks(view: BoardView, row: Row) -> str:
    """An SVG path with a bar for each problem, from easy to hard, as tall as its failures."""
    rates = row.result.scores.per_problem(view.k)
    easiest_first = reversed(difficulties(view.listing, view.benchmark))
    failed = (1 - rates.get(each.problem.task_id, 1) for each in easiest_first)
    return "".join(
        f"M{place} 1h1v-{share:.2g}h-1z" for place, share in enumerate(failed) if share > 0.005
    )
