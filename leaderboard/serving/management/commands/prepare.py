from typing import Any

from django.conf import settings
from django.core.management import BaseCommand

from leaderboard.serving import startup


class Command(BaseCommand):
    help = "Migrates the database and loads the catalogue, as `serve` does at start."
    requires_system_checks: list[str] = []

    def handle(self, *args: Any, **options: Any) -> None:
        startup.prepare()
        self.stdout.write("The database is ready.")
        if not settings.SIGNS_LINKS:
            self.stdout.write("For the first admin's link, run this with LEADERBOARD_SECRET_KEY.")
        elif line := startup.first_login(
            settings.PUBLIC_URL.geturl() if settings.PUBLIC_URL else ""
        ):
            self.stdout.write(line)
