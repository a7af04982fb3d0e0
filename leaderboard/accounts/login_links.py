"""One-time log-in links. With them, no site ever has a default password."""

import time

from django.contrib.auth.tokens import PasswordResetTokenGenerator
from django.http import HttpRequest
from django.urls import reverse

from leaderboard.accounts.models import User

_USED_AT, _FRESH_SECONDS = "link_used_at", 15 * 60


class _LoginTokens(PasswordResetTokenGenerator):
    """A token depends on the time of the last log-in, so using it spends it."""

    key_salt = "leaderboard.accounts.login_links"

    def _make_hash_value(self, user: User, timestamp: int) -> str:
        return f"{user.pk} {user.password} {user.email} {user.last_login} {timestamp}"


def login_path(user: User) -> str:
    return reverse("login-link", args=[user.pk, _LoginTokens().make_token(user)])


def user_for(user_id: int, token: str) -> User | None:
    user = User.objects.filter(pk=user_id, is_active=True).first()
    return user if user and _LoginTokens().check_token(user, token) else None


def admin_without_password() -> User | None:
    """Return the first admin, created if need be, while no admin has a way to log in."""
    admins = list(User.objects.filter(is_superuser=True, is_active=True).order_by("pk"))
    if any(admin.has_a_way_in for admin in admins):
        return None
    if admins:
        return admins[0]
    name, number = "admin", 1
    while User.objects.filter(username__iexact=name).exists():
        number += 1
        name = f"admin{number}"
    return User.objects.create_superuser(name, password=None)


def remember_use(request: HttpRequest) -> None:
    request.session[_USED_AT] = time.time()


def was_just_used(request: HttpRequest) -> bool:
    """Whether the session began with a link so lately that it stands in for the password."""
    return bool(time.time() - request.session.get(_USED_AT, 0) < _FRESH_SECONDS)
