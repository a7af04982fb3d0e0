"""Rate limits. They are in the database, so every process and host counts together."""

import ipaddress
import math
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import F, QuerySet
from django.http import HttpRequest
from django.utils import timezone
from django.utils.crypto import salted_hmac

from evaluator.text import counted
from leaderboard.accounts.models import AttemptCount

HOUR = timedelta(hours=1)


class LimitReached(Exception):
    """Its message is for the user. `until` is None where waiting will not help."""

    def __init__(self, message: str, until: datetime | None = None) -> None:
        self.seconds = until and max(1, math.ceil((until - timezone.now()).total_seconds()))
        if self.seconds:
            minutes = math.ceil(self.seconds / 60)
            wait = (
                counted(minutes, "minute") if minutes < 120 else f"{math.ceil(minutes / 60)} hours"
            )
            message += f" Try again in {wait}."
        super().__init__(message)

    @property
    def headers(self) -> dict[str, str]:
        return {"Retry-After": str(self.seconds)} if self.seconds else {}


@dataclass(frozen=True)
class RateLimit:
    what: str
    most: int  # 0 means no limit.
    window: timedelta

    def spend(self, party: object) -> None:
        """Count a try before its work is done, so that tries made at once cannot slip through."""
        if not self.most:
            return
        now, row = timezone.now(), self._row(party)
        fresh = AttemptCount(self._key(party), 0, now + self.window)
        with transaction.atomic():
            row.filter(ends_at__lte=now).update(count=0, ends_at=fresh.ends_at)
            AttemptCount.objects.bulk_create([fresh], ignore_conflicts=True)
            if row.filter(count__lt=self.most).update(count=F("count") + 1):
                return
            ends_at = (row.first() or fresh).ends_at
        raise LimitReached(f"There have been too many {self.what}.", ends_at)

    def give_back(self, party: object) -> None:
        self._row(party).filter(count__gt=0).update(count=F("count") - 1)

    def _key(self, party: object) -> str:
        """Return a keyed hash, since people type passwords into the name field."""
        return salted_hmac(self.what, ascii(party), algorithm="sha256").hexdigest()

    def _row(self, party: object) -> QuerySet[AttemptCount]:
        return AttemptCount.objects.filter(key=self._key(party))


def client_address(request: HttpRequest) -> str:
    """Return the address that our outermost proxy saw. What comes before, the client wrote."""
    hops = [*request.headers.get("X-Forwarded-For", "").split(","), request.META["REMOTE_ADDR"]]
    hops = [hop.strip() for hop in hops if hop.strip()] or [""]
    written = hops[max(0, len(hops) - 1 - settings.PROXIES)]
    if written.count(":") == 1 or written.startswith("["):  # Some proxies add the port.
        written = written.rpartition(":")[0].strip("[]")
    try:
        address = ipaddress.ip_address(written)
    except ValueError:
        return "unknown"
    if address.version == 4:
        return str(address)
    # One subscriber has a whole /64.
    return str(address.ipv4_mapped or ipaddress.ip_network((int(address), 64), strict=False))
