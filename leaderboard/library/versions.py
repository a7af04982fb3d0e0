"""A new version's way into use: stored, checked in the sandbox, and made current."""

import hashlib
import json
import time
from collections.abc import Mapping
from functools import partial

from django.conf import settings
from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from evaluator.benchmarks import humaneval_v
from evaluator.benchmarks.problem_file import Row
from evaluator.errors import CannotJudge
from evaluator.sandbox.pool import Pool
from evaluator.vetting import Vetting, vet
from leaderboard.library import shelf
from leaderboard.library.models import Diagram, StoredBenchmark, Version

State = Version.State
_MAX_ATTEMPTS, _MAX_SECONDS = 3, 600
_UNUSED = (State.WAITING, State.FAULTY, State.FAILED)


class _GivenUp(Exception):
    pass


@transaction.atomic
def add(
    benchmark: StoredBenchmark,
    rows: list[Row],
    *,
    hides_tests: bool,
    label: str = "",
    diagrams: Mapping[str, bytes] | None = None,
) -> Version | None:
    """None if it would be the same as the current one. It replaces any that never came into use."""
    _lock(benchmark.pk)
    digest = hashlib.sha256(json.dumps([rows, label], sort_keys=True).encode()).hexdigest()
    own = benchmark.versions.defer("rows")
    own.filter(state__in=_UNUSED).delete()
    if own.filter(state=State.CURRENT, digest=digest, hides_tests=hides_tests).exists():
        return None
    if hides_tests and (shown := own.filter(state=State.CURRENT, hides_tests=False).first()):
        _hide(shown)
        if shown.digest == digest:
            return None
    number = own.count() + 1
    version = benchmark.versions.create(
        number=number,
        label=label or f"{number}-{digest[:8]}",
        digest=digest,
        rows=rows,
        problem_count=len(rows),
        hides_tests=hides_tests,
    )
    for task_id, content in (diagrams or {}).items():
        Diagram.objects.create(version=version, task_id=task_id, content=content)
    return version


def _hide(shown: Version) -> None:
    """At once, and not when a new file has passed its check."""
    number = shown.number + 1
    kept = {name: getattr(shown, name) for name in ("benchmark", "digest", "rows", "problem_count")}
    hidden = Version.objects.create(
        **kept, number=number, label=f"{number}-{shown.digest[:8]}", hides_tests=True
    )
    _make_current(shown.benchmark_id, hidden.pk)


def add_humaneval_v(content: bytes) -> Version | None:
    rows, diagrams = humaneval_v.read_parquet(content)
    benchmark, _ = StoredBenchmark.objects.get_or_create(
        name=humaneval_v.FAMILY, defaults={"title": "HumanEval-V", "is_public": True}
    )
    label = humaneval_v.version_of(content)
    return add(benchmark, rows, hides_tests=False, label=label, diagrams=diagrams)


def unchecked() -> QuerySet[Version]:
    return Version.objects.filter(state=State.WAITING, lease_until__lte=timezone.now())


def check(version_id: int, pool: Pool) -> None:
    """Safe to call twice. A version with no fault comes into use."""
    claim = {"lease_until": timezone.now() + settings.LEASE, "attempts": F("attempts") + 1}
    waiting = Version.objects.filter(pk=version_id, state=State.WAITING)
    version = waiting.first() if unchecked().filter(pk=version_id).update(**claim) else None
    if version is None:
        return
    try:
        if version.attempts > _MAX_ATTEMPTS:
            raise _GivenUp("The worker stopped each time that it checked these problems.")
        tick = partial(_renew, waiting, started=time.monotonic(), renewed=[time.monotonic()])
        vetting = vet(shelf.problems_of(version), pool, tick)
    except (_GivenUp, CannotJudge) as reason:
        pool.close()
        waiting.update(state=State.FAILED, error=str(reason))
        return
    _record(version, vetting)


def _renew(waiting: QuerySet[Version], started: float, renewed: list[float]) -> None:
    now = time.monotonic()
    if now - started > _MAX_SECONDS:
        raise _GivenUp("Checking took over ten minutes. Do some references or tests never end?")
    if now - renewed[0] > 1:
        renewed[0] = now
        if not waiting.update(lease_until=timezone.now() + settings.LEASE):
            raise _GivenUp


@transaction.atomic
def _record(version: Version, vetting: Vetting) -> None:
    # An official problem stays, so that scores compare. Its fault is shown as an erratum.
    is_official = version.benchmark.owner_id is None
    rows = [
        row
        | {"shares_process": vetting.problems[row["task_id"]].shares_process}
        | {"erratum": vetting.faults.get(row["task_id"], "") if is_official else ""}
        for row in version.rows
    ]
    faults = [
        (task_id, fault.partition(". ")[0].rstrip(".") + "." if version.hides_tests else fault)
        for task_id, fault in vetting.faults.items()
    ]
    _lock(version.benchmark_id)
    waiting = Version.objects.filter(pk=version.pk, state=State.WAITING)
    is_recorded = waiting.update(state=State.FAULTY, rows=rows, faults=faults)
    if is_recorded and (is_official or not vetting.faults):
        _make_current(version.benchmark_id, version.pk)


@transaction.atomic
def use_sound_problems(benchmark: StoredBenchmark, number: int) -> bool:
    _lock(benchmark.pk)
    version = benchmark.versions.filter(number=number, state=State.FAULTY).first()
    if version is None or len(version.faults) == version.problem_count:
        return False
    faulty = dict(version.faults)
    version.rows = [row for row in version.rows if row["task_id"] not in faulty]
    version.problem_count = len(version.rows)
    version.save()
    _make_current(benchmark.pk, version.pk)
    return True


def _make_current(benchmark_id: int, version_id: int) -> None:
    own = Version.objects.filter(benchmark=benchmark_id)
    own.filter(state=State.CURRENT).update(state=State.REPLACED)
    own.filter(pk=version_id).update(state=State.CURRENT)
    Diagram.objects.filter(version__in=own.filter(state=State.REPLACED)).only("pk").delete()


def _lock(benchmark_id: int) -> None:
    StoredBenchmark.objects.select_for_update(no_key=True).filter(pk=benchmark_id).first()
