"""Which measures are still to be taken, and who is taking each."""

from collections.abc import Iterable
from datetime import timedelta

from django.db import transaction
from django.db.models import Exists, F, OuterRef, QuerySet
from django.utils import timezone

from evaluator.benchmarks import HUMANEVAL_PLUS
from leaderboard.judging.models import Evaluation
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


def claim(kinds: Iterable[str]) -> Measure | None:
    """Users' before the site's own. One that keeps stopping its worker is left without a result."""
    waiting = due(kinds).filter(submission__is_deleted=False, evaluation__published=True)
    in_turn = waiting.alias(
        is_own=Exists(Submission.objects.filter(pk=OuterRef("submission"), owner=None))
    )
    for pk in in_turn.order_by("is_own", "lease_until", "pk").values_list("pk", flat=True)[:20]:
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
            finish(row, None, {})
    return None


def held(measure: Measure) -> QuerySet[Measure]:
    return Measure.objects.filter(pk=measure.pk, lease=measure.lease, is_done=False)


@transaction.atomic
def finish(measure: Measure, result: object, by_problem: object) -> bool:
    changes: dict[str, object] = {"measured_at": timezone.now()}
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
