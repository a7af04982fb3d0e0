"""Where this site departs from django-allauth's own ways."""

import hashlib
import logging
import re
from threading import Thread
from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from allauth.account.models import EmailAddress
from allauth.core.exceptions import ImmediateHttpResponse
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from django.conf import settings
from django.core.exceptions import ValidationError
from django.http import HttpRequest
from django.shortcuts import render
from django.urls import reverse
from django.utils.crypto import salted_hmac
from django.utils.http import url_has_allowed_host_and_scheme

from leaderboard.accounts import login_links
from leaderboard.accounts.models import User
from leaderboard.accounts.rate_limits import HOUR, LimitReached, RateLimit, client_address

logger = logging.getLogger(__name__)
# A row that said "from catalogue" would pass for the site's own.
_RESERVED = re.compile(r"(the)?(catalog(ue)?|snapshot|reported|official|staff|site|leaderboard)")
# allauth's limit counts a name from one address, so that it locks out only the guesser.
_SPREAD_OUT_GUESSES = RateLimit("failed log-ins to this account", 50, HOUR)


def takes_sign_ups() -> bool:
    """Whether a visitor may make an account with a password, which proves no address."""
    return bool(
        settings.OPEN_SIGN_UP and not settings.SOCIALACCOUNT_ONLY and not settings.SSO_DOMAINS
    )


class Accounts(DefaultAccountAdapter):  # type: ignore[misc]
    error_messages = DefaultAccountAdapter.error_messages | {
        "username_password_mismatch": "Please enter a correct username and password.",
        "too_many_login_attempts": "Too many log-ins have failed. Try again in 15 minutes.",
    }

    def is_open_for_signup(self, request: HttpRequest) -> bool:
        return takes_sign_ups()

    def clean_username(self, username: str, shallow: bool = False) -> str:
        # ASCII alone, so that no name can be made to look like another.
        if not re.fullmatch(r"[\w.-]{1,30}", username or "", re.ASCII):
            raise ValidationError("Use up to 30 of the letters A to Z, digits and . - _")
        is_taken = not shallow and User.objects.filter(username__iexact=username).exists()
        if is_taken or _RESERVED.fullmatch(re.sub("[^a-z]", "", username.lower())):
            raise ValidationError("That name is taken. Choose another.")
        return username

    def authenticate(self, request: HttpRequest, **credentials: Any) -> User | None:
        name = _folded(credentials)
        try:
            _SPREAD_OUT_GUESSES.spend(name)
        except LimitReached as refusal:
            raise ValidationError(str(refusal)) from None
        is_a_guess = False
        try:
            user: User | None = super().authenticate(request, **credentials)
            is_a_guess = user is None
            return user
        finally:
            if not is_a_guess:
                _SPREAD_OUT_GUESSES.give_back(name)

    def _get_login_attempts_cache_key(self, request: HttpRequest, **credentials: Any) -> str:
        """Return a keyed hash, since people type passwords into the name field."""
        party = ascii([_folded(credentials), client_address(request)])
        return salted_hmac("log-in", party, algorithm="sha256").hexdigest()

    def is_reauthentication_required(self, **about: Any) -> bool:
        """Whether to ask for the password again. One who came by a one-time link may have none.

        One who has only single sign-on cannot pass this, and so cannot set a password that would
        outlast their place at the company.
        """
        if login_links.was_just_used(self.request) or not self.request.user.has_a_way_in:
            return False
        return bool(super().is_reauthentication_required(**about))

    def set_password(self, user: User, password: str) -> None:
        """Also cancel a change of address, which whoever knew the old one may have asked for."""
        super().set_password(user, password)
        EmailAddress.objects.filter(user=user).exclude(email=user.email.lower()).delete()

    def get_client_ip(self, request: HttpRequest) -> str:
        return client_address(request)

    def is_safe_url(self, url: str) -> bool:
        return url.startswith("/") and url_has_allowed_host_and_scheme(url, None)

    def get_password_change_redirect_url(self, request: HttpRequest) -> str:
        return reverse("account")

    # A link that was built from the request's Host header could be pointed anywhere.
    def get_reset_password_from_key_url(self, key: str) -> str:
        user_id, _, token = key.partition("-")
        return settings.PUBLIC_URL + reverse(
            "account_reset_password_from_key", args=[user_id, token]
        )

    def get_email_confirmation_url(self, request: HttpRequest, emailconfirmation: Any) -> str:
        return settings.PUBLIC_URL + reverse("account_confirm_email", args=[emailconfirmation.key])

    def send_mail(self, template_prefix: str, email: str, context: dict[str, Any]) -> None:
        """Send it from a thread, so that the time taken does not tell who has an account."""
        site = {"name": "HumanEval Leaderboard", "domain": settings.PUBLIC_URL}
        letter = self.render_mail(template_prefix, email, context | {"current_site": site})

        def deliver() -> None:
            try:
                letter.send()
            except OSError as error:
                logger.error("Mail could not be sent. Check LEADERBOARD_EMAIL_URL: %s", error)

        Thread(target=deliver, name="mail").start()


def _folded(credentials: dict[str, Any]) -> str:
    return str(credentials.get("username", "")).upper().casefold()


class SingleSignOn(DefaultSocialAccountAdapter):  # type: ignore[misc]
    def new_user(self, request: HttpRequest, sociallogin: Any) -> Any:
        """Put the issuer in the identity, since another issuer's user 7 is another person.

        allauth calls this at every log-in, before it looks the identity up.
        """
        if issuer := sociallogin.provider.app.settings.get("server_url"):
            digest = hashlib.sha256(issuer.rstrip("/").encode()).hexdigest()[:12]
            sociallogin.account.uid = f"{digest}:{sociallogin.account.uid}"
        return super().new_user(request, sociallogin)

    def on_authentication_error(
        self, request: HttpRequest, provider: Any, error: str = "", exception: Any = None, **_: Any
    ) -> None:
        # The exception's own text may quote a token.
        cause = type(exception).__name__ if exception else request.GET.get("error", error)
        logger.warning("Single sign-on failed: %.80r", cause)

    def pre_social_login(self, request: HttpRequest, sociallogin: Any) -> None:
        """Refuse an account outside the operator's domains, at every log-in."""
        verified = (found.email for found in sociallogin.email_addresses if found.verified)
        own = {email.rpartition("@")[2].lower() for email in verified}
        if sociallogin.account.provider == "google":  # A personal account may keep a work address.
            own &= {sociallogin.account.extra_data.get("hd", "gmail.com")}
        if settings.SSO_DOMAINS and own.isdisjoint(settings.SSO_DOMAINS):
            context = {"domains": settings.SSO_DOMAINS}
            raise ImmediateHttpResponse(
                render(request, "accounts/other_domain.html", context, status=403)
            )

    def is_open_for_signup(self, request: HttpRequest, sociallogin: Any) -> bool:
        return bool(settings.OPEN_SIGN_UP or settings.SSO_DOMAINS)
