"""Submitting a file, following it, and managing it."""

from typing import Annotated, Any, Literal

import ninja
from django.conf import settings
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from ninja import Field, File, Form, Query, Router, Schema, UploadedFile
from ninja.errors import HttpError

from evaluator.providers.finish_reasons import FinishReason
from leaderboard import lookups
from leaderboard.accounts import notices
from leaderboard.accounts.current_user import signed_in
from leaderboard.api.conventions import (
    TOKEN_OPTIONAL,
    Invalid,
    Page,
    Paging,
    Token,
    benchmark_named,
    or_error,
    paged,
    streamed_page,
)
from leaderboard.api.scores import Mode, UsageRow
from leaderboard.api.status import Status, describe_all, describe_draft
from leaderboard.benchmarks import registry
from leaderboard.catalogue.licensing import may_show_code
from leaderboard.judging import stopping
from leaderboard.quotas import allowance
from leaderboard.rankings.answers import sample_results
from leaderboard.rankings.results import result_of
from leaderboard.submissions import deleting, drafts, intake, managing
from leaderboard.submissions.forms import DetailsForm, FileForm, details_of
from leaderboard.submissions.models import Submission, Upload

router = Router(auth=Token())
Wish = Literal["private", "link", "listed"]


class Details(Schema):
    model: str = Field("", description="By default, what the file says, or else its name.")
    organisation: str = ""
    temperature: float | None = None
    prompt_style: str = ""
    notes: str = ""
    visibility: Wish = "private"
    series: str = Field("", description="For a checkpoint: the name of its training run.")
    step: int | None = Field(None, description="Its place in that series.")


class Sent(Details):
    benchmark: str = Field("", description="By default, what the file shows, or else humaneval.")
    field: str = Field("", description="The column that holds the answer, where it is unclear.")
    id_field: str = Field("", description="The column that names the problem, likewise.")
    select: str = Field("", description="The run to take, of a file that holds several, or `all`.")


class Changes(Details):
    """Send only what is to change."""

    model_config = {"extra": "forbid"}


class Quota(Schema):
    name: str
    used: int
    limit: int | None


class Me(Schema):
    username: str
    quotas: list[Quota]
    max_file_bytes: int
    listing_is_reviewed: bool


class TestsRow(Schema):
    passed: int
    total: int
    results: list[dict[str, str]] = Field(
        description="The `name`, `outcome` and `message` of up to 100. Empty if they are hidden."
    )


class SampleResult(Schema):
    task_id: str
    passed: bool
    verdict: str
    cause: str | None = Field(None, description="Why it failed, as in a score's `failures`.")
    result: str = Field(description="In the words of openai/human-eval.")
    cleanup: list[str]
    cpu_seconds: float | None
    peak_memory_bytes: int | None
    usage: UsageRow | None = None
    ending: FinishReason | None = Field(None, description="If the reply ended in an unusual way.")
    completion: str | None = Field(None, description="Null where the source states no licence.")
    detail: dict[str, str] | None = None
    tests: TestsRow | None = Field(None, description="Where pytest ran them.")


def _require_benchmark(request: HttpRequest, submission: Submission) -> None:
    if registry.find(submission.benchmark_id, request.user) is None:
        raise HttpError(
            403, "You are no longer a member of its benchmark. You can only hide or delete it."
        )


def _own_draft(request: HttpRequest, key: str) -> Upload | None:
    if not request.user.is_authenticated:
        return None
    own = Upload.objects.filter(key=key, owner=request.user, submission=None)
    return own.exclude(state=Upload.State.DISCARDED).first()


def _answered(request: HttpRequest, name: str) -> str:
    named = benchmark_named(request, name)
    benchmark = named.answered
    if not registry.takes_answers(benchmark):
        raise Invalid({"benchmark": [benchmark.about]})
    return benchmark.name


def _checked(details: dict[str, Any], *, needs_name: bool) -> dict[str, Any]:
    """Check the details by the upload page's own form, so that the two cannot drift apart."""
    form = DetailsForm(details | ({"model_name": details["model"]} if "model" in details else {}))
    form.fields["model_name"].required = needs_name
    if not form.is_valid():
        raise Invalid({name.removesuffix("_name"): faults for name, faults in form.errors.items()})
    return form.cleaned_data


@router.get("/me", response=or_error({200: Me}))
def get_me(request: HttpRequest) -> object:
    """Checks a token, and says what is left of its user's quotas."""
    user = signed_in(request)
    return {
        "username": user.username,
        "quotas": allowance.usage(user),
        "max_file_bytes": settings.FILE_LIMITS.file_bytes,
        "listing_is_reviewed": user.needs_review,
    }


@router.post("/submissions", response=or_error({202: Status, 200: Status}), url_name="submit")
def submit(request: HttpRequest, file: File[UploadedFile], sent: Form[Sent]) -> object:
    """202 once the file is stored. 200, with that submission, if you have sent it before."""
    if unknown := request.POST.keys() - Sent.model_fields.keys():
        known = ", ".join(Sent.model_fields)
        name = ascii(min(unknown)[:40])[1:-1]
        raise Invalid({name: [f"There is no such field. They are {known}."]})
    answers = sent.benchmark and _answered(request, sent.benchmark)
    details = _checked(sent.model_dump(), needs_name=False)
    form = FileForm(sent.model_dump(), request.FILES)
    if not form.is_valid():
        raise Invalid(form.errors)
    stored = intake.receive(
        form.cleaned_data["file"], signed_in(request), answers, form.choices, details
    )
    if isinstance(stored, Submission):
        return describe_all(request, [stored])[0]
    return ninja.Status(202, describe_draft(request, stored))


