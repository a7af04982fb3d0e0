from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import CommandError

from evaluator.errors import BadInput
from leaderboard.configuration import variables
from leaderboard.exporting.folder import export_site
from leaderboard.maintenance import schema
from leaderboard.rankings.answers import ResultsGone
from leaderboard.serving.command import SiteCommand

_PAGES_BETWEEN_REPORTS = 500


class Command(SiteCommand):
    help = "Writes the public pages as static files, for any web server. The site may be running."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("folder", type=Path, metavar="FOLDER")

    def handle(self, *args: Any, folder: Path, **options: Any) -> None:
        if settings.LOGIN_REQUIRED:
            raise CommandError(
                "This site is closed to visitors, so none of it is public. To publish its listed "
                "results all the same, run this command with LEADERBOARD_LOGIN_REQUIRED=0."
            )
        schema.require_site()
        # An export is public, even if the site that it is made from is not.
        settings.SHOW_UNLICENSED_CODE = variables.flag("LEADERBOARD_SHOW_UNLICENSED_CODE")
        try:
            pages = export_site(folder, self._report)
        except BadInput as error:
            raise CommandError(str(error)) from None
        except ResultsGone:
            raise CommandError("A submission changed during the export. Run it again.") from None
        except OSError as error:
            raise CommandError(f"{folder} was not written: {error.strerror}.") from None
        self.stdout.write(f"Wrote {pages:,} pages. The first is {folder / 'index.html'}.")

    def _report(self, pages: int) -> None:
        if pages % _PAGES_BETWEEN_REPORTS == 0:
            self.stdout.write(f"{pages:,} pages so far.")
