"""Guards and answers that the views of several pages use."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_required, user_passes_test
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.html import format_html
from django.views.decorators.http import require_POST

from leaderboard.accounts.rate_limits import LimitReached
from leaderboard.benchmarks import registry
from leaderboard.forms.seen import Conflict
from leaderboard.pages.shared import parameters
from leaderboard.pages.shared.links import kept_query
from leaderboard.submissions.managing import news_of_attempt
from leaderboard.submissions.models import Submission

View = Callable[..., HttpResponse]


def users_post(view: View) -> View:
    """Allow only a user's POST. Logging in does not lead back, since there is no page to get."""
    return require_POST(login_required(view, redirect_field_name=None))


def _is_staff_or_refused(user: Any) -> bool:
    if user.is_authenticated and not user.is_staff:
        raise PermissionDenied
    return bool(user.is_staff)


staff_only = user_passes_test(_is_staff_or_refused)


def acts_on(thing: str, *, then: str) -> Callable[[View], View]:
    """Mark a view that changes or removes a thing. If that is gone, say so on the page `then`.

    Someone else's private thing gets the same words, so they do not reveal that it exists.
    """

    def decorate(view: View) -> View:
        @wraps(view)
        def act(request: HttpRequest, **arguments: object) -> HttpResponse:
            try:
                return view(request, **arguments)
            except Http404:
                if not request.user.is_authenticated:
                    raise
                messages.info(request, f"That {thing} is already gone, or is not yours.")
                return redirect(then)

        return act

    return decorate


@contextmanager
def all_or_nothing(request: HttpRequest) -> Iterator[None]:
    """Run a block in a transaction. If it is refused, undo it, and tell the user why."""
    try:
        with transaction.atomic():
            yield
    except (Conflict, LimitReached) as refusal:
        messages.warning(request, str(refusal))


def redirect_to_ranking(request: HttpRequest) -> HttpResponse | None:
    """Lead to the page that ranks what was chosen in the benchmark menu, if that is another."""
    if (name := request.GET.get("benchmark")) is None:
        return None
    if name == registry.language_tracks()[0].family:
        page, benchmark = reverse("languages"), None
    elif registry.means_overall(name, request.user):
        page, benchmark = reverse("overall"), None
    else:
        page, benchmark = reverse("board"), parameters.chosen_benchmark(request)
    if page == request.path:
        return None
    return redirect(page + kept_query(benchmark, parameters.chosen_k(request)))


def finished() -> HttpResponse:
    """Tell static/js/live.js, which polls a part of a page, to load the whole page again."""
    return HttpResponse(status=205)


def tell_of_attempt(request: HttpRequest, earlier: Submission | None) -> None:
    """Say that an earlier attempt has taken a row on the board, if one has."""
    if earlier:
        text = '{} To take the model off, withdraw <a href="{}">that one</a> too.'
        news = format_html(text, news_of_attempt(earlier), earlier.get_absolute_url())
        messages.warning(request, news)
