"""API tokens. They are long and random, so a fast hash is enough."""

import hashlib
import secrets
from datetime import timedelta

from django.http import HttpRequest
from django.utils import timezone

from leaderboard.accounts.models import Token, User

MAX_TOKENS = 20
# So that a client which polls does not write at every request.
_USE_NOTED_EVERY = timedelta(minutes=10)
_DOUBLE_CLICK = timedelta(seconds=10)


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def secret_from(seed: str) -> str:
    """Return the token for a seed of 48 or more unguessable hex digits."""
    return f"hel_{seed[:48]}"


def is_just_issued(owner: User, secret: str) -> bool:
    recent = owner.tokens.filter(created_at__gt=timezone.now() - _DOUBLE_CLICK)
    return recent.filter(sha256=_digest(secret)).exists()


def issue(owner: User, name: str, seed: str = "") -> str:
    secret = secret_from(seed or secrets.token_hex(24))
    Token.objects.create(owner=owner, name=name, sha256=_digest(secret), ending=secret[-4:])
    return secret


def bearer_of(request: HttpRequest) -> User | None:
    scheme, _, secret = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() != "bearer":
        return None
    found = Token.objects.filter(sha256=_digest(secret.strip()), owner__is_active=True)
    token = found.select_related("owner").first()
    if token and (not token.used_at or timezone.now() - token.used_at > _USE_NOTED_EVERY):
        found.update(used_at=timezone.now())
    return token.owner if token else None
