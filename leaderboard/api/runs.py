"""Asking a provider's model for samples: the estimate, the run, and stopping or resuming it."""

from datetime import datetime
from typing import Any, Literal

import ninja
from django.db import transaction
from django.http import HttpRequest
from ninja import Field, Query, Router, Schema
from ninja.errors import HttpError

from leaderboard import lookups
from leaderboard.accounts.current_user import signed_in
from leaderboard.accounts.models import User
from leaderboard.api.conventions import Invalid, NullIfBlank, Page, Paging, Token, or_error, paged
from leaderboard.api.scores import UsageRow
from leaderboard.benchmarks import registry
from leaderboard.runs import control
from leaderboard.runs.forms import USUAL, ResumeForm, RunForm
from leaderboard.runs.models import Provider, Run
from leaderboard.runs.planning import Plan

router = Router(auth=Token())


class Limits(Schema):
    # So that a misspelt cap is not ignored, and nobody thinks that a key or an address was used.
    model_config = {"extra": "forbid"}

    cap_usd: float | None = Field(None, description="Where the model's price is known.")
    cap_tokens: int | None = Field(None, description="Where it is not.")
    max_tokens: int | None = Field(
        None, description=f"For a reply. By default what it needs, up to {USUAL['max_tokens']}."
    )


class Wanted(Limits):
    provider: str
    model: str
    benchmark: str | list[str] = Field(
        registry.DEFAULT.name,
        description="One or several. `overall` is the three of that ranking.",
    )
    visibility: Literal["private", "link", "listed"] = "private"
    n: int = 1
    temperature: float | None = Field(
        None, description="By default 0, or 0.8 with n, or none for a model that refuses it."
    )
    reasoning_effort: str = ""
    mode: Literal["chat", "completion"] = "chat"
    second_try: bool = Field(False, description="Show the model a failing test, and ask again.")
    concurrency: int | None = None
    notes: str = ""


class ProviderRow(Schema):
    name: str
    title: str
    models: list[str] = Field(
        alias="model_names", description="Those that it lists. A run may name any other."
    )


class Estimate(Schema):
    requests: int
    likely: UsageRow = Field(description="For a model that does not reason first.")
    most: UsageRow = Field(description="If every reply reached the token limit.")
    cap_usd: float | None = Field(alias="run.cap_usd")
    cap_tokens: int | None = Field(alias="run.cap_tokens")
    left_this_month: float = Field(description="In the unit of the cap.")
    warnings: list[str] = Field(description="Such as that a team's code goes to the provider.")


class PartRow(Schema):
    benchmark: str = Field(alias="benchmark_id")
    is_second_try: bool
    replies: int = Field(alias="reply_count")
    requests: int = Field(alias="total")
    submission: str | None = Field(
        alias="submission_key", description="Its id, once every reply is there."
    )
    failures: dict[str, str] = Field(description="By task_id, why a reply is missing.")


class RunRow(Schema):
    id: str = Field(alias="key")
    url: str
    status: Literal["waiting", "running", "paused", "cancelled", "done"] = Field(
        description="`done` means that its submissions are made. Follow those for the scores."
    )
    pause_reason: NullIfBlank
    provider: str
    model: str = Field(alias="model_name")
    served_as: NullIfBlank = Field(description="The model that the server says answered.")
    owner: str = Field(alias="owner.username")
    created_at: datetime
    n: int
    temperature: float | None
    max_tokens: int
    replies: int = Field(alias="reply_count")
    requests: int = Field(alias="request_count")
    spent_usd: float | None = Field(alias="spent.usd")
    spent_tokens: int = Field(alias="spent.tokens")
    uncertain_requests: int = Field(
        alias="spent.uncertain_requests", description="Counted in the spending at their worst."
    )
    cap_usd: float | None
    cap_tokens: int | None
    suggested_cap: float | None = Field(description="To resume with, if its cap has paused it.")
    error_count: int
    latest_error: NullIfBlank
    endings: dict[str, int] = Field(description="Replies that were refused, empty or cut off.")
    submission: str | None = Field(
        alias="all_parts.0.submission_key", description="That of its first benchmark."
    )
    benchmarks: list[PartRow] = Field(alias="all_parts")

    @staticmethod
    def resolve_url(run: Run, context: dict[str, Any]) -> str:
        return str(context["request"].build_absolute_uri(run.get_absolute_url()))


