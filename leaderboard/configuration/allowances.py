"""How much one file, and one user, may ask of the site."""

from dataclasses import dataclass, fields

from django.core.exceptions import ImproperlyConfigured

from evaluator.errors import BadInput
from evaluator.samples.limits import FileLimits, limits_from_environment
from leaderboard.configuration import variables


@dataclass(frozen=True)
class Quotas:
    """Each is for one user, but the last, which is for one submission. 0 means no limit."""

    hourly_uploads: int = 60
    daily_submissions: int = 30
    daily_samples: int = 1_000_000
    stored_mb: int = 2048
    cpu_minutes: int = 300


def quotas(*, by_default: bool) -> Quotas:
    return Quotas(
        *(
            variables.number(
                f"LEADERBOARD_{each.name.upper()}",
                default=getattr(Quotas, each.name) if by_default else 0,
            )
            for each in fields(Quotas)
        )
    )


def file_limits() -> FileLimits:
    try:
        return limits_from_environment()
    except BadInput as error:
        raise ImproperlyConfigured(str(error)) from error
