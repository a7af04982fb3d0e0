"""The tabs' tables as downloads: the rows that a page shows, in its order, with every column."""

from collections.abc import Iterable

from evaluator.benchmarks import MBPP
from leaderboard.pages.board.view import BoardView
from leaderboard.pages.shared.downloads import Table, about_scores
from leaderboard.rankings.board import Row
from leaderboard.rankings.charts.similarity import similarity_counts
from leaderboard.rankings.fields import Entry, value_of, values_of
from leaderboard.rankings.measures import drops_to_revised
from leaderboard.rankings.signs import sign_labels

# The fields that each download has, in its order.
_MEASURES = """time_ratio memory_ratio time_noise findings_per_100_lines mean_complexity mean_lines
    reference_share"""
_ROW = f"""rank best_rank worst_rank model organisation score interval_low interval_high
    as_submitted base_score plus_score {_MEASURES} n temperature parameters_b open_weights
    release_date provenance uploader submission among_leaders usd_per_million_tokens_out priced_on
    origin input_tokens output_tokens cost_usd usd_per_solved_problem band"""
_CLAIM_AMONG_ROWS = "rank model organisation score provenance caveat source_url"
_CLAIM = "name organisation benchmark score reported_by caveat source_url seen_in"


def ranking(view: BoardView, shown: Iterable[Entry]) -> Table:
    records = [_record(entry) | about_scores(view.benchmark, view.k) for entry in shown]
    widest_first = sorted(records, key=len, reverse=True)
    blank = dict.fromkeys(name for record in widest_first for name in record)
    for record in records:
        yield blank | record


def _record(entry: Entry) -> dict[str, object]:
    if not isinstance(entry, Row):
        return values_of(entry, _CLAIM_AMONG_ROWS.split())
    settings = ", ".join(entry.submission.settings_used)
    # The columns for the usual and the further tests are named after their benchmarks.
    base = "mbpp" if entry.result.benchmark.family == MBPP.family else "humaneval"
    headings = {"base_score": base, "plus_score": f"{base}_plus"}
    record = {headings.get(name, name): value_of(entry, name) for name in _ROW.split()}
    return record | {"settings": settings, "signs": sign_labels(entry.signs)}


def measures(view: BoardView) -> Table:
    drops = drops_to_revised(view.listing, view.benchmark)
    for row in view.rows:
        record = values_of(row, f"score {_MEASURES} drop_to_plus".split())
        record["drop_to_next"] = drops.get(row.submission.pk)
        yield {"model": row.title, **record} | about_scores(view.benchmark, view.k)


def similarity(view: BoardView) -> Table:
    counts = similarity_counts(view.rows)
    for tenth, (passed, failed) in enumerate(zip(counts["passed"], counts["failed"], strict=True)):
        yield {"from_percent": 10 * tenth, "passed": passed, "failed": failed}


def reported(view: BoardView) -> Table:
    for claim in view.claims:
        yield values_of(claim, _CLAIM.split()) | about_scores(view.benchmark, claim.k)
