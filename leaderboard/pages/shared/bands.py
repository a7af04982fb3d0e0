"""A ranking's rows in groups, by how they stand against the best."""

from collections.abc import Iterable

from leaderboard.rankings.board import Band, Board
from leaderboard.rankings.fields import Entry, value_of


def in_bands(
    entries: Iterable[Entry], board: Board, problem_count: int
) -> list[tuple[str, str, list[Entry]]]:
    """Return the name, title and entries of each band that has any. A lone model has no title."""
    titles: dict[str, str] = {
        Band.LEADERS: f"The leaders · too close to separate on {problem_count} problems",
        Band.UNDERSTATED: "Understated, so not judged against the best",
        Band.BEHIND: "Behind the best by more than noise",
        "reported": "Reported by others · not checked here, and not ranked",
    }
    if len(board.leaders) == 1:
        titles[Band.LEADERS] = "The leader" if len(board.rows) > 1 else ""
    groups: dict[str, list[Entry]] = {band: [] for band in titles}
    for entry in entries:
        groups[value_of(entry, "band") or "reported"].append(entry)
    return [(band, titles[band], group) for band, group in groups.items() if group]
