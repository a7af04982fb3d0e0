"""Starting a run takes two steps: choose what to ask, then agree to its cost."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache

from evaluator.providers.estimates import USUAL_OUTPUT_TOKENS
from leaderboard.accounts.current_user import signed_in
from leaderboard.accounts.models import User
from leaderboard.benchmarks import registry
from leaderboard.pages.shared.estimates import runners_only, show_or_start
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
        "overall_choice": registry.OVERALL_CHOICE,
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
@runners_only
def estimate(request: HttpRequest) -> HttpResponse:
    """Show what the run that the address describes would cost, and start it on a POST."""
    form = RunForm(signed_in(request), request.GET)
    if not form.is_valid():
        return _form_page(request, form)
    plan, run = form.plan, form.plan.run
    amounts = {
        "likely": plan.in_caps_unit(plan.likely),
        "most": plan.in_caps_unit(plan.most),
        "cap": run.cap,
        "left_this_month": plan.left_this_month,
    }
    context = {
        **{
            name: caps.format_amount(amount, has_price=run.has_price)
            for name, amount in amounts.items()
        },
        "plan": plan,
        "run": run,
        "stopped_twin": control.stopped_twin_of(plan),
        "usual_output": min(USUAL_OUTPUT_TOKENS, run.max_tokens),
    }
    return show_or_start(
        request, [plan], lambda: control.start(plan), "runs/estimate.html", context
    )
