"""Asking a provider's model for samples: the estimate, the run, and stopping or resuming it."""

from datetime import datetime
from typing import Any, Literal

import ninja
from django.db import transaction
from django.http import Http404, HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Field, Query, Router, Schema
from ninja.errors import HttpError

from leaderboard.accounts.models import User
from leaderboard.accounts.views import signed_in
from leaderboard.api.conventions import Invalid, Page, Paging, Token, or_error, page_of, paged
from leaderboard.api.scores import UsageRow
from leaderboard.benchmarks import registry
from leaderboard.runs import control
from leaderboard.runs.forms import USUAL, ResumeForm, RunForm
from leaderboard.runs.models import Provider, Run
from leaderboard.runs.planning import Plan
from leaderboard.runs.progress import progress_of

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
    benchmark: str | list[str] = Field(registry.DEFAULT.name, description="One, or several.")
    visibility: Literal["private", "link", "listed"] = "private"
    n: int = 1
    temperature: float | None = Field(
        None, description="By default 0, or 0.8 with n, or none for a model that refuses it."
    )
    reasoning_effort: str = ""
    mode: Literal["chat", "completion"] = "chat"
    concurrency: int | None = None
    notes: str = ""


class ProviderRow(Schema):
    name: str
    title: str
    models: list[str] = Field(description="Those that it lists. A run may name any other.")


class Estimate(Schema):
    requests: int
    likely: UsageRow = Field(description="For a model that does not reason first.")
    most: UsageRow = Field(description="If every reply reached the token limit.")
    cap_usd: float | None
    cap_tokens: int | None
    left_this_month: float = Field(description="In the unit of the cap.")
    warnings: list[str] = Field(description="Such as that a team's code goes to the provider.")


class PartRow(Schema):
    benchmark: str
    replies: int
    requests: int
    submission: str | None = Field(description="Its id, once every reply is there.")
    failures: dict[str, str] = Field(description="By task_id, why a reply is missing.")


class RunRow(Schema):
    id: str
    url: str
    status: Literal["waiting", "running", "paused", "cancelled", "done"] = Field(
        description="`done` means that its submissions are made. Follow those for the scores."
    )
    pause_reason: str | None
    provider: str
    model: str
    served_as: str | None = Field(description="The model that the server says answered.")
    owner: str
    created_at: datetime
    n: int
    temperature: float | None
    max_tokens: int
    replies: int
    requests: int
    spent_usd: float | None
    spent_tokens: int
    uncertain_requests: int = Field(description="Counted in the spending at their worst.")
    cap_usd: float | None
    cap_tokens: int | None
    suggested_cap: float | None = Field(description="To resume with, if its cap has paused it.")
    error_count: int
    latest_error: str | None
    endings: dict[str, int] = Field(description="Replies that were refused, empty or cut off.")
    submission: str | None = Field(description="That of its first benchmark.")
    benchmarks: list[PartRow]


def _cap_of(run: Run) -> dict[str, float | None]:
    if run.prices is None:
        return {"cap_usd": None, "cap_tokens": int(run.cap)}
    return {"cap_usd": run.cap, "cap_tokens": None}


def _describe(request: HttpRequest, run: Run) -> dict[str, Any]:
    progress = progress_of(run)
    parts = [
        {
            "benchmark": each.part.benchmark_id,
            "replies": each.replies,
            "requests": each.part.total,
            "submission": each.submission and each.submission.key,
            "failures": each.part.failures,
        }
        for each in progress.parts
    ]
    as_stored = (
        "status",
        "provider",
        "created_at",
        "n",
        "temperature",
        "max_tokens",
        "error_count",
    )
    return {
        **{name: getattr(run, name) for name in as_stored},
        **_cap_of(run),
        "id": run.key,
        "url": request.build_absolute_uri(run.get_absolute_url()),
        "pause_reason": run.pause_reason or None,
        "model": run.model_name,
        "served_as": run.served_as or None,
        "suggested_cap": run.suggested_cap,
        "owner": run.owner.username,
        "replies": progress.replies,
        "requests": progress.requests,
        "spent_usd": progress.spent.usd,
        "spent_tokens": progress.spent.tokens,
        "uncertain_requests": progress.spent.uncertain_requests,
        "latest_error": run.latest_error or None,
        "endings": progress.endings,
        "submission": parts[0]["submission"] if parts else None,
        "benchmarks": parts,
    }


