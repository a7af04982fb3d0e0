"""The Celery application. Messages only say that there is work; the database is the record."""

import os

from celery import Celery
from celery.signals import setup_logging

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "leaderboard.settings")
# Celery would load every page to run Django's checks, and a worker serves none.
os.environ.setdefault("CELERY_SKIP_CHECKS", "1")

app = Celery(
    "leaderboard",
    include=[
        "leaderboard.judging.tasks",
        "leaderboard.measures.tasks",
        "leaderboard.serving.tasks",
    ],
)
app.config_from_object("django.conf:settings", namespace="CELERY")


@setup_logging.connect  # type: ignore[untyped-decorator]
def _keep_djangos_logging(**_: object) -> None:
    """Celery sets up its own unless something listens here."""
