"""Following a run, and stopping or resuming it. A run is for its owner and staff alone."""

from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache

from leaderboard import lookups
from leaderboard.accounts.current_user import signed_in
from leaderboard.benchmarks import registry
from leaderboard.forms import seen
from leaderboard.pages.shared import parameters
from leaderboard.pages.shared.responses import all_or_nothing, finished, users_post
from leaderboard.runs import caps, control
from leaderboard.runs.forms import ResumeForm
from leaderboard.runs.models import Run

_TRIALS_SHOWN = 10


def _facts(found: Run) -> seen.Facts:
    return {"its state": found.status, "its cap": found.cap, "its token limit": found.max_tokens}


def _progress(found: Run) -> dict[str, Any]:
    return {"run": found, "cap": caps.format_amount(found.cap, has_price=found.has_price)}


def _page(request: HttpRequest, found: Run, form: ResumeForm) -> HttpResponse:
    context = {
        # A page that answers a form cannot be loaded again.
        "is_live": found.is_live and not form.is_bound,
        "is_trial_open": found.trial and registry.find(found.trial.benchmark_id, request.user),
        "form": form,
        "seen": seen.seal(_facts(found)),
    }
    return render(request, "runs/detail.html", context | _progress(found))


@login_required
def runs(request: HttpRequest) -> HttpResponse:
    user = signed_in(request)
    visible = Run.objects.open_to(user).order_by("-pk")
    page = parameters.chosen_page(request, visible)
    context = {
        "page": page,
        "trials": user.trials.filter(benchmark__in=list(registry.open_to(user))).order_by("-pk")[
            :_TRIALS_SHOWN
        ],
        "usd_left": caps.monthly_cap(user.pk, has_price=True).left,
        "tokens_left": caps.monthly_cap(user.pk, has_price=False).left,
    }
    return render(request, "runs/list.html", context)


@never_cache
@login_required
def run(request: HttpRequest, key: str) -> HttpResponse:
    found = lookups.run(request, key)
    return _page(request, found, ResumeForm(found))


@never_cache
@login_required
def progress(request: HttpRequest, key: str) -> HttpResponse:
    found = lookups.run(request, key)
    was_stopped, is_stopped = "stopped" in request.GET, found.status in Run.STOPPED
    if was_stopped != is_stopped or not found.is_live:
        return finished()
    return render(request, "runs/progress.html", _progress(found))


@users_post
def cancel(request: HttpRequest, key: str) -> HttpResponse:
    found = lookups.run(request, key)
    with all_or_nothing(request):
        control.cancel(found)
        messages.success(request, "The run is cancelled. What it has is kept, and it can resume.")
    return redirect(found)


@users_post
def resume(request: HttpRequest, key: str) -> HttpResponse:
    with all_or_nothing(request):
        found = lookups.locked_run(request, key)
        seen.require_unchanged(request, _facts(found))
        form = ResumeForm(found, request.POST)
        if form.is_valid():
            control.resume(found, **form.cleaned_data)
            return redirect(found)
    found = lookups.run(request, key)
    if found.status not in Run.STOPPED:
        return redirect(found)
    return _page(request, found, ResumeForm(found, request.POST))


@users_post
def judge(request: HttpRequest, key: str) -> HttpResponse:
    with all_or_nothing(request):
        found = lookups.locked_run(request, key)
        seen.require_unchanged(request, _facts(found))
        control.judge_as_it_stands(found)
    return redirect("run", key)
