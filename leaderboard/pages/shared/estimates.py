"""The page on which a user agrees to the cost of a run, or of a trial's runs."""

from collections.abc import Callable, Mapping

from django.contrib.auth.decorators import user_passes_test
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from leaderboard.accounts.models import User, Visitor
from leaderboard.accounts.rate_limits import LimitReached
from leaderboard.forms import seen
from leaderboard.runs.models import Run, Trial
from leaderboard.runs.planning import Plan, is_likely_to_pause


def _may_run_or_refused(user: Visitor) -> bool:
    if isinstance(user, User) and not user.is_allowed_to_run:
        raise PermissionDenied
    return user.is_authenticated


runners_only = user_passes_test(_may_run_or_refused)


def show_or_start(
    request: HttpRequest,
    plans: list[Plan],
    start: Callable[[], Run | Trial],
    template: str,
    context: Mapping[str, object],
) -> HttpResponse:
    """Show the estimate. On a POST, start the runs, unless what was shown has changed since."""
    facts = {
        "the price": [plan.run.prices for plan in plans],
        "the number of requests": [plan.requests for plan in plans],
        "the cap": [plan.run.cap for plan in plans],
    }
    refusal = seen.what_changed(request, facts)
    if request.method == "POST" and not refusal:
        try:
            return redirect(start())
        except LimitReached as error:
            refusal = str(error)
    shared = {
        "refusal": refusal,
        "seen": seen.seal(facts),
        "is_likely_to_pause": is_likely_to_pause(plans),
        "unlisted": [plan.run for plan in plans if plan.is_model_unlisted],
        "warnings": list(dict.fromkeys(warning for plan in plans for warning in plan.warnings)),
    }
    return render(request, template, {**context, **shared}, status=409 if refusal else 200)
