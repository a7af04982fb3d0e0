"""Signing up, logging in, and choosing a password."""

from typing import Any, cast

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import authenticate, login, update_session_auth_hash
from django.contrib.auth.decorators import login_required
from django.contrib.auth.forms import PasswordChangeForm, SetPasswordForm
from django.contrib.auth.views import LoginView
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.decorators import method_decorator
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.cache import never_cache

from leaderboard.accounts import login_links
from leaderboard.accounts.forms import LoginForm, ResetForm, SignUpForm
from leaderboard.accounts.mail import mail_links
from leaderboard.accounts.models import User
from leaderboard.accounts.rate_limits import HOUR, RateLimit, client_address
from leaderboard.forms import once

# Someone who came in by a link may not know the old password.
_CAME_BY_LINK = "came_by_link"
PASSWORD_CHECKS = RateLimit("tries of your password", 10, HOUR)
_SIGN_UPS = RateLimit("sign-ups from this address", 30, HOUR)
_RESETS_ASKED = RateLimit("password resets from this address", 10, HOUR)
_RESETS_SENT = RateLimit("password resets for that email address", 3, HOUR)


def signed_in(request: HttpRequest) -> User:
    """Return the user of a view that requires log-in."""
    return cast(User, request.user)


@once.safe_to_repeat
def sign_up(request: HttpRequest) -> HttpResponse:
    if not settings.OPEN_SIGN_UP:
        return render(request, "accounts/closed.html", status=403)
    form = SignUpForm(request.POST if request.method == "POST" else None)
    if not settings.SENDS_EMAIL:
        del form.fields["email"]
    user = _signed_up(request, form) if form.is_bound else None
    if user:
        login(request, user)
        target = request.GET.get("next", "")
        is_ours = target.startswith("/") and url_has_allowed_host_and_scheme(target, None)
        return redirect(target if is_ours else "upload")
    return render(request, "accounts/sign_up.html", {"form": form})


def _signed_up(request: HttpRequest, form: SignUpForm) -> User | None:
    """Return the new user. After a double click, the second request gets that user too."""
    key = once.sending_key(request)
    if form.is_valid():
        if settings.SERVES_STRANGERS:
            _SIGN_UPS.spend(client_address(request))
        user: User = form.save(commit=False)
        with transaction.atomic():
            if once.is_first_sending(key):
                user.save()
                return user
    if once.was_sent(key):
        return authenticate(username=form.data["username"], password=form.data["password1"])
    return None


@method_decorator(once.safe_to_repeat, name="dispatch")
class LogIn(LoginView):
    template_name = "accounts/login.html"
    form_class = LoginForm

    def form_invalid(self, form: Any) -> HttpResponse:
        limit = {"status": 429, "headers": form.refusal.headers} if form.refusal else {}
        return self.render_to_response(self.get_context_data(form=form), **limit)


def reset(request: HttpRequest) -> HttpResponse:
    form = ResetForm(request.POST if request.method == "POST" else None)
    if settings.SENDS_EMAIL and form.is_valid():
        address = form.cleaned_data["email"]
        _RESETS_ASKED.spend(client_address(request))
        _RESETS_SENT.spend(address.casefold())
        mail_links(address)
        messages.info(request, "If an account has that address, a link is on its way to it.")
        return redirect("login")
    return render(request, "accounts/reset.html", {"form": form})


@once.safe_to_repeat
@never_cache
def login_link(request: HttpRequest, user_id: int, token: str) -> HttpResponse:
    user, key = login_links.user_for(user_id, token), once.sending_key(request)
    if user:
        once.is_first_sending(key)
    elif once.was_sent(key):  # A double click, whose first answer the browser dropped.
        user = User.objects.filter(pk=user_id, is_active=True).first()
    if user is None:
        return render(request, "accounts/spent_link.html", status=403)
    # Mail scanners open every link that they see, and would spend it.
    if request.method == "HEAD" or ("mailed" in request.GET and request.method != "POST"):
        return render(request, "accounts/link.html", {"name": user.username})
    login(request, user)
    request.session[_CAME_BY_LINK] = True
    return redirect("password")


def _log_in_again(request: HttpRequest, user_id: int) -> None:
    user = User.objects.filter(pk=user_id, is_active=True).first()
    if user and user.check_password(request.POST.get("new_password1", "")):
        login(request, user)


@once.renews_session(_log_in_again)
@login_required
def password(request: HttpRequest) -> HttpResponse:
    user = signed_in(request)
    kind = SetPasswordForm if request.session.get(_CAME_BY_LINK) else PasswordChangeForm
    form = kind(user, request.POST if request.method == "POST" else None)
    if form.is_bound and kind is PasswordChangeForm:
        PASSWORD_CHECKS.spend(user.pk)
    if form.is_valid():
        form.save()
        request.session.pop(_CAME_BY_LINK, None)
        update_session_auth_hash(request, user)
        messages.success(request, "Your password is set.")
        if user.tokens.exists():
            messages.info(request, "Your API tokens still work. Revoke any that you do not know.")
            return redirect("account")
        return redirect("board")
    return render(request, "accounts/password.html", {"form": form})
