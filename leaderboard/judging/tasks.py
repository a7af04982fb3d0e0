"""Celery's entry points. Each is safe to lose, to delay and to deliver twice."""

import logging
from typing import Any

from celery import Task
from django.db import transaction

from evaluator.errors import CannotJudge
from leaderboard.celery import app
from leaderboard.judging import planning
from leaderboard.judging.shift import Shift
from leaderboard.judging.workers import Bench
from leaderboard.submissions.models import Submission, Upload
from leaderboard.submissions.reading import read_draft

logger = logging.getLogger(__name__)

# The sweeper repeats any call that is still needed, so old messages need not pile up.
_MESSAGE_SECONDS = 120
_bench = Bench()


@app.task  # type: ignore[untyped-decorator]
def read_upload(upload_id: int) -> None:
    upload = read_draft(upload_id)
    if upload and upload.submit_as:
        submit(upload, upload.submit_as)


@app.task  # type: ignore[untyped-decorator]
def judge_batches() -> None:
    pool, benchmarks = _bench.pool(), _bench.data.ready()
    _bench.report()
    if pool is None:
        return
    try:
        if Shift(pool, benchmarks, call_for_help=wake_workers).work():
            wake_workers()
    except CannotJudge as error:
        _bench.give_up(error)
    except BaseException:
        pool.close()  # Its jobs belong to a shift that is over. Their leases will run out.
        raise
    _bench.report()


def submit(upload: Upload, fields: dict[str, Any]) -> Submission | None:
    submission = planning.accept(upload, fields)
    wake_workers()
    return submission


def ask_to_read(upload: Upload) -> None:
    send(read_upload, upload.pk)


def wake_workers() -> None:
    """Wakes one. If it finds more than a batch waiting, it wakes the next."""
    send(judge_batches)


def send(task: Task, *arguments: int | str, expires: int | None = _MESSAGE_SECONDS) -> None:
    def attempt() -> None:
        try:
            task.apply_async(arguments, expires=expires, retry=False)
        except Exception as error:
            logger.warning("The broker refused a message, which will be sent again: %s", error)

    transaction.on_commit(attempt)
