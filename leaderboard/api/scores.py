"""A score, as every route gives it."""

from typing import Any, Literal

from ninja import Field, Schema

from evaluator.statistics.pass_at_k import usual_ks
from leaderboard.rankings.answers import cause_of_near_zero
from leaderboard.rankings.causes import groups_of
from leaderboard.rankings.results import Result

Mode = Literal["cleaned", "as_submitted"]

OriginName = Literal["generated_here", "uploaded", "public_file"]


class UsageRow(Schema):
    """Null means unknown. Unless the answers were generated here, it is what their file states."""

    input_tokens: int | None = Field(None, description="Cached ones included.")
    output_tokens: int | None = Field(None, description="Reasoning included.")
    cached_tokens: int | None = None
    reasoning_tokens: int | None = None
    cost_usd: float | None = None
    latency_seconds: float | None = Field(None, description="The requests' times, added up.")


class FailureGroup(Schema):
    cause: str = Field(examples=["cut_off", "wrong_value", "exception:TypeError"])
    label: str
    kind: Literal["form", "code"] = Field(description="A setting may mend the reply's `form`.")
    count: int
    points: float = Field(description="What pass@1 would gain, of 100, if all of them passed.")
    examples: list[str]
    advice: str


class Score(Schema):
    submission: str
    benchmark: str
    benchmark_version: str
    mode: Mode
    provenance: Literal["run_here", "snapshot"]
    origin: OriginName
    samples: int
    complete: bool = Field(description="It covers every problem, and so can be ranked.")
    pass_at_k: dict[str, float] = Field(examples=[{"1": 0.9146}])
    intervals: dict[str, list[float]] = Field(description="95%, for each k.")
    verdicts: dict[str, int]
    failures: list[FailureGroup] = Field([], description="Each failing sample is in one.")
    warning: str | None = Field(None, description="The cause of a score that is near zero.")
    signs: list[str] = Field([], description="What is unusual about the score.")
    is_understated: bool = Field(False, description="No model is then said to beat it.")
    settings: list[str] = Field([], description="Those of a run that are not the usual ones.")


def estimates(result: Result, k: int = 1) -> dict[str, Any]:
    """At the usual ks, and at `k` if there are enough samples."""
    scores = result.scores
    ks = sorted({*usual_ks(scores.largest_k, result.benchmark.ks), min(k, scores.largest_k)})
    return {
        "pass_at_k": {str(k): scores.at(k).value for k in ks},
        "intervals": {str(k): [scores.at(k).low, scores.at(k).high] for k in ks},
    }


def describe_score(result: Result, k: int = 1) -> dict[str, Any]:
    evaluation = result.evaluation
    return {
        "submission": result.submission.key,
        "benchmark": evaluation.benchmark_id,
        "benchmark_version": evaluation.benchmark_version,
        "mode": evaluation.mode,
        "provenance": evaluation.provenance,
        "origin": result.submission.origin.value,
        "samples": evaluation.total,
        "complete": evaluation.complete,
        "verdicts": {verdict.value: count for verdict, count in result.scores.verdict_counts},
        "failures": groups_of(result),
        "warning": cause_of_near_zero(result) or None,
        "is_understated": result.is_understated,
        "settings": result.submission.settings_used,
        "signs": [sign.explanation for sign in result.signs],
        **estimates(result, k),
    }
