import logging

from leaderboard.catalogue.entries import entries
from leaderboard.catalogue.fetching import fetch_entries
from leaderboard.celery import app

logger = logging.getLogger(__name__)


@app.task  # type: ignore[untyped-decorator]
def fetch_catalogue(key: str = "") -> None:
    """All that have not been fetched, or the one that staff asked for."""
    wanted = [entries()[key]] if key else entries().values()
    if shortfall := fetch_entries(wanted, again=bool(key)):
        logger.warning("%s", shortfall)
