"""Tells a worker that there is work. A message is safe to lose, to delay and to deliver twice."""

import logging
from enum import StrEnum, auto
from functools import partial

from django.db import transaction

from leaderboard.celery import app

logger = logging.getLogger(__name__)
# The sweeper repeats any message that is still needed, so old ones need not pile up.
_MESSAGE_SECONDS = 120


class Task(StrEnum):
    READ_UPLOAD = auto()
    JUDGE_BATCHES = auto()
    CHECK_VERSION = auto()
    READ_CODE = auto()
    TIME_ANSWERS = auto()
    FETCH_CATALOGUE = auto()
    ASK_MODEL = auto()
    LIST_MODELS = auto()


def wake(task: Task, *arguments: int | str, queue: str | None = None) -> None:
    """Send a message, once the current transaction has committed."""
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


def broker_fault(retries: int = 0) -> str:
    """Return why the broker cannot be reached, or nothing."""
    try:
        with app.connection_for_write() as connection:
            connection.ensure_connection(max_retries=retries, interval_start=0.5, interval_step=0)
    except Exception as error:
        return str(error)
    return ""
