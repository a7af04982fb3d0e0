"""A board's table as a download: the rows that the page shows, in its order, with every column."""

from collections.abc import Iterable

from evaluator.benchmarks import Benchmark
from leaderboard.catalogue.models import ReportedScore
from leaderboard.pages.shared.board_view import BoardView
from leaderboard.pages.shared.downloads import Table
from leaderboard.rankings.board import Row
from leaderboard.rankings.measures import as_record
from leaderboard.rankings.signs import in_words


def about_scores(benchmark: Benchmark, k: int) -> dict[str, object]:
    """Every row says what its score is, so that a file needs no page beside it."""
    return {"benchmark": benchmark.name, "k": k, "unit": "share of problems, from 0 to 1"}


def as_records(view: BoardView, shown: Iterable[Row | ReportedScore]) -> Table:
    about = about_scores(view.benchmark, view.k)
    records = [
        (_measured(each) if isinstance(each, Row) else _reported(each)) | about for each in shown
    ]
    widest_first = sorted(records, key=len, reverse=True)
    blank = dict.fromkeys(name for record in widest_first for name in record)
    return [blank | record for record in records]


def _reported(claim: ReportedScore) -> dict[str, object]:
    return {
        "rank": None,
        "model": claim.name,
        "organisation": claim.organisation,
        "score": claim.share,
        "provenance": "reported",
        "caveat": claim.caveat,
        "source_url": claim.source_url,
    }


def _measured(row: Row) -> dict[str, object]:
    submission, model = row.result.submission, row.model
    return {
        "rank": row.rank,
        "best_rank": row.best_rank,
        "worst_rank": row.worst_rank,
        "model": submission.model_name,
        "organisation": model.organisation,
        "score": row.score.value,
        "interval_low": row.score.low,
        "interval_high": row.score.high,
        "as_submitted": row.result.as_submitted
        and (row.score.value if row.as_submitted is None else row.as_submitted),
        "humaneval": row.base,
        "humaneval_plus": row.plus,
        **as_record(row.result.measures),
        "n": row.result.scores.largest_k,
        "temperature": submission.temperature,
        "parameters_b": model.parameters_b,
        "open_weights": model.open_weights,
        "release_date": model.release_date,
        "provenance": row.result.evaluation.provenance,
        "uploader": submission.owner and submission.owner.username,
        "submission": submission.key,
        "among_leaders": row.is_among_leaders,
        "usd_per_million_tokens_out": None
        if model.output_price is None
        else float(model.output_price),
        "priced_on": model.priced_on,
        "origin": submission.origin.value,
        "input_tokens": submission.total_usage.input_tokens,
        "output_tokens": submission.total_usage.output_tokens,
        "cost_usd": row.result.cost,
        "usd_per_solved_problem": row.result.cost_per_solved,
        "band": row.band.value,
        "settings": ", ".join(submission.settings_used),
        "signs": in_words(row.signs),
    }
