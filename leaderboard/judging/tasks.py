"""Celery's entry points. Each is safe to lose, to delay and to deliver twice."""

from billiard.process import current_process
from celery.signals import worker_process_init
from django.db import connection

from evaluator.benchmarks import BENCHMARKS
from leaderboard.celery import app, send
from leaderboard.judging import heartbeats, intake, leases
from leaderboard.judging.worker.languages import LanguageQueues, queue_of
from leaderboard.judging.worker.process import WorkerProcess
from leaderboard.judging.worker.shift import Shift
from leaderboard.library import versions
from leaderboard.submissions.models import Upload
from leaderboard.submissions.reading import read_draft, unread_drafts


def _wake(language: str) -> None:
    send(judge_batches, language, queue=queue_of(language))


def _wake_after_proof(language: str) -> None:
    _wake(language)
    connection.close()  # This is the proof's own thread.


app.steps["consumer"].add(LanguageQueues)
this_process = WorkerProcess(on_proof=_wake_after_proof)


@worker_process_init.connect  # type: ignore[untyped-decorator]
def _open_sandbox(**_: object) -> None:
    if "judging" in app.amqp.queues.consume_from:
        this_process.open(number=current_process().index + 1)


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
def judge_batches(language: str = "python") -> None:
    if (pool := this_process.pool()) is None:
        return
    this_process.proofs.want(language)
    with this_process.guarded():
        if Shift(pool, this_process.benchmarks, call_for_help=wake_workers).work():
            wake_workers()


@app.task  # type: ignore[untyped-decorator]
def check_version(version_id: int) -> None:
    if pool := this_process.pool():
        with this_process.guarded():
            versions.check(version_id, pool)


def ask_to_read(upload: Upload) -> None:
    send(read_upload, upload.pk)


def wake_workers() -> None:
    """Wakes one for each language. If it finds more than a batch waiting, it wakes the next."""
    send(judge_batches)
    waiting = leases.claimable().values_list("benchmark", flat=True).distinct()
    compiled = [BENCHMARKS[name] for name in waiting if name in BENCHMARKS]
    compiled = [each for each in compiled if each.language != "python"]
    # A queue that nobody listens to would only fill up.
    if compiled and heartbeats.heard_lately().exists():
        lacking = heartbeats.lacking_everywhere()
        for language in {each.language for each in compiled if each.name not in lacking}:
            _wake(language)
