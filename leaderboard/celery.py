"""The Celery application. Messages only say that there is work; the database is the record."""

import logging
import os

from celery import Celery, Task
from celery.signals import setup_logging
from django.db import transaction

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "leaderboard.settings")
# Celery would load every page to run Django's checks, and a worker serves none.
os.environ.setdefault("CELERY_SKIP_CHECKS", "1")

logger = logging.getLogger(__name__)
# The sweeper repeats any call that is still needed, so old messages need not pile up.
_MESSAGE_SECONDS = 120

app = Celery(
    "leaderboard",
    include=[
        "leaderboard.judging.tasks",
        "leaderboard.measures.tasks",
        "leaderboard.catalogue.tasks",
    ],
)
app.config_from_object("django.conf:settings", namespace="CELERY")


@setup_logging.connect  # type: ignore[untyped-decorator]
def _keep_djangos_logging(**_: object) -> None:
    """Celery sets up its own unless something listens here."""


def send(
    task: Task, *arguments: int | str, expires: int | None = _MESSAGE_SECONDS, **routing: str
) -> None:
    def attempt() -> None:
        try:
            # A connection of its own, since a pooled one would retry for seconds in a request.
            with app.connection_for_write(transport_options={"max_retries": 0}) as connection:
                task.apply_async(
                    arguments, expires=expires, retry=False, connection=connection, **routing
                )
        except Exception as error:
            logger.warning("The broker refused a message, which will be sent again: %s", error)

    transaction.on_commit(attempt)


def broker_fault() -> str:
    """Why the broker cannot be reached, or nothing."""
    try:
        with app.connection_for_write() as connection:
            connection.ensure_connection(max_retries=0)
    except Exception as error:
        return str(error)
    return ""
