"""The leaderboard, its models, and comparisons."""

from datetime import date
from typing import Annotated, Any, Literal

from django.http import Http404, HttpRequest
from ninja import Field, Query, Router, Schema
from ninja.errors import HttpError

from evaluator.languages.names import LANGUAGES
from leaderboard.api.conventions import (
    TOKEN_OPTIONAL,
    Invalid,
    Page,
    Paging,
    benchmark_named,
    or_error,
    paged,
)
from leaderboard.api.measures import Measured, Ratio
from leaderboard.api.scores import OriginName, Score, UsageRow, describe_score, estimates
from leaderboard.benchmarks import registry
from leaderboard.catalogue.models import ReportedScore
from leaderboard.rankings import comparison, languages, reported
from leaderboard.rankings.board import Band, Row, build_board
from leaderboard.rankings.filters import Filters
from leaderboard.rankings.listing import current_listing
from leaderboard.rankings.results import Result, results_of
from leaderboard.submissions.models import Submission

router = Router()
Provenance = Literal["run_here", "snapshot", "reported"]


class Choice(Schema):
    benchmark: str = registry.DEFAULT.name
    k: int = Field(1, ge=1, le=10**6)


class Narrowing(Schema):
    q: str = Field("", description="Words of the model's name or organisation.")
    organisation: str = ""
    weights: Literal["", "open", "closed"] = ""
    size: Literal["", "small", "medium", "large"] = ""
    provenance: Literal["", "run_here", "snapshot", "reported"] = Field(
        "", description="Reported scores are unranked, and come only when asked for."
    )
    origin: Literal["", "generated_here", "uploaded", "public_file"] = ""


class BoardRow(Measured):
    rank: int | None = None
    rank_range: list[int] | None = Field(
        None, description="The best and the worst that it may really have."
    )
    band: Band | None = Field(None, description="How it stands against the best.")
    model: str
    settings: list[str] = Field([], description="Those of a run that are not the usual ones.")
    model_slug: str | None = None
    organisation: str
    uploader: str | None = None
    provenance: Provenance
    origin: OriginName | None = Field(None, description="Who produced the answers.")
    usage: UsageRow | None = Field(None, description="For the whole submission.")
    usd_per_solved_problem: float | None = None
    signs: list[str] = Field([], description="What is unusual about the score.")
    submission: str | None = None
    attempts: int | None = None
    pass_at_k: dict[str, float]
    intervals: dict[str, list[float]] = {}
    source_url: str | None = Field(None, description="Of a reported score.")
    caveat: str | None = None


class LanguagesRow(Schema):
    rank: int | None = Field(description="Null, like the mean, without a score in every language.")
    model: str
    uploader: str | None
    origin: OriginName
    mean: float | None
    languages: dict[str, float]
    signs: list[str]


class ModelRow(Schema):
    slug: str
    name: str
    organisation: str
    uploader: str | None = Field(description="Null for the site's own models.")
    parameters_b: float | None
    open_weights: bool | None
    release_date: date | None
    training_cutoff: date | None
    input_price: float | None = Field(description="US dollars for a million tokens.")
    output_price: float | None
    priced_on: date | None
    scores: list[Score]


class Contender(Measured):
    submission: str
    label: str
    origin: OriginName
    usage: UsageRow | None
    signs: list[str] = Field(description="What is unusual about the score.")
    pass_at_k: dict[str, float]


class Pair(Schema):
    first: str
    second: str
    difference: float
    interval: list[float]
    p_value: float = Field(description="It allows for all the submissions that are compared.")
    is_more_than_noise: bool
    method: str
    conclusion: str
    only_first: list[str]
    only_second: list[str]
    efficiency: dict[str, Ratio | None] | None = Field(
        description="The first's time and memory over the second's, on problems that both solve."
    )


class Comparison(Schema):
    k: int
    problems: int = Field(description="Those that all of them answer.")
    submissions: list[Contender]
    pairs: list[Pair]
    warnings: list[str]


def _measured(row: Row, k: int) -> dict[str, Any]:
    submission = row.result.submission
    return {
        "rank": row.rank,
        "rank_range": [row.best_rank, row.worst_rank],
        "band": row.band,
        "model": submission.model_name,
        "settings": submission.settings_used,
        "model_slug": row.model.slug,
        "organisation": row.model.organisation,
        "uploader": submission.owner and submission.owner.username,
        "provenance": row.result.evaluation.provenance,
        "submission": submission.key,
        "attempts": row.attempts,
        "origin": submission.origin.value,
        "usage": submission.usage or None,
        "usd_per_solved_problem": row.result.cost_per_solved,
        "signs": [sign.explanation for sign in row.signs],
        **estimates(row.result, k),
        **row.result.measures,
    }


def _reported(claim: ReportedScore) -> dict[str, Any]:
    return {
        "model": claim.name,
        "organisation": claim.organisation,
        "provenance": "reported",
        "pass_at_k": {} if claim.share is None else {str(claim.k): claim.share},
        "source_url": claim.source_url,
        "caveat": claim.caveat,
    }


