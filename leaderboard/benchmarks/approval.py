"""Staff decide on a benchmark's packages, since the workers must download and keep them."""

from django.db import transaction
from django.db.models import QuerySet

from leaderboard.accounts import notices
from leaderboard.accounts.models import User
from leaderboard.benchmarks import versions
from leaderboard.benchmarks.models import StoredBenchmark, Version
from leaderboard.work.waking import Task, wake

State = Version.State


def waiting() -> QuerySet[Version]:
    found = Version.objects.filter(state=State.UNAPPROVED).defer(*Version.LARGE)
    return found.select_related("benchmark__owner").order_by("pk")


def ask(version: Version, asker: User) -> None:
    """Ask staff to approve its packages, or approve them if it is staff who ask."""
    benchmark = version.benchmark
    if asker.is_staff:
        decide(benchmark, version.number, asker, approve=True)
        return
    for user in User.objects.filter(is_staff=True, is_active=True):
        text = f"{asker} asks you to approve the packages of {benchmark}."
        notices.tell(user, text, benchmark.get_absolute_url())


@transaction.atomic
def decide(benchmark: StoredBenchmark, number: int, decider: User, *, approve: bool) -> bool:
    """Approve or decline a version. Return False if it is not waiting for a decision."""
    versions.lock(benchmark.pk)
    if (version := waiting().filter(benchmark=benchmark, number=number).first()) is None:
        return False
    version.state = State.WAITING if approve else State.DECLINED
    version.save(update_fields=["state"])
    if approve:
        approved = sorted({*version.benchmark.approved_packages, *version.packages})
        StoredBenchmark.objects.filter(pk=benchmark.pk).update(approved_packages=approved)
        wake(Task.CHECK_VERSION, version.pk)
    if benchmark.owner and benchmark.owner != decider:
        text = f"Staff {'approved' if approve else 'declined'} the packages of {benchmark}."
        notices.tell(benchmark.owner, text, benchmark.get_absolute_url())
    return True
