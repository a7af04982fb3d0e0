"""Why a score's samples fail, alone and side by side with others."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from threading import Lock

from cachetools import LRUCache, cached

from evaluator.sandbox.verdicts import Verdict
from evaluator.scoring.causes import Failures, Group, cause_of
from leaderboard.judging.models import Evaluation
from leaderboard.rankings.results import Result

# By cause, and then by task_id.
Counts = Mapping[str, Counter[str]]
_CACHED_RESULTS = 1000


@dataclass(frozen=True)
class Row:
    """One cause, across several scores."""

    label: str
    is_form: bool
    # For each score in turn. None where no sample has this cause.
    groups: list[Group | None]


@cached(
    LRUCache(_CACHED_RESULTS),
    key=lambda result: (result.evaluation.pk, result.evaluation.finished_at),
    lock=Lock(),
)
def counts_of(result: Result) -> Counts:
    """Where 1.0.0 judged some samples, not all have a cause, and verdicts stand in for them."""
    row = Evaluation.objects.filter(pk=result.evaluation.pk)
    stored = row.values_list("causes", flat=True).first() or {}
    counts = {cause: Counter(by_task) for cause, by_task in stored.items()}
    by_verdict = Failures()
    for task_id, tally in result.scores.tallies.items():
        for kind, count in tally.items():
            if cause := cause_of(Verdict(kind), {}):
                by_verdict.counts[cause][task_id] = count
    return counts if _total(counts) == _total(by_verdict.counts) else dict(by_verdict.counts)


def _total(counts: Counts) -> int:
    return sum(by_task.total() for by_task in counts.values())


def groups_of(result: Result, task_ids: Collection[str] | None = None) -> list[Group]:
    """On those problems, or else on all that it answers."""
    tallies = result.scores.tallies
    samples = {task_id: sum(tallies[task_id].values()) for task_id in task_ids or tallies}
    failures = Failures()
    for cause, by_task in counts_of(result).items():
        if kept := {task_id: count for task_id, count in by_task.items() if task_id in samples}:
            failures.counts[cause] = Counter(kept)
    return failures.groups(samples)


def side_by_side(results: Sequence[Result], task_ids: Collection[str]) -> list[Row]:
    """The reply's form first, and then the causes that cost any of them most."""
    columns = [{group.cause: group for group in groups_of(each, task_ids)} for each in results]
    every_group = [group for column in columns for group in column.values()]
    every_group.sort(key=lambda group: (group.kind != "form", -group.points))
    rows = {
        group.cause: Row(
            group.label, group.kind == "form", [column.get(group.cause) for column in columns]
        )
        for group in every_group
    }
    return list(rows.values())
