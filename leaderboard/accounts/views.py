"""The one-time link, and what this site adds to django-allauth's views."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from allauth.account import views as allauth
from allauth.account.forms import default_token_generator
from allauth.account.models import EmailAddress
from allauth.account.utils import user_pk_to_url_str
from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache

from leaderboard.accounts import login_links
from leaderboard.accounts.current_user import signed_in
from leaderboard.accounts.models import User
from leaderboard.forms import once

View = Callable[..., HttpResponse]
_PASSWORDS_ARE_CLOSED = (
    "This site takes no passwords. To connect single sign-on to an account that had one, ask the "
    "site’s operator for a log-in link."
)


@once.safe_to_repeat
@never_cache
def login_link(request: HttpRequest, user_id: int, token: str) -> HttpResponse:
    if (user := login_links.user_for(user_id, token)) is None:
        return render(request, "accounts/spent_link.html", status=403)
    if request.method == "HEAD":  # A program that only checks the link must not spend it.
        return HttpResponse()
    login(request, user)
    login_links.remember_use(request)
    if settings.SOCIALACCOUNT_ONLY:
        return redirect("socialaccount_connections")
    key = user_pk_to_url_str(user), default_token_generator.make_token(user)
    return redirect("account_reset_password_from_key", *key)


@login_required
def change_address(request: HttpRequest) -> HttpResponse:
    """Keep the current address until the new one is confirmed."""
    user = signed_in(request)
    # allauth would take one that nobody has confirmed, such as that of sign-up, for the new one.
    addresses = EmailAddress.objects.filter(user=user)
    addresses.filter(primary=True).exclude(email=user.email.lower()).delete()
    if user.email:
        current = {"primary": True, "verified": True}
        EmailAddress.objects.update_or_create(user=user, email=user.email.lower(), defaults=current)
    response: HttpResponse = allauth.email(request)
    return response


def about_passwords(view: View) -> View:
    """Close the view where passwords are closed."""

    @wraps(view)
    def guarded(request: HttpRequest, *args: Any, **options: Any) -> HttpResponse:
        if settings.SOCIALACCOUNT_ONLY:
            messages.info(request, _PASSWORDS_ARE_CLOSED)
            return redirect("account_login")
        return view(request, *args, **options)

    return guarded


def sets_a_password(view: View) -> View:
    """Keep the view's user logged in after a double click. A new password renews the session."""
    return once.renews_session(_log_in_again)(about_passwords(view))


def _log_in_again(request: HttpRequest, sender: int | None) -> None:
    """`sender` was logged in when the very same form, with its secret token, ended just now."""
    if user := User.objects.filter(pk=sender or 0, is_active=True).first():
        login(request, user)
