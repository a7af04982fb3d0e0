"""What every template can read."""

from functools import partial

from django.conf import settings
from django.http import HttpRequest
from django.urls import reverse
from django.utils.http import urlencode

from leaderboard.accounts.adapters import takes_sign_ups
from leaderboard.accounts.models import User
from leaderboard.accounts.notices import take_unread
from leaderboard.judging.heartbeats import judging_problem


def site_context(request: HttpRequest) -> dict[str, object]:
    user = getattr(request, "user", None)
    return {
        "unread_notices": partial(take_unread, user) if isinstance(user, User) else [],
        "login_query": _login_query(request),
        # A template calls the function only if it shows the banner.
        "judging_problem": judging_problem,
        "open_sign_up": takes_sign_ups(),
        "SOCIALACCOUNT_ONLY": settings.SOCIALACCOUNT_ONLY,
        "sends_email": settings.SENDS_EMAIL,
        "reviews_listings": settings.REVIEW,
    }


def _login_query(request: HttpRequest) -> str:
    """Return the query that brings a visitor back to this page after logging in."""
    is_account_page = request.path.startswith(reverse("account"))
    back = request.GET.get("next", "") if is_account_page else request.get_full_path()
    if request.method != "GET" or back in ("", "/"):
        return ""
    return f"?{urlencode({'next': back})}"
