"""The leaderboard, its models, and comparisons."""

from collections.abc import Iterator
from datetime import date
from typing import Annotated, Any, Literal

from django.http import Http404, HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Field, Query, Router, Schema
from ninja.errors import HttpError

from evaluator.languages.names import LANGUAGES
from leaderboard.api.conventions import (
    TOKEN_OPTIONAL,
    Invalid,
    Page,
    Paging,
    Tries,
    benchmark_named,
    or_error,
    paged,
)
from leaderboard.api.scores import (
    Measured,
    OriginName,
    Ratio,
    Score,
    Signs,
    UsageRow,
    describe_score,
)
from leaderboard.benchmarks import registry
from leaderboard.rankings import comparison, languages
from leaderboard.rankings.board import Band, Row, build_board
from leaderboard.rankings.fields import Entry, values_of
from leaderboard.rankings.filters import Filters
from leaderboard.rankings.listing import current_listing
from leaderboard.rankings.overall import PooledRow, overall
from leaderboard.rankings.results import Result, results_of
from leaderboard.submissions.models import FormerSlug, Submission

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
    # These are named as in `rankings.fields`, which has their values.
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
    signs: Signs = Field([], description="What is unusual about the score.")
    submission: str | None = None
    attempts: int | None = None
    pass_at_k: dict[str, float]
    intervals: dict[str, list[float]] = {}
    source_url: str | None = Field(None, description="Of a reported score.")
    caveat: str | None = None


class OverallRow(Schema):
    # These are named as in a board's row.
    rank: int
    rank_range: list[int] = Field(description="The best and the worst that it may really have.")
    band: Band
    model: str
    settings: list[str]
    model_slug: str
    organisation: str
    uploader: str | None
    signs: Signs
    pass_at_k: dict[str, float]
    intervals: dict[str, list[float]]
    benchmarks: dict[str, float] = Field(description="Its pass@k on each.")
    submissions: dict[str, str] = Field(description="The id behind each of those scores.")


class LanguagesRow(Schema):
    rank: int | None = Field(description="Null, like the mean, without a score in every language.")
    model: str = Field(alias="submission.model_name")
    uploader: str | None = Field(alias="submission.uploader")
    origin: OriginName = Field(alias="submission.origin.value")
    mean: float | None = Field(alias="mean_value")
    languages: dict[str, float] = Field(alias="by_language")
    signs: Signs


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
    signs: Signs = Field(description="What is unusual about the score.")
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


def _board_rows(entries: list[Entry]) -> Iterator[dict[str, Any]]:
    for entry in entries:
        values = values_of(entry, BoardRow.model_fields)
        yield {name: value for name, value in values.items() if value is not None}


def _overall_row(row: PooledRow) -> dict[str, Any]:
    own = {
        "pass_at_k": {str(row.k): row.score.value},
        "intervals": {str(row.k): [row.score.low, row.score.high]},
        "benchmarks": {cell.result.benchmark.name: cell.score.value for cell in row.cells},
        "submissions": {result.benchmark.name: result.submission.key for result in row.results},
    }
    return values_of(row, OverallRow.model_fields.keys() - own.keys()) | own


def _model(results: list[Result]) -> dict[str, Any]:
    model = results[0].submission.model
    facts = ModelRow.model_fields.keys() - {"uploader", "scores"}
    return {name: getattr(model, name) for name in facts} | {
        "uploader": results[0].submission.uploader if model.owner_id else None,
        "scores": [describe_score(result) for result in results],
    }


@router.get("/leaderboard", response=or_error({200: Page[BoardRow]}))
def get_leaderboard(
    request: HttpRequest, choice: Query[Choice], narrowing: Query[Narrowing], paging: Query[Paging]
) -> object:
    """Best first. Filters leave each row's rank as it is on the whole board."""
    benchmark = benchmark_named(request, choice.benchmark)
    rows, all_claims = build_board(benchmark, choice.k).rows, current_listing().claims(benchmark)
    filters = Filters(**narrowing.model_dump()).among([*rows, *all_claims])
    if filters.provenance == "reported":
        claims = filters.narrow(all_claims)
        # Where none is reported at that k, each row still says which k its figure is for.
        at_k = [claim for claim in claims if claim.k == choice.k] or claims
        return paged(request, paging, at_k, _board_rows)
    return paged(request, paging, filters.narrow(rows), _board_rows)


@router.get("/leaderboard/overall", response=or_error({200: Page[OverallRow]}))
def get_overall(request: HttpRequest, paging: Query[Paging], k: Tries = 1) -> object:
    """The mean of HumanEval+, MBPP+ and BigCodeBench-Hard, for the models that have all three."""
    rows = overall(current_listing(), k).board.rows
    return paged(request, paging, rows, lambda shown: map(_overall_row, shown))


@router.get("/leaderboard/humaneval-x", response=or_error({200: Page[LanguagesRow]}))
def get_languages(
    request: HttpRequest,
    paging: Query[Paging],
    translates_from: Literal["", *LANGUAGES] = "",  # type: ignore[valid-type]
    k: Tries = 1,
) -> object:
    """Each model's pass@k in every language, and their mean."""
    return paged(request, paging, languages.by_language(current_listing(), translates_from, k))


@router.get("/models", response=or_error({200: Page[ModelRow]}))
def list_models(request: HttpRequest, paging: Query[Paging]) -> object:
    """Those with a listed score, by name."""
    models = list(current_listing().by_model().values())
    return paged(request, paging, models, lambda shown: map(_model, shown))


@router.get("/models/{slug}", response=or_error({200: ModelRow}))
def get_model(request: HttpRequest, slug: str) -> object:
    listed = current_listing().by_model()
    if slug not in listed:
        slug = get_object_or_404(FormerSlug, slug=slug).model.slug
    if (results := listed.get(slug)) is None:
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
        "submissions": [_contender(contender, compared.k) for contender in compared.contenders],
        "pairs": [_pair(pair) for pair in compared.pairs],
        "warnings": compared.warnings,
    }


def _contender(contender: comparison.Contender, k: int) -> dict[str, Any]:
    as_on_a_board = Contender.model_fields.keys() - {"label", "pass_at_k"}
    own = {"label": contender.label, "pass_at_k": {str(k): contender.scores.at(k).value}}
    return values_of(Row(contender.result), as_on_a_board) | own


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
        "only_first": pair.first.solved_unlike(pair.second),
        "only_second": pair.second.solved_unlike(pair.first),
        "efficiency": pair.efficiency,
    }