@router.get("/submissions", response=or_error({200: Page[Status]}))
def list_own_submissions(request: HttpRequest, paging: Query[Paging]) -> object:
    """Newest first."""
    own = signed_in(request).submissions.select_related("model", "owner", "upload").order_by("-pk")
    return paged(request, paging, own, lambda shown: describe_all(request, shown))


@router.get(
    "/submissions/{id}", response=or_error({200: Status}), auth=None, openapi_extra=TOKEN_OPTIONAL
)
def get_status(
    request: HttpRequest,
    id: str,
    k: Annotated[int, Query(ge=1, le=10**6, description="Given beside the usual ones.")] = 1,
) -> object:
    """Its progress, its place in the queue, and each score that is whole."""
    if draft := _own_draft(request, id):
        return describe_draft(request, draft)
    return describe_all(request, [lookups.own_or_visible_submission(request, id)], k)[0]


@router.patch("/submissions/{id}", response=or_error({200: Status}))
def edit(request: HttpRequest, response: HttpResponse, id: str, changes: Changes) -> object:
    """Where listing is reviewed, a change to a listed submission is reviewed again."""
    if _own_draft(request, id):
        raise HttpError(409, "Its file has not been accepted.")
    opened = lookups.managed_submission(request, id)
    with transaction.atomic():
        # What the request leaves out must stay as it is now, and not as it was a moment ago.
        submission = lookups.locked_submission(opened)
        sent = changes.model_dump(exclude_unset=True)
        fixed = sent.keys() - set(managing.EDITABLE_OF_A_RUN)
        if submission.asked and fixed:
            reason = "It was generated here, so only its visibility and notes can change."
            raise Invalid(dict.fromkeys(sorted(fixed), (reason,)))
        details = details_of(submission) | sent
        if submission.asked:
            details["organisation"] = ""  # It is not changed, and so is not to be checked.
        if details["visibility"] == "listed":
            _require_benchmark(request, submission)
        earlier = managing.earlier_attempt(submission)
        managing.edit(submission, _checked(details, needs_name=True), signed_in(request))
        if managing.earlier_attempt(submission) != earlier:
            _tell_of_attempt(request, response, earlier)
    return describe_all(request, [submission])[0]


@router.delete("/submissions/{id}", response=or_error({204: None}))
def delete(request: HttpRequest, response: HttpResponse, id: str) -> object:
    draft = _own_draft(request, id)
    if not (draft and drafts.discard(draft)):
        submission = lookups.managed_submission(request, id)
        earlier = managing.earlier_attempt(submission)
        deleting.delete(submission, signed_in(request))
        _tell_of_attempt(request, response, earlier)
    return ninja.Status(204, None)


def _tell_of_attempt(
    request: HttpRequest, response: HttpResponse, earlier: Submission | None
) -> None:
    """Name the attempt that now has the row: in a header, and on the user's next page."""
    if earlier:
        response["Now-Ranked"] = earlier.key
        news = managing.news_of_attempt(earlier)
        notices.tell(signed_in(request), news, earlier.get_absolute_url())


@router.post("/submissions/{id}/cancel", response=or_error({200: Status}))
def cancel(request: HttpRequest, id: str) -> object:
    """Stops its judging. Scores that are whole stay."""
    if _own_draft(request, id):
        raise HttpError(409, "Its judging has not been queued. Delete it instead.")
    submission = lookups.managed_submission(request, id)
    if not stopping.cancel(submission, signed_in(request)):
        raise HttpError(409, "There is nothing left to cancel.")
    return describe_all(request, [submission])[0]


@router.post("/submissions/{id}/retry", response=or_error({200: Status}))
def retry(request: HttpRequest, id: str) -> object:
    """Goes on with judging that failed or was cancelled."""
    submission = lookups.managed_submission(request, id)
    _require_benchmark(request, submission)
    if not stopping.resume(submission, signed_in(request)):
        raise HttpError(409, "Nothing of it has failed or been cancelled.")
    return describe_all(request, [submission])[0]


@router.get(
    "/submissions/{id}/results",
    response=or_error({200: Page[SampleResult]}),
    auth=None,
    openapi_extra=TOKEN_OPTIONAL,
)
def list_results(
    request: HttpRequest,
    id: str,
    paging: Query[Paging],
    benchmark: str = "",
    mode: Mode = "cleaned",
) -> object:
    """Each sample's verdict, in the order of the file. By default, on the benchmark it answers."""
    if _own_draft(request, id):
        raise HttpError(409, "Its file has not been accepted.")
    submission = lookups.own_or_visible_submission(request, id)
    result = result_of(submission, benchmark_named(request, benchmark or submission.benchmark_id))
    result = result.as_submitted if result and mode == "as_submitted" else result
    if result is None:
        raise HttpError(409, "It has no such score yet.")
    if result.evaluation.from_snapshot:
        raise HttpError(409, "It is a snapshot, which has tallies but no samples.")
    with_code = may_show_code(submission, request.user)
    rows = sample_results(result.evaluation, paging.start, paging.stop, with_code=with_code)
    checked = (SampleResult(**row) for row in rows)
    return streamed_page(request, paging, result.evaluation.total, checked)
