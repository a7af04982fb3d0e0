"""A score and its measures, as every route gives them."""

from typing import Annotated, Any, Literal

from ninja import Field, Schema
from pydantic import BeforeValidator

from leaderboard.rankings.causes import cause_of_near_zero, groups_of
from leaderboard.rankings.results import Result

Mode = Literal["cleaned", "as_submitted"]

OriginName = Literal["generated_here", "uploaded", "public_file"]
Signs = Annotated[list[str], BeforeValidator(lambda signs: [sign.explanation for sign in signs])]


class UsageRow(Schema):
    """Null means unknown. Unless the answers were generated here, it is what their file states."""

    input_tokens: int | None = Field(None, description="Cached ones included.")
    output_tokens: int | None = Field(None, description="Reasoning included.")
    cached_tokens: int | None = None
    reasoning_tokens: int | None = None
    cost_usd: float | None = None
    latency_seconds: float | None = Field(None, description="The requests' times, added up.")


class Ratio(Schema):
    ratio: float = Field(description="A geometric mean over problems.")
    interval: list[float] | None
    problems: int


class Efficiency(Schema):
    solved: int = Field(description="How many of the timed problems it solves.")
    set_size: int
    time: Ratio | None = Field(description="As a multiple of an efficient solution's.")
    memory: Ratio | None
    noise: float | None = Field(description="How far apart single rounds of timing lie.")


class Quality(Schema):
    samples: int
    findings_per_100_lines: float
    by_family: dict[str, float]
    commonest_rules: dict[str, int]
    mean_complexity: float
    mean_lines: float


class Memorisation(Schema):
    problems: int
    reference_share: float | None = Field(
        description="Answers that are the reference. A sign only."
    )
    mostly_references: bool
    similarity: dict[str, list[int]] = Field(description="Passed and failed answers, in tenths.")


class Measured(Schema):
    """Each is null until it has been taken, and where it does not apply."""

    efficiency: Efficiency | None = None
    quality: Quality | None = None
    memorisation: Memorisation | None = None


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
    pass_after_retry: float | None = Field(None, description="If its run had a second try.")
    intervals: dict[str, list[float]] = Field(description="95%, for each k.")
    verdicts: dict[str, int]
    failures: list[FailureGroup] = Field([], description="Each failing sample is in one.")
    warning: str | None = Field(None, description="The cause of a score that is near zero.")
    signs: Signs = Field([], description="What is unusual about the score.")
    is_understated: bool = Field(False, description="No model is then said to beat it.")
    settings: list[str] = Field([], description="Those of a run that are not the usual ones.")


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
        "signs": result.signs,
        "pass_at_k": result.pass_at_k(k),
        "pass_after_retry": result.pass_after_retry,
        "intervals": result.intervals(k),
    }
