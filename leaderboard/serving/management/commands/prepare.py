from typing import Any

from django.conf import settings

from leaderboard.serving import startup
from leaderboard.serving.command import SiteCommand


class Command(SiteCommand):
    help = "Migrates the database and loads the catalogue, as `serve` does at start."

    def handle(self, *args: Any, **options: Any) -> None:
        startup.prepare()
        self.stdout.write("The database is ready.")
        if not settings.SIGNS_LINKS:
            self.stdout.write("For the first admin's link, run this with LEADERBOARD_SECRET_KEY.")
        elif line := startup.first_login(settings.PUBLIC_URL):
            self.stdout.write(line)
