"""The options of a page's menus."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from django.http import HttpRequest

from evaluator.benchmarks import Benchmark
from leaderboard.benchmarks import registry
from leaderboard.rankings.board import build_board
from leaderboard.rankings.listing import Listing
from leaderboard.rankings.overall import overall


@dataclass(frozen=True)
class Choice:
    value: str
    label: str
    is_chosen: bool


def choices(labels: dict[str, str], chosen: str) -> list[Choice]:
    """Return a menu's options. It gains the chosen value, so that no filter applies unseen."""
    labels = labels if chosen in labels else {**labels, chosen: chosen}
    return [Choice(value, label, value == chosen) for value, label in labels.items()]


def k_menu(ks: Iterable[int], chosen: int) -> list[Choice]:
    return choices({str(k): f"pass@{k}" for k in sorted(ks)}, str(chosen))


def benchmark_menu(
    request: HttpRequest,
    current: str,
    has_content: Callable[[Benchmark], object],
    *,
    with_all_languages: bool = False,
) -> dict[str, list[Choice]]:
    """Return the current benchmark, and those that have something to show, by group."""
    menu: dict[str, dict[str, Choice]] = defaultdict(dict)
    for benchmark in registry.open_to(request.user).values():
        is_offered = benchmark.name == current or has_content(benchmark)
        titles = {benchmark.name: benchmark.title} if is_offered else {}
        if with_all_languages and (is_offered or benchmark.family == current):
            titles = _table_of_languages(benchmark) | titles
        for name, title in titles.items():
            menu[benchmark.group][name] = Choice(name, title, name == current)
    return {group: list(options.values()) for group, options in menu.items()}


def ranking_menu(request: HttpRequest, listing: Listing, current: str) -> dict[str, list[Choice]]:
    """Return the menu of a page that can show any kind of score."""

    def has_content(benchmark: Benchmark) -> object:
        return (
            benchmark.is_teams_own
            or listing.claims(benchmark)
            or ranks_at_least(listing, 1)(benchmark)
        )

    menu = benchmark_menu(request, current, has_content, with_all_languages=True)
    is_current = current == registry.OVERALL_CHOICE
    if is_current or overall(listing).board.rows:
        return {"All together": [Choice(registry.OVERALL_CHOICE, "Overall", is_current)]} | menu
    return menu


def ranks_at_least(listing: Listing, models: int) -> Callable[[Benchmark], bool]:
    """Return a test of whether a benchmark's board ranks that many models or more."""
    return lambda benchmark: len(build_board(benchmark, 1, listing).rows) >= models


def _table_of_languages(benchmark: Benchmark) -> dict[str, str]:
    """Return the name and title of the table of all languages, if it is a column of that."""
    if benchmark.translates_from or not benchmark.track or not registry.spans_languages(benchmark):
        return {}
    return {benchmark.family: f"{benchmark.family_title}, all languages"}
