"""Checks a new version's problems in the sandbox. One with no fault comes into use."""

import time

from django.db import transaction
from django.db.models import QuerySet

from evaluator.benchmarks.team_problems import marks_of
from evaluator.benchmarks.vetting import Vetting, vet
from evaluator.errors import BadInput, CannotJudge
from evaluator.sandbox.full import packages, workspace
from evaluator.sandbox.pool import Pool
from leaderboard.benchmarks import registry, versions
from leaderboard.benchmarks.models import Version
from leaderboard.work.leases import Lease, WorkKind
from leaderboard.work.waking import Task, wake

State = Version.State
_MAX_SECONDS = 600
_TOO_SLOW = "Checking took over ten minutes. Do some references or tests never end?"
_NO_SANDBOX = "Its sandbox could not be set up. `humaneval score` with its file says why."


class _TooSlow(Exception):
    pass


def _waiting() -> QuerySet[Version]:
    return Version.objects.filter(state=State.WAITING)


def _give_up(version: Version, reason: str) -> None:
    _waiting().filter(pk=version.pk).update(state=State.FAILED, error=reason)


def _wake() -> None:
    for pk in CHECKING.due().values_list("pk", flat=True):
        wake(Task.CHECK_VERSION, pk)


CHECKING: WorkKind[Version] = WorkKind("checking version", _waiting, _give_up, _wake)


def check(version_id: int, pool: Pool) -> None:
    """Check a version. It is safe to call twice. After CannotJudge, it is tried again."""
    if (lease := CHECKING.claim(version_id)) is None:
        return
    with lease:
        try:
            _prepare_sandbox(lease.row)
        except BadInput as error:
            lease.release(state=State.FAILED, error=str(error))
        except CannotJudge as error:  # This worker can still judge the rest, and another may do it.
            lease.retry(str(error))
        else:
            _vet(lease, pool)


def _prepare_sandbox(version: Version) -> None:
    if any(problem.suite.workspace for problem in registry.problems_of(version)):
        workspace.prove()
    # Chosen once, so that every worker installs the same files.
    package_sets = list(map(packages.pinned, version.team_settings.package_sets))
    for pinned in package_sets:
        packages.install(pinned)
    version.installed = "\n".join(map(" ".join, package_sets))


def _vet(lease: Lease[Version], pool: Pool) -> None:
    deadline = time.monotonic() + _MAX_SECONDS

    def tick() -> None:
        lease.check()
        if time.monotonic() > deadline:
            raise _TooSlow

    try:
        _record(lease, vet(registry.problems_of(lease.row), pool, tick))
    except _TooSlow:
        lease.release(state=State.FAILED, error=_TOO_SLOW)
    except CannotJudge as error:
        if not any(problem.suite.workspace for problem in registry.problems_of(lease.row)):
            raise
        # Its own files or packages may be the cause, so the worker goes on with others' work.
        lease.retry(_NO_SANDBOX if lease.row.hides_tests else str(error))
    finally:
        if pool.unfinished:
            pool.close()


@transaction.atomic
def _record(lease: Lease[Version], vetting: Vetting) -> None:
    version = lease.row
    # An official problem stays, so that scores compare. Its fault is shown as an erratum.
    is_official = version.benchmark.owner_id is None
    rows = [
        row
        | marks_of(vetting.problems[row["task_id"]])
        | {"erratum": vetting.faults.get(row["task_id"], "") if is_official else ""}
        for row in version.rows
    ]
    faults = [
        (task_id, fault.partition(". ")[0].rstrip(".") + "." if version.hides_tests else fault)
        for task_id, fault in vetting.faults.items()
    ]
    versions.lock(version.benchmark_id)
    lease.release(
        state=State.FAULTY,
        rows=rows,
        faults=faults,
        installed=version.installed,
        needs_full_sandbox=any(problem.suite.workspace for problem in vetting.problems.values()),
    )
    if is_official or not vetting.faults:
        versions.make_current(version.benchmark_id, version.pk)
