"""A submission as the API describes it, from the moment that its file arrives."""

from datetime import datetime
from typing import Any, Literal

from django.http import HttpRequest
from ninja import Field, Schema

from leaderboard.api.scores import Measured, Mode, OriginName, Score, UsageRow, describe_score
from leaderboard.benchmarks import registry
from leaderboard.judging.progress import Progress, progress_of
from leaderboard.measures import reporting
from leaderboard.rankings.results import results_of
from leaderboard.submissions.flag import FlagKind
from leaderboard.submissions.models import Submission, Upload

Stage = Literal["waiting", "running", "done", "failed", "cancelled", "over_budget"]
_DRAFT_STATUSES: dict[str, str] = {
    Upload.State.QUESTION: "rejected",
    Upload.State.REJECTED: "rejected",
    Upload.State.OVER_QUOTA: "over_quota",
}


class EvaluationRow(Schema):
    benchmark: str
    mode: Mode
    status: Stage
    judged: int
    total: int
    rejudge: bool
    blocked: bool = Field(description="No worker can judge this benchmark at present.")


class UpheldReport(Schema):
    task_id: str = Field(alias="sample.task_id")
    sample: int = Field(alias="number")
    benchmark: str = Field(alias="benchmark_id")
    reason: str
    note: str


class Choice(Schema):
    value: str
    about: str


class Question(Schema):
    """Send the file again, with `option` set to the `value` of one of the choices."""

    option: Literal["field", "id_field", "select"]
    text: str
    choices: list[Choice]


class PlaceInSeries(Schema):
    id: str
    name: str
    url: str
    step: int


class Status(Measured):
    id: str
    url: str
    status: Literal["reading", "rejected", "over_quota", "unconfirmed"] | Stage = Field(
        description="`failed` is the site's fault, and is refunded. `rejected` is the file's."
    )
    errors: list[str] = []
    question: Question | None = Field(None, description="Why a sound file was `rejected`.")
    read_as: str | None = Field(None, description="Its format, and the columns that were chosen.")
    notes_on_file: list[str] = []
    benchmark: str
    created_at: datetime
    uploader: str | None
    model: str | None = None
    organisation: str | None = None
    temperature: float | None = None
    prompt_style: str | None = None
    notes: str | None = None
    visibility: Literal["private", "link", "review", "listed"] | None = None
    series: PlaceInSeries | None = Field(None, description="Shown only to its owner and staff.")
    review_decision: Literal["approved", "declined"] | None = None
    review_note: str | None = None
    flag: str | None = Field(None, description="Why only staff can list it.")
    flag_kind: FlagKind | None = None
    origin: OriginName = "uploaded"
    usage: UsageRow | None = None
    screened: bool = Field(False, description="It has been checked for copying, and can be ranked.")
    reports: list[UpheldReport] = []
    queue_position: int | None = Field(None, description="1 has the next turn.")
    seconds_remaining: float | None = Field(None, description="A rough estimate.")
    evaluations: list[EvaluationRow] = []
    scores: list[Score] = []


def _identity(request: HttpRequest, thing: Upload | Submission) -> dict[str, Any]:
    return {
        "id": thing.key,
        "url": request.build_absolute_uri(thing.get_absolute_url()),
        "benchmark": thing.benchmark_id,
        "created_at": thing.created_at,
        "uploader": thing.owner and thing.owner.username,
    }


def describe_draft(request: HttpRequest, draft: Upload) -> dict[str, Any]:
    status = "reading" if draft.is_pending or draft.submit_as else "unconfirmed"
    status = _DRAFT_STATUSES.get(draft.state, status)
    return _identity(request, draft) | {
        "status": status,
        "errors": draft.faults,
        "question": draft.question,
        "read_as": draft.findings.get("how_read") if draft.state == Upload.State.READY else None,
    }


def describe_all(
    request: HttpRequest, submissions: list[Submission], k: int = 1
) -> list[dict[str, Any]]:
    # Progress comes first, so that `done` never goes out without its scores.
    rows = {
        submission.pk: _describe(request, submission, progress)
        for submission, progress in zip(submissions, progress_of(submissions), strict=True)
    }
    known = registry.open_to(request.user)
    for name in {submission.benchmark_id for submission in submissions}:
        answered = known.get(name)
        for benchmark in registry.judged_on(answered) if answered else ():
            for result in results_of(Submission.objects.filter(pk__in=rows), benchmark):
                row = rows[result.submission.pk]
                row |= result.measures
                row["scores"].append(describe_score(result, k))
                if result.as_submitted:
                    row["scores"].append(describe_score(result.as_submitted, k))
    with_reports = reporting.upheld(submission__in=submissions, benchmark__in=known)
    for pk in set(with_reports.values_list("submission", flat=True)):
        rows[pk]["reports"] = with_reports.filter(submission=pk)[: reporting.MOST_SHOWN]
    return list(rows.values())


def _describe(request: HttpRequest, submission: Submission, progress: Progress) -> dict[str, Any]:
    forecast, upload = progress.forecast, submission.upload
    is_manager = submission.is_managed_by(request.user)
    # Done also means that it is on the board, if it is to be.
    is_screening = progress.status == "done" and not submission.is_screened
    return _identity(request, submission) | {
        "status": "running" if is_screening else progress.status,
        "errors": [evaluation.error for evaluation in progress.evaluations if evaluation.error],
        "read_as": upload and upload.findings.get("how_read"),
        "notes_on_file": (upload and upload.findings.get("notes")) or [],
        "model": submission.model_name,
        "organisation": submission.model.organisation,
        "temperature": submission.temperature,
        "prompt_style": submission.prompt_style,
        "notes": submission.notes,
        "visibility": submission.visibility,
        **(_review_of(submission) if is_manager else {}),
        "series": _place_in_series(request, submission) if is_manager else None,
        "queue_position": forecast and forecast.position,
        "seconds_remaining": forecast and forecast.seconds and round(forecast.seconds, 1),
        "evaluations": [
            {
                "benchmark": evaluation.benchmark_id,
                "mode": evaluation.mode,
                "status": evaluation.shown_status,
                "judged": evaluation.total if evaluation.published else evaluation.judged,
                "total": evaluation.total,
                "rejudge": evaluation.is_rejudge,
                "blocked": evaluation in progress.held_up,
            }
            for evaluation in progress.evaluations
        ],
        "origin": submission.origin.value,
        "usage": submission.usage or None,
        "scores": [],
        "screened": submission.is_screened,
    }


def _place_in_series(request: HttpRequest, submission: Submission) -> dict[str, object] | None:
    if (series := submission.series) is None:
        return None
    url = request.build_absolute_uri(series.get_absolute_url())
    return {"id": series.key, "name": series.name, "url": url, "step": submission.step}


def _review_of(submission: Submission) -> dict[str, str | None]:
    flag = submission.flag
    is_declined = submission.review_decision == Submission.Decision.DECLINED
    return {
        "flag": str(flag or ""),
        "flag_kind": flag.kind if flag else None,
        "review_decision": submission.review_decision or None,
        "review_note": submission.review_note or ("No reason was given." if is_declined else ""),
    }
