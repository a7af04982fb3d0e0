from typing import cast

from django.contrib import messages
from django.contrib.auth import login, update_session_auth_hash
from django.contrib.auth.decorators import login_required
from django.contrib.auth.forms import PasswordChangeForm, SetPasswordForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET

from leaderboard.accounts import login_links
from leaderboard.accounts.forms import SignUpForm
from leaderboard.accounts.models import User

# Someone who came in by a link may not know the old password.
_CAME_BY_LINK = "came_by_link"


def signed_in(request: HttpRequest) -> User:
    """The user of a view that requires log-in."""
    return cast(User, request.user)


def sign_up(request: HttpRequest) -> HttpResponse:
    form = SignUpForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        login(request, form.save())
        target = request.GET.get("next", "")
        is_ours = target.startswith("/") and url_has_allowed_host_and_scheme(target, None)
        return redirect(target if is_ours else "upload")
    return render(request, "accounts/sign_up.html", {"form": form})


@never_cache
@require_GET
def login_link(request: HttpRequest, user_id: int, token: str) -> HttpResponse:
    user = login_links.user_for(user_id, token)
    if user is None:
        return render(request, "accounts/spent_link.html", status=403)
    login(request, user)
    request.session[_CAME_BY_LINK] = True
    return redirect("password")


@login_required
def password(request: HttpRequest) -> HttpResponse:
    user = signed_in(request)
    kind = SetPasswordForm if request.session.get(_CAME_BY_LINK) else PasswordChangeForm
    form = kind(user, request.POST if request.method == "POST" else None)
    if form.is_valid():
        form.save()
        request.session.pop(_CAME_BY_LINK, None)
        update_session_auth_hash(request, user)
        messages.success(request, "Your password is set.")
        return redirect("board")
    return render(request, "accounts/password.html", {"form": form})
