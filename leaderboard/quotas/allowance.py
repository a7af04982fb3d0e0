"""What a user may still ask for. Attempts are limited apart from the work that is charged."""

import math
from dataclasses import asdict, dataclass
from datetime import timedelta

from django.conf import settings
from django.db.models import QuerySet, Sum
from django.utils import timezone

from evaluator.text import counted
from leaderboard.accounts.models import User
from leaderboard.accounts.rate_limits import HOUR, LimitReached, RateLimit
from leaderboard.quotas.models import Charge

DAY = timedelta(days=1)
# A CPU budget. It is far more than any real file needs, on HumanEval and HumanEval+ together.
_BASE_SECONDS, _SECONDS_PER_SAMPLE = 900, 2


@dataclass(frozen=True)
class Usage:
    name: str
    used: int
    limit: int | None


def usage(user: User) -> list[Usage]:
    samples = [charge.samples for charge in _todays(user)]
    used = {
        "daily_submissions": len(samples),
        "daily_samples": sum(samples),
        "stored_mb": round(stored_bytes(user) / 2**20),
    }
    quotas = asdict(settings.QUOTAS) if user.has_quotas else {}
    return [Usage(name, amount, quotas.get(name) or None) for name, amount in used.items()]


def count_attempt(user: User) -> None:
    """Count an upload or a retry, so that failed and cancelled work is not free without end."""
    if user.has_quotas:
        limit = RateLimit("uploads and retries this hour", settings.QUOTAS.hourly_uploads, HOUR)
        limit.spend(user.pk)


def check_room(user: User, size: int) -> None:
    """Refuse an upload before it is received, where it could only be refused afterwards."""
    check_samples(user, samples=1)
    if size > room_left(user):
        raise LimitReached(no_room())
    count_attempt(user)


def stored_bytes(owner: User) -> int:
    kept = owner.uploads.exclude(submission__is_deleted=True)
    return kept.aggregate(total=Sum("stored_bytes"))["total"] or 0


def room_left(owner: User | None) -> float:
    """Return the bytes that the owner's quota still allows."""
    if owner is None or not owner.has_quotas or not settings.QUOTAS.stored_mb:
        return math.inf
    return int(settings.QUOTAS.stored_mb) * 2**20 - stored_bytes(owner)


def no_room() -> str:
    return (
        f"This would take you past the {settings.QUOTAS.stored_mb:,} MB of samples that a user "
        "may keep here. Delete a submission that you no longer need."
    )


def cpu_budget(owner: User | None, samples: int) -> float | None:
    """Return one submission's seconds of CPU, or None for no limit."""
    if owner is None or not owner.has_quotas or not settings.QUOTAS.cpu_minutes:
        return None
    return float(
        min(60 * settings.QUOTAS.cpu_minutes, _BASE_SECONDS + _SECONDS_PER_SAMPLE * samples)
    )


def charge(owner: User | None, submission_id: int, samples: int) -> None:
    """Charge a submission, in the transaction that queues its work. Raises LimitReached."""
    if owner is None:
        return
    # One user's charges take turns, so that two cannot both have the last of a quota.
    User.objects.locked(owner.pk)
    if not Charge.objects.filter(submission=submission_id).exists():
        check_samples(owner, samples)
        Charge.objects.create(owner=owner, submission_id=submission_id, samples=samples)


def refund(submission_id: int) -> None:
    Charge.objects.filter(submission=submission_id).delete()


def _todays(user: User) -> QuerySet[Charge]:
    return user.charges.filter(created_at__gt=timezone.now() - DAY).order_by("-created_at")


def _is_over(amount: int, quota: int) -> bool:
    return quota != 0 and amount > quota


def check_samples(user: User, samples: int) -> None:
    if not user.has_quotas:
        return
    most, most_samples = settings.QUOTAS.daily_submissions, settings.QUOTAS.daily_samples
    if _is_over(samples, most_samples):
        raise LimitReached(
            f"That is {samples:,} samples, and a user may have {most_samples:,} judged in a "
            "day. Send fewer for each problem, or ask the site’s staff."
        )
    # Newest first, so the charge that does not fit is the last that must run out.
    for count, earlier in enumerate(_todays(user), start=2):
        samples += earlier.samples
        if _is_over(count, most):
            message = f"You have made the {counted(most, 'submission')} that 24 hours allow."
            raise LimitReached(message, earlier.created_at + DAY)
        if _is_over(samples, most_samples):
            message = f"This would take you past {most_samples:,} samples in 24 hours."
            raise LimitReached(message, earlier.created_at + DAY)
