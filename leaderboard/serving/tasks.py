"""Celery's entry points for the work that needs no sandbox."""

from leaderboard.catalogue import fetching
from leaderboard.celery import app
from leaderboard.runs import asking
from leaderboard.submissions import drafts, intake
from leaderboard.submissions.reading import read_draft
from leaderboard.work.waking import Task, wake


def read_upload(upload_id: int) -> None:
    if (upload := read_draft(upload_id)) is None:
        return
    if upload.submit_as:
        intake.submit_unattended(upload)
    # The same user's next large file may have been made to wait for this one.
    if next_one := drafts.next_to_read().filter(owner=upload.owner).first():
        wake(Task.READ_UPLOAD, next_one.pk)


app.task(read_upload, name=Task.READ_UPLOAD.value)
app.task(fetching.fetch_requested, name=Task.FETCH_CATALOGUE.value)
app.task(asking.work_on, name=Task.ASK_MODEL.value)
app.task(asking.list_models, name=Task.LIST_MODELS.value)
