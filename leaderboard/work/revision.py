"""One counter that every cache follows. Whatever changes anything public raises it.

Each change adds a row, and the counter is their sum. So no writer waits for another's lock, and the
counter moves at every commit, in whatever order transactions end.
"""

from django.db import transaction
from django.db.models import Sum

from leaderboard.work.models import PublicChange

_ROWS_PER_FOLD = 900


def current() -> int:
    return PublicChange.objects.aggregate(total=Sum("count"))["total"] or 0


def advance(**_signal_arguments: object) -> None:
    """Raise the counter. Call it in the transaction that makes the change."""
    PublicChange.objects.create()


def fold() -> None:
    """Keep the table short, and the sum as it is."""
    rows = dict(PublicChange.objects.values_list("pk", "count")[:_ROWS_PER_FOLD])
    if len(rows) < 2:
        return
    with transaction.atomic():
        deleted, _ = PublicChange.objects.filter(pk__in=rows).delete()
        if deleted == len(rows):
            PublicChange.objects.create(count=sum(rows.values()))
        else:  # Another sweeper is folding the same rows.
            transaction.set_rollback(True)
