"""What an address asks of a board: its benchmark, k, filters, order, columns and ticked models."""

from collections.abc import Iterable
from typing import Any

from django.http import HttpRequest

# Python 3.11's own holds one lock for all instances, which would deadlock with the listing's.
from django.utils.functional import cached_property

from leaderboard.catalogue.models import ReportedScore
from leaderboard.pages.shared import columns, parameters
from leaderboard.pages.shared.columns import Column
from leaderboard.pages.shared.menus import Choice, choices, k_menu
from leaderboard.rankings.board import Row, build_board
from leaderboard.rankings.fields import Entry
from leaderboard.rankings.figures import tries
from leaderboard.rankings.filters import IN_THE_MENU, SIZES, Filters, Shown, in_order
from leaderboard.rankings.listing import current_listing, listing_for
from leaderboard.submissions.models import Origin


class BoardView:
    def __init__(
        self,
        request: HttpRequest,
        usual_columns: tuple[str, ...] = columns.USUAL,
        *,
        columns_parameter: str = "columns",
        only_reported: bool = False,
    ) -> None:
        query, self.benchmark = request.GET, parameters.chosen_benchmark(request)
        self.listing = listing_for(request.user, self.benchmark)
        # For what concerns other benchmarks.
        self.public_listing = current_listing() if self.benchmark.is_teams_own else self.listing
        self.sort = query.get("sort", "")
        self.wants_reported = query.get("reported", "") not in ("", "0")
        self.all_claims = self.listing.claims(self.benchmark)
        self.columns_parameter = columns_parameter
        self._chosen_columns = {name: query.getlist(name) for name in ("columns", "measures")}
        self._column_names = self._chosen_columns[columns_parameter] or usual_columns

        at_first_try = build_board(self.benchmark, 1, self.listing)
        self.ticked = parameters.ticked_rows(request, at_first_try)
        self._largest_k = 1 if only_reported else at_first_try.largest_k
        self._reported_ks = {claim.k for claim in self.all_claims}
        self.asked_k = parameters.chosen_k(request)
        self.k = parameters.shown_k(request, self._largest_k, self._reported_ks)
        self.board = build_board(self.benchmark, self.k, self.listing)
        typed: dict[str, Any] = {name: query.get(name, "").strip() for name in ("q", *IN_THE_MENU)}
        self.filters = Filters(**typed).among([*at_first_try.rows, *self.all_claims])

    @cached_property
    def rows(self) -> list[Row]:
        rows = self.filters.narrow(self.board.rows)
        return self._in_order(rows) if self.sort else rows

    @cached_property
    def claims(self) -> list[ReportedScore]:
        return self.filters.narrow(claim for claim in self.all_claims if claim.k == self.k)

    @cached_property
    def entries(self) -> list[Entry]:
        """Return the rows, and claims if they are asked or searched for, or are all there is."""
        claims = [claim for claim in self.claims if claim.share is not None]
        if self.wants_reported:
            return self._in_order([*self.rows, *claims])
        if self.filters.q or not self.board.rows:
            return [*self.rows, *self._in_order(claims)]
        return list(self.rows)

    def _in_order(self, entries: Iterable[Shown]) -> list[Shown]:
        field = columns.SORTS.get(self.sort.removeprefix("-"), "shortfall")
        return in_order(entries, field, descending=self.sort.startswith("-"))

    @property
    def is_filtered(self) -> bool:
        return any(getattr(self.filters, name) for name in ("q", *IN_THE_MENU))

    @property
    def filter_count(self) -> int:
        """Return how many of those behind the Filters button are set."""
        in_the_menu = (getattr(self.filters, name) for name in IN_THE_MENU)
        return len([value for value in (*in_the_menu, self.wants_reported) if value])

    @cached_property
    def available_columns(self) -> list[Column]:
        return self.listing.remember(
            ("columns", self.benchmark.key, self.k),
            lambda: columns.with_values(self.benchmark, self.board.rows),
        )

    @cached_property
    def columns(self) -> list[Column]:
        """Return those that were chosen, and the one by which the table is sorted."""
        sorted_by = self.sort.removeprefix("-") or None
        return [
            column
            for column in self.available_columns
            if column.name in self._column_names or column.sort.removeprefix("-") == sorted_by
        ]

    @property
    def chosen_columns(self) -> list[tuple[str, str]]:
        """The parameter and the name of each column that the address chose, for any tab."""
        return [(key, name) for key, names in self._chosen_columns.items() for name in names]

    @property
    def chosen_columns_without_a_box(self) -> list[tuple[str, str]]:
        boxes = {(self.columns_parameter, column.name) for column in self.available_columns}
        return [pair for pair in self.chosen_columns if pair not in boxes]

    @property
    def headings(self) -> list[Column]:
        unit = f"% solved {tries(self.k)}" + (", with its 95% interval" if self.board.rows else "")
        return [
            Column("rank", "Rank", "", "rank", sort="rank", style="rank"),
            Column("model", "Model", "", "model", sort="model", style="name"),
            Column("score", f"pass@{self.k}", unit, "score", sort="-score", style="result"),
            *self.columns,
        ]

    @property
    def k_choices(self) -> list[Choice]:
        measured = parameters.k_choices(self.benchmark, self._largest_k, self.k)
        return k_menu({*measured, *self._reported_ks}, self.k)

    @property
    def filter_menus(self) -> list[tuple[str, str, list[Choice]]]:
        """Return each filter's parameter, label and options."""
        makers = {row.model.organisation for row in self.board.rows}
        makers |= {claim.organisation for claim in self.all_claims}
        organisations = {name: name for name in sorted(makers - {""}, key=str.casefold)}
        provenances = {"run_here": "On this site", "snapshot": "Before this release"}
        menus = (
            ("organisation", "Organisation", organisations),
            ("weights", "Weights", {"open": "Open", "closed": "Closed"}),
            ("size", "Size", {key: size[0] for key, size in SIZES.items()}),
            ("origin", "Answers", dict(Origin.choices)),
            ("provenance", "Tests run", provenances),
        )
        return [
            (name, label, choices({"": "Any", **options}, getattr(self.filters, name)))
            for name, label, options in menus
        ]

    @property
    def tabs(self) -> list[tuple[str, str]]:
        """Return the address's name and the label of each view that has something to show."""
        tabs = [("board", "Ranking")]
        if len(self.board.rows) > 1:
            tabs.append(("charts", "Charts"))
        if any(row.result.measures.get("quality") for row in self.board.rows):
            tabs.append(("measures", "Speed and quality"))
        if self.all_claims:
            tabs.append(("reported", "Reported by others"))
        return tabs if len(tabs) > 1 else []
