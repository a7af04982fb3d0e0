"""Starting a run takes two steps: choose what to ask, then agree to its cost."""

from typing import Any

from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache

from evaluator.providers.estimates import USUAL_OUTPUT_TOKENS
from leaderboard.accounts.models import User
from leaderboard.accounts.rate_limits import LimitReached
from leaderboard.accounts.views import signed_in
from leaderboard.benchmarks import registry
from leaderboard.forms import seen
from leaderboard.runs import caps, control
from leaderboard.runs.forms import USUAL, RunForm

_SETTINGS = "n temperature max_tokens reasoning_effort mode concurrency cap_usd cap_tokens notes"
# A token limit that is left empty rises as a reply needs.
_FILLED_IN = USUAL | {"max_tokens": ""}


def choose(request: HttpRequest) -> HttpResponse:
    if not (isinstance(request.user, User) and request.user.is_allowed_to_run):
        return render(request, "runs/new.html")
    benchmarks = request.GET.getlist("benchmarks") or [registry.DEFAULT.name]
    initial = {**_FILLED_IN, **request.GET.dict(), "benchmarks": benchmarks}
    return _form_page(request, RunForm(request.user, initial=initial))


def _form_page(request: HttpRequest, form: RunForm) -> HttpResponse:
    chosen = form["benchmarks"].value() or ()
    groups: dict[str, dict[str, Any]] = {}
    for name, benchmark in form.runnable.items():
        group = groups.setdefault(benchmark.group, {"title": benchmark.group, "choices": []})
        group["choices"].append((benchmark, name in chosen))
        if name in chosen or benchmark.is_teams_own:
            group["is_open"] = True
    settings = [form[name] for name in _SETTINGS.split()]
    context = {
        "form": form,
        "is_overall": registry.OVERALL_CHOICE in chosen,
        "benchmark_groups": groups.values(),
        "settings": settings,
        "has_settings": any(
            field.errors or str(field.value() or "") != str(_FILLED_IN.get(field.name, ""))
            for field in settings
        ),
    }
    return render(request, "runs/new.html", context)


@never_cache
@login_required
def estimate(request: HttpRequest) -> HttpResponse:
    """Show a run's cost, and start it. Its choices are in the address, so both are of one run."""
    if not signed_in(request).is_allowed_to_run:
        raise PermissionDenied
    form = RunForm(signed_in(request), request.GET)
    if not form.is_valid():
        return _form_page(request, form)
    plan, run = form.plan, form.plan.run
    facts = {"the price": run.prices, "the number of requests": plan.requests, "the cap": run.cap}
    refusal = seen.what_changed(request, facts)
    if request.method == "POST" and not refusal:
        try:
            return redirect(control.start(plan))
        except LimitReached as error:
            refusal = str(error)
    amounts = {
        "likely": plan.in_caps_unit(plan.likely),
        "most": plan.in_caps_unit(plan.most),
        "cap": run.cap,
        "left_this_month": plan.left_this_month,
    }
    listed = next(
        provider.model_names for provider in form.providers if provider.name == run.provider
    )
    context = {
        **{
            name: caps.in_words(amount, has_price=run.has_price) for name, amount in amounts.items()
        },
        "plan": plan,
        "run": run,
        "refusal": refusal,
        "stopped_twin": control.stopped_twin_of(plan),
        "seen": seen.seal(facts),
        "is_unlisted": listed and run.model_name not in listed,
        "usual_output": min(USUAL_OUTPUT_TOKENS, run.max_tokens),
    }
    return render(request, "runs/estimate.html", context, status=409 if refusal else 200)
