"""A worker's part in an upload: check the draft's bytes, and write its samples."""

import time
from collections.abc import Iterable, Iterator
from datetime import timedelta

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from evaluator.benchmarks import BENCHMARKS
from evaluator.errors import BadInput
from evaluator.samples.reading import read_samples
from leaderboard.submissions import storage
from leaderboard.submissions.models import Sample, Upload, new_key

LEASE = timedelta(seconds=30)
MAX_ATTEMPTS = 3
_WRITE_SAMPLES, _WRITE_CHARACTERS, _WRITE_SECONDS = 2000, 4 * 2**20, 5
_OUR_FAULT = "The site failed to read this file, and the fault is ours. Please upload it again."


class _LeaseLost(Exception):
    """The draft was discarded, or given to another worker."""


def unread_drafts() -> QuerySet[Upload]:
    states = (Upload.State.WAITING, Upload.State.READING)
    return Upload.objects.filter(state__in=states, lease_until__lte=timezone.now())


def read_draft(upload_id: int) -> Upload | None:
    """Returns the draft if it is now ready. Safe to call twice, or from two workers at once."""
    lease = new_key()
    claimed = (
        unread_drafts()
        .filter(pk=upload_id)
        .update(
            state=Upload.State.READING,
            lease=lease,
            lease_until=timezone.now() + LEASE,
            attempts=F("attempts") + 1,
        )
    )
    held = Upload.objects.filter(pk=upload_id, lease=lease)
    upload = held.first() if claimed else None
    if upload is None:
        return None
    try:
        storage.delete_samples(
            upload, lambda: _renew(held)
        )  # Those of an attempt that was cut short.
        if upload.attempts > MAX_ATTEMPTS:
            raise BadInput(_OUR_FAULT)
        _write_samples(upload, held)
    except BadInput as error:
        if held.update(state=Upload.State.REJECTED, faults=error.faults):
            storage.delete_samples(upload)
            storage.delete_bytes(upload)
        return None
    except _LeaseLost:
        return None
    return held.first()


def _renew(held: QuerySet[Upload]) -> None:
    if not held.update(lease_until=timezone.now() + LEASE):
        raise _LeaseLost


def _write_samples(upload: Upload, held: QuerySet[Upload]) -> None:
    found = read_samples(storage.open_draft(upload), BENCHMARKS[upload.benchmark])
    rows = (
        Sample(upload=upload, position=at, task_id=one.task_id, text=one.text, length=len(one.text))
        for at, one in enumerate(found)
    )
    count, task_ids = 0, set[str]()
    for group in _in_groups(rows):
        with transaction.atomic():
            _renew(held)
            Sample.objects.bulk_create(group)
        count += len(group)
        task_ids.update(row.task_id for row in group)
    held.update(state=Upload.State.READY, sample_count=count, problem_count=len(task_ids))


def _in_groups(rows: Iterable[Sample]) -> Iterator[list[Sample]]:
    group: list[Sample] = []
    characters, started = 0, time.monotonic()
    for row in rows:
        group.append(row)
        characters += row.length
        is_due = time.monotonic() - started > _WRITE_SECONDS
        if is_due or len(group) == _WRITE_SAMPLES or characters > _WRITE_CHARACTERS:
            yield group
            group, characters, started = [], 0, time.monotonic()
    if group:
        yield group
