"""A series of checkpoints, as its page shows it."""

from typing import Literal

from django.http import HttpRequest
from ninja import Field, Router, Schema

from leaderboard import lookups
from leaderboard.api.conventions import TOKEN_OPTIONAL, Tries, benchmark_named, or_error
from leaderboard.api.scores import Score, describe_score
from leaderboard.benchmarks import registry
from leaderboard.rankings.series import left_out, newest_at_each_step, training_of

router = Router()


class ChangeRow(Schema):
    difference: float = Field(alias="test.difference.value")
    p_value: float = Field(
        alias="test.p_value", description="By the paired test, allowing for all the checkpoints."
    )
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


@router.get("/series/{id}", response=or_error({200: SeriesRow}), openapi_extra=TOKEN_OPTIONAL)
def get_series(request: HttpRequest, id: str, benchmark: str = "", k: Tries = 1) -> object:
    """To add a checkpoint, submit a file with `series` and `step`."""
    series = lookups.series(request, id)
    submissions = newest_at_each_step(series, request.user)
    name = benchmark or (submissions[0].benchmark_id if submissions else registry.DEFAULT.name)
    training = training_of(submissions, benchmark_named(request, name), k)
    checkpoints = training.checkpoints if training else []
    return {
        "id": series.key,
        "name": series.name,
        "k": training and training.k,
        "verdict": training and training.verdict,
        "checkpoints": [
            {"step": point.step, "score": describe_score(point.result, k), "change": point.change}
            for point in checkpoints
        ],
        "left_out": [submission.step for submission in left_out(submissions, training)],
        "overall": training and training.overall,
    }
