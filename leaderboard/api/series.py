"""A series of checkpoints, as its page shows it."""

from typing import Annotated, Literal

from django.http import HttpRequest
from ninja import Field, Query, Router, Schema

from evaluator.statistics.changes import Change
from leaderboard.api.conventions import TOKEN_OPTIONAL, benchmark_named, or_error
from leaderboard.api.scores import Score, describe_score
from leaderboard.benchmarks import registry
from leaderboard.rankings.series import find_series, newest_at_each_step, training_of

router = Router()


class ChangeRow(Schema):
    difference: float
    p_value: float = Field(description="By the paired test, allowing for all the checkpoints.")
    direction: Literal["better", "worse", "noise"]
    gained: list[str]
    lost: list[str]


class CheckpointRow(Schema):
    step: int
    score: Score
    change: ChangeRow | None = Field(description="From the checkpoint before.")


class SeriesRow(Schema):
    id: str
    name: str
    k: int | None = Field(description="The one asked for, or the largest that all allow.")
    verdict: str | None
    checkpoints: list[CheckpointRow] = Field(description="Those scored on every problem.")
    left_out: list[int] = Field(description="Steps whose newest file has no such score, as yet.")
    overall: ChangeRow | None = Field(description="From the first to the last.")


def _describe(change: Change | None) -> dict[str, object] | None:
    if change is None:
        return None
    return {
        "difference": change.test.difference.value,
        "p_value": change.test.p_value,
        "direction": change.direction,
        "gained": change.gained,
        "lost": change.lost,
    }


@router.get("/series/{id}", response=or_error({200: SeriesRow}), openapi_extra=TOKEN_OPTIONAL)
def get_series(
    request: HttpRequest, id: str, benchmark: str = "", k: Annotated[int, Query(ge=1, le=10**6)] = 1
) -> object:
    """To add a checkpoint, submit a file with `series` and `step`."""
    series, visible = find_series(id, request.user)
    submissions = newest_at_each_step(series, visible)
    name = benchmark or (submissions[0].benchmark_id if submissions else registry.DEFAULT.name)
    training = training_of(submissions, benchmark_named(request, name), k)
    scored = {each.step for each in training.checkpoints} if training else set()
    return {
        "id": series.key,
        "name": series.name,
        "k": training and training.k,
        "verdict": training and training.verdict,
        "checkpoints": [
            {
                "step": each.step,
                "score": describe_score(each.result, k),
                "change": _describe(each.change),
            }
            for each in (training.checkpoints if training else ())
        ],
        "left_out": sorted({each.step or 0 for each in submissions} - scored),
        "overall": training and _describe(training.overall),
    }