def _allowed_user(request: HttpRequest) -> User:
    if not signed_in(request).is_allowed_to_run:
        raise HttpError(403, "A run spends the site's money. Ask its staff to allow you.")
    return signed_in(request)


def _plan(request: HttpRequest, wanted: Wanted) -> Plan:
    names = [wanted.benchmark] if isinstance(wanted.benchmark, str) else wanted.benchmark
    user = _allowed_user(request)
    # Asking for HumanEval+ is asking for answers to HumanEval, which get both scores.
    known = [registry.find(name, user) for name in names]
    answered = [(each.extends or each).name if each else "?" for each in known]
    form = RunForm(user, wanted.model_dump() | {"benchmarks": answered})
    if form.is_valid():
        return form.plan
    faults = {
        name.replace("benchmarks", "benchmark"): [*said] for name, said in form.errors.items()
    }
    if "provider" in faults:
        offered = ", ".join(each.name for each in form.providers)
        faults["provider"].append(
            f"Choose from {offered}." if offered else "Its operator has set none yet."
        )
    raise Invalid(faults)


def _visible(request: HttpRequest, key: str) -> Run:
    return get_object_or_404(Run.objects.open_to(request.user).select_related("owner"), key=key)


def _locked(request: HttpRequest, key: str) -> Run:
    if (run := control.locked(_visible(request, key))) is None:
        raise Http404
    return run


@router.get("/providers", response=or_error({200: Page[ProviderRow]}))
def list_providers(request: HttpRequest, paging: Query[Paging]) -> object:
    """Those that the site's operator has set."""
    _allowed_user(request)
    return paged(
        request,
        paging,
        Provider.objects.all(),
        lambda each: {"name": each.name, "title": str(each), "models": each.model_names},
    )


@router.post("/runs/estimate", response=or_error({200: Estimate}))
def estimate(request: HttpRequest, wanted: Wanted) -> object:
    """What that run would take. Nothing is sent to the provider."""
    plan = _plan(request, wanted)
    return {
        "requests": plan.requests,
        "likely": plan.likely.as_record(),
        "most": plan.most.as_record(),
        "warnings": plan.warnings,
        "left_this_month": plan.left_this_month,
        **_cap_of(plan.run),
    }


@router.post("/runs", response=or_error({202: RunRow}))
def start(request: HttpRequest, wanted: Wanted) -> object:
    """If the same run of yours is under way, you get that one, and nothing is paid twice."""
    return ninja.Status(202, _describe(request, control.start(_plan(request, wanted))))


@router.get("/runs", response=or_error({200: Page[RunRow]}))
def list_runs(request: HttpRequest, paging: Query[Paging]) -> object:
    """Yours, or for staff everyone's. Newest first."""
    visible = Run.objects.open_to(request.user).select_related("owner").order_by("-pk")
    rows = [_describe(request, each) for each in visible[paging.start : paging.stop]]
    return page_of(request, paging, visible.count(), rows)


@router.get("/runs/{id}", response=or_error({200: RunRow}))
def get_run(request: HttpRequest, id: str) -> object:
    return _describe(request, _visible(request, id))


@router.post("/runs/{id}/cancel", response=or_error({200: RunRow}), url_name="cancel-run")
def cancel_run(request: HttpRequest, id: str) -> object:
    """What it has is kept, and it can be resumed."""
    control.cancel(_visible(request, id))
    return get_run(request, id)


@router.post("/runs/{id}/resume", response=or_error({200: RunRow}))
def resume_run(request: HttpRequest, id: str, limits: Limits | None = None) -> object:
    """Asks for the missing replies. Under a higher `max_tokens`, also for those cut off."""
    with transaction.atomic():
        run = _locked(request, id)
        form = ResumeForm(run, limits.model_dump() if limits else {})
        if not form.is_valid():
            raise Invalid(form.errors)
        control.resume(run, **form.cleaned_data)
    return get_run(request, id)


@router.post("/runs/{id}/judge", response=or_error({200: RunRow}))
def judge_run(request: HttpRequest, id: str) -> object:
    """Ends a run that has stopped, and judges the replies that it has."""
    with transaction.atomic():
        control.judge_as_it_stands(_locked(request, id))
    return get_run(request, id)
