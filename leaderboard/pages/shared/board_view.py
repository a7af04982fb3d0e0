"""What an address asks of a board: its benchmark, k, filters, order, columns and ticked models."""

from dataclasses import astuple, dataclass, fields

from django.http import HttpRequest

# Python 3.11's own holds one lock for all instances, which would deadlock with the listing's.
from django.utils.functional import cached_property

from evaluator.benchmarks import Benchmark
from leaderboard.catalogue.models import ReportedScore
from leaderboard.pages.shared import columns, parameters
from leaderboard.pages.shared.columns import Column
from leaderboard.rankings import reported
from leaderboard.rankings.board import Board, Row, build_board
from leaderboard.rankings.figures import tries
from leaderboard.rankings.filters import SIZES, Filters, in_order
from leaderboard.rankings.listing import Listing
from leaderboard.submissions.models import Origin


@dataclass(frozen=True)
class Choice:
    """One option of a menu."""

    value: str
    label: str
    is_chosen: bool = False


@dataclass(frozen=True)
class Heading:
    heading: str
    unit: str
    sort: str
    style: str


def choices(labels: dict[str, str], chosen: str) -> list[Choice]:
    """A value that the menu lacks is added, so that no filter applies unseen."""
    labels = labels if chosen in labels else {**labels, chosen: chosen}
    return [Choice(value, label, value == chosen) for value, label in labels.items()]


class BoardView:
    def __init__(
        self,
        request: HttpRequest,
        listing: Listing,
        usual_columns: tuple[str, ...] = columns.USUAL,
        *,
        only_reported: bool = False,
    ) -> None:
        self._only_reported = only_reported
        self._query, self.listing, self._usual_columns = request.GET, listing, usual_columns
        self.benchmark: Benchmark = parameters.chosen_benchmark(request)
        self.filters = Filters(
            *(request.GET.get(each.name, "").strip() for each in fields(Filters))
        )
        self.sort = request.GET.get("sort", "")
        self.asked_k = self.k = parameters.chosen_k(request)
        # A k that came along from another benchmark would give an empty page.
        if not self._has_scores_at(self.k) and "format" not in request.GET:
            self.k = 1

    @cached_property
    def _largest_measured_k(self) -> int:
        return 1 if self._only_reported else build_board(self.benchmark, 1, self.listing).largest_k

    def _has_scores_at(self, k: int) -> bool:
        return k <= self._largest_measured_k or any(claim.k == k for claim in self.all_claims)

    @cached_property
    def board(self) -> Board:
        return build_board(self.benchmark, self.k, self.listing)

    @cached_property
    def rows(self) -> list[Row]:
        return in_order(self.filters.narrow(self.board.rows), self.sort)

    @cached_property
    def all_claims(self) -> list[ReportedScore]:
        return reported.all_on(self.benchmark, self.listing)

    @cached_property
    def claims(self) -> list[ReportedScore]:
        return reported.narrow([each for each in self.all_claims if each.k == self.k], self.filters)

    @property
    def is_filtered(self) -> bool:
        return any(astuple(self.filters))

    @property
    def filter_count(self) -> int:
        """Of those behind the Filters button."""
        return sum(map(bool, astuple(self.filters)[1:])) + self.wants_reported

    @property
    def wants_reported(self) -> bool:
        return self._query.get("reported", "") not in ("", "0")

    @cached_property
    def available_columns(self) -> list[Column]:
        key = ("columns", self.benchmark.key, self.k)
        return self.listing.remember(
            key, lambda: columns.with_values(self.benchmark, self.board.rows)
        )

    @cached_property
    def columns(self) -> list[Column]:
        """Those that were chosen, and the one by which the table is sorted."""
        chosen = self._query.getlist("columns") or self._usual_columns
        sorted_by = self.sort.removeprefix("-")
        return [
            column
            for column in self.available_columns
            if column.name in chosen or (sorted_by and column.sort.removeprefix("-") == sorted_by)
        ]

    @property
    def k_choices(self) -> list[Choice]:
        ks = {*parameters.k_choices(self.benchmark, self._largest_measured_k, self.k)}
        ks |= {claim.k for claim in self.all_claims}
        return choices({str(k): f"pass@{k}" for k in sorted(ks)}, str(self.k))

    @property
    def filter_menus(self) -> list[tuple[str, str, list[Choice]]]:
        """Each one's parameter, label and options."""
        makers = {row.model.organisation for row in self.board.rows}
        makers |= {claim.organisation for claim in self.all_claims}
        menus = {
            ("organisation", "Organisation"): {
                name: name for name in sorted(makers - {""}, key=str.casefold)
            },
            ("weights", "Weights"): {"open": "Open", "closed": "Closed"},
            ("size", "Size"): {key: size[0] for key, size in SIZES.items()},
            ("origin", "Answers"): dict(Origin.choices),
            ("provenance", "Tests run"): {
                "run_here": "On this site",
                "snapshot": "Before this release",
            },
        }
        return [
            (name, label, choices({"": "Any", **options}, getattr(self.filters, name)))
            for (name, label), options in menus.items()
        ]

    @cached_property
    def ticked(self) -> list[Row]:
        """In the order in which they were ticked. A search or a page may hide their rows."""
        keys = self._query.getlist("s")
        rows = build_board(self.benchmark, 1, self.listing).rows if keys else []
        found = {row.result.submission.key: row for row in rows}
        return [found[key] for key in dict.fromkeys(keys) if key in found]

    @cached_property
    def ticked_ids(self) -> set[int]:
        return {row.result.submission.pk for row in self.ticked}

    @property
    def headings(self) -> list[Heading]:
        unit = f"% solved {tries(self.k)}" + (", with its 95% interval" if self.board.rows else "")
        return [
            Heading("Rank", "", "rank", "rank"),
            Heading("Model", "", "model", "name"),
            Heading(f"pass@{self.k}", unit, "-score", "result"),
            *(Heading(each.heading, each.unit, each.sort, each.style) for each in self.columns),
        ]

    @property
    def tabs(self) -> list[tuple[str, str]]:
        """The address's name and the label of each view that has something to show."""
        tabs = [("board", "Ranking")]
        if len(self.board.rows) > 1:
            tabs.append(("charts", "Charts"))
        if any(row.result.measures.get("quality") for row in self.board.rows):
            tabs.append(("measures", "Speed and quality"))
        if self.all_claims:
            tabs.append(("reported", "Reported by others"))
        return tabs if len(tabs) > 1 else []
