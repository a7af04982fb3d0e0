"""The measures beside pass@k, as pages and the API show them."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from statistics import fmean
from typing import Any

from evaluator.benchmarks import Benchmark
from evaluator.measures import efficiency
from leaderboard.benchmarks import registry
from leaderboard.catalogue.licensing import entry_of
from leaderboard.measures.models import Measure
from leaderboard.rankings.board import Row, build_board
from leaderboard.rankings.listing import Listing
from leaderboard.rankings.results import Result
from leaderboard.submissions.models import Model, Submission


@dataclass(frozen=True)
class Beyond:
    """One row of a board, with what may speak of memorisation."""

    row: Row
    # On the 82 problems that HumanEvalNext shares, where the same model and uploader has both.
    drop_to_next: float | None


@dataclass
class Extremes:
    fastest: list[tuple[Row, float]] = field(default_factory=list)
    slowest: list[tuple[Row, float]] = field(default_factory=list)


def efficiency_of(measures: dict[str, Any]) -> Any:
    """None until it is taken. A figure with no set of problems is an earlier version's."""
    found = measures.get("efficiency")
    return found if found and found.get("set_size") else None


def is_being_timed(result: Result) -> bool:
    was_given_up = "efficiency" in result.measures and result.measures["efficiency"] is None
    is_done = was_given_up or efficiency_of(result.measures)
    return bool(registry.timed_on(result.benchmark)) and not is_done


def source_of(result: Result) -> str:
    """Who produced the answers, in a few words."""
    submission = result.submission
    if submission.asked:
        return f"Generated here, through {submission.asked['provider_title']}"
    if submission.owner:
        return f"Uploaded by {submission.owner}"
    entry = entry_of(submission)
    return "Made by this project" if entry and not entry.source else "A public file"


def exposure(model: Model, benchmark: Benchmark) -> str:
    """Whether it could have been trained on the benchmark. Nothing if either date is unknown."""
    when, base = model.training_cutoff or model.release_date, benchmark.extends or benchmark
    if when is None or base.published_on is None:
        return ""
    what = "Trained to" if model.training_cutoff else "Released"
    return f"{what} {when:%b %Y}, {'after' if when >= base.published_on else 'before'} {base.title}"


def beyond(listing: Listing, rows: Iterable[Row], benchmark: Benchmark) -> list[Beyond]:
    base = benchmark.extends or benchmark
    revised = next((each for each in registry.built_in().values() if each.revises is base), None)
    if revised is None:
        return [Beyond(row, None) for row in rows]
    on_revised = {
        row.result.submission.row_key: row.score.value
        for row in build_board(revised, 1, listing).rows
    }
    on_base = {each.submission.pk: each.scores.per_problem() for each in listing.results(base)}
    found = []
    for row in rows:
        submission = row.result.submission
        later, rates = on_revised.get(submission.row_key), on_base.get(submission.pk)
        drop = None
        if later is not None and rates:
            drop = fmean(rates[task_id] for task_id in revised.outline) - later
        found.append(Beyond(row, drop))
    return found


def timings_of(submissions: Iterable[Submission]) -> dict[int, dict[str, efficiency.Timing]]:
    done = Measure.objects.filter(
        kind=Measure.Kind.EFFICIENCY,
        is_done=True,
        result__has_key="set_size",
        submission__in=submissions,
    )
    return dict(done.order_by("pk").values_list("submission", "timings"))


def extremes(
    listing: Listing, benchmark: Benchmark, task_id: str, most: int = 3
) -> Extremes | None:
    """The ranked models' correct answers, by time. None where all are too quick to tell apart."""

    def by_problem() -> dict[str, dict[int, tuple[float, bool]]]:
        found: dict[str, dict[int, tuple[float, bool]]] = defaultdict(dict)
        for pk, timings in timings_of(Submission.objects.listed()).items():
            for task, timing in timings.items():
                found[task][pk] = efficiency.time_ratio(timing), efficiency.is_long(timing)
        return dict(found)

    timed = listing.remember("timings", by_problem).get(task_id, {})
    rows = [
        row for row in build_board(benchmark, 1, listing).rows if row.result.submission.pk in timed
    ]
    if not any(timed[row.result.submission.pk][1] for row in rows):
        return None
    in_order = sorted(
        ((row, timed[row.result.submission.pk][0]) for row in rows), key=lambda pair: pair[1]
    )
    half = min(most, (len(in_order) + 1) // 2)
    return Extremes(in_order[:half], in_order[half:][::-1][:most])


def as_record(measures: dict[str, Any]) -> dict[str, object]:
    """Flat, for a table."""
    timed, quality, signs = (
        measures.get(kind) or {} for kind in ("efficiency", "quality", "memorisation")
    )
    return {
        **{f"{name}_ratio": (timed.get(name) or {}).get("ratio") for name in ("time", "memory")},
        "time_noise": timed.get("noise"),
        **{
            name: quality.get(name)
            for name in ("findings_per_100_lines", "mean_complexity", "mean_lines")
        },
        "reference_share": signs.get("reference_share"),
    }
