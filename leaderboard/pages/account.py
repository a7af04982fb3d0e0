"""A user's quotas and API tokens."""

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache

from leaderboard.accounts import tokens
from leaderboard.accounts.current_user import signed_in
from leaderboard.accounts.forms import TokenForm
from leaderboard.forms import once
from leaderboard.pages.shared.responses import acts_on, users_post
from leaderboard.quotas import allowance

_SHOWN_COOKIE = "token_shown"
_SENT_BEFORE = (
    "This form has already made its token, which is shown only once. "
    "If you did not copy it, revoke it and make another."
)
_QUOTAS = {
    "daily_submissions": "Submissions in the last 24 hours",
    "daily_samples": "Samples in the last 24 hours",
    "stored_mb": "Megabytes stored",
}


@once.safe_to_repeat
@never_cache
@login_required
def account(request: HttpRequest) -> HttpResponse:
    """Show the account, and make a token. That is in this one response, and is stored nowhere."""
    user = signed_in(request)
    form = TokenForm(request.POST if request.method == "POST" else None)
    secret = _token_for(request, form) if form.is_valid() else ""
    if secret:
        form = TokenForm()
    context = {
        "form": form,
        "secret": secret,
        "command": f"humaneval submit samples.jsonl --server {request.scheme}://"
        f"{request.get_host()} --wait --fail-under 0.8",
        "has_providers": bool(settings.SOCIALACCOUNT_PROVIDERS),
        "tokens": user.tokens.order_by("-pk"),
        "usage": [(_QUOTAS[quota.name], quota) for quota in allowance.usage(user)],
    }
    response = render(request, "accounts/account.html", context)
    if secret:
        response.set_cookie(_SHOWN_COOKIE, secret[-4:], max_age=60, httponly=True, samesite="Lax")
    return response


@transaction.atomic
def _token_for(request: HttpRequest, form: TokenForm) -> str:
    """Return a new token, or nothing with an error on the form.

    After a double click the browser shows only the second response, so that needs the token too.
    It is therefore worked out from the sending. A reload differs: it has the first one's cookie.
    """
    user, seed = signed_in(request), once.sending_key(request, "token")
    if not once.is_first_sending(once.sending_key(request)):
        secret = tokens.secret_from(seed)
        was_shown = request.COOKIES.get(_SHOWN_COOKIE) == secret[-4:]
        if tokens.is_just_issued(user, secret) and not was_shown:
            return secret
        form.add_error(None, _SENT_BEFORE)
    elif user.tokens.count() >= tokens.MAX_TOKENS:
        form.add_error(None, f"You can have {tokens.MAX_TOKENS} tokens. Revoke one first.")
    else:
        return tokens.issue(user, form.cleaned_data["name"], seed)
    return ""


@users_post
@acts_on("token", then="account")
def revoke(request: HttpRequest, token_id: int) -> HttpResponse:
    token = get_object_or_404(signed_in(request).tokens, pk=token_id)
    token.delete()
    messages.success(request, f"The token “{token}” is revoked.")
    return redirect("account")
