"""Why a score's samples fail, alone and side by side with others."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from evaluator.scoring import patterns
from evaluator.scoring.causes import Failures, Group
from leaderboard.rankings.results import Result


@dataclass(frozen=True)
class CauseRow:
    """One cause, across several scores."""

    label: str
    is_form: bool
    # For each score in turn. None where no sample has this cause.
    groups: list[Group | None]


def groups_of(result: Result, task_ids: Collection[str] | None = None) -> list[Group]:
    """Group its failures by cause, on those problems or else on all that it answers."""
    tallies = result.scores.tallies
    samples = {task_id: sum(tallies[task_id].values()) for task_id in task_ids or tallies}
    failures = Failures()
    for cause, by_task in result.causes.items():
        if kept := {task_id: count for task_id, count in by_task.items() if task_id in samples}:
            failures.counts[cause] = Counter(kept)
    return failures.groups(samples)


def side_by_side(results: Sequence[Result], task_ids: Collection[str]) -> list[CauseRow]:
    """Return a row for each cause: the reply's form first, and then the costliest."""
    columns = [{group.cause: group for group in groups_of(result, task_ids)} for result in results]
    every_group = [group for column in columns for group in column.values()]
    every_group.sort(key=lambda group: (group.kind != "form", -group.points))
    rows = {
        group.cause: CauseRow(
            group.label, group.kind == "form", [column.get(group.cause) for column in columns]
        )
        for group in every_group
    }
    return list(rows.values())


def warnings_about(result: Result) -> list[str]:
    evaluation = result.evaluation
    return patterns.warnings_about(evaluation.total, _totals(result), evaluation.cleanup)


def cause_of_near_zero(result: Result) -> str:
    return patterns.cause_of_near_zero(result.evaluation.total, _totals(result))


def _totals(result: Result) -> dict[str, int]:
    return {cause: sum(by_task.values()) for cause, by_task in result.causes.items()}
