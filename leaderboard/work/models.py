from datetime import UTC, datetime

from django.db import models
from django.utils import timezone

LONG_AGO = datetime(2000, 1, 1, tzinfo=UTC)


class Leased(models.Model):
    """A piece of background work. Only `work.leases` writes these columns."""

    lease = models.CharField(max_length=20, blank=True, help_text="Its latest holder's token.")
    claimable_at = models.DateTimeField(
        default=timezone.now, help_text="No worker may take it before this."
    )
    attempts = models.PositiveSmallIntegerField(
        default=0, help_text="Claims since it last got further."
    )
    last_fault = models.TextField(blank=True, help_text="Why its latest attempt failed.")

    class Meta:
        abstract = True


class PublicChange(models.Model):
    """A part of the revision counter, which is the sum of these rows. See `work.revision`."""

    count = models.BigIntegerField(default=1)

    def __str__(self) -> str:
        return f"{self.count} public changes"
