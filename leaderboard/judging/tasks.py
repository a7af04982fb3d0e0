"""Celery's entry points. Each is safe to lose, to delay and to deliver twice."""

from billiard.process import current_process
from celery.signals import worker_process_init

from evaluator.errors import CannotJudge
from leaderboard.celery import app, send
from leaderboard.judging import intake
from leaderboard.judging.bench import Bench
from leaderboard.judging.shift import Shift
from leaderboard.submissions.models import Upload
from leaderboard.submissions.reading import read_draft, unread_drafts

_bench = Bench()


@worker_process_init.connect  # type: ignore[untyped-decorator]
def _open_bench(**_: object) -> None:
    if "judging" in app.amqp.queues.consume_from:
        _bench.open(number=current_process().index + 1)


@app.task  # type: ignore[untyped-decorator]
def read_upload(upload_id: int) -> None:
    if (upload := read_draft(upload_id)) is None:
        return
    if upload.submit_as:
        intake.submit_unattended(upload)
        wake_workers()
    if upload.owner and (next_one := unread_drafts().filter(owner=upload.owner).first()):
        ask_to_read(next_one)  # It may have been made to wait for this one.


@app.task  # type: ignore[untyped-decorator]
def judge_batches() -> None:
    if (pool := _bench.pool()) is None:
        return
    try:
        if Shift(pool, _bench.data.ready, call_for_help=wake_workers).work():
            wake_workers()
    except CannotJudge as error:
        _bench.give_up(error)
    except BaseException:
        pool.close()  # Its jobs belong to a shift that is over. Their leases will run out.
        raise


def ask_to_read(upload: Upload) -> None:
    send(read_upload, upload.pk)


def wake_workers() -> None:
    """Wakes one. If it finds more than a batch waiting, it wakes the next."""
    send(judge_batches)
