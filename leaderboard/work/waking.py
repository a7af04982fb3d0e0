"""Tells a worker that there is work. A message is safe to lose, to delay and to deliver twice."""

import logging
from enum import StrEnum
from functools import partial

from django.db import transaction

from leaderboard.celery import app

logger = logging.getLogger(__name__)
# The sweeper repeats any message that is still needed, so old ones need not pile up.
_MESSAGE_SECONDS = 120


class Task(StrEnum):
    """Celery's name for each task. A broker keeps messages across an upgrade, so it must stay."""

    READ_UPLOAD = "leaderboard.judging.tasks.read_upload"
    JUDGE_BATCHES = "leaderboard.judging.tasks.judge_batches"
    CHECK_VERSION = "leaderboard.judging.tasks.check_version"
    READ_CODE = "leaderboard.measures.tasks.read_code"
    TIME_ANSWERS = "leaderboard.measures.tasks.time_answers"
    FETCH_CATALOGUE = "leaderboard.catalogue.tasks.fetch_catalogue"
    ASK_MODEL = "leaderboard.runs.tasks.ask_model"
    LIST_MODELS = "leaderboard.runs.tasks.list_models"


def wake(task: Task, *arguments: int | str, queue: str | None = None) -> None:
    """The message goes once the current transaction has committed."""
    transaction.on_commit(partial(_send, task, arguments, queue))


def _send(task: Task, arguments: tuple[int | str, ...], queue: str | None) -> None:
    try:
        # A connection of its own, since a pooled one would retry for seconds in a request.
        with app.connection_for_write(transport_options={"max_retries": 0}) as connection:
            app.send_task(
                task.value,
                arguments,
                expires=_MESSAGE_SECONDS,
                retry=False,
                ignore_result=True,
                connection=connection,
                **({"queue": queue} if queue else {}),
            )
    except Exception as error:
        logger.warning("The broker refused a message, which will be sent again: %s", error)


def broker_fault() -> str:
    """Why the broker cannot be reached, or nothing."""
    try:
        with app.connection_for_write() as connection:
            connection.ensure_connection(max_retries=0)
    except Exception as error:
        return str(error)
    return ""
