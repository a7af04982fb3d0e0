"""Trying several models on one benchmark: the form, its cost, the progress and the report."""

from dataclasses import dataclass
from typing import Any

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.http import content_disposition_header
from django.views.decorators.cache import never_cache

from evaluator.benchmarks import Benchmark
from evaluator.reports.advice import advice_on
from evaluator.reports.trial import Report
from leaderboard import lookups
from leaderboard.accounts.current_user import signed_in
from leaderboard.accounts.models import User
from leaderboard.judging.models import Evaluation
from leaderboard.pages.shared import parameters
from leaderboard.pages.shared.estimates import runners_only, show_or_start
from leaderboard.pages.shared.responses import finished
from leaderboard.rankings.results import Result, result_of
from leaderboard.rankings.trial_report import report_on
from leaderboard.runs import caps, control
from leaderboard.runs.models import Run, Trial
from leaderboard.runs.trial_form import TrialForm


@dataclass(frozen=True)
class ModelProgress:
    """How far one model of a trial has come."""

    run: Run
    result: Result | None
    is_being_judged: bool

    @property
    def name(self) -> str:
        return f"{self.run.provider}/{self.run.model_name}"

    @property
    def is_under_way(self) -> bool:
        return self.is_being_judged or self.run.is_live


def choose(request: HttpRequest) -> HttpResponse:
    if not (isinstance(request.user, User) and request.user.is_allowed_to_run):
        return render(request, "trials/new.html")
    form = TrialForm(request.user, initial=request.GET.dict())
    return render(request, "trials/new.html", {"form": form})


@never_cache
@runners_only
def estimate(request: HttpRequest) -> HttpResponse:
    """Show what the trial that the address describes would cost, and start it on a POST."""
    form = TrialForm(signed_in(request), request.GET)
    if not form.is_valid():
        return render(request, "trials/new.html", {"form": form})
    plans = form.plans
    own_caps = (caps.format_amount(plan.run.cap, has_price=plan.run.has_price) for plan in plans)
    context = {
        "plans": plans,
        "benchmark": plans[0].benchmarks[0],
        "likely_usd": sum(plan.likely.cost_usd or 0 for plan in plans),
        "caps": list(dict.fromkeys(own_caps)),
    }
    return show_or_start(
        request, plans, lambda: control.start_trial(plans), "trials/estimate.html", context
    )


def _state(request: HttpRequest, found: Trial) -> dict[str, Any]:
    benchmark = parameters.benchmark_named(request, found.benchmark_id)
    models = [_progress_of(run, benchmark) for run in found.runs.order_by("pk")]
    is_live = any(model.is_under_way for model in models)
    return {"trial": found, "benchmark": benchmark, "models": models, "is_live": is_live}


def _progress_of(run: Run, benchmark: Benchmark) -> ModelProgress:
    submissions = [part.submission for part in run.all_parts if part.submission_key]
    unfinished = Evaluation.objects.filter(status__in=Evaluation.UNFINISHED, is_main=True)
    # Before the result: should a score land in between, the page loads again and shows it.
    is_being_judged = unfinished.filter(submission__in=submissions).exists()
    first = run.all_parts[0]
    result = (
        result_of(first.submission, benchmark)
        if first.submission and first.submission_key
        else None
    )
    return ModelProgress(run, result, is_being_judged)


def _report(state: dict[str, Any]) -> Report | None:
    models: list[ModelProgress] = state["models"]
    results = {model.name: model.result for model in models if model.result}
    if state["is_live"] or not results:
        return None
    missing = [
        f"{model.name} is left out, since it has no score." for model in models if not model.result
    ]
    made = report_on(state["benchmark"], results, missing)
    return made if made.problems else None


@never_cache
@login_required
def trial(request: HttpRequest, key: str) -> HttpResponse:
    context = _state(request, lookups.trial(request, key))
    if made := _report(context):
        context["sentence"], context["details"] = advice_on(made.recommendation)
        context["warnings"] = made.all_warnings
    return render(request, "trials/detail.html", context)


@never_cache
@login_required
def progress(request: HttpRequest, key: str) -> HttpResponse:
    state = _state(request, lookups.trial(request, key))
    return render(request, "trials/progress.html", state) if state["is_live"] else finished()


@login_required
def report(request: HttpRequest, key: str) -> HttpResponse:
    found = lookups.trial(request, key)
    if (made := _report(_state(request, found))) is None:
        return redirect(found)
    name = f"{found.benchmark_id}-report.html"
    disposition = content_disposition_header("download" in request.GET, name)
    return HttpResponse(made.as_html(), headers={"Content-Disposition": disposition})
