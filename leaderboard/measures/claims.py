"""Which measures are still to be taken, and who is taking each."""

from collections.abc import Iterable
from datetime import timedelta

from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone

from evaluator.benchmarks import HUMANEVAL_PLUS
from leaderboard.judging.models import Evaluation
from leaderboard.measures import flags
from leaderboard.measures.models import Measure
from leaderboard.submissions.models import Submission, new_key

Kind = Measure.Kind
LEASE = timedelta(seconds=90)
_MAX_ATTEMPTS = 3


def plan() -> None:
    """Makes a row for each measure that a published score lacks."""
    scored = Evaluation.objects.filter(published=True, from_snapshot=False, cleaner_version__gt=0)
    lacking = scored.filter(~Exists(Measure.objects.filter(evaluation=OuterRef("pk"))))
    Measure.objects.bulk_create(
        [
            Measure(submission_id=submission, evaluation_id=pk, kind=kind)
            for pk, submission, name in lacking.values_list("pk", "submission", "benchmark")
            for kind in (
                [Kind.EFFICIENCY]
                if name == HUMANEVAL_PLUS.name
                else [Kind.MEMORISATION, Kind.QUALITY]
            )
        ],
        ignore_conflicts=True,
    )


def due(kinds: Iterable[str]) -> QuerySet[Measure]:
    return Measure.objects.filter(is_done=False, kind__in=kinds, lease_until__lte=timezone.now())


def under_way(kinds: Iterable[str]) -> int:
    return Measure.objects.filter(
        is_done=False, kind__in=kinds, lease_until__gt=timezone.now()
    ).count()


def claim(kinds: Iterable[str], *, only_screening: bool = False) -> Measure | None:
    """Screening first, then users', then the site's own. One that keeps failing has no result."""
    waiting = due(kinds).filter(submission__is_deleted=False, evaluation__published=True)
    in_turn = waiting.alias(
        is_urgent=Q(kind=Kind.MEMORISATION, submission__is_screened=False),
        is_own=Q(submission__owner=None),
    ).order_by("-is_urgent", "is_own", "lease_until", "pk")
    if only_screening:
        in_turn = in_turn.filter(kind=Kind.MEMORISATION, submission__is_screened=False)
    for pk in in_turn.values_list("pk", flat=True)[:20]:
        lease = new_key()
        changes = {
            "lease": lease,
            "lease_until": timezone.now() + LEASE,
            "attempts": F("attempts") + 1,
        }
        rows = Measure.objects.select_related("evaluation", "submission")
        if due(kinds).filter(pk=pk).update(**changes) and (row := rows.filter(pk=pk).first()):
            if row.attempts <= _MAX_ATTEMPTS:
                return row
            finish(row, None, {}, flags.UNCHECKED if row.kind == Kind.MEMORISATION else "")
    return None


def held(measure: Measure) -> QuerySet[Measure]:
    return Measure.objects.filter(pk=measure.pk, lease=measure.lease, is_done=False)


def renew(measure: Measure) -> None:
    if measure.lease_until < timezone.now() + LEASE / 2:
        measure.lease_until = timezone.now() + LEASE
        held(measure).update(lease_until=measure.lease_until)


@transaction.atomic
def finish(measure: Measure, result: object, by_problem: object, flag: str = "") -> bool:
    if flag and not measure.submission.is_screened:
        flags.raise_flag(measure.submission_id, flag)
    changes: dict[str, object] = {"measures_taken": F("measures_taken") + 1}
    if measure.kind == Kind.MEMORISATION:
        changes["is_screened"] = True
    Submission.objects.filter(pk=measure.submission_id).update(**changes)
    if not held(measure).update(is_done=True, result=result, by_problem=by_problem):
        transaction.set_rollback(True)
        return False
    Measure.objects.filter(
        submission=measure.submission_id, kind=measure.kind, evaluation=None
    ).delete()
    return True