def _model(results: list[Result]) -> dict[str, Any]:
    model = results[0].submission.model
    facts = ModelRow.model_fields.keys() - {"uploader", "scores"}
    return {name: getattr(model, name) for name in facts} | {
        "uploader": results[0].submission.owner.username  # type: ignore[union-attr]
        if model.owner_id and results[0].submission.owner_id
        else None,
        "scores": [describe_score(result) for result in results],
    }


@router.get("/leaderboard", response=or_error({200: Page[BoardRow]}))
def get_leaderboard(
    request: HttpRequest, choice: Query[Choice], narrowing: Query[Narrowing], paging: Query[Paging]
) -> object:
    """Best first. Filters leave each row's rank as it is on the whole board."""
    benchmark, filters = (
        benchmark_named(request, choice.benchmark),
        Filters(**narrowing.model_dump()),
    )
    if filters.provenance == "reported":
        claims = reported.narrow(reported.all_on(benchmark, current_listing()), filters)
        # Where none is reported at that k, each row still says which k its figure is for.
        at_k = [claim for claim in claims if claim.k == choice.k] or claims
        return paged(request, paging, at_k, _reported)
    rows = filters.narrow(build_board(benchmark, choice.k).rows)
    return paged(request, paging, rows, lambda row: _measured(row, choice.k))


@router.get("/leaderboard/humaneval-x", response=or_error({200: Page[LanguagesRow]}))
def get_languages(
    request: HttpRequest,
    paging: Query[Paging],
    translates_from: Literal["", *LANGUAGES] = "",  # type: ignore[valid-type]
    k: Annotated[int, Query(ge=1, le=10**6)] = 1,
) -> object:
    """Each model's pass@k in every language, and their mean."""

    def describe(row: languages.LanguagesRow) -> dict[str, Any]:
        return {
            "rank": row.rank,
            "model": row.submission.model_name,
            "uploader": row.submission.owner and row.submission.owner.username,
            "origin": row.submission.origin.value,
            "signs": [sign.explanation for sign in row.signs],
            "mean": row.mean and row.mean.value,
            "languages": {c.result.benchmark.language: c.score.value for c in row.cells if c},
        }

    return paged(
        request, paging, languages.by_language(current_listing(), translates_from, k), describe
    )


@router.get("/models", response=or_error({200: Page[ModelRow]}))
def list_models(request: HttpRequest, paging: Query[Paging]) -> object:
    """Those with a listed score, by name."""
    return paged(request, paging, list(current_listing().by_model().values()), _model)


@router.get("/models/{slug}", response=or_error({200: ModelRow}))
def get_model(request: HttpRequest, slug: str) -> object:
    if (results := current_listing().by_model().get(slug)) is None:
        raise Http404
    return _model(results)


@router.get("/compare", response=or_error({200: Comparison}), openapi_extra=TOKEN_OPTIONAL)
def compare(
    request: HttpRequest,
    s: Annotated[list[str], Query(description="A submission's id. Give it 2 to 12 times.")],
    choice: Query[Choice],
) -> object:
    """Paired tests on the problems that the submissions share."""
    benchmark, keys = benchmark_named(request, choice.benchmark), list(dict.fromkeys(s))
    if not 2 <= len(keys) <= comparison.MAX_COMPARED:
        raise Invalid({"s": [f"Give 2 to {comparison.MAX_COMPARED} different submissions."]})
    named = Submission.objects.open_to(request.user).filter(key__in=keys)
    found = {result.submission.key: result for result in results_of(named, benchmark)}
    if missing := [key for key in keys if key not in found]:
        raise HttpError(
            404, f"{missing[0]:.40} is private, unknown or not scored on {benchmark.name}."
        )
    compared = comparison.compare([found[key] for key in keys], choice.k)
    if compared is None:
        raise Invalid({"s": ["These submissions have no problem in common."]})
    if compared.k < choice.k:
        raise Invalid({"k": [f"These have enough samples for a k of {compared.k} at most."]})
    return {
        "k": compared.k,
        "problems": len(compared.task_ids),
        "submissions": [
            {
                "submission": each.result.submission.key,
                "label": each.label,
                "origin": each.result.submission.origin.value,
                "usage": each.result.submission.usage or None,
                "signs": [sign.explanation for sign in each.result.signs],
                **each.result.measures,
                "pass_at_k": {str(compared.k): each.scores.at(compared.k).value},
            }
            for each in compared.contenders
        ],
        "pairs": [_pair(pair) for pair in compared.pairs],
        "warnings": compared.warnings,
    }


def _pair(pair: comparison.Pair) -> dict[str, Any]:
    gap = pair.test.difference
    return {
        "first": pair.first.result.submission.key,
        "second": pair.second.result.submission.key,
        "difference": gap.value,
        "interval": [gap.low, gap.high],
        "p_value": pair.test.p_value,
        "is_more_than_noise": pair.test.significant,
        "method": pair.test.method,
        "conclusion": pair.conclusion,
        "only_first": pair.only_first,
        "only_second": pair.only_second,
        "efficiency": pair.efficiency,
    }