def _allowed_user(request: HttpRequest) -> User:
    if not signed_in(request).is_allowed_to_run:
        raise HttpError(403, "A run spends the site's money. Ask its staff to allow you.")
    return signed_in(request)


def _as_chosen_in_the_form(name: str, user: User) -> str:
    """Return the form's choice for a name. HumanEval+ is HumanEval, whose answers get both."""
    if registry.means_overall(name, user):
        return registry.OVERALL_CHOICE
    found = registry.find(name, user)
    return found.answered.name if found else name


def _plan(request: HttpRequest, wanted: Wanted) -> Plan:
    names = [wanted.benchmark] if isinstance(wanted.benchmark, str) else wanted.benchmark
    user = _allowed_user(request)
    answered = [_as_chosen_in_the_form(name, user) for name in names]
    form = RunForm(user, wanted.model_dump() | {"benchmarks": answered})
    if form.is_valid():
        return form.plan
    faults = {
        name.replace("benchmarks", "benchmark"): [*said] for name, said in form.errors.items()
    }
    if "provider" in faults:
        offered = ", ".join(provider.name for provider in form.providers)
        faults["provider"].append(
            f"Choose from {offered}." if offered else "Its operator has set none yet."
        )
    raise Invalid(faults)


@router.get("/providers", response=or_error({200: Page[ProviderRow]}))
def list_providers(request: HttpRequest, paging: Query[Paging]) -> object:
    """Those that the site's operator has set."""
    _allowed_user(request)
    return paged(request, paging, Provider.objects.all())


@router.post("/runs/estimate", response=or_error({200: Estimate}))
def estimate(request: HttpRequest, wanted: Wanted) -> object:
    """What that run would take. Nothing is sent to the provider."""
    return _plan(request, wanted)


@router.post("/runs", response=or_error({202: RunRow}))
def start(request: HttpRequest, wanted: Wanted) -> object:
    """If the same run of yours is under way, you get that one, and nothing is paid twice."""
    return ninja.Status(202, control.start(_plan(request, wanted)))


@router.get("/runs", response=or_error({200: Page[RunRow]}))
def list_runs(request: HttpRequest, paging: Query[Paging]) -> object:
    """Yours, or for staff everyone's. Newest first."""
    return paged(request, paging, Run.objects.open_to(request.user).order_by("-pk"))


@router.get("/runs/{id}", response=or_error({200: RunRow}))
def get_run(request: HttpRequest, id: str) -> object:
    return lookups.run(request, id)


@router.post("/runs/{id}/cancel", response=or_error({200: RunRow}), url_name="cancel-run")
def cancel_run(request: HttpRequest, id: str) -> object:
    """What it has is kept, and it can be resumed."""
    control.cancel(lookups.run(request, id))
    return get_run(request, id)


@router.post("/runs/{id}/resume", response=or_error({200: RunRow}))
def resume_run(request: HttpRequest, id: str, limits: Limits | None = None) -> object:
    """Asks for the missing replies. Under a higher `max_tokens`, also for those cut off."""
    with transaction.atomic():
        run = lookups.locked_run(request, id)
        form = ResumeForm(run, limits.model_dump() if limits else {})
        if not form.is_valid():
            raise Invalid(form.errors)
        control.resume(run, **form.cleaned_data)
    return get_run(request, id)


@router.post("/runs/{id}/judge", response=or_error({200: RunRow}))
def judge_run(request: HttpRequest, id: str) -> object:
    """Ends a run that has stopped, and judges the replies that it has."""
    with transaction.atomic():
        control.judge_as_it_stands(lookups.locked_run(request, id))
    return get_run(request, id)
