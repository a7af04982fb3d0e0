from typing import cast

from django.http import HttpRequest

from leaderboard.accounts.models import User


def signed_in(request: HttpRequest) -> User:
    """Return the user of a view that requires log-in."""
    return cast(User, request.user)
