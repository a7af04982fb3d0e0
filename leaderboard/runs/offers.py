"""Which providers and models the site offers. Pages know them only by these rows."""

from collections.abc import Collection
from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from leaderboard.runs.models import Provider, Run
from leaderboard.work.waking import Task, wake

PROVIDER_GONE = "The site’s operator has removed this provider."
_LIST_EVERY, _RETRY_AFTER = timedelta(hours=1), timedelta(minutes=1)


@transaction.atomic
def offer(names: Collection[str]) -> None:
    """Offer a starting run worker's providers, in place of any that were offered before."""
    Provider.objects.all().delete()
    Provider.objects.bulk_create(map(Provider, names), ignore_conflicts=True)
    stranded = Run.objects.filter(status__in=Run.UNFINISHED).exclude(provider__in=names)
    stranded.update(status=Run.Status.PAUSED, pause_reason=PROVIDER_GONE)
    wake_for_old_lists()


def _with_old_lists() -> QuerySet[Provider]:
    return Provider.objects.filter(list_again_at__lte=timezone.now())


def wake_for_old_lists() -> None:
    for name in _with_old_lists().values_list("name", flat=True):
        wake(Task.LIST_MODELS, name)


def claim_listing(name: str) -> bool:
    """Claim the listing of a provider's models. If it is not done, it is due again in a minute."""
    due = _with_old_lists().filter(name=name)
    return bool(due.update(list_again_at=timezone.now() + _RETRY_AFTER))


def record_models(name: str, model_names: list[str]) -> None:
    Provider.objects.filter(name=name).update(
        model_names=model_names, listing_fault="", list_again_at=timezone.now() + _LIST_EVERY
    )
