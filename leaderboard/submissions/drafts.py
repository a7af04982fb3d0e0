"""A draft's life, from its bytes' arrival until it is submitted or discarded.

    receiving ──▶ waiting ──▶ reading ──▶ ready ──▶ (a submission)
                     ▲           ├──▶ rejected   └──▶ over quota
                     └─────── question

Its owner can discard it in any state.
"""

from collections.abc import Mapping

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from leaderboard.submissions import storage
from leaderboard.submissions.models import Upload
from leaderboard.work.leases import WorkKind, unclaimed
from leaderboard.work.waking import Task, wake

State = Upload.State
# One user's files above this are read in turn, so that they cannot hold every reader.
_LARGE_BYTES = 2**18
_OUR_FAULT = "The site failed to read this file, and the fault is ours. Please upload it again."


def _unread() -> QuerySet[Upload]:
    return Upload.objects.filter(state__in=(State.WAITING, State.READING))


def next_to_read() -> QuerySet[Upload]:
    owner_is_served = Exists(
        READING.under_way().filter(owner=OuterRef("owner"), size__gt=_LARGE_BYTES)
    )
    return READING.due().filter(Q(size__lte=_LARGE_BYTES) | ~Q(owner_is_served))


def _give_up(upload: Upload, reason: str) -> None:
    _unread().filter(pk=upload.pk).update(**closed(State.REJECTED, [_OUR_FAULT]))


def _wake() -> None:
    for pk in next_to_read().values_list("pk", flat=True):
        wake(Task.READ_UPLOAD, pk)


READING: WorkKind[Upload] = WorkKind("reading upload", _unread, _give_up, _wake)


def closed(state: str, faults: list[str]) -> dict[str, object]:
    """Return the columns of a draft that will never be submitted. The sweeper empties it."""
    return {"state": state, "faults": faults, "stored_bytes": 0, "settled_at": timezone.now()}


def is_corrected(draft: Upload) -> bool:
    """Whether it was refused, and its owner has since sent another file in its place."""
    if draft.state not in Upload.CLOSED:
        return False
    has_settled = Q(submission__isnull=False) | Q(state__in=Upload.CLOSED)
    in_its_place = Q(file_name=draft.file_name) & has_settled
    if draft.place_in_series:
        series, step = draft.place_in_series
        in_its_place = Q(submit_as__series=series, submit_as__step=step)
        in_its_place |= Q(submission__series__name=series, submission__step=step)
    later = Upload.objects.filter(owner=draft.owner_id, pk__gt=draft.pk)
    return later.filter(in_its_place).exclude(state=State.DISCARDED).exists()


def answer_question(upload: Upload, answers: Mapping[str, object]) -> None:
    """Have the draft read again, if this answers the question that stands and not an old one."""
    choice: dict[str, object] = {}
    question, benchmark = upload.question, answers.get("benchmark")
    answer = answers.get(question["option"]) if question else None
    if question and answer in [offered["value"] for offered in question["choices"]]:
        choice = {question["option"]: answer}
    elif benchmark in (upload.findings.get("benchmark_choices") or ()):
        choice = {"benchmark": benchmark, "is_guess": False}
    asking = Upload.objects.filter(pk=upload.pk, state=State.QUESTION, settled_at=upload.settled_at)
    if choice and asking.update(**choice, **unclaimed(), state=State.WAITING, faults=[]):
        wake(Task.READ_UPLOAD, upload.pk)


@transaction.atomic
def close(upload: Upload, state: str, faults: list[str]) -> bool:
    """Close a draft. Return False if it has become a submission, and is kept."""
    # The lock orders this against a confirmation, and the new state turns away any reader.
    Upload.objects.select_for_update().filter(pk=upload.pk).first()
    return bool(
        Upload.objects.filter(pk=upload.pk, submission=None).update(**closed(state, faults))
    )


def discard(upload: Upload) -> bool:
    """Remove a draft. Return False if it has become a submission, and is kept."""
    if is_closed := close(upload, State.DISCARDED, []):
        storage.remove(upload)
    return is_closed
