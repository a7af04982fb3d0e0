"""How much one file, and one user, may ask of the site."""

from dataclasses import dataclass, fields

from django.core.exceptions import ImproperlyConfigured

from evaluator.errors import BadInput
from evaluator.files.limits import FileLimits, limits_from_environment
from leaderboard.configuration import variables


@dataclass(frozen=True)
class Quotas:
    """Each is for one user, but the last, which is for one submission. 0 means no limit."""

    hourly_uploads: int
    daily_submissions: int
    daily_samples: int
    stored_mb: int
    cpu_minutes: int


def quotas(*, by_default: bool) -> Quotas:
    names = (f"LEADERBOARD_{quota.name.upper()}" for quota in fields(Quotas))
    return Quotas(*(variables.number(name, default=None if by_default else 0) for name in names))


@dataclass(frozen=True)
class Caps:
    """What runs may spend. They hold for staff too."""

    run_usd: int
    monthly_usd: int
    run_tokens: int
    monthly_tokens: int


def caps() -> Caps:
    return Caps(*(variables.number(f"LEADERBOARD_{cap.name.upper()}") for cap in fields(Caps)))


def file_limits() -> FileLimits:
    try:
        return limits_from_environment()
    except BadInput as error:
        raise ImproperlyConfigured(str(error)) from error
