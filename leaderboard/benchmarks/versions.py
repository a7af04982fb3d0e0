"""Adds a version of a benchmark, and brings it into use. `checking` comes in between."""

import hashlib
import json
from collections.abc import Mapping

from django.db import transaction

from evaluator.benchmarks import humaneval_v
from evaluator.benchmarks.team_problems import Row
from evaluator.benchmarks.team_settings import TeamSettings
from leaderboard.benchmarks.models import Diagram, StoredBenchmark, Version
from leaderboard.work import revision
from leaderboard.work.leases import unclaimed
from leaderboard.work.waking import Task, wake

State = Version.State
_UNUSED = (State.UNAPPROVED, State.DECLINED, State.WAITING, State.FAULTY, State.FAILED)
_NO_SETTINGS = TeamSettings()
_CONTENT = "benchmark digest rows settings packages installed needs_full_sandbox problem_count"


@transaction.atomic
def add(
    benchmark: StoredBenchmark,
    rows: list[Row],
    *,
    hides_tests: bool,
    settings: TeamSettings = _NO_SETTINGS,
    label: str = "",
    diagrams: Mapping[str, bytes] | None = None,
) -> Version | None:
    """Add a version in place of any unused one. Return None if it is as the current one."""
    lock(benchmark.pk)
    record = settings.as_record()
    # Stored digests of files without settings have two items, and the same file must match them.
    whole = [rows, label, record] if record else [rows, label]
    digest = hashlib.sha256(json.dumps(whole, sort_keys=True).encode()).hexdigest()
    own = benchmark.versions.defer(*Version.LARGE)
    own.filter(state__in=_UNUSED).delete()
    if own.filter(state=State.CURRENT, digest=digest, hides_tests=hides_tests).exists():
        return None
    shown = own.filter(state=State.CURRENT, hides_tests=False).first()
    if hides_tests and shown:
        _hide(shown)
        if shown.digest == digest:
            return None
    number = own.count() + 1
    is_approved = set(settings.all_packages) <= set(benchmark.approved_packages)
    version = benchmark.versions.create(
        number=number,
        label=label or f"{number}-{digest[:8]}",
        digest=digest,
        rows=rows,
        settings=record,
        packages=settings.all_packages,
        state=State.WAITING if is_approved else State.UNAPPROVED,
        problem_count=len(rows),
        hides_tests=hides_tests,
    )
    for task_id, content in (diagrams or {}).items():
        Diagram.objects.create(version=version, task_id=task_id, content=content)
    if is_approved:
        wake(Task.CHECK_VERSION, version.pk)
    return version


def _hide(shown: Version) -> None:
    """Hide the current tests at once, and not only when a new file has passed its check."""
    number = shown.number + 1
    kept = {name: getattr(shown, name) for name in _CONTENT.split()}
    hidden = Version.objects.create(
        **kept, number=number, label=f"{number}-{shown.digest[:8]}", hides_tests=True
    )
    make_current(shown.benchmark_id, hidden.pk)


def add_humaneval_v(content: bytes) -> Version | None:
    rows, diagrams = humaneval_v.read_parquet(content)
    benchmark, _ = StoredBenchmark.objects.get_or_create(
        name=humaneval_v.FAMILY, defaults={"title": "HumanEval-V", "is_public": True}
    )
    label = humaneval_v.version_of(content)
    return add(benchmark, rows, hides_tests=False, label=label, diagrams=diagrams)


@transaction.atomic
def use_sound_problems(benchmark: StoredBenchmark, number: int) -> bool:
    lock(benchmark.pk)
    version = benchmark.versions.filter(number=number, state=State.FAULTY).first()
    if version is None or len(version.faults) == version.problem_count:
        return False
    faulty = dict(version.faults)
    version.rows = [row for row in version.rows if row["task_id"] not in faulty]
    version.problem_count = len(version.rows)
    version.save()
    make_current(benchmark.pk, version.pk)
    return True


def check_again(benchmark: StoredBenchmark, number: int) -> None:
    """Give a version that could not be checked all its attempts anew."""
    failed = benchmark.versions.filter(number=number, state=State.FAILED)
    for pk in list(failed.values_list("pk", flat=True)):
        failed.update(state=State.WAITING, error="", **unclaimed())
        wake(Task.CHECK_VERSION, pk)


def make_current(benchmark_id: int, version_id: int) -> None:
    own = Version.objects.filter(benchmark=benchmark_id)
    own.filter(state=State.CURRENT).update(state=State.REPLACED)
    own.filter(pk=version_id).update(state=State.CURRENT)
    Diagram.objects.filter(version__in=own.filter(state=State.REPLACED)).only("pk").delete()
    revision.advance()


def lock(benchmark_id: int) -> None:
    StoredBenchmark.objects.select_for_update(no_key=True).filter(pk=benchmark_id).first()
