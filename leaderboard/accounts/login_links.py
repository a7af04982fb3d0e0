"""One-time log-in links. With them, no site ever has a default password."""

from django.contrib.auth.tokens import PasswordResetTokenGenerator
from django.urls import reverse

from leaderboard.accounts.models import User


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
    """Return the first admin, created if need be, while no admin can log in by password."""
    admins = list(User.objects.filter(is_superuser=True, is_active=True).order_by("pk"))
    if any(admin.has_usable_password() for admin in admins):
        return None
    if admins:
        return admins[0]
    name, number = "admin", 1
    while User.objects.filter(username__iexact=name).exists():
        number += 1
        name = f"admin{number}"
    return User.objects.create_superuser(name, password=None)
