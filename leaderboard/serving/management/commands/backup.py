import sqlite3
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError
from django.db import Error

from leaderboard.maintenance import schema
from leaderboard.maintenance.backups.writing import write_backup
from leaderboard.serving.command import SiteCommand


class Command(SiteCommand):
    help = "Writes the whole site to one file. The site may be running."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("path", type=Path, metavar="FILE.zip")

    def handle(self, *args: Any, path: Path, **options: Any) -> None:
        if path.exists():
            raise CommandError(
                f"{path} exists, and a backup never overwrites. Choose another name."
            )
        schema.require_site()
        try:
            rows = write_backup(path)
        except (OSError, Error, sqlite3.Error) as error:
            reason = getattr(error, "strerror", None) or error
            raise CommandError(f"{path} was not written: {reason}.") from None
        self.stdout.write(f"Wrote {rows:,} rows to {path}. It holds private work, so keep it safe.")
