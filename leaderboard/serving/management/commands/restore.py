from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError
from django.db import Error

from leaderboard.maintenance.backups.restoring import restore_backup
from leaderboard.serving.command import SiteCommand


class Command(SiteCommand):
    help = "Fills an empty database, SQLite or PostgreSQL, from a backup."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("path", type=Path, metavar="FILE.zip")

    def handle(self, *args: Any, path: Path, **options: Any) -> None:
        try:
            rows = restore_backup(path)
        except (OSError, Error) as error:
            reason = getattr(error, "strerror", None) or error
            raise CommandError(f"{path} was not restored: {reason}.") from None
        self.stdout.write(f"Restored {rows:,} rows. Unfinished work goes on when the site starts.")
